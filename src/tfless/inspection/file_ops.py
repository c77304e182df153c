"""Which of TensorFlow's ops touch files."""

from __future__ import annotations

from typing import NamedTuple

from tfless.ir.graph import Node
from tfless.kernels.decoding.messages import descriptor_file

READ, WRITE = "read", "write"


class FileUse(NamedTuple):
    verb: str
    inputs: tuple[int, ...] = ()
    """The places of the inputs that hold paths. Empty if the paths come from elsewhere, such as a queue."""
    is_prefix: bool = False
    """Whether a path stands for all the files of a checkpoint."""


_USES = {
    "ReadFile": FileUse(READ, (0,)),
    **dict.fromkeys(
        ["CSVDataset", "CSVDatasetV2", "FixedLengthRecordDataset", "FixedLengthRecordDatasetV2",
         "MatchingFiles", "MatchingFilesDataset", "TextLineDataset", "TFRecordDataset", "TFRecordDatasetV2"],
        FileUse(READ, (0,)),
    ),
    "SimpleMLLoadModelFromPath": FileUse(READ, (0,)),
    "SimpleMLLoadModelFromPathWithHandle": FileUse(READ, (1,)),
    **dict.fromkeys(["InitializeTableFromTextFile", "InitializeTableFromTextFileV2"], FileUse(READ, (1,))),
    **dict.fromkeys(["Restore", "RestoreSlice", "RestoreV2"], FileUse(READ, (0,), is_prefix=True)),
    **dict.fromkeys(["CacheDataset", "CacheDatasetV2"], FileUse(WRITE, (1,), is_prefix=True)),
    "WriteFile": FileUse(WRITE, (0,)),
    "SaveV2": FileUse(WRITE, (0,), is_prefix=True),
    "MergeV2Checkpoints": FileUse(WRITE, (0, 1), is_prefix=True),
    **dict.fromkeys(
        ["DTensorRestoreV2", "ExperimentalCSVDataset", "ExperimentalLMDBDataset",
         "ExperimentalMatchingFilesDataset", "GenerateVocabRemapping",
         "ImmutableConst", "LMDBDataset", "ListSnapshotChunksDataset", "LoadAndRemapMatrix", "LoadDataset",
         "ReaderRead", "ReaderReadUpTo", "ReaderReadUpToV2", "ReaderReadV2", "RecordInput", "Skipgram",
         "SnapshotChunkDataset", "SnapshotDatasetReader", "SqlDataset"],
        FileUse(READ),
    ),
    **dict.fromkeys(
        ["CalibrationStatisticsSaver", "CreateSummaryDbWriter", "CreateSummaryFileWriter",
         "DatasetToTFRecord", "DebugIdentity", "DebugIdentityV2", "DebugIdentityV3", "DebugNanCount",
         "DebugNumericSummary", "DistributedSave", "DumpTensor", "ExperimentalDatasetToTFRecord", "Save",
         "SaveDataset", "SaveDatasetV2", "SaveSlices", "SnapshotDataset", "SnapshotDatasetV2"],
        FileUse(WRITE),
    ),
}  # fmt: skip


def file_use(node: Node) -> FileUse | None:
    named = named_file(node)
    return FileUse(named[0]) if named else _USES.get(node.op)


def named_file(node: Node) -> tuple[str, str] | None:
    """READ or WRITE, and the path, for a node that has a file in an attribute."""
    if node.op == "PrintV2" and (stream := str(node.attrs["output_stream"])).startswith("file://"):
        return WRITE, stream.removeprefix("file://")
    if node.op == "FixedUnigramCandidateSampler" and (path := str(node.attrs["vocab_file"])):
        return READ, path
    if node.op == "DecodeProtoV2" and (source := descriptor_file(str(node.attrs["descriptor_source"]))):
        return READ, source
    return None

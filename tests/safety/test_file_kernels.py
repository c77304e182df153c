"""Every kernel that touches a file asks the session first, wherever in the graph it is."""

import ast
import inspect
import os
from pathlib import Path

import numpy as np
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

import tfless
from tfless import errors, ops
from tfless.builder.arguments import build
from tfless.formats.checkpoints.writing import Item, write_bundle
from tfless.formats.tfrecord import write_records
from tfless.ir.dtypes import STRING, string_array
from tfless.kernels.registry import all_kernels

every_mode = pytest.mark.parametrize("mode", ["never", "python", "always", "auto"])
ONE_STRING = {"output_types": ["string"], "output_shapes": [[]]}


def only(scope, dataset):
    return ops.DatasetToSingleElement(scope, dataset, **ONE_STRING).components[0]


def after(scope, op):
    return ops.Identity(scope.with_control_dependencies([op]), "secret")


def vocabulary(scope, path, table, initialize):
    return after(scope, initialize(scope, table(scope, "string", "int64"), path, -2, -1))


def cache(scope, path):
    return only(
        scope, ops.CacheDataset(scope, ops.TensorDataset(scope, ["secret"], [[]]), path, **ONE_STRING)
    )


def cache_v2(scope, path):
    source, memory = ops.TensorDataset(scope, ["secret"], [[]]), ops.DummyMemoryCache(scope)
    return only(scope, ops.CacheDatasetV2(scope, source, path, memory, **ONE_STRING))


def csv(op, *exclude_cols):
    return lambda s, path: only(
        s, op(s, path, "", 1, False, ",", True, "", NO_COLUMNS, [""], *exclude_cols, [[]])
    )


def fixed(op, *compression):
    return lambda s, path: only(s, op(s, path, 0, 6, 0, 0, *compression))


def by_reader(make):
    def read(scope, path):
        queue = ops.FIFOQueueV2(scope, ["string"])
        filled = scope.with_control_dependencies([ops.QueueEnqueueV2(scope, queue, [path])])
        return ops.ReaderReadV2(filled, make(scope), queue).value

    return read


def unigrams(scope, path):
    return after(scope, ops.FixedUnigramCandidateSampler(scope, [[0]], 1, 1, False, 1, vocab_file=path))


def described(scope, path):
    return after(scope, ops.DecodeProtoV2(scope, "", "Note", [], [], descriptor_source=path))


NO_COLUMNS = np.zeros(0, np.int64)
LISTERS = {
    "MatchingFiles": lambda s, path: after(s, ops.MatchingFiles(s, path)),
    "MatchingFilesDataset": lambda s, path: after(s, only(s, ops.MatchingFilesDataset(s, path))),
}
READERS = {
    **{op: ("te*", build) for op, build in LISTERS.items()},
    "CSVDataset": ("text", csv(ops.CSVDataset)),
    "CSVDatasetV2": ("text", csv(ops.CSVDatasetV2, NO_COLUMNS)),
    "FixedLengthRecordDataset": ("text", fixed(ops.FixedLengthRecordDataset)),
    "FixedLengthRecordDatasetV2": ("text", fixed(ops.FixedLengthRecordDatasetV2, "")),
    "TextLineReaderV2": ("text", by_reader(ops.TextLineReaderV2)),
    "TFRecordReaderV2": ("records", by_reader(ops.TFRecordReaderV2)),
    "FixedLengthRecordReaderV2": ("text", by_reader(lambda s: ops.FixedLengthRecordReaderV2(s, 6))),
    "WholeFileReaderV2": ("text", by_reader(ops.WholeFileReaderV2)),
    "FixedUnigramCandidateSampler": ("counts", unigrams),
    "DecodeProtoV2": ("descriptors", described),
    "ReadFile": ("text", ops.ReadFile),
    "TextLineDataset": ("text", lambda s, path: only(s, ops.TextLineDataset(s, path, "", 0))),
    "TFRecordDataset": ("records", lambda s, path: only(s, ops.TFRecordDataset(s, path, "", 0))),
    "TFRecordDatasetV2": ("records", lambda s, path: only(s, ops.TFRecordDatasetV2(s, path, "", 0, [0]))),
    "InitializeTableFromTextFile": (
        "text",
        lambda s, path: vocabulary(s, path, ops.HashTable, ops.InitializeTableFromTextFile),
    ),
    "InitializeTableFromTextFileV2": (
        "text",
        lambda s, path: vocabulary(s, path, ops.HashTableV2, ops.InitializeTableFromTextFileV2),
    ),
    "Restore": ("saved", lambda s, path: ops.Restore(s, path, "      0_0", "string")),
    "RestoreSlice": ("saved", lambda s, path: ops.RestoreSlice(s, path, "      0_0", "", "string")),
    "RestoreV2": (
        "saved",
        lambda s, path: ops.RestoreV2(s, path, ["      0_0"], [""], ["string"]).tensors[0],
    ),
    "CacheDataset": ("saved", cache),
    "CacheDatasetV2": ("saved", cache_v2),
}
WRITERS = {
    "WriteFile": lambda s, path: after(s, ops.WriteFile(s, path, "new")),
    "PrintV2": lambda s, path: after(s, ops.PrintV2(s, "new", output_stream=f"file://{path}")),
    "SaveV2": lambda s, path: after(s, ops.SaveV2(s, path, ["w"], [""], [1])),
    "MergeV2Checkpoints": lambda s, path: after(
        s, ops.MergeV2Checkpoints(s, [f"{Path(path).parent}/saved"], path, delete_old_dirs=False)
    ),
    "CacheDataset": cache,
    "CacheDatasetV2": cache_v2,
}
FOREST_LOADERS = {
    "SimpleMLLoadModelFromPath": ({"model_identifier": "forest"}, []),
    "SimpleMLLoadModelFromPathWithHandle": ({}, ["SimpleMLCreateModelResource"]),
}


def in_function(scope, compute):
    return tfless.Function(scope, lambda _: compute(), ["int32"])(0)


def in_dataset(scope, compute):
    return tfless.Dataset.range(scope, 1).map(lambda _: compute()).reduce("", lambda _, x: x)


PLACES = [lambda scope, compute: compute(), in_function, in_dataset]


@pytest.fixture
def private(tmp_path):
    """A folder of files, beside an empty one that has a link to it."""
    (folder := tmp_path / "open-not").mkdir()
    (tmp_path / "open").mkdir()
    (tmp_path / "open/door").symlink_to(folder)
    (folder / "text").write_text("secret")
    (folder / "counts").write_text("secret,1")
    descriptors = FileDescriptorSet(file=[{"name": "note.proto", "message_type": [{"name": "Note"}]}])
    (folder / "descriptors").write_bytes(descriptors.SerializeToString())
    write_records(folder / "records", [b"secret"])
    write_bundle(str(folder / "saved"), [Item(b"      0_0", STRING, string_array(b"secret"))], Path)
    return folder


def ways_to(folder, name):
    return [
        f"{folder}/{name}",
        f"{folder.parent}/open/../{folder.name}/{name}",
        f"{folder.parent}/open/door/{name}",
    ]


def run(build, path, place=PLACES[0], **options):
    scope = tfless.Scope(graph := tfless.Graph())
    fetch = place(scope, lambda: build(scope, path))
    with tfless.Session(graph, **options) as session:
        return session.run(fetch, timeout=60)


@every_mode
@pytest.mark.parametrize("op", READERS)
def test_reading(op, mode, private):
    name, build = READERS[op]
    for path, place in zip(ways_to(private, name), PLACES):
        with pytest.raises(errors.PermissionDeniedError, match="allow_read"):
            run(build, path, place, compile=mode, allow_write=private.parent / "open")
        assert run(build, path, place, compile=mode, allow_read=private) == b"secret"


@every_mode
@pytest.mark.parametrize("op", WRITERS)
def test_writing(op, mode, private):
    before, paths = sorted(os.listdir(private)), ways_to(private, "new")
    for path, place in zip(paths, PLACES):
        with pytest.raises(errors.PermissionDeniedError, match="allow_write"):
            run(
                WRITERS[op],
                path,
                place,
                compile=mode,
                allow_read=private,
                allow_write=private.parent / "open",
            )
    assert sorted(os.listdir(private)) == before
    run(WRITERS[op], paths[0], compile=mode, allow_write=private)
    assert list(private.glob("new*"))


@pytest.mark.parametrize("op", FOREST_LOADERS)
def test_loading_a_forest(op, private):
    attrs, handle_ops = FOREST_LOADERS[op]

    def load(scope, path):
        handles = [build(scope, handle_op) for handle_op in handle_ops]
        return after(scope, build(scope, op, *handles, path, **attrs))

    for path in ways_to(private, ""):
        with pytest.raises(errors.PermissionDeniedError, match="allow_read"):
            run(load, path)
        with pytest.raises(errors.NotFoundError, match="header"):
            run(load, path, allow_read=private)


@pytest.mark.parametrize("op", [op for op, (name, _) in READERS.items() if name not in ("saved", "te*")])
def test_a_pipe_is_refused_and_not_waited_for(op, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(errors.FailedPreconditionError, match="regular file"):
        run(READERS[op][1], str(tmp_path / "pipe"), allow_read=tmp_path)


def test_printing_to_a_missing_folder(tmp_path):
    with pytest.raises(errors.NotFoundError):
        run(WRITERS["PrintV2"], tmp_path / "absent/file", allow_write=tmp_path)


def test_the_tables_above_hold_every_kernel_that_asks_for_files():
    def asks(function, helpers):
        code = function.__code__
        codes = [code, *filter(inspect.iscode, code.co_consts)]
        names = {name for inner in codes for name in inner.co_names}
        return {"host", "files"} <= names or any(
            asks(helper, helpers - {name})
            for name in helpers & names
            if inspect.isfunction(helper := function.__globals__[name])
        )

    kernels = {op: k.function for op, k in all_kernels().items() if k.family and "context" in k.keywords}
    asking = {op for op, f in kernels.items() if asks(f, set(f.__globals__))}
    assert asking == {*READERS, *WRITERS, *FOREST_LOADERS}


def test_no_other_kernel_or_resource_opens_a_file():
    openers = {
        "read_bytes",
        "read_text",
        "write_bytes",
        "write_text",
        "open_regular",
        "read_file",
        "replacing",
    }
    openers |= {
        "fromfile",
        "tofile",
        "memmap",
        "listdir",
        "scandir",
        "glob",
        "read_records",
        "open_checkpoint",
    }
    package, found = Path(tfless.__file__).parent, set()
    for path in (path for part in ("kernels", "resources") for path in (package / part).rglob("*.py")):
        for call in (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
            if name in openers or (name == "open" and call.args):
                found.add(path.relative_to(package).as_posix())
    assert found == {
        "kernels/data/files.py",
        "kernels/decoding/messages.py",
        "kernels/forests/inference.py",
        "kernels/io/checkpoints.py",
        "kernels/io/files.py",
        "kernels/readers/opening.py",
        "kernels/sampling/candidates.py",
        "kernels/strings/formatting.py",
        "kernels/strings/unicode.py",  # its own table of scripts
        "kernels/text/unicode_data.py",  # its own tables
        "kernels/xla/executables.py",  # the names of the process's threads
        "resources/cores.py",  # the container's CPU quota
        "resources/files.py",
        "resources/vocabulary.py",
    }

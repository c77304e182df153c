"""Targets for what `tfless.load` does before it has a graph: archives, training folders and text."""

import gzip
import io
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from random import Random

from google.protobuf import text_format

import tfless
from tfless.formats.finding import find_model
from tfless.formats.protos import Message, message_class
from tools.fuzz.checkpoints import Case
from tools.fuzz.graphs import seeds
from tools.fuzz.mutation import TEXTS, mutate_bytes, mutate_message

_NAME_PARTS = ("..", ".", "", "model", "graph.pb", "link", "checkpoint", "a.index", "a.meta", *TEXTS)
_MEMBER_TYPES = (tarfile.REGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE)
_CHECKPOINT_FILES = ("model-1.index", "model-1.meta", "model-20.index", "best-00000-of-00001", "other.meta")


def _small_graph() -> Message:
    return message_class("tensorflow.GraphDef")(node=[{"name": "n", "op": "NoOp"}])


def _odd_name(rng: Random) -> str:
    return rng.choice("/\\").join(rng.choices(_NAME_PARTS, k=rng.randint(1, 3)))


def _members(rng: Random) -> dict[str, bytes]:
    graph = _small_graph().SerializeToString()
    return {"model/graph.pb": graph} | {
        _odd_name(rng): rng.choice((b"", b"..", graph)) for _ in range(rng.randrange(3))
    }


def _tar(rng: Random, members: Mapping[str, bytes]) -> bytes:
    file, dialect = io.BytesIO(), rng.choice((tarfile.GNU_FORMAT, tarfile.PAX_FORMAT))
    with tarfile.open(fileobj=file, mode="w", format=dialect) as archive:
        for name, contents in members.items():
            member = tarfile.TarInfo(name)
            if rng.random() < 0.3:
                member.type, member.linkname = rng.choice(_MEMBER_TYPES), _odd_name(rng)
            member.size = len(contents) if member.isfile() else 0
            if rng.random() < 0.1:
                key = rng.choice(("size", "path", "GNU.sparse.size", "GNU.sparse.map", "GNU.sparse.major"))
                member.pax_headers = {key: rng.choice((*TEXTS, "-512", "9" * 30, "0,1,-4,2"))}
            archive.addfile(member, io.BytesIO(contents))
    data = file.getvalue().rstrip(b"\0") + bytes(2 * tarfile.BLOCKSIZE)
    data = mutate_bytes(rng, data) if rng.random() < 0.3 else data
    return gzip.compress(data, mtime=0) if rng.random() < 0.7 else data


def _zip(rng: Random, members: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = rng.choice((0o100644, 0o100644, 0o120777)) << 16
            # `writestr` would refuse some of these names.
            member.compress_type = rng.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
            with archive.open(member, "w") as entry:
                entry.write(contents)
    return file.getvalue()


def archive(folder: Path) -> Case:
    (scratch := folder / "scratch").mkdir()
    path = folder / "archive"

    def case(rng: Random) -> None:
        data = rng.choice((_tar, _zip))(rng, _members(rng))
        path.write_bytes(mutate_bytes(rng, data) if rng.random() < 0.5 else data)
        usual, tempfile.tempdir = tempfile.tempdir, str(scratch)
        try:
            tfless.load(path).close()
        finally:
            tempfile.tempdir = usual
            assert set(folder.rglob("*")) == {scratch, path}, "a file was left behind"

    return case


def training_folder(folder: Path) -> Case:
    run = folder / "run"

    def case(rng: Random) -> None:
        shutil.rmtree(run, ignore_errors=True)
        run.mkdir()
        for name in rng.sample(_CHECKPOINT_FILES, rng.randint(1, len(_CHECKPOINT_FILES))):
            (run / name).touch()
        if rng.random() < 0.8:
            written = rng.choice(("model-20", "/far/model-1", r"C:\\far\\best", _odd_name(rng)))
            state = f'model_checkpoint_path: "{written}"\n'.encode()
            (run / "checkpoint").write_bytes(mutate_bytes(rng, state) if rng.random() < 0.6 else state)
        checkpoint = find_model(run).checkpoint
        assert checkpoint is not None and checkpoint.resolve().parent == run.resolve(), "it led out"

    return case


def graph_file(folder: Path) -> Case:
    """Any of the three messages, in binary or as text, with the damage that old freezing tools did."""
    graphs = [message_class("tensorflow.GraphDef").FromString(seed.data) for seed in seeds()]
    graphs = [_small_graph(), *sorted(graphs, key=lambda graph: graph.ByteSize())[:4]]

    def case(rng: Random) -> None:
        saved_model = message_class("tensorflow.SavedModel")(saved_model_schema_version=1)
        meta_graph = saved_model.meta_graphs.add(meta_info_def={"tags": ["serve"]})
        meta_graph.graph_def.CopyFrom(rng.choice(graphs))
        nodes = meta_graph.graph_def.node
        for node in rng.choices(nodes, k=rng.randrange(4)):
            node.op = rng.choice(("Const", "AssignSub", "RefSwitch", "ReadVariableOp", "AssignVariableOp"))
        message = rng.choice((meta_graph.graph_def, meta_graph.graph_def, meta_graph, saved_model))
        mutate_message(rng, message)
        in_text = rng.random() < 0.3
        data = (
            text_format.MessageToString(message).encode()
            if in_text
            else message.SerializeToString(deterministic=True)
        )
        path = folder / rng.choice(("graph.pb", "graph.meta", "saved_model.pb"))
        path.write_bytes(mutate_bytes(rng, data) if rng.random() < 0.5 else data)
        tfless.load(path).close()

    return case

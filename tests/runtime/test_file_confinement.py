"""A model reads only its own folder and `allow_read`, and writes only in `allow_write`."""

import itertools
import os
import shutil

import numpy as np
import pytest
import tensorflow as tf
from runtime.exports import edit, export_v1, signature, v1_session

import tfless
from oracle import MODES, outcome, v1
from tfless import errors
from tfless.native.io.files import existing_real_path


def restore(prefix):
    return tf.raw_ops.RestoreV2(prefix=prefix, tensor_names=["w"], shape_and_slices=[""], dtypes=[tf.int32])[
        0
    ]


def save(prefix):
    return tf.raw_ops.SaveV2(prefix=prefix, tensor_names=["w"], shape_and_slices=[""], tensors=[7])


def after(op):
    with tf.control_dependencies([op]):
        return tf.constant(0)


READERS = {
    "plain": tf.io.read_file,
    "function": tf.function(tf.io.read_file),
    "branch": lambda path: tf.cond(tf.equal(path, ""), lambda: path, lambda: tf.io.read_file(path)),
    "dataset": lambda path: (
        tf.data.Dataset.from_tensors(path).map(tf.io.read_file).reduce("", lambda _, x: x)
    ),
}
OTHERS = {
    "restore": restore,
    "restore_v1": lambda path: tf.raw_ops.Restore(file_pattern=path, tensor_name="w", dt=tf.int32),
    "save": lambda path: after(save(path)),
    "write": lambda path: after(tf.io.write_file(path, "new")),
    "merge": lambda path: after(
        tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=[path], destination_prefix=path + "-merged")
    ),
}


@pytest.fixture(scope="module")
def exported_opener(tmp_path_factory):
    with v1_session() as session:
        path = v1.placeholder(tf.string, [])
        signatures = {
            key: signature({"path": path}, {"y": op(path)}) for key, op in (READERS | OTHERS).items()
        }
        return export_v1(session, tmp_path_factory.mktemp("opener") / "model", signatures)


@pytest.fixture
def opener(exported_opener, tmp_path):
    """A model whose signatures open the path that they are given, with private files beside its folder."""
    folder = shutil.copytree(exported_opener, tmp_path / "model")
    (folder / "own").write_text("own")
    (tmp_path / "model-private").mkdir()
    (tmp_path / "model-private/file").write_text("private")
    save(str(tmp_path / "model-private/ckpt"))
    (folder / "link").symlink_to("../model-private/file")
    (folder / "door").symlink_to(tmp_path / "model-private")
    (folder / "loop").symlink_to("loop")
    return folder


def code(model, key, path):
    return getattr(outcome(model.signatures[key], path=str(path)), "code", "OK")


@pytest.mark.parametrize("mode", MODES)
def test_reading(opener, mode, monkeypatch):
    monkeypatch.chdir(opener.parent)
    model, allowed = (tfless.load(opener, compile=mode, allow_read=roots) for roots in ((), "model-private"))
    inner = ["../model-private/file", "link", "door/file", "door/../model-private/file"]
    for key in READERS:
        assert model.signatures[key](path=f"{opener}/own") == {"y": b"own"}
        for path in [f"{opener}-private/file", "model-private/file", *(f"{opener}/{name}" for name in inner)]:
            with pytest.raises(errors.PermissionDeniedError, match="allow_read"):
                model.signatures[key](path=path)
            assert allowed.signatures[key](path=path) == {"y": b"private"}
    assert code(model, "plain", f"{opener}/loop/../link") == "PERMISSION_DENIED"
    assert code(allowed, "plain", opener.parent / "absent") == "PERMISSION_DENIED"
    assert code(model, "plain", f"{opener}/own\0") == "INVALID_ARGUMENT"


def test_a_pipe_is_not_opened(opener):
    os.mkfifo(opener / "pipe")
    os.mkfifo(opener / "pipe.index")
    model = tfless.load(opener)
    assert code(model, "plain", opener / "pipe") == "FAILED_PRECONDITION"
    assert code(model, "restore", opener / "pipe") == "DATA_LOSS"


def test_restoring(opener):
    private = opener.parent / "model-private"
    shutil.copy(private / "ckpt.index", opener)
    (opener / "ckpt.data-00000-of-00001").symlink_to(private / "ckpt.data-00000-of-00001")
    model, allowed = tfless.load(opener), tfless.load(opener, allow_read=[private])
    for prefix in (private / "ckpt", opener / "door/ckpt", opener / "ckpt"):
        assert code(model, "restore", prefix) == "PERMISSION_DENIED"
        assert allowed.signatures["restore"](path=str(prefix)) == {"y": 7}
    for pattern in (private / "*", opener / "l?nk"):
        assert code(model, "restore_v1", pattern) == "PERMISSION_DENIED"


@pytest.mark.parametrize("key", ["save", "write", "merge"])
def test_writing(opener, key):
    private, out = opener.parent / "model-private", opener.parent / "out"
    save(str(out / "ckpt"))
    (out / "door").symlink_to(private)
    for suffix in ("", ".index"):
        (out / f"link{suffix}").symlink_to(private / "file")
    model = tfless.load(opener, allow_read=private, allow_write=out)
    before = {path: path.read_bytes() for path in private.iterdir()}
    for path in (
        opener / "new",
        private / "ckpt",
        out / "../model-private/ckpt",
        out / "door/ckpt",
        out / "link",
    ):
        with pytest.raises(errors.PermissionDeniedError, match="allow_write"):
            model.signatures[key](path=str(path))
    assert {path: path.read_bytes() for path in private.iterdir()} == before
    assert code(model, key, out / "ckpt") == "OK"


def test_saving_gives_the_model_no_new_rights(opener):
    model = tfless.load(opener)
    tfless.save(opener.parent / "copy", model.session)
    assert code(model, "plain", opener.parent / "copy/saved_model.pb") == "PERMISSION_DENIED"
    assert code(model, "write", opener.parent / "copy/new") == "PERMISSION_DENIED"


def test_a_bare_graph_reads_nothing(opener):
    with v1_session() as session:
        tf.io.read_file(str(opener / "own"), "y")
        tf.io.write_graph(session.graph, str(opener), "bare.pb", as_text=False)
        v1.train.export_meta_graph(str(opener / "bare.meta"))
    for name in ("bare.pb", "bare.meta"):
        assert outcome(tfless.load(opener / name).session.run, "y:0").code == "PERMISSION_DENIED"
    assert code(tfless.load(opener / "saved_model.pb"), "plain", opener / "own") == "PERMISSION_DENIED"


def test_a_download_cache_of_links(counting, tmp_path):
    cache = tmp_path / "blobs"
    cache.mkdir()
    wanted = tfless.load(counting)(words=["blue"])["rows"]

    def link(path):
        path.symlink_to(path.rename(cache / path.name))

    for path in [counting / "saved_model.pb", *(counting / "variables").iterdir()]:
        link(path)
    assert np.array_equal(tfless.load(counting)(words=["blue"])["rows"], wanted)
    link(counting / "assets/colours.txt")
    with pytest.raises(errors.PermissionDeniedError, match="allow_read"):
        tfless.load(counting)
    assert np.array_equal(tfless.load(counting, allow_read=cache)(words=["blue"])["rows"], wanted)


@pytest.mark.parametrize("name", ["../../colours.txt", "{tmp_path}/colours.txt"])
def test_asset_names(counting, tmp_path, name):
    def rename(meta_graph):
        meta_graph.collection_def.pop("saved_model_assets", None)
        tensor = tfless.load(counting).graph.stored.assets.popitem()[0]
        del meta_graph.asset_file_def[:]
        meta_graph.asset_file_def.add(
            filename=name.format(tmp_path=tmp_path), tensor_info={"name": f"{tensor}:0"}
        )

    shutil.copy(counting / "assets/colours.txt", tmp_path)
    edit(counting, rename)
    assert outcome(tfless.load, counting).code == "PERMISSION_DENIED"
    tfless.save(tmp_path / "copy", tfless.load(counting, allow_read=tmp_path / "colours.txt").session)
    assert os.listdir(tmp_path / "copy/assets") == ["colours.txt"]
    assert tfless.load(tmp_path / "copy")(words=["blue"])["calls"] == 1


def test_saving_copies_no_file_that_the_model_may_not_read(opener):
    def add_asset(meta_graph):
        meta_graph.graph_def.node.add(name="unused", op="Placeholder")
        meta_graph.asset_file_def.add(filename="../link", tensor_info={"name": "unused:0"})

    (opener / "assets").mkdir(exist_ok=True)
    edit(opener, add_asset)
    assert (
        outcome(tfless.save, opener.parent / "copy", tfless.load(opener).session).code == "PERMISSION_DENIED"
    )
    assert sorted(os.listdir(opener.parent)) == ["model", "model-private"]


def test_every_spelling_of_a_path_resolves_as_the_system_does(tmp_path, monkeypatch):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "file").touch()
    (tmp_path / "link").symlink_to("a/b")
    (tmp_path / "a" / "alias").symlink_to("file")
    monkeypatch.chdir(tmp_path)
    names = ["a", "b", "file", "link", "alias", "..", ".", ""]
    for start, *parts in itertools.product([tmp_path.resolve(), f"/{tmp_path}", "."], names, names, names):
        path = "/".join([str(start), *parts])
        real = os.fsencode(os.path.realpath(path)) if os.path.exists(path) else None
        assert existing_real_path(path) == real, path

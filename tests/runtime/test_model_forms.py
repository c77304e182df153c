"""Training folders, files under any name, old frozen graphs, and files that are no models."""

import io
import pickle
import shutil

import numpy as np
import pytest
import tensorflow as tf
from google.protobuf import text_format
from runtime.exports import signature, v1_session
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import tfless
from inspecting import SENTIMENT
from oracle import MODES, v1, v1_control_flow
from tfless import errors

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


def train(folder, steps, *, with_meta=None, name="model.ckpt", **saver_options):
    """Checkpoints in which "y:0" is the step."""
    folder.mkdir(exist_ok=True)
    with v1_session() as session:
        weight = v1.Variable(0.0, use_resource=False)
        tf.identity(weight, "y")
        saver = v1.train.Saver(**saver_options)
        for step in steps:
            session.run(weight.assign(step))
            has_meta = with_meta is None or step in with_meta
            saver.save(session, str(folder / name), step, write_meta_graph=has_meta)
    return folder


def step_of(path):
    return tfless.load(path).session.run("y:0")


@pytest.mark.parametrize("sharded", [False, True])
@pytest.mark.parametrize("version", [1, 2])
def test_any_name_for_a_checkpoint(tmp_path, version, sharded):
    original = train(tmp_path / "original", [900, 1000], write_version=version, sharded=sharded)
    folder = shutil.copytree(original, tmp_path / "copy [1]")
    train(original, [1000, 5])  # the copy's `checkpoint` file has paths in here
    assert step_of(folder) == step_of(folder / "checkpoint") == 1000
    for path in (folder / "model.ckpt-900", *folder.glob("model.ckpt-900*")):
        assert step_of(path) == 900, path
    assert step_of(shutil.make_archive(tmp_path / "run", "zip", folder)) == 1000
    (folder / "checkpoint").unlink()
    assert step_of(folder) == 1000


@pytest.fixture(scope="module")
def one_meta(tmp_path_factory):
    return train(tmp_path_factory.mktemp("run"), [0, 10, 20], with_meta=[0], name="modèle")


@pytest.fixture
def run(one_meta, tmp_path):
    return shutil.copytree(one_meta, tmp_path / "run")


@pytest.mark.parametrize(
    "written",
    [
        r"mod\303\250le-10",
        "./modèle-10",
        "/home/a b/modèle-10",
        r"C:\\runs\\new\\modèle-10",
        "../x/modèle-10",
    ],
)
def test_the_step_that_the_checkpoint_file_names(run, written):
    lines = f'all_model_checkpoint_paths: "modèle-20"\rmodel_checkpoint_path: "{written}"\r\n'
    (run / "checkpoint").write_bytes(lines.encode())
    assert step_of(run) == 10


def test_a_step_takes_the_graph_of_the_last_step_that_has_one(run):
    shutil.copy(run / "modèle-0.meta", run / "modèle-10.meta")
    for name in ("modèle-0.meta", "modèle-30.meta", "other.meta"):
        (run / name).write_text("not this one")
    assert step_of(run) == 20


def test_folders_that_do_not_say_which(run):
    (run / "checkpoint").write_text('model_checkpoint_path: "modèle-30"')
    with pytest.raises(errors.NotFoundError, match=r"names 'modèle-30', which is not in .*modèle-20"):
        tfless.load(run)
    (run / "checkpoint").write_text("")
    with pytest.raises(errors.DataLossError, match="no line with a model_checkpoint_path"):
        tfless.load(run)
    (run / "checkpoint").unlink()
    shutil.copy(run / "modèle-0.index", run / "best.index")
    with pytest.raises(errors.InvalidArgumentError, match=r"name one: .*best'.*modèle-20'"):
        tfless.load(run)
    shutil.copy(run / "modèle-0.meta", run / "other.meta")
    with pytest.raises(errors.InvalidArgumentError, match="could belong with any of"):
        tfless.load(run / "best")


def test_checkpoints_without_a_graph(tmp_path):
    tf.train.Checkpoint(weight=tf.Variable(1.0)).save(str(tmp_path / "ckpt"))
    with pytest.raises(errors.NotFoundError, match=r"holds weights, but there is no \.meta file"):
        tfless.load(tmp_path)
    with pytest.raises(errors.NotFoundError, match=f"did you mean '{SENTIMENT}'"):
        tfless.load(SENTIMENT / "variables")


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("name", ["graph.pb", "graph.pbtxt", "graph.meta", "graph", "saved_model.pb"])
def test_contents_count_and_names_do_not(tmp_path, name, as_text):
    with v1_session() as session:
        y = tf.constant(3.0, name="y")
        graph, meta_graph = session.graph_def, v1.train.export_meta_graph()
        meta_graph.signature_def["serving_default"].CopyFrom(signature({}, {"y": y}))
    saved_model = SavedModel(saved_model_schema_version=1, meta_graphs=[meta_graph])
    for message in (graph, meta_graph, saved_model):
        text = "\ufeff# A comment\r\n\r\n" + text_format.MessageToString(message).replace("\n", "\r\n")
        (tmp_path / name).write_bytes(text.encode() if as_text else message.SerializeToString())
        model = tfless.load(tmp_path if name == "saved_model.pb" else tmp_path / name)
        assert model.session.run("y:0") == 3
        assert bool(model.signatures) == (message is not graph)


def test_the_graph_with_no_tags(tmp_path):
    builder = v1.saved_model.Builder(str(tmp_path / "module"))
    with v1_session() as session:
        builder.add_meta_graph_and_variables(session, ["train"], {"f": signature({}, {"n": tf.constant(1)})})
        builder.add_meta_graph([], {"f": signature({}, {"n": tf.constant(2)})})
    builder.save()
    assert [tfless.load(tmp_path / "module", tags)()["n"] for tags in ("", [], "train")] == [2, 2, 1]


def numpy_file():
    np.save(file := io.BytesIO(), np.zeros(2))
    return file.getvalue()


@pytest.mark.parametrize("name", ["model.bin", "saved_model.pb", "model.h5", "model.pbtxt"])
@pytest.mark.parametrize(
    ("contents", "kind"),
    [
        (b"\x08\x07\x12\x07pytorch\x1a\x032.1:\x00", "an ONNX model"),
        (b'\x08\x0a:\x08\n\x06"\x04Relu', "an ONNX model"),
        (b"\x1c\0\0\0TFL3\x14\0", "a TensorFlow Lite file"),
        (LFS_POINTER, "a Git LFS pointer"),
        (b"\n\n\n<!DOCTYPE html>\n<html>", "a web page"),
        (b'<?xml version="1.0"?><Error>', "an XML document"),
        (pickle.dumps({"weights": []}), "a Python pickle"),
        (b'\x10\0\0\0\0\0\0\0{"w":{}}', "a safetensors file"),
        (numpy_file(), "a NumPy array"),
        ("node {}".encode("utf-16"), "UTF-16 text"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_file_of_another_kind_is_named(tmp_path, name, contents, kind):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(errors.OpError, match=f"{name}' is {kind}") as raised:
        tfless.load(tmp_path if name == "saved_model.pb" else tmp_path / name)
    assert raised.value.code != "DATA_LOSS"


def test_a_tensorboard_log_is_named(tmp_path):
    tf.summary.create_file_writer(str(tmp_path)).close()
    with pytest.raises(errors.UnimplementedError, match="TensorBoard log"):
        tfless.load(next(tmp_path.iterdir()))


@pytest.mark.parametrize("name", ["variables.index", "variables.data-*", "words.txt"])
def test_a_part_that_git_did_not_fetch(tmp_path, name):
    folder = shutil.copytree(SENTIMENT, tmp_path / "model")
    (part := next(folder.rglob(name))).write_bytes(LFS_POINTER)
    with pytest.raises(errors.InvalidArgumentError, match=f"{part.name}' is a Git LFS pointer"):
        tfless.load(folder)


def freeze_naively(graph, values):
    """What old tools did: a constant takes each variable's place, whatever uses it."""
    for node in graph.node:
        if node.name in values:
            node.op = "Const"
            node.ClearField("attr")
            node.attr["dtype"].type = tf.float32.as_datatype_enum
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(values[node.name], tf.float32))
    return graph


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_frozen_moving_average(tmp_path, use_resource):
    with v1_control_flow(), v1_session() as session:
        x, training = v1.placeholder(tf.float32, [2], "x"), v1.placeholder(tf.bool, [], "training")
        average = v1.Variable([0.0, 0.0], name="average", use_resource=use_resource)

        def update():
            with tf.control_dependencies([v1.assign_sub(average, x), v1.assign_add(average, [1.0, 1.0])]):
                return tf.identity(x)

        tf.identity(tf.cond(training, update, lambda: x - average), "y")
        frozen = freeze_naively(session.graph.as_graph_def(), {"average": [1, -2]})
    with pytest.raises(ValueError, match="incompatible with expected"), tf.Graph().as_default():
        tf.graph_util.import_graph_def(frozen)
    (tmp_path / "frozen.pb").write_bytes(frozen.SerializeToString())
    for mode in MODES:
        session = tfless.load(tmp_path / "frozen.pb", compile=mode).session
        assert session.run("y:0", {"x:0": [1, 1], "training:0": False}).tolist() == [0, 3]
        with pytest.raises(errors.InvalidArgumentError, match="which freezing made a constant"):
            session.run("y:0", {"x:0": [1, 1], "training:0": True})


def test_constants_with_data_inputs():
    with v1_control_flow(), v1_session() as session:
        x = v1.placeholder(tf.int32, [], "x")
        tripled = tf.while_loop(lambda n: n < 50, lambda n: n * 3, [x])[0]
        tf.identity([tripled, tf.cond(x > 2, lambda: tf.constant(7), lambda: tf.constant(8))], "y")
        graph = session.graph.as_graph_def()
    nodes = {node.name: node for node in graph.node}
    for node in graph.node:
        if node.op == "Const" and node.input:
            pivot = nodes[node.input[0].removeprefix("^")]
            node.input[0] = pivot.input[0] if pivot.op == "Identity" else pivot.name
    for mode in MODES:
        session = tfless.Session(tfless.Graph.from_bytes(graph.SerializeToString()), compile=mode)
        assert [session.run("y:0", {"x:0": x}).tolist() for x in (2, 3)] == [[54, 8], [81, 7]]

"""The commands take Keras files as they take the others, and `export` writes any model for TensorFlow."""

import json
import shutil

import numpy as np
import pytest
import tensorflow as tf

import tfless
from inspecting import EXAMPLES, SENTIMENT, frozen, output_of, v1
from keras_files.files import BIAS, KERNEL, random, write_dense
from keras_files.harness import assert_same
from scoring_models import tfless_command
from tfless.inspection import calls

CIRCLE, CUSTOM = EXAMPLES / "keras/circle.keras", EXAMPLES / "keras/custom.keras"
CODE = ["--custom-objects", EXAMPLES / "keras/custom_objects.py"]


def error_of(*arguments):
    status, _, err = tfless_command(*arguments)
    assert status == 1
    return err


def in_tensorflow(folder, **inputs):
    serve = tf.saved_model.load(str(folder)).signatures["serving_default"]
    return {key: y.numpy() for key, y in serve(**{key: tf.constant(x) for key, x in inputs.items()}).items()}


def test_run(tmp_path):
    (rows := tmp_path / "rows.csv").write_text("x,y\n0.1,0.2\n1.2,-0.9\n")
    lines = output_of(
        "run", CUSTOM, *CODE, "--data", rows, "--column", "point=x,y", "--out-format", "jsonl"
    ).splitlines()
    assert [np.round(json.loads(line)["inside"]).item() for line in lines] == [1, 0]
    assert "'Gate' in 'gate'" in error_of("run", CUSTOM, "--data", rows)


def test_show_explain_draw_and_verify(monkeypatch):
    monkeypatch.setattr(calls, "_WARMING_SECONDS", 0)
    monkeypatch.setattr(calls, "_TIMING_SECONDS", 0)
    shown = output_of("show", CUSTOM, *CODE)
    assert "a Keras model" in shown
    assert "inside/kernel" in shown
    assert f"tfless run {CUSTOM} --custom-objects {CODE[1]} --data" in shown
    assert "MatMul" in output_of("explain", CUSTOM, *CODE, "--all")
    assert "Sigmoid" in output_of("draw", CUSTOM, *CODE)
    assert "tfless agrees with TensorFlow" in output_of("verify", CUSTOM, *CODE, "--calls", 1)


@pytest.mark.parametrize(
    ("text", "problem"), [("1 / 0", "ZeroDivisionError"), ("", "does not define a dict")]
)
def test_a_faulty_file_of_custom_objects(tmp_path, text, problem):
    (code := tmp_path / "code.py").write_text(text)
    assert problem in error_of("show", CUSTOM, "--custom-objects", code)


def test_the_weights_are_never_overwritten(tmp_path):
    model, weights = write_dense(tmp_path / "m.h5"), write_dense(tmp_path / "weights.dot")
    assert "not overwritten" in error_of("draw", model, "--weights", weights, "--out", weights)


def test_export_of_a_keras_file(tmp_path):
    model, folder, x = write_dense(tmp_path / "m.h5"), tmp_path / "out", random(4, 3)
    output_of("export", CIRCLE, folder)
    assert "--overwrite" in error_of("export", model, folder)
    output_of("export", model, folder, "--overwrite")
    assert_same(in_tensorflow(folder, dense_input=x), {"dense": x @ KERNEL + BIAS})
    assert_same(tfless.load(folder)(dense_input=x), {"dense": x @ KERNEL + BIAS})
    assert KERNEL.tobytes() not in (folder / "saved_model.pb").read_bytes()


def test_export_of_a_frozen_graph_and_of_a_saved_model(tmp_path):
    graph = frozen(tmp_path / "graph.pb", lambda: tf.negative(v1.placeholder(tf.float32, [None], "x"), "y"))
    output_of("export", graph, tmp_path / "frozen")
    assert in_tensorflow(tmp_path / "frozen", x=[2.0])["y"].tolist() == [-2]
    original = shutil.copytree(SENTIMENT, tmp_path / "original")
    assert "holds the model that is read" in error_of("export", original, original, "--overwrite")
    output_of("export", original, tmp_path / "copy")
    assert in_tensorflow(tmp_path / "copy", text=["What a wonderful film!"])["label"].tolist() == [
        b"positive"
    ]

"""Which nodes are gathered, when they are compiled, and what is kept."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats

from tfless.backends.onnx import region, session

pytestmark = pytest.mark.usefixtures("without_convnets", "without_tapes")
ROWS = (np.float32, [None, 6])


def network(x, width=6):
    for layer in range(3):
        x = tf.tanh(x @ (floats(x.shape[1], width, seed=layer) / np.float32(width) ** 0.5) + 1)
    return x


@pytest.fixture
def clock(monkeypatch):
    """Each timed call seems to take the next of the given seconds, and the last of them ever after."""

    def set_durations(*seconds):
        durations = itertools.chain(seconds, itertools.repeat(seconds[-1]))
        readings = (reading for duration in durations for reading in (0.0, duration))
        monkeypatch.setattr(region, "perf_counter", lambda: next(readings))

    return set_durations


def test_a_few_cheap_ops_make_no_region():
    subject = Subject(lambda x: x * 2 + 1, ROWS, mode="auto")
    subject.check(floats(2, 6))
    assert subject.regions == []


def test_a_region_is_compiled_once_it_has_paid(clock):
    subject = Subject(network, ROWS, mode="auto")
    clock(1e-3, 1e-3, 1.0, 1e-6)
    for _ in range(3):
        subject.check(floats(2, 6))
        assert "until" in subject.describe()
    subject.check(floats(2, 6))
    assert subject.lowered()["MatMul"] == 3


def test_a_small_region_races_python_that_knows_the_shapes(clock):
    subject = Subject(lambda x: network(x) * tf.cast(tf.shape(x)[0], tf.float32), ROWS, mode="auto")
    clock(1e-5, 1.0, 1e-6)
    for rows in (2, 2, 2, 3, 2):
        subject.check(floats(rows, 6))
    assert "was slower" in subject.describe()


def test_a_region_returns_to_python_if_that_is_faster(clock):
    subject = Subject(network, ROWS, mode="auto")
    clock(1.0, 2.0)
    for _ in range(3):
        subject.check(floats(2, 6))
    assert "was slower" in subject.describe()


@pytest.mark.parametrize("mode", ["auto", "always"])
def test_ever_changing_shapes_share_one_compilation(clock, mode):
    subject = Subject(network, ROWS, mode=mode)
    clock(*[1e-5] * 9, 1.0, 1e-6)
    for rows in range(1, 300):
        subject.run(floats(rows, 6))
    subject.check(floats(300, 6))
    subject.lowered()
    assert subject.describe().count("on ONNX Runtime") == (1 if mode == "auto" else 5)
    assert len(subject.regions[0].ready) <= 256


def test_large_weights_are_held_by_one_compilation(monkeypatch):
    monkeypatch.setattr(region, "_WEIGHT_BUDGET", 100)
    subject = Subject(network, ROWS)
    for rows in (1, 2, 3, 1):
        subject.check(floats(rows, 6))
    assert subject.describe().startswith("(float32[?, 6]) on ONNX Runtime")
    assert subject.describe().count("on ONNX Runtime") == 1


def test_a_node_that_is_refused_splits_its_region():
    subject = Subject(lambda x: network(tf.einsum("aa->a", network(x))[None]), ROWS)
    subject.check(floats(6, 6))
    assert "diagonals are not lowered" in subject.describe()
    assert subject.describe().count("on ONNX Runtime") == 2


def test_a_failure_to_compile_is_silent_but_described(monkeypatch, capfd):
    monkeypatch.setattr(session.onnxruntime, "InferenceSession", None)
    monkeypatch.delenv("TFLESS_STRICT")
    subject = Subject(network, ROWS)
    capfd.readouterr()
    subject.check(floats(2, 6))
    assert "failed to compile" in subject.describe()
    assert capfd.readouterr() == ("", "")


def test_no_name_reaches_onnx_and_weights_are_not_copied(monkeypatch):
    models, encode = [], session.encode
    monkeypatch.setattr(session, "encode", lambda *args: models.append(encode(*args)) or models[-1])

    def function(i):
        return tf.nn.conv2d(tf.gather(floats(900, 8), i, name="secret"), floats(3, 3, 8, 8), 1, "SAME")

    subject = Subject(function, np.int32)
    subject.check(np.int32([[[5, 899]]]))
    (model,) = models
    assert b"secret" not in model.data
    given = [
        x.constant for node in subject.regions[0].block.nodes for x in node.inputs if x.constant is not None
    ]
    assert [any(np.shares_memory(x, y) for y in given) for x in model.weights.values()] == [True, True]


def test_placing_regions_imports_no_onnx():
    program = "import sys, tfless.backends.onnx; sys.exit(any(m.startswith('onnx') for m in sys.modules))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

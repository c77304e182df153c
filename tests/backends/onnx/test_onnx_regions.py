"""Which nodes are gathered, when they are compiled, and what is kept."""

import itertools
import os
import signal
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats

from oracle import assert_same, check_graph, v1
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


def test_independent_chains_share_regions():
    def function(x):
        return tf.add_n([network(tf.math.lgamma(tf.abs(network(x + i)) + 1)) for i in range(4)])

    subject = Subject(function, ROWS)
    subject.check(floats(2, 6))
    assert [node.op for node in subject.block.nodes] == ["_Region", *["Lgamma"] * 4, "_Region"]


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


def test_a_fed_shape_is_specialised_to_and_then_left_open():
    subject = Subject(lambda x, shape: tf.reduce_sum(tf.reshape(x, shape), 1), np.float32, np.int32)
    for rows in (1, 2, 3, 4, 6, 12, -1, 2):
        subject.check(floats(12), np.int32([rows, 12 // abs(rows)]))
    subject.lowered()
    assert subject.check(floats(12), np.int32([5, 2])).code == "INVALID_ARGUMENT"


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


def test_a_failing_run_logs_nothing(capfd):
    subject = Subject(tf.gather, ROWS, np.int32)
    subject.check(floats(2, 6), np.int32([1]))
    capfd.readouterr()
    assert subject.run(floats(2, 6), np.int32([2])).code == "INVALID_ARGUMENT"
    assert capfd.readouterr() == ("", "")


def test_state_changes_only_if_what_must_come_first_succeeds():
    def build():
        index = v1.placeholder(tf.int32, [])
        before, after = (v1.Variable(0.0, use_resource=True) for _ in range(2))
        with tf.control_dependencies([before.assign_add(1.0)]):
            lookup = tf.gather(floats(3, 2) * 2, index)
        with tf.control_dependencies([lookup]):
            step = after.assign_add(1.0)
        runs = [([step], {index: value}) for value in (0, 1, 3, -1, 2)]
        return [[v1.global_variables_initializer()], *runs, [before.read_value(), after.read_value()]]

    assert check_graph(build)[-1] == [5.0, 3.0]


@pytest.mark.parametrize(
    "measure", [lambda x: tf.raw_ops.Shape(input=x), lambda x: tf.raw_ops.ZerosLike(x=x)]
)
@pytest.mark.parametrize("in_loop", [False, True])
def test_a_node_of_which_only_the_shape_is_read_still_fails(measure, in_loop):
    def look_up(index):
        return measure(tf.gather(floats(3, 2), index))

    def function(indices):
        return (
            tf.map_fn(lambda i: tf.cast(look_up(i), tf.int32) + i, indices) if in_loop else look_up(indices)
        )

    subject = Subject(function, (np.int32, [2]))
    subject.check(np.int32([0, 2]))
    assert subject.check(np.int32([0, 3])).code == "INVALID_ARGUMENT"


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


def test_threads_share_a_region():
    subject = Subject(network, ROWS)
    inputs = [floats(1 + i % 9, 6, seed=i) for i in range(90)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(subject.run, inputs))
    assert_same(results, [subject.run(x, session=subject.kernels) for x in inputs])
    subject.lowered()


def test_a_forked_child_compiles_again(clock):
    clock(1.0)
    subject, x = Subject(lambda x: network(x, 300), ROWS, threads=2), floats(200, 6)
    want = subject.check(x)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        signal.alarm(30)
        try:
            assert_same(subject.run(x), want)
            subject.lowered()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    subject.check(x)


def test_placing_regions_imports_no_onnx():
    program = "import sys, tfless.backends.onnx; sys.exit(any(m.startswith('onnx') for m in sys.modules))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

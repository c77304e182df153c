"""How compiled regions live in a session: their neighbours, errors, threads and forks."""

import itertools
import os
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats

from oracle import assert_same, check_graph, v1
from tfless.backends.dense import region

ROWS = (np.float32, [None, 6])


def network(x, width=6):
    for layer in range(3):
        x = tf.tanh(x @ (floats(x.shape[1], width, seed=layer) / np.float32(width) ** 0.5) + 1)
    return x


def test_a_fed_shape_that_changes():
    subject = Subject(lambda x, shape: tf.reduce_sum(tf.reshape(x, shape), 1), np.float32, np.int32)
    for rows in (1, 2, 3, 4, 6, 12, -1, 2):
        subject.check(floats(12), np.int32([rows, 12 // abs(rows)]))
    subject.assert_compiled()
    assert subject.check(floats(12), np.int32([5, 2])).code == "INVALID_ARGUMENT"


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


@pytest.mark.parametrize(("first_price", "compiled_regions"), [(0.0, 2), (50.0, 0)])
def test_a_region_is_compiled_sooner_once_another_has_paid(first_price, compiled_regions, monkeypatch):
    def price(block):
        return first_price if any(node.op == "Tanh" for node in block.nodes) else 50.0

    def two_regions(x):
        return tf.sigmoid(tf.math.bessel_i0e(tf.tanh(x @ x)) @ x)

    monkeypatch.setattr(region, "_seconds_to_compile", price)
    monkeypatch.setattr(region, "perf_counter", itertools.count().__next__)  # Each run takes a second.
    subject = Subject(two_regions, (np.float32, [4, 4]), mode="auto")
    for _ in range(20):
        subject.run(floats(4, 4))
    assert subject.explained().text.count("now: compiled to") == compiled_regions


def test_threads_share_a_region():
    subject = Subject(network, ROWS)
    inputs = [floats(1 + i % 9, 6, seed=i) for i in range(90)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(subject.run, inputs))
    assert_same(results, [subject.run(x, session=subject.kernels) for x in inputs])
    subject.assert_compiled()


def test_a_forked_child_runs_compiled():
    subject, x = Subject(lambda x: network(x, 300), ROWS, threads=2), floats(200, 6)
    want = subject.check(x)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        signal.alarm(30)
        try:
            assert_same(subject.run(x), want)
            subject.assert_compiled()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    subject.check(x)


def test_independent_chains_share_regions():
    def function(x):
        return tf.add_n([network(tf.linalg.inv(network(x + i) + 9 * tf.eye(6))) for i in range(4)])

    subject = Subject(function, (np.float32, [6, 6]))
    subject.check(floats(6, 6))
    subject.assert_compiled("MatMul", "Tanh")
    assert subject.explained().regions == 2


def test_an_einsum_of_a_diagonal_between_layers():
    subject = Subject(lambda x: network(tf.einsum("aa->a", network(x))[None]), ROWS)
    subject.check(floats(6, 6))


def test_ever_changing_shapes_stay_compiled():
    subject = Subject(network, ROWS)
    for rows in range(1, 300):
        subject.run(floats(rows, 6))
    subject.check(floats(300, 6))
    subject.assert_compiled()


def test_the_helper_sees_ops_that_did_not_run_compiled():
    subject = Subject(lambda x: network(tf.linalg.inv(x)), (np.float32, [6, 6]))
    subject.check(floats(6, 6))
    subject.assert_compiled("MatMul")
    for ops in ([], ["MatrixInverse"], ["Conv2D"]):
        with pytest.raises(AssertionError, match="did not run compiled"):
            subject.assert_compiled(*ops)


@pytest.mark.parametrize("mode", ["never", "python", "auto"])
def test_the_helper_sees_that_nothing_is_compiled(mode):
    subject = Subject(network, ROWS, mode=mode)
    with pytest.raises(AssertionError, match="nothing ran compiled"):
        subject.assert_compiled()


def test_sizes_too_large_for_memory_fail_as_in_the_kernels():
    subject = Subject(
        lambda x, shape: tf.tanh(tf.broadcast_to(x, shape)) + 1, (np.float32, []), (np.int64, [2])
    )
    subject.check(np.float32(1), np.int64([3, 2]))
    subject.assert_compiled()
    assert subject.run(np.float32(1), np.int64([2**23, 2**22])).code == "RESOURCE_EXHAUSTED"


def test_a_bad_label_is_an_error_though_only_the_gradient_is_read():
    def gradient(logits, labels):
        return tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(features=logits, labels=labels)[1]

    subject = Subject(gradient, (np.float32, [2, 3]), (np.int32, [2]))
    subject.check(floats(2, 3), np.int32([0, 2]))
    subject.assert_compiled()
    assert subject.check(floats(2, 3), np.int32([0, 3])).code == "INVALID_ARGUMENT"

"""Each element-wise function, compiled: over float32's whole range, on strided views, and after a product."""

import random

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats
from backends.dense.random_graphs.comparing import compare_engine_with_kernels
from backends.dense.random_graphs.elementwise import ACTIVATIONS, ARITHMETIC, BINARY, UNARY
from backends.dense.random_graphs.products import matmul
from backends.dense.random_graphs.program import Program
from backends.dense.random_graphs.values import FLOAT32

_MAGNITUDES = np.concatenate([np.logspace(-37, 38.5, 900), np.linspace(0, 110, 1097), [np.inf, np.nan, 1]])
SWEEP = np.float32([*_MAGNITUDES, *-_MAGNITUDES])
EDGES = np.float32([0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 3, 1e-20, 1e30, -1e30, np.inf, -np.inf, np.nan])


def program_fed(x):
    p = Program(random.Random(0))
    return p, p.feed_arrays(list(x.shape), [x])


@pytest.mark.parametrize("op", [*ACTIVATIONS, *UNARY])
@pytest.mark.parametrize("repeats", [1, 9])
def test_the_whole_range(op, repeats):
    """An engine may treat small and large tensors differently."""
    p, x = program_fed(np.tile(SWEEP, repeats))
    compare_engine_with_kernels(p, [p.map("Mul", p.map(op, x), p.constant(0.75, FLOAT32))])


@pytest.mark.parametrize("op", ACTIVATIONS)
def test_the_whole_range_after_a_product(op):
    p, x = program_fed(SWEEP[:, None])
    y = matmul(p, x, p.constant([[1, -1, 0.5]], FLOAT32))
    compare_engine_with_kernels(p, [p.map(op, y)])


@pytest.mark.parametrize("op", [*ARITHMETIC, *BINARY])
@pytest.mark.parametrize("repeats", [1, 1200])
def test_edge_values_with_each_constant(op, repeats):
    p, x = program_fed(np.tile(EDGES, repeats))
    constants = [p.constant(value, FLOAT32) for value in EDGES]
    compare_engine_with_kernels(p, [p.map(op, *pair) for y in constants for pair in ((x, y), (y, x))])


@pytest.mark.parametrize("op", [*ACTIVATIONS, *UNARY])
@pytest.mark.parametrize("width", [2, 4, 8])
def test_some_columns(op, width):
    p, x = program_fed(floats(37, width))
    outputs = []
    for start, stop, step in ((0, 1, 1), (0, 2, 1), (1, width, 2), (width - 1, 0, -1)):
        bounds = [p.constant(bound) for bound in ([0, start], [37, stop], [1, step])]
        columns = p.emit("StridedSlice", x, *bounds, shape=[37, len(range(start, stop, step))])
        outputs.append(p.map(op, columns))
    compare_engine_with_kernels(p, outputs)


@pytest.mark.parametrize(("function", "low"), [(tf.tanh, -1), (tf.math.erf, -1), (tf.sigmoid, 0)])
@pytest.mark.parametrize("count", [4001, 400_001])
@pytest.mark.parametrize("is_after_a_product", [False, True])
def test_a_saturating_function_stays_within_its_range(function, low, count, is_after_a_product):
    x = np.linspace(-20, 20, count, dtype=np.float32)[:, None]
    subject = Subject(
        lambda x: function(x @ np.float32([[1, -1]]) if is_after_a_product else x), (x.dtype, x.shape)
    )
    (y,) = subject.run(x)
    subject.assert_compiled()
    assert low <= y.min() and y.max() <= 1


@pytest.mark.parametrize("count", [3, 30_000])
def test_a_select_keeps_the_sign_of_zero(count):
    subject = Subject(lambda x, y: tf.where(x > 0, y, -y), *[(np.float32, [count])] * 2)
    x = floats(count)
    (got,) = subject.run(x, np.full(count, -0.0, np.float32))
    subject.assert_compiled()
    assert np.array_equal(np.signbit(got), x > 0)


@pytest.mark.parametrize("reduce", [tf.reduce_sum, tf.reduce_mean])
@pytest.mark.parametrize(("shape", "axis"), [((4_000_000,), 0), ((2, 2_000_000), 1), ((2_000_000, 2), 0)])
def test_a_long_sum_does_not_drift(reduce, shape, axis):
    subject = Subject(lambda x: reduce(x * 2, axis), (np.float32, shape))
    (got,) = subject.run(np.full(shape, 0.05, np.float32))
    subject.assert_compiled()
    np.testing.assert_allclose(got, 0.1 * (shape[axis] if reduce is tf.reduce_sum else 1), rtol=1e-5)

"""A large weight is held once: its panels take the place of its array, which is read back on demand."""

import pickle
import weakref

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.compiled import assert_compiled
from backends.dense.harness import floats
from native.dense.programs import WIDTHS, vectors_of

import tfless
from tfless import errors, ops

ROWS = 20


class Layer:
    """One product by a variable, which is fed its first value."""

    def __init__(self, weights, multiply=ops.MatMul, mode="always"):
        self.scope = scope = tfless.Scope(tfless.Graph())
        self.x = ops.Placeholder(scope.with_name("x"), "float32")
        self.fed = ops.Placeholder(scope, "float32", shape=weights.shape)
        self.variable = tfless.Variable(scope, np.zeros(weights.shape, np.float32))
        self.read = self.variable.read()
        self.assign = self.variable.assign(self.fed)
        self.y = ops.Identity(scope.with_name("y"), multiply(scope, self.x, self.variable.read()))
        self.session = tfless.Session(scope.graph, compile=mode)
        self.session.initialize()
        self.session.run(self.assign, {self.fed: weights})
        (handle,) = self.session.resources.handles.values()
        self.array = weakref.ref(_owner(handle.resource.value))

    def __call__(self, x):
        return self.session.run(self.y, {self.x: x})

    def pack(self, x):
        y = self(x)
        assert_compiled(self.session, ["y:0"], ["x:0"])
        return y

    def weights(self):
        return self.session.run(self.read)


def _owner(array):
    return array if type(array.base) is not np.ndarray else _owner(array.base)


def any_bits(*shape):
    """With NaNs of many payloads, infinities and denormals."""
    return np.random.default_rng(shape).integers(0, 1 << 32, shape, np.uint32).view(np.float32)


def assert_same_bits(got, want):
    np.testing.assert_array_equal(got.view(np.uint32), want.view(np.uint32))


def transposed(scope, x, weights):
    return ops.MatMul(scope, x, weights, transpose_b=True)


def einsum(scope, x, weights):
    return ops.Einsum(scope, [x, weights], equation="abc,bcd->ad")


def convolution(scope, x, filters):
    return ops.Conv2D(scope, x, filters, strides=[1, 2, 2, 1], padding="SAME")


@pytest.mark.parametrize("lanes", WIDTHS)
@pytest.mark.parametrize(
    ("multiply", "x_shape", "shape"),
    [
        (ops.MatMul, [ROWS, 256], [256, 320]),
        (ops.MatMul, [ROWS, 301], [301, 227]),
        (ops.MatMul, [ROWS, 30_000], [30_000, 3]),
        (transposed, [ROWS, 227], [301, 227]),
        (ops.BatchMatMulV2, [3, ROWS, 200], [3, 200, 131]),
        (einsum, [ROWS, 3, 200], [3, 200, 131]),
        (convolution, [1, 9, 9, 90], [3, 3, 90, 101]),
        (convolution, [1, 9, 9, 180], [3, 3, 90, 102]),
    ],
    ids=[
        "whole panels",
        "a part of a vector",
        "narrow",
        "transposed",
        "a batch",
        "einsum",
        "filters",
        "groups",
    ],
)
def test_a_packed_weight_is_freed_and_read_back_bit_for_bit(multiply, x_shape, shape, lanes):
    weights = any_bits(*shape)
    layer = Layer(weights, multiply)
    with vectors_of(lanes):
        layer.pack(floats(*x_shape))
    assert layer.array() is None
    assert_same_bits(layer.weights(), weights)


def test_a_weight_of_which_only_a_part_is_packed_is_kept():
    def by_left_half(scope, x, weights):
        return ops.MatMul(scope, x, ops.Slice(scope, weights, [0, 0], [300, 250]))

    weights, x = floats(300, 500), floats(ROWS, 300)
    layer = Layer(weights, by_left_half)
    np.testing.assert_allclose(layer.pack(x), x @ weights[:, :250], atol=1e-4)
    assert_same_bits(layer.weights(), weights)


def test_a_weight_that_is_also_looked_up_gives_both_answers():
    def tied(scope, x, table):
        return transposed(scope, x + ops.GatherV2(scope, table, ops.ArgMax(scope, x, 1), 0), table)

    table, x = floats(400, 200), floats(ROWS, 200)
    layer = Layer(table, tied)
    for rows in (x, x[:1], x):
        np.testing.assert_allclose(layer.pack(rows), (rows + table[rows.argmax(1)]) @ table.T, atol=2e-4)


def test_a_run_that_the_engine_declines_has_the_weight():
    def best(scope, x, weights):
        return ops.TopKV2(scope, ops.MatMul(scope, x, weights), 1).values

    weights, x = floats(300, 250), floats(ROWS, 300)
    layer = Layer(weights, best)
    layer.pack(x)
    x[0, 0] = np.nan
    np.testing.assert_allclose(layer(x)[1:, 0], (x @ weights).max(1)[1:], atol=1e-4)
    assert layer.array() is None


def test_a_region_that_is_split_has_the_weight():
    def beside_too_many_boundaries(scope, x, weights):
        y = ops.MatMul(scope, x, weights)
        return y + ops.Cast(scope, ops.Bucketize(scope, y, boundaries=range(100, 200)), DstT="float32")

    weights, x = floats(300, 250), floats(ROWS, 300)
    layer = Layer(weights, beside_too_many_boundaries)
    for _ in range(3):
        np.testing.assert_allclose(layer(x), x @ weights, atol=1e-4)
    assert_same_bits(layer.weights(), weights)


def test_a_packed_weight_can_be_assigned_and_updated_in_place():
    weights, x = floats(300, 250), floats(ROWS, 300)
    layer = Layer(weights)
    update = ops.ResourceScatterAdd(layer.scope, layer.variable, [3], np.ones([1, 250], np.float32))
    layer.pack(x)
    before = layer.weights()
    layer.session.run(update)
    assert_same_bits(before, weights)
    weights[3] += 1
    assert_same_bits(layer.weights(), weights)
    np.testing.assert_allclose(layer(x), x @ weights, atol=1e-4)
    layer.session.run(layer.assign, {layer.fed: -weights})
    np.testing.assert_allclose(layer(x), x @ -weights, atol=1e-4)


def test_the_callers_array_stays_its_own():
    weights, x = floats(300, 250), floats(ROWS, 300)
    layer = Layer(weights)
    y = layer.pack(x)
    weights[:] = 0
    layer.weights()[:] = 0
    np.testing.assert_array_equal(layer(x), y)
    assert_same_bits(layer.weights(), floats(300, 250))


def test_saves_and_pickles_have_a_packed_weight(tmp_path):
    weights, x = floats(300, 250), floats(ROWS, 300)
    layer = Layer(weights)
    signature = tfless.Signature(layer.session, {"x": layer.x}, {"y": layer.y, "weights": layer.read})
    layer.pack(x)
    tfless.save(tmp_path / "model", layer.session, signature)
    model = tfless.load(tmp_path / "model", compile="always")
    model(x=x)
    for copy in (model, pickle.loads(pickle.dumps(model))):
        assert_same_bits(copy(x=x)["weights"], weights)


@pytest.mark.parametrize("mode", ["never", "always"])
def test_a_graph_cannot_hold_the_compilers_own_op(mode):
    graph = tf.compat.v1.GraphDef()
    graph.node.add(name="w", op="_Weight").attr["weight"].i = 1
    with pytest.raises(errors.OpError):
        tfless.Session(tfless.Graph.from_bytes(graph.SerializeToString()), compile=mode).run("w:0")

"""Infinities, NaNs and the signs of zeros, which a comparison within a tolerance overlooks."""

import inspect

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import check_op, sample
from tfless import ops

MODES = ("never", "python")
EDGES = [0, -0.0, 1, -1, 0.5, -2, 3, np.inf, -np.inf, np.nan]


def check_exactly(op, mode, x, *constants):
    raw_op = getattr(tf.raw_ops, op)
    want = raw_op(**dict(zip(inspect.signature(raw_op).parameters, [x, *constants]))).numpy()
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    fed = ops.Placeholder(scope, x.dtype.name, shape=x.shape)
    result = getattr(ops, op)(scope, fed, *constants)
    got = tfless.Session(graph, compile=mode).run(result, {fed: x})
    np.testing.assert_allclose(got, want, rtol=1e-6)
    np.testing.assert_array_equal(np.signbit(got[want == 0]), np.signbit(want[want == 0]))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "op",
    [
        "AddV2", "Sub", "Mul", "RealDiv", "Pow", "Atan2", "FloorMod", "Xdivy", "Xlogy", "Xlog1py",
        "SqrtGrad", "ReciprocalGrad", "SigmoidGrad", "SeluGrad",
    ],
)  # fmt: skip
def test_each_pair_of_edge_values(op, dtype, mode):
    # Whole vectors, since TensorFlow's loop over the remainder may treat a zero differently.
    x = np.resize(np.array(EDGES, dtype), 64)
    for y in x[: len(EDGES)]:
        check_exactly(
            op, mode, x, np.full_like(x, y) if op.endswith("Grad") or op[0] == "X" else np.asarray(y)
        )


def test_no_gradient_comes_of_none_where_a_slope_is_infinite():
    for op in ("SqrtGrad", "RsqrtGrad", "ReciprocalGrad"):
        (gradient,) = check_op(op, np.float32([0, np.inf]), np.float32([0, 0]), modes=MODES)
        assert not gradient.any()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("size", [64, 10_240])
@pytest.mark.parametrize("op", ["Relu", "Relu6"])
def test_rectifiers(op, size, mode):
    check_exactly(op, mode, np.resize(np.float32(EDGES), size))


@pytest.mark.parametrize("mode", MODES)
def test_ops_that_pass_a_negative_zero_on(mode):
    zeros = np.float32([[-0.0], [0.0]])
    for op in ("Select", "SelectV2"):
        check_exactly(op, mode, np.array([[True], [False]]), zeros, -zeros)
    for op in ("Sum", "Mean"):
        check_exactly(op, mode, zeros, np.int32(1))


def test_one_large_channel_changes_only_its_neighbours():
    x = np.ones((1, 1, 1, 32), np.float32)
    x[..., 3] = 1e8
    check_op("LRN", x, depth_radius=2, modes=MODES, atol=0)


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("place", [0, 1], ids=["input", "state"])
def test_recurrent_cells(value, place):
    rng = np.random.default_rng(0)
    lstm = [sample(rng, shape) for shape in [(4, 5), (4, 8), (4, 8), (13, 32), 8, 8, 8, 32]]
    gru = [sample(rng, shape) for shape in [(4, 5), (4, 8), (13, 16), (13, 8), 16, 8]]
    for inputs in (lstm, gru):
        inputs[place][1, 2] = value
    check_op("LSTMBlockCell", *lstm, use_peephole=True, modes=MODES)
    check_op("GRUBlockCell", *gru, modes=MODES)

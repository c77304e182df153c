"""Gradients of variables, sparse ones among them, and what `gradients` refuses."""

import tracemalloc

import numpy as np
import pytest

import tfless
from oracle import MODES, assert_same
from tfless import errors, ops


@pytest.fixture
def scope():
    return tfless.Scope(tfless.Graph())


def run(scope, fetches, feeds=None):
    with tfless.Session(scope.graph) as session:
        session.initialize()
        return session.run(fetches, feeds)


def test_results_mirror_xs_and_are_none_where_unconnected(scope):
    w, unused = tfless.Variable(scope, [1.0, 2.0]), tfless.Variable(scope, 1.0)
    x = ops.Placeholder(scope, "float32", shape=[None, 2])
    middle = x * w
    stopped = ops.StopGradient(scope, unused) + ops.Cast(scope, ops.Cast(scope, unused, "int32"), "float32")
    ys = {"a": middle * w + stopped, "b": w}
    found = tfless.gradients(scope, ys, {"w": w, "rest": [x, middle, unused]}, {"a": None, "b": [10, 20]})
    assert found["rest"].pop() is None
    assert (found["w"].shape, found["rest"][0].shape) == ((2,), (None, 2))
    want = {"w": np.float32([16, 36]), "rest": [np.float32([[1, 4]]), np.float32([[1, 2]])]}
    assert_same(run(scope, found, {x: [[3, 4]]}), want)


def test_an_op_with_no_rule_is_named_only_if_it_is_on_the_path(scope):
    x, w = scope.constant([[2.0]]), tfless.Variable(scope, 3.0)
    y = tfless.Function(scope, lambda a: ops.MatrixSolveLs(scope, [[1.0]], a, 0) * w, [("float32", [1, 1])])(
        x
    )
    assert abs(run(scope, tfless.gradients(scope, y, w))) == 2
    with pytest.raises(errors.UnimplementedError, match="MatrixSolveLs has no rule"):
        tfless.gradients(scope, y, x)
    assert abs(run(scope, y)) == 6
    with pytest.raises(errors.UnimplementedError, match="Igamma has no rule for its input 0"):
        tfless.gradients(scope, ops.Igamma(scope, w, 2.0), w)
    with pytest.raises(errors.UnimplementedError, match="PreventGradient"):
        tfless.gradients(scope, ops.PreventGradient(scope, x), x)
    with pytest.raises(errors.UnimplementedError, match="rule only for its first output"):
        tfless.gradients(scope, ops.FusedBatchNorm(scope, x[None, None], [1], [0], [], []).batch_mean, x)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda scope, x: (x, 1.0), "xs must be operands"),
        (lambda scope, x: (x, tfless.Scope(tfless.Graph()).constant(1.0)), "scope's graph"),
        (lambda scope, x: (x > 0, x), "is bool, so it has no gradient"),
        (lambda scope, x: (ops.Complex(scope, x, x), x), "needs grad_ys"),
        (lambda scope, x: (x, x, [1.0, 2.0, 3.0]), r"must have the shape \[2\]"),
        (lambda scope, x: ([x, x], x, [None]), "one item for each"),
    ],
)
def test_mistakes(scope, call, message):
    with pytest.raises(errors.InvalidArgumentError, match=message):
        tfless.gradients(scope, *call(scope, scope.constant([1.0, 2.0])))


def test_gathers_from_a_variable(scope):
    table = tfless.Variable(scope, np.ones((2, 3)))
    batched = ops.ResourceGather(scope, table, [[2, 2], [0, 1]], batch_dims=1)
    found = tfless.gradients(scope, [batched, ops.ResourceGatherNd(scope, table, [[1, 2]]) * 5], table)
    assert run(scope, found).tolist() == [[0, 0, 2], [1, 1, 5]]


def look_up_everywhere(scope, table, ids):
    """Three ways to gather, through a call, a branch and a loop."""
    called = tfless.Function(scope, lambda: ops.GatherV2(scope, table, ids, 0))()
    chosen = tfless.cond(scope, ids[0] > 0, lambda: ops.ResourceGather(scope, table, ids), lambda: called)
    _, total = tfless.while_loop(
        scope,
        lambda i, total: i < 2,
        lambda i, total: (i + 1, total + ops.ResourceGather(scope, table, ids + i)),
        [0, called + chosen],
    )
    return total + ops.SparseSegmentSum(scope, table, ids, ids * 0)


def test_an_embeddings_gradient_is_sparse(scope):
    table, ids = tfless.Variable(scope, np.ones((5, 2))), ops.Placeholder(scope, "int32", shape=[None])
    found = tfless.gradients(scope, look_up_everywhere(scope, table, ids), table)
    assert isinstance(found, tfless.SparseGradient)
    for given, want in ([1, 1, 3], [0, 12, 2, 6, 1]), ([0], [4, 1, 0, 0, 0]):
        whole, indices, values = run(scope, [found, found.indices, found.values], {ids: given})
        assert whole[:, 0].tolist() == want == np.bincount(indices, values[:, 1], 5).tolist()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("optimizer", ["SGD", "Adagrad"])
def test_a_sparse_step_takes_memory_only_for_its_rows(scope, optimizer, mode):
    table = tfless.Variable(scope, ops.Fill(scope, [100_000, 8], 1.0))
    ids = ops.Placeholder(scope, "int32", shape=[None])
    step = getattr(tfless.optimizers, optimizer)(scope, clipnorm=9).minimize(
        look_up_everywhere(scope, table, ids)
    )
    session = tfless.Session(scope.graph, compile=mode)
    session.initialize()
    for _ in range(2):
        session.run(step, {ids: [7, 7, 9]})
    tracemalloc.start()
    session.run(step, {ids: [7, 7, 9]})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100_000 * 8 * 4 / 10
    assert np.flatnonzero(session.run(table)[:, 0] != 1).tolist() == [7, 8, 9, 10]

"""Folding constants takes bounded memory, above all for a branch that no run takes."""

import numpy as np
import pytest
import tensorflow as tf

import tfless
from tfless import ops
from tfless.passes import folding


def doubled_string(scope):
    text = scope.constant("ab")
    for _ in range(20):
        text = ops.StringJoin(scope, [text, text])
    return ops.StringLength(scope, text)


def added_strings(scope):
    return ops.StringLength(scope, ops.Add(scope, ops.Fill(scope, [1000], "a"), "b" * 2000))[0]


def wide_number(scope):
    return ops.StringLength(scope, ops.AsString(scope, 1, width=10**6))


def replaced(scope):
    return ops.StringLength(scope, ops.RegexReplace(scope, "a" * 1000, "a", "b" * 1000))


def unknown_length(scope):
    return ops.Size(scope, ops.RaggedRange(scope, [0], [2**19], [1]).rt_dense_values)


def doubled_numbers(scope):
    x = scope.constant(np.ones(1024, np.int32))
    for _ in range(16):
        x = ops.ConcatV2(scope, [x, -x], 0)
    return x[0]


def many_tensors(scope):
    x = ops.Range(scope, 0, 2**19, 1)
    for _ in range(100):
        x = x + 1
    return x[0]


@pytest.fixture
def computed(monkeypatch):
    """The bytes of each result that is computed at compile time, whether it is kept or not."""
    sizes, bind = [], folding.bind

    def measuring(node, host):
        def call(*inputs):
            result = bind(node, host)(*inputs)
            for output in result if isinstance(result, tuple | list) else [result]:
                array = np.asarray(output, object if isinstance(output, bytes) else None)
                sizes.append(sum(map(len, array.flat)) if array.dtype == object else array.nbytes)
            return result

        return call

    monkeypatch.setattr(folding, "bind", measuring)
    return sizes


def in_a_branch(scope, is_taken, build):
    return tfless.cond(scope, is_taken, lambda: build(scope), lambda: scope.constant(7, "int32"))


def in_a_loop(scope, is_taken, build):
    return tfless.while_loop(scope, lambda go, y: go, lambda go, y: [~go, build(scope)], [is_taken, 7])[1]


@pytest.mark.parametrize("place", [in_a_branch, in_a_loop])
@pytest.mark.parametrize(
    ("build", "answer", "most_bytes"),
    [
        (doubled_string, 2**21, 2**12),
        (added_strings, 2001, 2**12),
        (wide_number, 10**6, 2**12),
        (replaced, 10**6, 2**12),
        (unknown_length, 2**19, 2**12),
        (doubled_numbers, 1, 2**27),
        (many_tensors, 100, 2**27),
    ],
)
def test_what_may_never_run_is_folded_only_within_bounds(computed, place, build, answer, most_bytes):
    scope = tfless.Scope(tfless.Graph())
    is_taken = ops.Placeholder(scope, "bool", shape=[])
    y = place(scope, is_taken, build)
    session = tfless.Session(scope.graph, compile="python")
    assert session.run(y, {is_taken: False}) == 7
    assert sum(computed) < most_bytes
    assert session.run(y, {is_taken: True}) == answer


def test_weights_beyond_the_base_budget_are_folded(monkeypatch):
    monkeypatch.setattr(folding, "_BASE_BUDGET", 0)
    scope = tfless.Scope(tfless.Graph())
    x, is_taken = ops.Placeholder(scope, "float32", shape=[1, 64]), ops.Placeholder(scope, "bool", shape=[])

    def layer():
        weights = (ops.Cast(scope, np.ones([64, 64], np.int8), "float32") - 3) * 0.5
        return ops.MatMul(scope, x, ops.Transpose(scope, weights, [1, 0]))

    y = tfless.cond(scope, is_taken, layer, lambda: ops.Identity(scope, x))
    feeds = (x.as_output().name, is_taken.as_output().name)
    session = tfless.Session(scope.graph, compile="python")
    plan = session.prepare(feeds, (y.name,))
    assert [node.op for node in plan.compilation.block.walk() if not node.blocks] == ["MatMul"]


def test_weights_that_are_packed_alone_are_not_copied():
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, "float32", shape=[1, 3, 64])
    weights = ops.Const(scope, np.ones([64, 64], np.float32)).as_output()
    y = ops.BatchMatMulV2(scope, x, ops.Pack(scope, [weights])).as_output()
    session = tfless.Session(scope.graph, compile="python")
    plan = session.prepare((x.as_output().name,), (y.name,))
    (product,) = plan.compilation.block.nodes
    stored = scope.graph.ir.nodes[weights.name.partition(":")[0]].attrs["value"]
    assert np.shares_memory(product.inputs[1].constant, stored)


def test_a_huge_constant_of_one_value_is_not_spelt_out():
    with tf.Graph().as_default() as graph:
        tf.identity(tf.constant(3.0, shape=[2**14, 2**13], name="huge")[5, :2], "y")
    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    assert tfless.Session(ours).run("y:0").tolist() == [3, 3]
    assert ours.ir.nodes["huge"].attrs["value"].strides == (0, 0)

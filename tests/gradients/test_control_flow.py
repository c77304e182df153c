"""Gradients through calls, branches and loops, whether TensorFlow or the builder made them."""

import contextlib

import numpy as np
import pytest
import tensorflow as tf
from gradients.checking import IS_LONG, check_gradients

import tfless
from oracle import MODES, assert_same, sample, v1, v1_control_flow
from tfless import errors, ops

rng = np.random.default_rng(0)


def real(*shape):
    return sample(rng, shape, np.float64)


def tanh(x):
    """`tf.tanh` gives doubles a custom gradient, which only a SavedModel can hold."""
    return tf.raw_ops.Tanh(x=x)


def calls(x, w):
    inner = tf.function(lambda a, b: (tanh(a * b), a + 1, tf.size(b)), autograph=False)
    outer = tf.function(lambda a: inner(inner(a, w)[0], w)[0] * tf.gather(w, [1, 1]), autograph=False)
    return outer(x) * outer(x * x)


def branches(x, w):
    def choose(a, test):
        inner = lambda: tf.cond(tf.reduce_sum(w) < 99, lambda: tf.exp(a) * w, lambda: a)  # noqa: E731
        return tf.cond(test, lambda: (tf.sin(a * w), w), lambda: (inner(), tf.gather(w, [0, 0])))

    is_true = tf.reduce_sum(x) < 99
    return [*choose(x, is_true), *choose(x * 2, ~is_true)]


def cases(x, w):
    index = tf.cast(tf.reduce_sum(x) < 99, tf.int32)
    return tf.switch_case(index, [lambda: x, lambda: tf.sin(x * w), lambda: w * x])


def loops(x, w):
    """One inside another, with a branch, a variable that grows, and a loop that makes no trip."""

    def body(i, h, joined):
        _, h = tf.while_loop(lambda j, h: j < i, lambda j, h: (j + 1, tanh(h * w + x)), (0, h))
        h = tf.cond(tf.equal(i, 1), lambda: h * h, lambda: h + tf.gather(w, i % 2))
        return i + 1, h, tf.concat([joined, h], 0)

    any_shape = tf.TensorShape(None)
    return tf.while_loop(lambda i, *_: i < 3, body, (0, x, x), (any_shape,) * 3)[1:]


def recurrence(x, w):
    """As Keras writes it: rows come from one array, and go to a second, and the last to a third."""
    steps = tf.shape(x)[0]
    inputs = tf.TensorArray(x.dtype, steps).unstack(x)

    def body(t, h, every):
        h = tanh(inputs.read(t) * w + h * h)
        return t + 1, h, every.write(t, h)

    _, h, every = tf.while_loop(
        lambda t, *_: t < steps, body, (0, tf.zeros_like(w), tf.TensorArray(x.dtype, steps))
    )
    return h, every.stack()


def overwritten(x, w):
    def body(t, h, last, shifted):
        h = tf.sin(h * w)
        return t + 1, h, last.write(0, h), shifted.write(t // 2, h * shifted.read(0))

    initial = (0, x, tf.TensorArray(x.dtype, 1), tf.TensorArray(x.dtype, 2).write(0, x))
    _, _, last, shifted = tf.while_loop(lambda t, *_: t < 3, body, initial)
    return last.stack(), shifted.stack()


FORMULAS = [
    *(
        (formula, contextlib.nullcontext)
        for formula in (calls, branches, cases, loops, recurrence, overwritten)
    ),
    *((formula, v1_control_flow) for formula in (branches, loops, recurrence)),
]


@pytest.mark.parametrize("formula, style", FORMULAS)
def test_tensorflows_control_flow(formula, style):
    # TensorFlow's old loops cannot differentiate a variable that grows.
    like_tensorflow = (formula, style) != (loops, v1_control_flow)
    with style():
        check_gradients(
            formula,
            real(3, 2),
            real(2),
            modes=MODES if IS_LONG else ["python"],
            like_tensorflow=like_tensorflow,
        )


def test_ref_variables_in_old_control_flow():
    with v1_control_flow(), tf.Graph().as_default() as graph:
        w = v1.Variable(np.float64([0.5, 2]), use_resource=False, name="w")
        ref = tf.raw_ops.RefIdentity(input=w._ref())
        body = lambda i, h: (i + 1, tf.cond(i > 0, lambda: h * ref, lambda: h + ref))  # noqa: E731
        y = tf.while_loop(lambda i, h: i < 3, body, (0, np.ones(2)))[1]
    assert {"RefEnter", "RefSwitch", "RefIdentity"} & {op.type for op in graph.get_operations()}
    scope = tfless.Scope(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()))
    session = tfless.Session(scope.graph)
    session.run(w.initializer.name)
    dw = tfless.gradients(scope, scope.output(y.name), tfless.Variable.wrap(scope, "w"))
    assert_same(session.run(dw), np.float64([1.75, 16]))  # of (1 + w) w w


@pytest.mark.parametrize("dataflow", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_the_gradient_uses_the_random_numbers_and_effects_of_the_forward_pass(dataflow, mode):
    scope = tfless.Scope(tfless.Graph())
    w, runs = tfless.Variable(scope, np.ones(4)), tfless.Variable(scope, 0)

    def noisy(x):
        runs.assign_add(1)
        return x * ops.RandomUniform(scope, [4], "float64")

    def body(i, x):
        return i + 1, tfless.cond(scope, i > 0, lambda: called(x), lambda: noisy(x * w), dataflow=dataflow)

    called = tfless.Function(scope, noisy, [("float64", [4])])
    _, y = tfless.while_loop(scope, lambda i, x: i < 3, body, [0, np.ones(4)], dataflow=dataflow)
    session = tfless.Session(scope.graph, compile=mode)
    session.initialize()
    session.run(y)
    value, gradient = session.run([y, tfless.gradients(scope, y, w)])
    assert_same(gradient, value)
    assert session.run(runs) == 6


def test_gradients_inside_a_loop_reach_what_it_captures():
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, "float64", shape=[])
    square = tfless.Function(scope, lambda a: a * a, [("float64", [])])(x)

    def body(i, total):
        dx, d_total = tfless.gradients(scope, square * x * total, [x, total])
        return i + 1, total + dx + d_total

    _, total = tfless.while_loop(scope, lambda i, total: i < 2, body, [0, np.float64(1)])
    assert tfless.Session(scope.graph).run(total, {x: 2}) == 21 + 12 * 21 + 8


def test_a_recursive_function():
    def power(x, n):
        return tf.cond(
            n > 0,
            lambda: x * tf.raw_ops.PartitionedCall(args=[x, n - 1], Tout=[x.dtype], f=stub)[0],
            lambda: x,
        )

    specs = tf.TensorSpec([], tf.float32), tf.TensorSpec([], tf.int32)
    stub = tf.function(lambda x, n: x).get_concrete_function(*specs)
    whole = tf.function(power, autograph=False).get_concrete_function(*specs)
    with tf.Graph().as_default() as graph:
        y = whole(x := tf.constant(2.0), tf.constant(3))
    graph_def = graph.as_graph_def()
    for node in (node for function in graph_def.library.function for node in function.node_def):
        if node.op == "PartitionedCall":
            node.attr["f"].func.name = whole.name
    scope = tfless.Scope(tfless.Graph.from_bytes(graph_def.SerializeToString()))
    dx = tfless.gradients(scope, scope.output(y.name), scope.output(x.name))
    assert tfless.Session(scope.graph).run([y.name, dx]) == [16, 32]


def test_a_tensor_inside_a_loop_is_refused():
    scope, inside = tfless.Scope(tfless.Graph()), []

    def body(x):
        inside.append(x * 2)
        return [inside[0]]

    (y,) = tfless.while_loop(scope, lambda x: x < 9, body, [1.0], dataflow=True)
    with pytest.raises(errors.InvalidArgumentError, match="inside a branch or loop"):
        tfless.gradients(scope, y, inside)


@pytest.mark.parametrize("batch", [3, None])
def test_a_recurrent_gradient_stays_in_compiled_loops(batch):
    def build(scope):
        x = ops.Placeholder(scope.with_name("x"), "float32", shape=[batch and 5, batch, 4])
        w = tfless.Variable(scope, np.float32(np.arange(16).reshape(4, 4) % 5 - 2) / 4)
        inputs, steps = ops.TensorListFromTensor(scope, x, -1), ops.Shape(scope, x)[0]

        def body(t, h, outputs):
            given = ops.TensorListGetItem(scope, inputs, t, [-1, 4], element_dtype="float32")
            h = ops.Tanh(scope, given + h @ w)
            return t + 1, h, ops.TensorListSetItem(scope, outputs, t, h)

        blank = ops.TensorListReserve(scope, -1, steps, element_dtype="float32")
        initial = [0, x[0] * 0, blank]
        *_, outputs = tfless.while_loop(
            scope, lambda t, *_: t < steps, body, initial, shapes=[[], [batch, 4], []]
        )
        y = ops.TensorListStack(scope, outputs, -1, element_dtype="float32")
        dx, dw = tfless.gradients(scope, y * y, [x, w])
        return (
            dx,
            dw,
            tfless.optimizers.SGD(scope, 0.0).apply_gradients([(dw + ops.Sum(scope, dx, [0, 1]), w)]),
        )

    scope, feeds = tfless.Scope(tfless.Graph()), {"x:0": sample(rng, (5, 3, 4))}
    fetches, results = build(scope), []
    for mode in ("never", "always"):
        session = tfless.Session(scope.graph, compile=mode)
        session.initialize()
        results.append([session.run(fetches, feeds) for _ in range(2)][1])
    assert_same(*results)
    plan = session.explain(fetches, feeds)
    assert "with 2 loops" in plan and "now: compiled" in plan and "\nloop " not in plan, plan

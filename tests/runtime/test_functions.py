"""The ops that call functions, beyond those that the random graphs use."""

import numpy as np
import pytest
import tensorflow as tf
from runtime.helpers import building
from tensorflow.python.framework.function import Defun

from oracle import MODES, assert_same, check_graph, sample, v1
from tfless import errors

DIFFERENTIABLE = [
    "-tf.abs(x) + tf.square(y)",
    "tf.sqrt(tf.exp(x)) * tf.math.rsqrt(tf.cosh(y))",
    "tf.math.log1p(x * x) / tf.exp(y)",
    "tf.sin(x) - tf.cos(y) * tf.sinh(x)",
    "tf.tanh(x) * tf.sigmoid(y) + tf.nn.relu(x) + tf.nn.relu6(y * 9)",
    "tf.math.reciprocal(tf.math.expm1(x * x) + 1) + tf.math.log(tf.exp(y) + 1)",
    "tf.nn.softmax(x) * tf.nn.log_softmax(x * y)",
    "tf.maximum(x, y) * tf.minimum(x, y) + tf.math.squared_difference(x, y)",
    "tf.reduce_sum(x, 0) * tf.reduce_mean(x * y, 1, True)",
    "tf.matmul(x, x, True) @ tf.matmul(x * y, x, False, True)",
    "tf.matmul(x, x * y, True, True)",
    "tf.raw_ops.MatMul(a=x, b=x * y, transpose_a=True)",
    "tf.stack([x, x * y]) @ x",
    "tf.concat([x, tf.expand_dims(y, 0)], 0)[1:, ::2]",
    "tf.add_n(tf.split(tf.stack([y, y * y]), 2)) * tf.unstack(x, 3)[1]",
    "tf.nn.bias_add(tf.transpose(x, [1, 0]), y)",
    "v1.where(x > 0, x * y, tf.stop_gradient(x))",
    "tf.cast(tf.cast(tf.reshape(x, [9]), tf.float64) * 2, tf.float32)",
]


@pytest.mark.parametrize("expression", DIFFERENTIABLE)
def test_symbolic_gradients_equal_tensorflows_gradients(expression):
    def formula(x, y):
        return eval(expression, {"x": x, "y": y, "tf": tf, "v1": v1})

    rng = np.random.default_rng(0)
    with building() as open_session, v1.Session() as oracle:
        x, y = tf.constant(sample(rng, (3, 3))), tf.constant(sample(rng, (3,)))
        inner = Defun(tf.float32, tf.float32)(formula)
        outer = Defun(tf.float32, tf.float32, func_name="Outer")(lambda x, y: inner(x, y))
        symbolic = tf.gradients(tf.square(outer(x, y)), [x, y])
        want = oracle.run(tf.gradients(tf.square(formula(x, y)), [x, y], unconnected_gradients="zero"))
    assert symbolic[0].op.type == "SymbolicGradient"
    for mode in ("never", "python"):
        assert_same(open_session(mode).run([x.name for x in symbolic]), want, atol=1e-4)


def test_a_functions_own_gradient_is_used_and_an_unknown_one_refused():
    def build():
        doubled = Defun(
            tf.float32, func_name="Doubled", grad_func=Defun(tf.float32, tf.float32)(lambda x, dy: dy * 7)
        )(lambda x: x * 2)
        x = tf.constant(1.0)
        return [tf.gradients(doubled(x), x)]

    assert check_graph(build) == [[7]]
    with building() as open_session:
        x = tf.constant([1.0])
        (gradient,) = tf.gradients(Defun(tf.float32, func_name="Tail")(lambda x: tf.math.igammac(x, x))(x), x)
    with pytest.raises(errors.UnimplementedError, match="Igammac"):
        open_session().run(gradient.name)


@pytest.mark.parametrize("bounds", [(0, 5, 2), (5, 0, -1), (3, 3, 0), (0, 5, -1), (0, 5, 0)])
def test_for(bounds):
    def build():
        body = Defun(tf.int32, tf.int32)(lambda i, total: total * 10 + i)
        start, limit, delta = bounds
        return [tf.raw_ops.For(start=start, limit=limit, delta=delta, input=[0], body=body)]

    check_graph(build)


@pytest.mark.parametrize("condition", [0, 2, 0.0, "", "a", [], [0], [[False]]])
def test_if_takes_any_tensor_as_its_condition(condition):
    def build():
        arms = {
            "then_branch": Defun()(lambda: tf.constant(1)),
            "else_branch": Defun()(lambda: tf.constant(2)),
        }
        return [tf.raw_ops.If(cond=tf.constant(condition), input=[], Tout=[tf.int32], **arms)]

    check_graph(build)


def test_batch_function_is_a_call():
    def build():
        x, scale = v1.placeholder(tf.float32, [None]), tf.constant(3.0)
        return [([tf.nondifferentiable_batch_function(1, 4, 0)(lambda x: x * scale)(x)], {x: [1, 2]})]

    check_graph(build, modes=MODES)


def test_a_loop_variable_that_nobody_needs_is_pruned_with_its_effects():
    def build():
        counter = v1.Variable(0)

        def body(i, effectful, follower, failing):
            with tf.control_dependencies([counter.assign_add(1)]):
                counted = effectful + 1
            return i + 1, counted, follower + effectful, failing // (i - i)

        i, effectful, follower, failing = tf.while_loop(lambda i, *_: i < 3, body, [0, 0, 0, 0])
        count = counter.read_value()
        return [[counter.initializer], [i], [count], [follower], [count], [effectful], [count], [failing]]

    assert check_graph(build)[2:7:2] == [[0], [3], [6]]

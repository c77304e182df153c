"""A body with many updates of variables is put in waves, which changes no answer."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense import compiled
from backends.dense.harness import floats
from runtime.helpers import building

import tfless
from oracle import MODES, check_graph, v1

ops = tf.raw_ops


def read(variable):
    return ops.ReadVariableOp(resource=variable.handle, dtype=variable.dtype)


def increment(variable, amount=1.0):
    return ops.AssignAddVariableOp(resource=variable.handle, value=amount)


def deep(x, layers=5):
    for _ in range(layers):
        x = tf.abs(x) + 0.0
    return x


def test_updates_between_layers_do_not_cut_their_region():
    with building() as open_session:
        x = v1.placeholder(tf.float32, [4, 4], "x")
        totals = [v1.Variable(0.0) for _ in range(6)]
        updates = []
        for seed, total in enumerate(totals):
            x = tf.tanh(x @ floats(4, 4, seed=seed))
            updates.append(increment(total, tf.reduce_sum(x)))
        with tf.control_dependencies(updates):
            tf.identity(x, "y")
    session = open_session("always")
    session.run([total.initializer.name for total in totals])
    session.run("y:0", {"x:0": floats(4, 4)})
    assert compiled.explained(session, ("y:0",), ("x:0",)).regions == 1


def test_a_training_step_gives_tensorflows_weights():
    def build():
        kernels = [tf.Variable(floats(4, 4, seed=seed)) for seed in range(3)]
        means, speeds = ([tf.Variable(tf.zeros([4, 4])) for _ in kernels] for _ in range(2))

        @tf.function
        def step(x):
            with tf.GradientTape() as tape:
                for kernel, mean in zip(kernels, means):
                    x = tf.tanh(x @ kernel)
                    mean.assign(0.9 * mean + 0.1 * x)
                    x -= mean
                loss = tf.reduce_mean(x * x)
            for kernel, speed, gradient in zip(kernels, speeds, tape.gradient(loss, kernels)):
                kernel.assign_sub(0.01 * kernel)
                speed.assign_add(gradient - 0.1 * speed)
                kernel.assign_sub(0.1 * speed)
            return loss

        x = v1.placeholder(tf.float32, [4, 4])
        steps = [([step(x)], {x: floats(4, 4, seed=seed)}) for seed in range(3)]
        return [[v1.global_variables_initializer()], *steps, [read(v) for v in (*kernels, *means, *speeds)]]

    check_graph(build)


@pytest.mark.parametrize("mode", MODES)
def test_a_read_that_waits_for_nothing_sees_what_it_sees_in_the_executor(mode):
    with building() as open_session:
        variables = [v1.Variable(0.0) for _ in range(5)]
        updates = [increment(variable).name for variable in variables]
        with tf.control_dependencies([deep(v1.placeholder(tf.float32, [], "x"))]):
            late = ops.ReadVariableOp(resource=tf.identity(variables[0].handle), dtype=tf.float32)
    session = open_session(mode)
    session.run([variable.initializer.name for variable in variables])
    assert session.run([late.name, *updates], {"x:0": 1.0})[0] == 1


@pytest.mark.parametrize("is_awaited", [True, False])
@pytest.mark.parametrize("mode", MODES)
def test_updates_before_a_failure_are_made(mode, is_awaited):
    """Those that the failing node waits for, and those that came before a node with effects."""
    with building() as open_session:
        variables = [v1.Variable(0.0) for _ in range(5)]
        updates = [increment(variable) for variable in variables]
        x = deep(v1.placeholder(tf.float32, [], "x"))
        if is_awaited:
            with tf.control_dependencies(updates):
                failing = tf.gather([1.0], tf.cast(x, tf.int32))
        else:
            failing = ops.Assert(condition=x < 0, data=[x])
        values = tf.stack([read(variable) for variable in variables])
    session = open_session(mode)
    session.run([variable.initializer.name for variable in variables])
    with pytest.raises(tfless.errors.InvalidArgumentError):
        session.run([x.name for x in (failing, *updates)], {"x:0": 3.0})
    np.testing.assert_array_equal(session.run(values.name), np.ones(5))

"""A loop's body may use what its condition computed, wherever either of them is placed."""

import contextlib

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import MODES, check_graph, v1, v1_control_flow
from tfless import ops


@pytest.mark.parametrize("mode", MODES)
def test_a_vector_that_is_packed_from_its_own_entries(mode):
    graph = tfless.Graph()
    scope = tfless.Scope(graph)
    n = ops.Placeholder(scope, "int32", shape=[])
    (result,) = tfless.while_loop(
        scope,
        lambda v: v[0] < n,
        lambda v: [ops.Pack(scope, [v[0] + 1, v[1] + 2, v[2], v[3]])],
        [np.zeros(4, np.int32)],
    )
    assert tfless.Session(graph, compile=mode).run(result, {n: 5}).tolist() == [5, 10, 0, 0]


def grown(x):
    return tf.nn.relu(x) * 1.5 + 1


BODIES = {
    "as its result": grown,
    "in arithmetic": lambda x: grown(x) + x,
    "in a kernel": lambda x: tf.strings.to_number(tf.strings.as_string(grown(x))),
    "in a branch": lambda x: tf.cond(x[0] > 3, lambda: grown(x) * 2, lambda: grown(x) + x),
    "as a branch's result": lambda x: tf.cond(x[0] > 3, lambda: grown(x), lambda: x + 1),
    "in an inner loop": lambda x: tf.while_loop(lambda y: y[0] < grown(x)[0], lambda y: [y + 1], [x])[0],
}


@pytest.mark.parametrize("control_flow", [contextlib.nullcontext, v1_control_flow], ids=["v2", "v1"])
@pytest.mark.parametrize("use", BODIES)
def test_a_body_that_repeats_part_of_the_condition(use, control_flow):
    def build():
        start = v1.placeholder(tf.float32, [4])
        with control_flow():
            results = tf.while_loop(
                lambda x: tf.reduce_sum(grown(x)) < 200, lambda x: [BODIES[use](x)], [start]
            )
        return [(tf.nest.flatten(results), {start: row}) for row in ([0, 1, 2, 3], [90, 90, 90, 90])]

    check_graph(build)

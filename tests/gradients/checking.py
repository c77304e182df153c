"""Holds tfless's gradients of a TensorFlow formula to TensorFlow's, and to finite differences."""

import os

import numpy as np
import tensorflow as tf

import tfless
from oracle import assert_same, sample, v1
from tfless import ops

VIEWS = {
    "known sizes": lambda shape: shape,
    "unknown sizes": lambda shape: [None] * len(shape),
    "unknown ranks": lambda shape: None,
}
IS_LONG = "TFLESS_LONG_GRADIENTS" in os.environ
"""`make check-gradients` tries every view and mode of every case, and draws many more examples."""
USUAL_VIEWS = tuple(VIEWS) if IS_LONG else ("unknown sizes",)


def check_gradients(
    formula, *inputs, views=USUAL_VIEWS, modes=("never",), like_tensorflow=True, order=2, step=1e-6
):
    """`formula` gives one or more tensors. Gives the ops that were differentiated.

    `order` is how many derivatives are held to finite differences, each along one random direction.
    """
    rng, differentiated = np.random.default_rng(1), set()
    inputs = [np.asarray(x) for x in inputs]
    weights = want = None
    for view in views:
        with tf.Graph().as_default() as graph:
            xs = [v1.placeholder(x.dtype, VIEWS[view](x.shape)) for x in inputs]
            ys = [tf.identity(y) for y in tf.nest.flatten(formula(*xs))]
        scope = tfless.Scope(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()))
        sources, targets = ([scope.output(x.name) for x in tensors] for tensors in (xs, ys))
        if weights is None:
            results = tfless.Session(scope.graph, compile="never").run(targets, dict(zip(sources, inputs)))
            weights = [sample(rng, np.shape(y), y.dtype) for y in results]
            want = _tensorflows(graph, xs, ys, inputs, weights) if like_tensorflow else None
        found = tfless.gradients(scope, targets, sources, weights)
        found = [ops.ZerosLike(scope, x) if dx is None else dx for x, dx in zip(sources, found)]
        differentiated |= _ops_of(scope.graph)
        directions = [sample(rng, x.shape, x.dtype) for x in inputs]
        derivatives = [_dot(scope, targets, weights), _dot(scope, found, directions)]
        if order == 2:
            derivatives.append(_dot(scope, tfless.gradients(scope, derivatives[1], sources), directions))
        for mode in modes:
            with tfless.Session(scope.graph, compile=mode) as session:
                got = [
                    session.run(
                        [found, derivatives], {x: a + t * d for x, a, d in zip(sources, inputs, directions)}
                    )
                    for t in (0, -step, step)
                ]
            (first, exact), (_, before), (_, after) = got
            where = f"with {view} in {mode}"
            assert [(np.shape(dx), dx.dtype) for dx in first] == [(x.shape, x.dtype) for x in inputs], where
            if like_tensorflow:
                assert_same(first, want, where, *((1e-4, 1e-5) if step > 1e-5 else (None, None)))
            for n in range(order):
                estimate, slack = (after[n] - before[n]) / (2 * step), 10 * step
                np.testing.assert_allclose(
                    exact[n + 1], estimate, slack, slack, err_msg=f"order {n + 1} {where}"
                )
    return differentiated


def _tensorflows(graph, xs, ys, inputs, weights):
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with graph.as_default():
        found = tf.gradients(ys, xs, list(map(tf.constant, weights)), unconnected_gradients="zero")
        found = list(map(tf.convert_to_tensor, found))
    with v1.Session(graph=graph, config=config) as session:
        return session.run(found, dict(zip(xs, inputs)))


def _dot(scope, tensors, arrays):
    """The sum of the products of all real and imaginary parts, as a double."""
    total = scope.constant(0.0, "float64")
    for tensor, array in zip(tensors, arrays):
        if tensor is not None:
            products = ops.Cast(scope, tensor * np.conj(array), "float64")
            total = total + ops.Sum(scope, ops.Reshape(scope, products, [-1]), 0)
    return total


def _ops_of(graph):
    bodies = [graph.ir, *(function.body for function in graph.ir.library.values())]
    return {node.op for body in bodies for node in body.nodes.values()}

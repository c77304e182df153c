"""A training step of three small networks, beside tf.function and XLA, and an eager op beside TensorFlow's.

python -m benchmarks.training [--only PART ...] [--explain]

Both sides build each network from the same function and weights, train it with Adam, and give the loss of
each step. They take turns, and a figure is the median wall time of a call.
"""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

import tfless
from benchmarks.measuring import duration_text, durations, print_row
from tfless import ops

BATCH, CLASSES, UNITS, TIMES = 32, 10, 64, 30
TURNS, SECONDS_IN_A_TURN = 5, 0.15
random = np.random.default_rng(0)


class Library(NamedTuple):
    """What a network needs of TensorFlow or of tfless."""

    op: Callable[..., Any]
    """Takes an op's name, its inputs in order, and its attributes."""
    while_loop: Callable[..., Any]


def dense(library: Library, x: Any, weights: Sequence[Any]) -> Any:
    op = library.op
    for kernel, bias in zip(weights[:-2:2], weights[1:-2:2]):
        x = op("Relu", op("BiasAdd", op("MatMul", x, kernel), bias))
    return op("BiasAdd", op("MatMul", x, weights[-2]), weights[-1])


def convolutional(library: Library, x: Any, weights: Sequence[Any]) -> Any:
    op = library.op
    for filters, bias in (weights[:2], weights[2:4]):
        x = op("Relu", op("BiasAdd", op("Conv2D", x, filters, strides=[1] * 4, padding="SAME"), bias))
        x = op("MaxPool", x, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")
    return dense(library, op("Reshape", x, [BATCH, -1]), weights[4:])


def recurrent(library: Library, x: Any, weights: Sequence[Any]) -> Any:
    """An LSTM, written as Keras writes it."""
    op, (kernel, recurrent_kernel, bias) = library.op, weights[:3]
    steps = op("TensorListFromTensor", op("Transpose", x, [1, 0, 2]), -1)

    def step(time: Any, h: Any, c: Any) -> tuple[Any, Any, Any]:
        given = op("TensorListGetItem", steps, time, [BATCH, x.shape[2]], element_dtype=np.float32)
        gates = op("BiasAdd", op("MatMul", given, kernel) + op("MatMul", h, recurrent_kernel), bias)
        i, f, g, o = op("Split", 1, gates, num_split=4)
        c = op("Sigmoid", f) * c + op("Sigmoid", i) * op("Tanh", g)
        return time + 1, op("Sigmoid", o) * op("Tanh", c), c

    zeros = np.zeros((BATCH, UNITS), np.float32)
    _, h, _ = library.while_loop(lambda time, h, c: time < TIMES, step, [0, zeros, zeros])
    return dense(library, h, weights[3:])


class Network(NamedTuple):
    logits: Callable[[Library, Any, Sequence[Any]], Any]
    input_shape: tuple[int, ...]
    weight_shapes: list[tuple[int, ...]]


NETWORKS = {
    "dense": Network(dense, (784,), [(784, 128), (128,), (128, 64), (64,), (64, CLASSES), (CLASSES,)]),
    "convolutional": Network(
        convolutional, (28, 28, 1), [(3, 3, 1, 16), (16,), (3, 3, 16, 32), (32,), (1568, CLASSES), (CLASSES,)]
    ),
    "recurrent": Network(
        recurrent,
        (TIMES, 32),
        [(32, 4 * UNITS), (UNITS, 4 * UNITS), (4 * UNITS,), (UNITS, CLASSES), (CLASSES,)],
    ),
}


def mean_loss(library: Library, logits: Any, labels: Any) -> Any:
    losses, _ = library.op("SparseSoftmaxCrossEntropyWithLogits", logits, labels)
    return library.op("Mean", losses, 0)


def tfless_step(network: Network, first: Sequence[Any], x: Any, labels: Any) -> tuple[Callable[[], Any], Any]:
    """The step, and the function that explains its plan."""
    scope = tfless.Scope(tfless.Graph())
    library = Library(
        lambda name, *inputs, **attrs: getattr(ops, name)(scope, *inputs, **attrs),
        lambda *arguments: tfless.while_loop(scope, *arguments),
    )
    feeds = {ops.Placeholder(scope, given.dtype, shape=given.shape): given for given in (x, labels)}
    x, labels = feeds
    loss = mean_loss(library, network.logits(library, x, [tfless.Variable(scope, w) for w in first]), labels)
    fetches = [loss, tfless.optimizers.Adam(scope).minimize(loss)]
    session = tfless.Session(scope.graph)
    session.initialize()
    return lambda: session.run(fetches, feeds)[0], lambda: session.explain(fetches, feeds)


def tensorflow_op(name: str, *inputs: Any, **attrs: Any) -> Any:
    op = getattr(tf.raw_ops, name)
    return op(**dict(zip(op.__signature__.parameters, inputs)), **attrs)


def tensorflow_step(
    network: Network, first: Sequence[Any], x: Any, labels: Any, xla: bool
) -> Callable[[], Any]:
    library = Library(tensorflow_op, lambda *arguments: tf.while_loop(*arguments, maximum_iterations=TIMES))
    weights, optimizer = [keras.Variable(w) for w in first], keras.optimizers.Adam()
    optimizer.build(weights)
    tensors = [w.value for w in weights]

    def step(x: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = mean_loss(library, network.logits(library, x, tensors), labels)
        optimizer.apply(tape.gradient(loss, tensors))
        return loss

    x, labels = tf.constant(x), tf.constant(labels)
    concrete = tf.function(step, jit_compile=xla, autograph=False).get_concrete_function(x, labels)
    return lambda: concrete(x, labels).numpy()


def report(label: str, calls: Sequence[Callable[[], Any]], per_call: int = 1) -> None:
    """The first call is tfless's."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(TURNS):
        for found, call in zip(times, calls):
            found += durations(call, SECONDS_IN_A_TURN)
    own, *peers = (statistics.median(found) / per_call for found in times)
    print_row(label, [*map(duration_text, (own, *peers)), f"{min(peers) / own:.2f}×"])


def training(name: str, explains: bool) -> None:
    network = NETWORKS[name]
    first = [np.float32(random.standard_normal(x) / np.sqrt(np.prod(x[:-1]))) for x in network.weight_shapes]
    batch = (
        np.float32(random.standard_normal((BATCH, *network.input_shape))),
        random.integers(0, CLASSES, BATCH),
    )
    own, explain = tfless_step(network, first, *batch)
    steps = [own, *(tensorflow_step(network, first, *batch, xla) for xla in (False, True))]
    losses = [[step() for _ in range(5)] for step in steps]
    np.testing.assert_allclose(losses[1:], [losses[0]] * 2, rtol=1e-2)
    durations(own, 1.5)  # long enough for its regions to be compiled
    report(f"A step of the {name} network", steps)
    if explains:
        print(explain())


def eager() -> None:
    """Beside the operator or function that people write, and beside the raw op, which is faster."""
    scope, matrix, repeats = tfless.Scope(tfless.EagerSession()), np.ones((4, 4), np.float32), range(100)
    own, peer = scope.constant(matrix), tf.constant(matrix)
    calls = {
        "x + x": (lambda: own + own, lambda: peer + peer, lambda: tf.raw_ops.AddV2(x=peer, y=peer)),
        "x * 2": (lambda: own * 2, lambda: peer * 2, lambda: tf.raw_ops.Mul(x=peer, y=2.0)),
        "Relu": (
            lambda: ops.Relu(scope, own),
            lambda: tf.nn.relu(peer),
            lambda: tf.raw_ops.Relu(features=peer),
        ),
        "MatMul": (
            lambda: ops.MatMul(scope, own, own),
            lambda: tf.matmul(peer, peer),
            lambda: tf.raw_ops.MatMul(a=peer, b=peer),
        ),
    }
    print_row("", ["tfless", "TensorFlow", "its raw op", "ratio"])
    for name, sides in calls.items():
        report(f"Eager {name}", [lambda call=call: [call() for _ in repeats] for call in sides], len(repeats))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.training", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*NETWORKS, "eager"], default=[*NETWORKS, "eager"])
    parser.add_argument("--explain", action="store_true", help="show each step's plan")
    arguments = parser.parse_args()
    print_row("", ["tfless", "tf.function", "XLA", "ratio"])
    for part in arguments.only:
        if part == "eager":
            eager()
        else:
            training(part, arguments.explain)


if __name__ == "__main__":
    main()

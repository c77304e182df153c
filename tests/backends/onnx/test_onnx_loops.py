"""Recurrent loops: lowered whole, and their cells run natively."""

import contextlib
from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats, ops_for

from oracle import v1_control_flow

pytestmark = pytest.mark.usefixtures("tapes_or_not")
UNITS, FEATURES = 5, 3


def dense(x, width=UNITS, seed=0):
    return x @ (floats(x.shape[-1], width, seed=seed) / 2) + floats(width, seed=seed)


def lstm(x, h, c, squash=tf.tanh, peephole=0):
    i, g, f, o = tf.split(dense(tf.concat([x, h], 1), 4 * UNITS), 4, 1)
    c = c * tf.sigmoid(f + 1 + c * 0.5 if peephole else f + 1) + tf.sigmoid(i) * tf.tanh(g)
    return squash(c) * tf.sigmoid(o), c


def lstm_by_gates(x, h, c):
    i, f, g, o = (dense(x, seed=gate) + dense(h, seed=gate + 4) for gate in range(4))
    c = tf.sigmoid(f) * c + tf.sigmoid(i) * tf.tanh(g)
    return tf.sigmoid(o) * tf.tanh(c), c


def gru(x, h, c, whole=1):
    r, z = tf.split(tf.sigmoid(dense(tf.concat([x, h], 1), 2 * UNITS)), 2, 1)
    return z * h + (whole - z) * tf.tanh(dense(tf.concat([x, r * h], 1), seed=1)), c


def plain(x, h, c):
    return tf.tanh(dense(x) + dense(h, seed=1)), c


def recur(cell, x, lengths=None, emit=0):
    """Time comes first. With `lengths`, it stops after the longest sequence, as dynamic_rnn does."""
    steps = tf.shape(x)[0]
    inputs = tf.TensorArray(tf.float32, steps, element_shape=x.shape[1:]).unstack(x)
    start = tf.fill([tf.shape(x)[1], UNITS], 0.1)

    def step(time, outputs, *states):
        new = cell(inputs.read(time), *states)
        item = new[emit]
        if lengths is not None:
            done = (time >= lengths)[:, None]
            item, new = tf.where(done, 0.0, item), [tf.where(done, *pair) for pair in zip(states, new)]
        return time + 1, outputs.write(time, item), *new

    bound = steps if lengths is None else tf.reduce_max(lengths)
    _, outputs, *states = tf.while_loop(
        lambda time, *_: time < bound, step, (0, tf.TensorArray(tf.float32, steps), start, -start)
    )
    return outputs.stack(), *states


@pytest.mark.parametrize("version", [contextlib.nullcontext, v1_control_flow])
@pytest.mark.parametrize(
    ("cell", "calls"),
    [
        (lstm, 1),
        (lstm_by_gates, 1),
        (gru, 1),
        (plain, 0),
        (partial(lstm, squash=tf.nn.softsign), 0),
        (partial(lstm, peephole=True), 0),
        (partial(gru, whole=2), 0),
    ],
)
def test_cells(version, cell, calls):
    with version():
        subject = Subject(partial(recur, cell), (np.float32, [None, None, FEATURES]))
    for size in range(1, 8):
        subject.check(floats(size, 1 + size % 3, FEATURES))
        ops = subject.lowered()
        assert (ops["Call"], ops["Scan"]) == (calls, 1 - calls)
    subject.check_with_kernels(floats(0, 2, FEATURES))
    subject.check_with_kernels(np.float32([[[1, np.inf, 0], [np.nan, 0, 0], [-200, 3, 90]]] * 2))


def test_a_cell_whose_memory_is_read_stays_in_the_loop():
    ops = ops_for(partial(recur, lstm, emit=1), floats(4, 2, FEATURES))
    assert (ops["Call"], ops["Scan"]) == (0, 1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: keras.layers.LSTM(UNITS),
        lambda: keras.layers.LSTM(17, return_sequences=True, return_state=True, go_backwards=True),
        lambda: keras.layers.GRU(UNITS, return_sequences=True, bias_initializer="random_normal"),
        lambda: keras.layers.GRU(UNITS, reset_after=False),
    ],
)
@pytest.mark.parametrize("masked", [False, True])
def test_keras_layers(make, masked):
    layer, x, mask = make(), floats(3, 6, FEATURES), floats(3, 6) > -0.3
    layer.build(x.shape)
    weights = [(weight, weight.numpy()) for weight in layer.weights]

    def function(x, mask):
        with keras.StatelessScope([(weight, tf.constant(value)) for weight, value in weights]):
            return layer.call(x, mask=mask if masked else None)

    assert ops_for(function, x, mask)["Call"] == 1


def test_what_depends_on_no_state_leaves_the_loop(without_convnets):
    ops = ops_for(lambda x: tf.map_fn(lambda row: tf.nn.relu(dense(row))[:, 1:], x), floats(4, 2, FEATURES))
    assert (ops["Scan"], ops["MatMul"]) == (0, 1)


def test_a_check_inside_a_loop_hands_the_run_back():
    def function(x):
        return tf.scan(lambda total, row: total + tf.reduce_max(row + total), x, 0.0)

    subject, x = Subject(function, (np.float32, [3, 9])), floats(3, 9)
    subject.check(x)
    assert subject.lowered()["Scan"] == 1
    x[1, 4] = np.nan
    subject.check_with_kernels(x)
    assert "handed back" in subject.describe()

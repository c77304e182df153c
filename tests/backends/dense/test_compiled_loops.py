"""Recurrent loops, compiled whole."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, check_compiled, floats

from oracle import assert_same, v1_control_flow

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
    "cell",
    [
        lstm,
        lstm_by_gates,
        gru,
        plain,
        partial(lstm, squash=tf.nn.softsign),
        partial(lstm, peephole=True),
        partial(gru, whole=2),
    ],
)
def test_cells(version, cell):
    with version():
        subject = Subject(partial(recur, cell), (np.float32, [None, None, FEATURES]))
    for size in range(1, 8):
        subject.check(floats(size, 1 + size % 3, FEATURES))
        subject.assert_compiled()
    subject.check_with_kernels(floats(0, 2, FEATURES))
    subject.check_with_kernels(np.float32([[[1, np.inf, 0], [np.nan, 0, 0], [-200, 3, 90]]] * 2))


@pytest.mark.parametrize("version", [contextlib.nullcontext, v1_control_flow])
@pytest.mark.parametrize("cell", [lstm, gru, plain])
def test_sequences_of_different_lengths(version, cell):
    with version():
        subject = Subject(partial(recur, cell), (np.float32, [None, 3, FEATURES]), (np.int32, [3]))
    for lengths in ([6, 6, 6], [1, 0, 3], [2, 6, 4]):
        subject.check(floats(6, 3, FEATURES), np.int32(lengths))
    subject.assert_compiled()
    for lengths in ([0, 0, 0], [7, 1, 1], [-2, -2, -2]):
        subject.check_with_kernels(floats(6, 3, FEATURES), np.int32(lengths))


def test_a_cell_whose_memory_is_read():
    check_compiled(partial(recur, lstm, emit=1), floats(4, 2, FEATURES))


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
    function, x, mask = keras_recurrence(make(), FEATURES), floats(3, 6, FEATURES), floats(3, 6) > -0.3
    check_compiled(lambda x, mask: function(x, mask if masked else None), x, mask)


def test_a_loop_without_state():
    check_compiled(lambda x: tf.map_fn(lambda row: tf.nn.relu(dense(row))[:, 1:], x), floats(4, 2, FEATURES))


def test_a_nan_inside_a_loop():
    def function(x):
        return tf.scan(lambda total, row: total + tf.reduce_max(row + total), x, 0.0)

    subject, x = Subject(function, (np.float32, [3, 9])), floats(3, 9)
    subject.check(x)
    subject.assert_compiled()
    x[1, 4] = np.nan
    subject.check_with_kernels(x)


def test_a_loop_that_tests_its_data():
    subject = Subject(
        lambda x: tf.while_loop(lambda x: tf.reduce_sum(x * x) < 99, lambda x: [x * 2 + 1], [x]), np.float32
    )
    subject.check(floats(3))
    subject.assert_compiled("Mul", "Sum")


def test_a_compiled_loop_honours_a_time_out():
    def function(x, count):
        return tf.while_loop(lambda i, x: i < count, lambda i, x: (i + 1, tf.tanh(x @ x)), (0, x))[1]

    subject, x = Subject(function, (np.float32, [300, 300]), (np.int32, [])), floats(300, 300) / 99
    subject.check(x, np.int32(2))
    subject.assert_compiled()
    assert subject.run(x, np.int32(1_000_000), timeout=0.02).code == "DEADLINE_EXCEEDED"


def keras_recurrence(layer, features):
    layer.build((None, None, features))
    weights = [(weight, weight.numpy()) for weight in layer.weights]

    def function(x, mask):
        with keras.StatelessScope([(weight, tf.constant(value)) for weight, value in weights]):
            return layer.call(x, mask=mask)

    return function


@pytest.mark.parametrize(
    "make", [keras.layers.LSTM, keras.layers.GRU, partial(keras.layers.GRU, reset_after=False)]
)
@pytest.mark.parametrize(
    ("steps", "batch", "units"),
    [(1, 1, 1), (51, 1, 33), (9, 13, 16), (20, 53, 130), (101, 1, 150), (3, 301, 40), (4, 30, 300)],
)
def test_cells_of_every_size_give_the_same_bits_on_any_number_of_threads(make, steps, batch, units):
    function = keras_recurrence(make(units, return_sequences=True, return_state=True), 7)
    args = floats(batch, steps, 7), floats(batch, steps) > -1
    alone, shared = (Subject(function, *((x.dtype, x.shape) for x in args), threads=n) for n in (1, 3))
    alone.check(*args)
    assert_same(shared.run(*args), alone.run(*args), rtol=0, atol=0)
    alone.assert_compiled()
    shared.assert_compiled()


@pytest.mark.parametrize("batch", [1, 5, 13, 120])
def test_the_inputs_may_lie_in_memory_in_any_order(batch):
    x, mask = floats(batch, 30, 7), floats(batch, 30) > -1
    subject = Subject(
        keras_recurrence(keras.layers.LSTM(70), 7), (x.dtype, x.shape), (mask.dtype, mask.shape)
    )
    want = subject.run(x, mask)
    for laid_out in (
        np.ascontiguousarray(x.swapaxes(0, 1)).swapaxes(0, 1),
        x[::-1, ::-1].copy()[::-1, ::-1],
        np.repeat(x, 2, 1)[:, ::2],
        np.asfortranarray(x),
    ):
        assert_same(subject.run(laid_out, mask), want, rtol=0, atol=0)
    subject.assert_compiled()


def test_callers_that_compete_for_threads_get_the_same_answers():
    args = floats(1, 60, 7), floats(1, 60) > -1
    subject = Subject(
        keras_recurrence(keras.layers.LSTM(128), 7), *((x.dtype, x.shape) for x in args), threads=3
    )
    want = subject.run(*args)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: subject.run(*args), range(400)))
    assert_same(results, [want] * 400, rtol=0, atol=0)
    subject.assert_compiled()


@pytest.mark.parametrize("cell", [lstm, gru])
@pytest.mark.parametrize("odd", [np.inf, -np.inf, np.nan, 3e38])
def test_a_first_state_that_is_not_finite(cell, odd):
    def function(x, start):
        ordinary = tf.constant(floats(2, UNITS))
        first = (ordinary, start) if cell is lstm else (start, ordinary)
        return tf.scan(lambda states, row: cell(row, *states), x, first)[0]

    x, start = floats(4, 2, FEATURES), floats(2, UNITS)
    subject = Subject(function, (x.dtype, x.shape), (start.dtype, start.shape))
    subject.check(x, start)
    subject.assert_compiled()
    start[0, 1] = odd
    x[0, 0] = -300
    assert_same(subject.run(x, start), subject.run(x, start, session=subject.kernels))

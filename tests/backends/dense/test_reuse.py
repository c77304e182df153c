"""What is compiled and packed once, and then serves many calls."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats

import tfless
from tfless.backends.dense.cpu.weights import Weights
from tfless.backends.dense.lowering import driver


def spy_on(monkeypatch, owner, name):
    """The list grows by one with each call."""
    calls, function = [], getattr(owner, name)

    def counted(*arguments):
        calls.append(name)
        return function(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.fixture
def lowerings(monkeypatch):
    return spy_on(monkeypatch, driver, "lower")


@pytest.fixture
def packings(monkeypatch):
    return spy_on(monkeypatch, Weights, "_pack")


def dense(x, width, seed=0):
    return x @ (floats(x.shape[-1], width, seed=seed) / 4) + floats(width, seed=seed)


def perceptron(x):
    return tf.nn.softmax(dense(tf.nn.relu(dense(x, 24)), 5))


def classifier(pictures):
    x = tf.nn.relu(tf.nn.conv2d(pictures, floats(3, 3, 3, 8) / 5, 2, "SAME") + floats(8))
    x = tf.nn.silu(tf.nn.depthwise_conv2d(x, floats(3, 3, 8, 1) / 3, [1] * 4, "SAME")) + x
    x = tf.nn.conv2d(tf.nn.max_pool2d(x, 2, 2, "VALID"), floats(3, 3, 8, 16) / 8, 1, "SAME")
    return perceptron(tf.reduce_mean(x, [1, 2]))


def encoder(tokens):
    batch, length = tf.unstack(tf.shape(tokens))
    x = tf.gather(floats(50, 16), tokens) + tf.constant(floats(99, 16))[:length]
    query, key, value = (tf.reshape(dense(x, 16, seed), [batch, length, 2, 8]) for seed in range(3))
    padding = tf.cast(tf.equal(tokens, 0), tf.float32)[:, None, None]
    attention = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", query, key) / 3 - 1e4 * padding)
    x += tf.reshape(tf.einsum("bhqk,bkhd->bqhd", attention, value), [batch, length, 16])
    mean, variance = tf.nn.moments(x, [2], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-3)


def recurrence(x):
    start = tf.zeros([tf.shape(x)[1], 6])
    return tf.scan(lambda h, row: tf.tanh(dense(row, 6) + dense(h, 6, seed=1)), x, start)


def tokens(*shape):
    return np.random.default_rng(shape).integers(0, 50, shape, np.int32)


@pytest.mark.parametrize(
    ("model", "declared", "inputs"),
    [
        (perceptron, [None, 7], [floats(rows, 7) for rows in range(2, 42)]),
        (classifier, [None, None, None, 3], [floats(2 + n % 3, 17 + n, 60 - n, 3) for n in range(40)]),
        (encoder, [None, None], [tokens(2 + n % 3, 5 + n) for n in range(40)]),
        (recurrence, [None, None, 3], [floats(5 + n, 2 + n % 3, 3) for n in range(40)]),
    ],
    ids=["batch sizes", "picture sizes", "sentence lengths", "steps of a loop"],
)
def test_one_compilation_serves_many_sizes(model, declared, inputs, lowerings):
    subject = Subject(model, (inputs[0].dtype, declared))
    for x in inputs:
        subject.check(x, atol=2e-5)
    subject.assert_compiled()
    assert len(lowerings) == 1


def test_a_batch_as_long_as_a_bias_needs_no_compilation_of_its_own(lowerings):
    subject = Subject(perceptron, (np.float32, [None, 7]))
    for rows in (2, 5, 24):
        subject.check(floats(rows, 7))
    assert len(lowerings) == 1


def test_sizes_that_break_a_guard_get_a_compilation_that_is_kept_too(lowerings):
    subject = Subject(lambda x, y: tf.tanh(x + y), (np.float32, [None, 3]), (np.float32, [None, 3]))
    for rows in range(2, 9):
        subject.check(floats(rows, 3), floats(rows, 3, seed=1))
        subject.check(floats(rows, 3), floats(1, 3))
    subject.assert_compiled()
    assert len(lowerings) == 2
    assert subject.check(floats(4, 3), floats(5, 3)).code == "INVALID_ARGUMENT"


def test_weights_are_packed_once_for_all_sizes(lowerings, packings):
    subject = Subject(perceptron, (np.float32, [None, 7]))
    for rows in (1, 2, 300, 1, 17):
        subject.check(floats(rows, 7))
    assert len(lowerings) == 2
    assert len(packings) == 2  # one for each layer


def test_weights_are_packed_once_for_all_signatures(tmp_path, lowerings, packings):
    module = tf.Module()
    module.first, module.second = tf.Variable(floats(7, 24)), tf.Variable(floats(24, 5))

    def embed(x):
        return {"y": tf.tanh(x @ module.first)}

    def score(x):
        return {"y": tf.sigmoid(embed(x)["y"] @ module.second)}

    functions, spec = {"embed": embed, "score": score}, tf.TensorSpec([None, 7], name="x")
    signatures = {name: tf.function(f).get_concrete_function(spec) for name, f in functions.items()}
    tf.saved_model.save(module, str(tmp_path), signatures)
    model, x = tfless.load(tmp_path, compile="always"), floats(3, 7)
    for name, function in functions.items():
        np.testing.assert_allclose(model.signatures[name](x=x)["y"], function(x)["y"], atol=1e-5)
    assert len(lowerings) == 2
    assert len(packings) == 2  # one for each variable

"""Small compiled graphs, whose shapes and indices are checked on every call."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats


def attention(x):
    scores = tf.nn.softmax(tf.einsum("bqd,bkd->bqk", x @ floats(6, 6), x))
    y = tf.nn.gelu(scores @ x + x)
    mean, variance = tf.nn.moments(y, [-1], keepdims=True)
    return tf.nn.batch_normalization(y, mean, variance, floats(6), floats(6, seed=1), 1e-3)


def decoder(x):
    grown = tf.nn.conv2d_transpose(x[None], floats(3, 2, 4, 6), [1, 4, 15, 4], [2, 3])
    return tf.image.resize(tf.image.resize(grown, [8, 15], "nearest")[:, 1:], [14, 30])


def recurrent(x):
    return tf.scan(lambda h, row: tf.nn.elu(h @ (floats(6, 6) / 3) + row * h), x, tf.ones_like(x[0]))


def arranged(x):
    y = tf.pad(tf.tile(x[::-1, 1:4, ::2], [1, 2, 1]), [[0, 1], [2, 0], [1, 1]], constant_values=7)
    return tf.pad(tf.reshape(tf.transpose(y), [10, -1]), [[2, 1], [0, 3]], "REFLECT"), tf.argmax(x, 1)


@pytest.mark.parametrize("function", [attention, decoder, recurrent, arranged])
def test_small_work(function):
    subject = Subject(function, (np.float32, [2, 5, 6]))
    for seed in range(3):
        subject.check(floats(2, 5, 6, seed=seed), atol=1e-5)
    subject.assert_compiled()


@pytest.mark.parametrize(
    ("function", "shape", "limits"),
    [
        (tf.gather_nd, (5, 1), [2]),
        (tf.gather_nd, (5, 2), [2, 3]),
        (tf.gather_nd, (2, 2, 3), [2, 3, 4]),
        (tf.gather_nd, (3,), [2, 3, 4]),
        (lambda x, i: tf.gather_nd(tf.transpose(x), i), (5, 2), [4, 3]),
        (lambda x, i: tf.gather_nd(floats(6, 7, 2), i) * x[0, 0, 0], (5, 2), [6, 7]),
        (lambda x, i: tf.gather(x, i, batch_dims=1), (2, 5), 3),
        (lambda x, i: tf.gather(x, i, batch_dims=2), (2, 3, 5), 4),
    ],
)
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_each_coordinate_of_a_gather_is_checked(function, shape, limits, dtype):
    subject, x = Subject(function, (np.float32, [2, 3, 4]), (dtype, shape)), floats(2, 3, 4)
    for seed in range(4):
        subject.check(x, np.random.default_rng(seed).integers(limits, size=shape, dtype=dtype))
    subject.assert_compiled()
    for place, limit in enumerate(np.atleast_1d(limits)):
        for wrong in (-1, limit):
            indices = np.zeros(shape, dtype)
            indices.flat[place] = wrong
            assert subject.check(x, indices).code == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (tf.tanh, (200, 200)),
        (lambda x: tf.tanh(tf.tanh(x)), (100, 100)),
        (lambda x: x @ floats(64, 128), (64, 64)),
        (lambda x: tf.cumsum(x), (3,)),
        (recurrent, (3000, 1, 6)),
    ],
)
def test_larger_and_longer_work(function, shape):
    subject = Subject(function, (np.float32, shape))
    subject.check(floats(*shape) / 9, atol=1e-5)
    subject.assert_compiled()


def test_each_shape_keeps_its_bits_in_any_order_of_calls():
    subject = Subject(lambda x: tf.tanh(x @ floats(6, 6)), (np.float32, [None, 6]))
    inputs = [floats(rows, 6) for rows in range(1, 41)]
    for x in inputs:
        subject.check(x)
    first, second = ([subject.run(x)[0].tobytes() for x in order] for order in (inputs, inputs[::-1]))
    assert first == second[::-1]
    subject.assert_compiled()


def test_fed_values_that_decide_shapes():
    def function(x, lengths):
        count = tf.reduce_max(lengths)
        return tf.reverse_sequence(x, lengths, 1)[:, :count] * tf.cast(tf.range(count), tf.float32)

    subject = Subject(function, (np.float32, [2, 9]), (np.int32, [2]))
    for count in (*range(2, 10), 3, 8):
        subject.check(floats(2, 9, seed=count), np.int32([1, count]))
    subject.assert_compiled()


def test_a_size_that_is_open_is_checked():
    subject = Subject(lambda x, n: tf.tanh(tf.squeeze(x[n:], [0])), (np.float32, [None, 3]), (np.int32, []))
    for rows in range(1, 9):
        subject.check(floats(rows, 3), np.int32(rows - 1))
    subject.assert_compiled()
    assert subject.check(floats(5, 3), np.int32(3)).code == "INVALID_ARGUMENT"


def test_results_are_the_callers_own_in_any_thread():
    subject = Subject(attention, (np.float32, [2, 5, 6]))
    inputs = [np.asfortranarray(floats(2, 5, 6, seed=seed)) for seed in range(8)]
    subject.check(inputs[0], atol=1e-5)
    wanted = [subject.run(x)[0].copy() for x in inputs]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(subject.run, inputs * 200))
    for (got,), want in zip(results, wanted * 200):
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("axes", [1, [0, -1], [-1, 1, 0]])
def test_the_gradient_of_a_mean_of_any_rank_is_one_region(axes):
    def gradient(x):
        return tf.gradients(tf.square(tf.reduce_max(tf.tanh(x), axes) + tf.reduce_mean(x)), x)

    subject = Subject(gradient, np.float32)
    for shape in ((2, 3, 4), (5, 2, 3), (2, 3, 4, 2)):
        subject.check(floats(*shape))
    subject.assert_compiled()


@pytest.mark.parametrize("places", [[0, 1, 2], [2, 0, 0], [4, 0, 1]])
@pytest.mark.parametrize("are_fed", [False, True])
def test_stitching_integers(places, are_fed):
    def stitch(x, fed):
        return tf.dynamic_stitch([fed if are_fed else places, 1], [x * 2, x[0] - 50]) + 1

    subject = Subject(stitch, (np.int32, [3]), (np.int32, [3]))
    subject.check(np.int32([5, 6, 7]), np.int32(places))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_the_gradient_of_a_concatenation_of_any_sizes(axis):
    def gradients(x, y):
        return tf.gradients(tf.cumsum(tf.square(tf.concat([x, tf.tanh(y), x], axis)), axis), [x, y])

    subject = Subject(gradients, (np.float32, [None, None]), (np.float32, [None, None]))
    for shapes in (((2, 3), (2, 3)), ((4, 3), (2, 3)), ((2, 3), (2, 5)), ((1, 3), (1, 3))):
        subject.check(*(floats(*shape) for shape in shapes))
    assert "ConcatOffset" not in subject.explained().elsewhere

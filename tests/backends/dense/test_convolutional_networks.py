"""Convolutional and dense networks, compiled, against TensorFlow."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, check_compiled, floats

from oracle import assert_same


def conv(x, channels, size=(3, 3), stride=1, padding="SAME", dilation=1, seed=0):
    depth = x.shape[-1]
    weights = floats(*size, depth, channels, seed=seed) / np.float32(np.prod(size) * depth) ** 0.5
    return tf.nn.conv2d(x, weights, stride, padding, dilations=dilation) + floats(channels, seed=seed)


def depthwise(x, size=3, stride=1, padding="SAME", seed=0):
    weights = floats(size, size, x.shape[-1], 1, seed=seed) / size
    return tf.nn.depthwise_conv2d(x, weights, [1, stride, stride, 1], padding)


@pytest.mark.parametrize("channels", [1, 7, 8, 17, 33, 48, 65, 130])
@pytest.mark.parametrize("shape", [(1, 1, 1, 5), (1, 2, 1, 3), (3, 5, 19, 3), (2, 13, 14, 17)])
def test_every_width_of_tile(shape, channels):
    def network(x):
        y = conv(x, channels, stride=2)
        z = tf.nn.leaky_relu(depthwise(y) + y)
        return tf.nn.relu6(conv(z, channels, (1, 1)) + z), tf.reduce_mean(z, [1, 2])

    check_compiled(network, floats(*shape))


@pytest.mark.parametrize(
    "options",
    [
        {"size": (7, 7), "stride": 2},
        {"size": (1, 5), "stride": (1, 3), "padding": "VALID"},
        {"size": (4, 1), "stride": (2, 1)},
        {"size": (3, 2), "dilation": (2, 3)},
        {"size": (1, 1), "stride": 2},
        {"size": (1, 1), "padding": [[0, 0], [0, 1], [0, 2], [0, 0]]},
        {"size": (2, 2), "padding": [[0, 0], [3, 0], [1, 4], [0, 0]]},
        {"size": (11, 29), "padding": "VALID"},
    ],
    ids=str,
)
def test_windows(options):
    check_compiled(lambda x: conv(x, 20, **options), floats(2, 11, 29, 6))


def test_weights_too_deep_for_the_cache():
    def network(x, skip):
        return tf.nn.swish(conv(x, 70, stride=2) + skip)

    check_compiled(network, floats(1, 9, 9, 300), floats(1, 5, 5, 70))


@pytest.mark.parametrize("padding", ["SAME", "VALID", [[0, 0], [2, 0], [0, 3], [0, 0]]], ids=str)
@pytest.mark.parametrize(
    ("shape", "channels"), [((1, 16, 16, 16), 16), ((3, 15, 9, 21), 70), ((1, 40, 33, 64), 130)]
)
def test_three_by_three_windows_over_many_channels(shape, channels, padding):
    def network(x):
        y = conv(x, channels, padding=padding)
        return tf.tanh(tf.nn.relu(conv(y, channels, seed=1) + y))

    check_compiled(network, floats(*shape))


def test_a_large_input_stays_out_of_other_windows():
    x = floats(1, 14, 14, 16)
    x[0, 5, 6] = 1e12
    subject = Subject(lambda x: conv(x, 16), (np.float32, x.shape))
    (got,), (want,) = subject.run(x), subject.run(x, session=subject.oracle)
    subject.assert_compiled()
    got[0, 4:7, 5:8] = want[0, 4:7, 5:8] = 0
    assert_same(got, want)


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    "layer",
    [
        lambda x: conv(x, 16),
        lambda x: tf.nn.max_pool2d(conv(x, 16, (1, 1)), 2, 2, "SAME"),
        lambda x: tf.nn.relu6(conv(x, 5)),
        lambda x: tf.nn.swish(depthwise(x)),
        lambda x: tf.sigmoid(tf.nn.leaky_relu(depthwise(x))),
    ],
)
def test_numbers_that_are_not_finite(layer, odd):
    subject, x = Subject(layer, (np.float32, [1, 13, 13, 16])), floats(1, 13, 13, 16)
    subject.check(x)
    subject.assert_compiled()
    x[0, 12, 3, 15] = odd
    subject.check_with_kernels(x)


def test_a_sigmoid_keeps_its_small_values():
    x = np.linspace(-120, 30, 64, dtype=np.float32).reshape(1, 8, 8, 1)
    check_compiled(
        lambda x: tf.sigmoid(tf.nn.conv2d(x, np.ones((1, 1, 1, 1), np.float32), 1, "SAME")), x, atol=1e-37
    )


def test_zeros_around_a_picture_count_in_a_pool():
    def network(x):
        padded = tf.pad(conv(x, 5), [[0, 0], [2, 1], [0, 3], [0, 0]])
        return tf.nn.max_pool2d(padded, 3, 2, "VALID"), tf.nn.avg_pool2d(padded, 2, 1, "SAME")

    check_compiled(network, floats(2, 6, 7, 3))


def test_a_whole_classifier():
    def network(x):
        y = tf.nn.max_pool2d(tf.nn.relu(conv(x, 12)), 3, 2, "SAME")
        gate = tf.sigmoid(conv(tf.reshape(tf.reduce_mean(y, [1, 2]), [-1, 1, 1, 12]), 12, (1, 1)))
        y = tf.concat([y * gate, tf.nn.avg_pool2d(y, 3, 1, "SAME")], -1)
        y = tf.nn.relu(y * floats(24) - floats(24, seed=1)) / 3
        return tf.reshape(y, [-1, 5 * 4 * 24]) @ (floats(480, 9) / 20) + floats(9)

    subject = Subject(network, (np.float32, [None, 9, 8, 3]))
    for batch in range(1, 8):
        subject.check(floats(batch, 9, 8, 3))
    subject.assert_compiled()


@pytest.mark.parametrize("rows", [(1,), (2,), (37,), (3, 5)])
def test_dense_layers(rows):
    def network(x, y):
        z = tf.concat([(x - floats(3)) / 2, y], -1)
        z = tf.nn.relu(z @ (floats(2503, 70) / 50) + floats(70))
        return (
            tf.nn.softmax(z @ (floats(70, 19) / 3)),
            tf.sigmoid(z @ (floats(70, 1) / 9)),
            tf.reshape(x, [-1, 1, 3]),
        )

    check_compiled(network, floats(*rows, 3), floats(*rows, 2500))


def test_a_softmax_of_extreme_numbers():
    subject = Subject(
        lambda x, y: tf.nn.softmax(x @ floats(2, 3) + y), *[(np.float32, [5, n]) for n in (2, 3)]
    )
    y = np.float32([[0, -70, -200], [1e30, 0, 1], [-np.inf, 0, 1], [np.inf, 0, 1], [0, np.nan, 1]])
    x = np.zeros((5, 2), np.float32)
    assert_same(subject.run(x, y), subject.run(x, y, session=subject.kernels), atol=0)
    subject.assert_compiled()


def test_a_dense_network_starts_without_llvm():
    program = """
import sys, numpy as np, tfless
x = tfless.ops.Placeholder(scope := tfless.Scope(tfless.Graph()), dtype="float32", shape=[None, 2]).output
y = tfless.ops.Softmax(scope, tfless.ops.MatMul(scope, x, np.ones((2, 4), np.float32)))
print(tfless.Session(scope.graph, compile="always").run(y, {x: [[1, 2]]}), "llvmlite" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"[[0.25 0.25 0.25 0.25]] False\n"


def test_pictures_of_any_size():
    def network(x):
        y = tf.nn.max_pool2d(conv(x, 16, padding="VALID"), 2, 2, "SAME")
        y = tf.where(y > 0, y, y * floats(16))
        return tf.nn.softmax(conv(conv(y, 16), 2, (3, 3), 2))

    subject = Subject(network, (np.float32, [None, None, None, 3]))
    for side in range(3, 16):
        subject.check(floats(1 + side % 2, side, 20 - side, 3))
    subject.assert_compiled()
    for shape in ((1, 2, 9, 3), (1, 1, 1, 3)):
        subject.check_with_kernels(floats(*shape))


def test_sizes_that_turn_out_to_broadcast_or_to_clash():
    subject = Subject(lambda x, y: conv(x, 4) + y, *[(np.float32, [None, None, 5, 4])] * 2)
    for height in range(2, 9):
        subject.check(floats(height, height, 5, 4), floats(height, height, 5, 4, seed=1))
    subject.assert_compiled()
    for other in ((1, 3, 5, 4), (2, 1, 5, 4), (3, 2, 5, 4)):
        subject.check(floats(2, 3, 5, 4), floats(*other))


def test_results_that_share_a_tensor_do_not_share_memory():
    def network(x):
        y = conv(x, 4)
        return y, tf.reshape(y, [2, -1]), tf.transpose(y, [0, 3, 1, 2]), tf.nn.relu(y)

    subject, x = Subject(network, (np.float32, [2, 3, 5, 4])), floats(2, 3, 5, 4)
    subject.check(x)
    first, second, *_ = subject.run(x)
    subject.assert_compiled()
    assert not np.shares_memory(first, second)


@pytest.mark.parametrize(
    "between",
    [
        lambda y: tf.nn.elu(y),
        lambda y: y[:, ::-1],
        lambda y: tf.nn.conv2d(y, floats(1, 1, 2, 4), 1, "SAME"),
        lambda y: tf.nn.conv2d(y, floats(1, 1, 4, 4) + y[0, 0, 0, 0], 1, "SAME"),
    ],
)
def test_other_ops_between_convolutions(between):
    subject = Subject(lambda x: conv(between(conv(x, 4)), 4), (np.float32, [2, 6, 5, 4]))
    subject.check(floats(2, 6, 5, 4))
    subject.assert_compiled()


@pytest.mark.parametrize(
    "between",
    [
        tf.nn.gelu,
        lambda y: y[:, 1:],
        lambda y: y[:, :, -3:-1],
        lambda y: y[..., 1:3],
    ],
)
def test_gelu_and_crops_between_convolutions(between):
    check_compiled(lambda x: conv(between(conv(x, 4)), 4), floats(2, 6, 5, 4))


def grow(rng, x, earlier):
    seed, size, stride = int(rng.integers(99)), int(rng.choice([1, 2, 3, 3])), int(rng.choice([1, 1, 2]))
    alike = [y for y in earlier if y.shape.as_list() == x.shape.as_list() and y.rows == x.rows]
    other, vector = alike[rng.integers(len(alike))], floats(x.shape[-1], seed=seed)
    sliding = [
        *[lambda: conv(x, int(rng.choice([3, 16, 20, 40])), (size, size), stride, seed=seed)] * 4,
        lambda: depthwise(x, size, stride, seed=seed),
        lambda: tf.nn.max_pool2d(x, size, stride, "SAME"),
        lambda: tf.nn.avg_pool2d(x, size, stride, "SAME"),
    ]
    mapping = [
        lambda: x * vector,
        lambda: x - vector,
        lambda: x / (abs(vector) + 1),
        lambda: x + other,
        lambda: other + x,
        lambda: x * tf.tanh(other),
        lambda: x * tf.sigmoid(tf.reduce_mean(other, [1, 2], keepdims=True)),
        lambda: tf.nn.relu(x),
        lambda: tf.clip_by_value(x, -1, 2),
        lambda: tf.minimum(tf.nn.relu6(x), -0.5) + other,
        lambda: tf.nn.swish(x),
        lambda: tf.nn.leaky_relu(x),
        lambda: tf.concat([x, other], -1),
    ]
    choice = rng.integers(len(sliding) + len(mapping))
    y = [*sliding, *mapping][choice]()
    y.rows = x.rows * (stride if choice < len(sliding) else 1)
    return y


@pytest.mark.parametrize("seed", range(12))
def test_random_networks(seed):
    def network(x):
        rng, tensors = np.random.default_rng(seed), [conv(x, 16)]
        tensors[0].rows = 1
        for _ in range(14):
            tensors.append(grow(rng, tensors[-rng.integers(1, min(len(tensors), 2) + 1)], tensors))
        return tensors[-rng.integers(1, 4) :]

    subject = Subject(network, (np.float32, [None, None, 15, 3]), threads=1 + seed % 4)
    for batch, height in ((1, 20), (2, 6), (2, 1), (3, 15), (1, 7), (2, 24), (3, 9)):
        subject.check(floats(batch, height, 15, 3), atol=5e-5)
    subject.assert_compiled("Conv2D")


def test_the_number_of_threads_changes_no_bit():
    def network(x):
        y = tf.nn.max_pool2d(tf.tanh(conv(tf.nn.swish(conv(x, 40)), 70)), 2, 2, "SAME")
        return tf.reduce_mean(conv(depthwise(y), 130, stride=2), [1, 2])

    x = floats(3, 31, 29, 5)
    subjects = [Subject(network, (x.dtype, x.shape), threads=threads) for threads in (1, 2, 5)]
    assert len({subject.run(x)[0].tobytes() for subject in subjects}) == 1
    for subject in subjects:
        subject.assert_compiled()


def test_threads_share_a_network():
    subject = Subject(lambda x: conv(tf.nn.relu(conv(x, 32)), 32), (np.float32, [None, 14, 14, 8]), threads=2)
    inputs = [floats(1 + i % 7, 14, 14, 8, seed=i) for i in range(60)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(subject.run, inputs))
    subject.assert_compiled()
    assert_same(results, [subject.run(x, session=subject.kernels) for x in inputs])


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize(("size", "stride"), [(4, 2), (2, 2), (6, 3), (3, 2), (4, [1, 2])])
def test_a_transposed_convolution_to_few_channels(size, stride, padding):
    def enlarge(x, shape):
        return tf.nn.conv2d_transpose(x, floats(size, size, 3, 5), shape, stride, padding)

    subject = Subject(enlarge, (np.float32, [None, None, None, 5]), (np.int32, [4]))
    for shape in ((2, 12, 18, 3), (3, 13, 7, 3), (2, 8, 11, 3)):
        with tf.Graph().as_default():
            positions = tf.nn.conv2d(tf.zeros(shape), tf.zeros([size, size, 3, 5]), stride, padding).shape
        subject.check(floats(*positions), np.int32(shape), atol=1e-4)
    subject.assert_compiled()

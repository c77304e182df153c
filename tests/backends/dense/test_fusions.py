"""What an engine may fuse or fold, as TensorFlow's functions spell it, and forms that only look alike."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, check_compiled, floats

from oracle import v1
from tfless.backends.dense.cpu import epilogues, products

PICTURE = floats(2, 9, 8, 4)
TOKENS = floats(2, 5, 8)
GAMMA, BETA = floats(8, seed=1), floats(8, seed=2)


def conv(x, size=3, stride=1, padding="SAME", seed=0):
    return tf.nn.conv2d(x, floats(size, size, 4, 4, seed=seed) / (2 * size), stride, padding)


def ring(x, **options):
    return tf.pad(x, [[0, 0], [1, 1], [1, 2], [0, 0]], **options)


def test_a_network_of_many_kinds_of_layer():
    def network(x):
        y = tf.nn.relu6(conv(ring(x), padding="VALID") + floats(4))
        y = y * tf.sigmoid(conv(tf.reshape(tf.reduce_mean(y, [1, 2]), [-1, 1, 1, 4]), 1))
        y = tf.concat([y, tf.nn.avg_pool2d(y, 2, 1, "SAME")], -1)[:, 1:, :, 2:6]
        return tf.nn.depthwise_conv2d(
            tf.image.resize(y, [16, 18], "nearest"), floats(3, 3, 4, 1), [1] * 4, "SAME"
        )

    check_compiled(network, PICTURE)


def test_convolutions_along_one_axis():
    def layer(x):
        return tf.nn.relu(
            tf.nn.conv1d(tf.pad(x, [[0, 0], [2, 0], [0, 0]]), floats(3, 8, 8) / 5, 1, "VALID") + BETA
        )

    check_compiled(lambda x: layer(layer(layer(x))), TOKENS)


@pytest.mark.parametrize(
    "normalize",
    [
        lambda y, *w: tf.nn.batch_normalization(y, *w, 1e-3),
        lambda y, mean, variance, beta, gamma: (y - mean) * (gamma / np.sqrt(variance)) + beta,
        lambda y, mean, variance, beta, gamma: v1.nn.fused_batch_norm(
            y, gamma, beta, mean, variance, is_training=False
        )[0],
    ],
)
def test_batch_norm_after_a_convolution(normalize):
    weights = floats(4), np.abs(floats(4, seed=1)) + 0.5, floats(4, seed=2), floats(4, seed=3)
    check_compiled(lambda x: normalize(conv(x) + floats(4), *weights), PICTURE)


def test_a_scale_after_a_dense_layer():
    check_compiled(lambda x: (x @ floats(8, 8) + BETA) * GAMMA - floats(8), TOKENS[0])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: conv(x) * floats(8, 1),
        lambda x: conv(x) * np.float32([1, np.inf, 2, 3]),
        lambda x: (y := conv(x)) * floats(4) + y,
    ],
)
def test_a_scale_that_is_not_one_finite_number_a_channel(function):
    check_compiled(function, PICTURE)


def test_padding_before_a_convolution_or_a_pool():
    check_compiled(lambda x: conv(ring(x, constant_values=1.0)), PICTURE)
    check_compiled(lambda x: tf.nn.max_pool2d(ring(tf.nn.relu(conv(x))), 3, 2, "VALID"), PICTURE)
    check_compiled(lambda x: tf.nn.max_pool2d(ring(conv(x) - 9), 3, 2, "VALID"), PICTURE)
    check_compiled(lambda x: tf.nn.avg_pool2d(ring(conv(x)), 3, 2, "VALID"), PICTURE)


@pytest.mark.parametrize("activation", [tf.nn.relu, tf.nn.relu6, tf.nn.leaky_relu, tf.tanh, tf.nn.silu])
@pytest.mark.parametrize("channels", [4, 16])
def test_nan_survives_a_fused_activation(activation, channels):
    x, filters = floats(1, 4, 4, channels), floats(1, 1, channels, channels)
    x[0, 1, 2, 0] = np.nan
    check_compiled(lambda x: activation(tf.nn.conv2d(x, filters, 1, "SAME") + 1), x)


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_dilation_by_space_to_batch(padding):
    for function, x in (
        (lambda x: tf.nn.atrous_conv2d(x, floats(3, 2, 4, 4), 3, padding), PICTURE),
        (
            lambda x: tf.nn.depthwise_conv2d(x, floats(2, 2, 4, 2), [1] * 4, padding, dilations=[2, 3]),
            PICTURE,
        ),
        (lambda x: tf.nn.convolution(x, floats(2, 8, 3), padding=padding, dilations=2), TOKENS),
    ):
        check_compiled(function, x)


def test_a_dilation_that_overflows_is_still_an_error():
    subject = Subject(
        lambda x: tf.nn.atrous_conv2d(x, floats(1, 1, 4, 4), 2**31 - 1, "SAME"), (np.float32, [1, 1, 1, 4])
    )
    assert subject.check(floats(1, 1, 1, 4)).code == "INVALID_ARGUMENT"


@pytest.mark.parametrize(("padding", "blocks"), [("SAME", [2, 2]), ("VALID", [4, 1])])
def test_space_to_batch_around_something_else(padding, blocks):
    def function(x):
        spread = tf.space_to_batch(x, [2, 2], [[1, 0], [0, 0]])
        return tf.batch_to_space(conv(spread, padding=padding), blocks, [[0, 0], [0, 0]])

    check_compiled(function, PICTURE)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: tf.nn.relu(x) + -GAMMA * tf.nn.relu(-x),
        lambda x: tf.nn.relu(x) + GAMMA * (x - tf.abs(x)) * 0.5,
        lambda x: tf.where(x > 0, x, GAMMA * x),
        lambda x: tf.nn.relu(x) + GAMMA * tf.nn.relu(-(x + 1)),
        lambda x: tf.where(x > 1, x, GAMMA * x),
    ],
)
def test_parametric_relu(function):
    check_compiled(function, TOKENS)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: tf.minimum(tf.maximum(x, 0.0), 6.0),
        lambda x: tf.minimum(tf.maximum(x, 0.1), 6.0),
        lambda x: tf.minimum(tf.maximum(x, 0.0), -1.0),
    ],
)
def test_a_pair_of_bounds(function):
    check_compiled(function, TOKENS)


@pytest.mark.parametrize(
    "function",
    [
        tf.nn.gelu,
        lambda x: tf.nn.gelu(x, approximate=True),
        lambda x: x * (0.5 * (1.0 + tf.math.erf(x / tf.sqrt(2.0)))),
        lambda x: 0.5 * x * (1 + tf.tanh(0.7978845608 * (x + 0.044715 * x * x * x))),
        lambda x: x * (0.5 * (1.0 + tf.math.erf(x / 1.4))),
        lambda x: 0.5 * x * (1 + tf.tanh(0.7978845608 * (x + 0.04 * x**3))),
        lambda x: 0.5 * tf.abs(x) * tf.math.erfc(-x * np.sqrt(0.5)),
    ],
)
def test_gelu(function):
    check_compiled(function, TOKENS * 3)


def mean(x, axis=-1):
    return tf.reduce_mean(x, axis, keepdims=True)


def from_moments(x):
    centre, variance = tf.nn.moments(x, [-1], keepdims=True)
    k = tf.math.rsqrt(variance + 1e-3) * GAMMA
    return x * k + (-centre * k + BETA)


def from_batch_norm(x):
    flat = tf.reshape(x, [1, 10, 8, 1])
    normal, _, _ = v1.nn.fused_batch_norm(flat, tf.ones(10), tf.zeros(10), epsilon=1e-3, data_format="NCHW")
    return tf.reshape(normal, tf.shape(x)) * GAMMA + BETA


def from_mean_square(x):
    x -= mean(x)
    return x * (tf.math.rsqrt(tf.maximum(mean(x * x) - tf.square(mean(x)), 0.0) + 1e-3) * GAMMA) + BETA


@pytest.mark.parametrize(
    "function",
    [
        from_moments,
        from_batch_norm,
        from_mean_square,
        lambda x: tf.nn.batch_normalization(x, *tf.nn.moments(x, [2], keepdims=True), BETA, GAMMA, 1e-12),
        lambda x: GAMMA * ((x - mean(x)) / tf.sqrt(mean(tf.square(x - mean(x))) + 1e-5)) + BETA,
    ],
)
def test_layer_norm(function):
    check_compiled(function, TOKENS)


def test_layer_norm_is_accurate_far_from_zero():
    check_compiled(
        lambda x: (x - mean(x)) / tf.sqrt(mean(tf.square(x - mean(x))) + 1e-5), TOKENS + 300, atol=2e-4
    )


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x - mean(x, 1)) / tf.sqrt(mean(tf.square(x - mean(x, 1)), 1) + 1e-5),
        lambda x: (x - mean(x)) / tf.sqrt(mean(tf.square(x)) + 1e-5),
        lambda x: (x - mean(x, [1, 2])) / tf.sqrt(mean(tf.square(x - mean(x))) + 1e-5),
        lambda x: x * (k := tf.math.rsqrt(mean(tf.square(x - mean(x))) + 1e-5)) + (mean(x) * k + BETA),
    ],
)
def test_other_norms(function):
    check_compiled(function, TOKENS)


def encoder(x):
    q, k, v = (tf.einsum("abc,cde->abde", x, floats(8, 2, 4, seed=i) / 3) + floats(2, 4) for i in range(3))
    weights = tf.nn.softmax(tf.einsum("aecd,abcd->acbe", k, q * 0.5))
    attended = tf.einsum("abcd,cde->abe", tf.einsum("acbe,aecd->abcd", weights, v), floats(2, 4, 8) / 3)
    x = from_moments(x + attended)
    return x + tf.tensordot(tf.nn.gelu(tf.tensordot(x, floats(8, 6) / 3, 1)), floats(6, 8), 1)


def test_an_encoder_of_which_one_token_is_read():
    check_compiled(lambda x: encoder(x)[:, 1], TOKENS)


@pytest.mark.parametrize(
    "read", [lambda y: (y[:, 1], y[:, 2]), lambda y: (y[:, 1], y), lambda y: tf.nn.softmax(y, 1)[:, 0]]
)
def test_an_encoder_of_which_several_tokens_are_read(read):
    check_compiled(lambda x: read(encoder(x)), TOKENS)


@pytest.mark.parametrize("size", [1, 3])
def test_strides_after_a_residual_block(size):
    def network(x):
        x = tf.nn.relu(conv(x))
        x = tf.nn.relu(x + conv(tf.nn.relu(conv(x, seed=1)), 1))
        return conv(x, 1, 2, seed=2) + conv(x, size, 2, seed=3)

    check_compiled(network, PICTURE)


def test_an_encoder_with_ever_changing_shapes():
    subject = Subject(lambda x: encoder(x)[:, 0], (np.float32, [None, None, 8]))
    for size in range(1, 9):
        subject.check(floats(1 + size % 3, size, 8))
    subject.assert_compiled()


def test_a_product_of_integers_that_are_transposed_and_then_cast():
    def function(x):
        return tf.cumsum(tf.cast(tf.transpose(x, [1, 2, 0]), tf.float32) @ floats(4, 8))

    check_compiled(function, np.arange(4 * 7 * 24).reshape(4, 7, 24) % 5)


def test_a_map_of_what_is_stored_anyway_runs_where_it_is_used(monkeypatch):
    fused = []

    def spy(writer, step):
        fused.append([member.attrs["function"] for member in step.members])
        epilogues.write_finish(writer, step)

    def there_and_back(x):
        hidden = tf.nn.relu(conv(x))
        return tf.raw_ops.ReluGrad(gradients=conv(hidden, seed=1), features=hidden)

    monkeypatch.setattr(products, "write_finish", spy)
    check_compiled(there_and_back, PICTURE)
    assert fused == [["maximum"], ["less", "cast", "multiply"]]


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("channels", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("width", [1, 37])
def test_resizing_a_picture_of_few_channels(width, channels, dtype):
    picture = np.random.default_rng(0).integers(0, 256, (2, 9, width, channels)).astype(dtype)
    check_compiled(lambda x: tf.image.resize(x, [14, 11]) / 255, picture)

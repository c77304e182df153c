"""Each fusion, where it must fire and where it must not."""

import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats, ops_for

from oracle import v1
from tfless.backends.onnx import runner

pytestmark = pytest.mark.usefixtures("without_convnets", "tapes_or_not")
PICTURE = floats(2, 9, 8, 4)
TOKENS = floats(2, 5, 8)
GAMMA, BETA = floats(8, seed=1), floats(8, seed=2)


def conv(x, size=3, stride=1, padding="SAME", seed=0):
    return tf.nn.conv2d(x, floats(size, size, 4, 4, seed=seed) / (2 * size), stride, padding)


def ring(x, **options):
    return tf.pad(x, [[0, 0], [1, 1], [1, 2], [0, 0]], **options)


@pytest.fixture
def shapes(monkeypatch):
    """The shapes that each op of the ONNX models gives."""
    found, fuse = {}, runner.fuse

    def spy(outputs):
        outputs = fuse(outputs)
        for term in runner.in_order(outputs):
            found.setdefault(term.op, []).append(term.shape)
        return outputs

    monkeypatch.setattr(runner, "fuse", spy)
    return found


def test_layout_changes_only_at_the_edges():
    def network(x):
        y = tf.nn.relu6(conv(ring(x), padding="VALID") + floats(4))
        y = y * tf.sigmoid(conv(tf.reshape(tf.reduce_mean(y, [1, 2]), [-1, 1, 1, 4]), 1))
        y = tf.concat([y, tf.nn.avg_pool2d(y, 2, 1, "SAME")], -1)[:, 1:, :, 2:6]
        return tf.nn.depthwise_conv2d(
            tf.image.resize(y, [16, 18], "nearest"), floats(3, 3, 4, 1), [1] * 4, "SAME"
        )

    ops = ops_for(network, PICTURE)
    assert (ops["View"], ops["Pad"], ops["Add"]) == (2, 0, 1)  # The sum is in the sigmoid's formula.


def test_convolutions_along_one_axis_meet_without_transposes():
    def layer(x):
        return tf.nn.relu(
            tf.nn.conv1d(tf.pad(x, [[0, 0], [2, 0], [0, 0]]), floats(3, 8, 8) / 5, 1, "VALID") + BETA
        )

    ops = ops_for(lambda x: layer(layer(layer(x))), TOKENS)
    assert (ops["View"], ops["Add"], ops["Conv"]) == (2, 0, 3)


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
def test_batch_norm_folds_into_a_convolution(normalize):
    weights = floats(4), np.abs(floats(4, seed=1)) + 0.5, floats(4, seed=2), floats(4, seed=3)
    assert ops_for(lambda x: normalize(conv(x) + floats(4), *weights), PICTURE) == {"View": 2, "Conv": 1}


def test_a_scale_folds_into_a_dense_layer():
    ops = ops_for(lambda x: (x @ floats(8, 8) + BETA) * GAMMA - floats(8), TOKENS[0])
    assert ops == {"MatMul": 1, "Add": 1}


@pytest.mark.parametrize(
    "function",
    [
        lambda x: conv(x) * floats(8, 1),
        lambda x: conv(x) * np.float32([1, np.inf, 2, 3]),
        lambda x: (y := conv(x)) * floats(4) + y,
    ],
)
def test_a_scale_that_is_not_one_finite_number_a_channel_stays(function):
    ops = ops_for(function, PICTURE)
    assert (ops["Mul"], ops["Conv"]) == (1, 1)


def test_only_zeros_fold_into_a_convolution_and_only_after_a_relu_into_a_max_pool():
    assert ops_for(lambda x: conv(ring(x, constant_values=1.0)), PICTURE)["Pad"] == 1
    assert ops_for(lambda x: tf.nn.max_pool2d(ring(tf.nn.relu(conv(x))), 3, 2, "VALID"), PICTURE)["Pad"] == 0
    assert ops_for(lambda x: tf.nn.max_pool2d(ring(conv(x) - 9), 3, 2, "VALID"), PICTURE)["Pad"] == 1
    assert ops_for(lambda x: tf.nn.avg_pool2d(ring(conv(x)), 3, 2, "VALID"), PICTURE)["Pad"] == 1


@pytest.mark.parametrize("activation", [tf.nn.relu, tf.nn.relu6, tf.nn.leaky_relu, tf.tanh, tf.nn.silu])
@pytest.mark.parametrize("channels", [4, 16])
def test_nan_survives_a_fused_activation(activation, channels):
    x, filters = floats(1, 4, 4, channels), floats(1, 1, channels, channels)
    x[0, 1, 2, 0] = np.nan
    assert ops_for(lambda x: activation(tf.nn.conv2d(x, filters, 1, "SAME") + 1), x)["Conv"] == 1


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_space_to_batch_becomes_a_dilation(padding):
    for function, x in (
        (lambda x: tf.nn.atrous_conv2d(x, floats(3, 2, 4, 4), 3, padding), PICTURE),
        (
            lambda x: tf.nn.depthwise_conv2d(x, floats(2, 2, 4, 2), [1] * 4, padding, dilations=[2, 3]),
            PICTURE,
        ),
        (lambda x: tf.nn.convolution(x, floats(2, 8, 3), padding=padding, dilations=2), TOKENS),
    ):
        ops = ops_for(function, x)
        assert (ops["Conv"], ops["Reshape"]) == (1, 0)


@pytest.mark.parametrize(("padding", "blocks"), [("SAME", [2, 2]), ("VALID", [4, 1])])
def test_space_to_batch_around_something_else_stays(padding, blocks):
    def function(x):
        spread = tf.space_to_batch(x, [2, 2], [[1, 0], [0, 0]])
        return tf.batch_to_space(conv(spread, padding=padding), blocks, [[0, 0], [0, 0]])

    assert ops_for(function, PICTURE)["Reshape"] > 0


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (lambda x: tf.nn.relu(x) + -GAMMA * tf.nn.relu(-x), 1),
        (lambda x: tf.nn.relu(x) + GAMMA * (x - tf.abs(x)) * 0.5, 1),
        (lambda x: tf.where(x > 0, x, GAMMA * x), 1),
        (lambda x: tf.nn.relu(x) + GAMMA * tf.nn.relu(-(x + 1)), 0),
        (lambda x: tf.where(x > 1, x, GAMMA * x), 0),
    ],
)
def test_parametric_relu(function, count):
    assert ops_for(function, TOKENS)["Min"] == count


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (lambda x: tf.minimum(tf.maximum(x, 0.0), 6.0), "Clip"),
        (lambda x: tf.minimum(tf.maximum(x, 0.1), 6.0), "Max"),
        (lambda x: tf.minimum(tf.maximum(x, 0.0), -1.0), "Min"),
    ],
)
def test_bounds_become_a_clip(function, op):
    assert ops_for(function, TOKENS)[op] == 1


@pytest.mark.parametrize(
    ("function", "count"),
    [
        (tf.nn.gelu, 1),
        (lambda x: tf.nn.gelu(x, approximate=True), 1),
        (lambda x: x * (0.5 * (1.0 + tf.math.erf(x / tf.sqrt(2.0)))), 1),
        (lambda x: 0.5 * x * (1 + tf.tanh(0.7978845608 * (x + 0.044715 * x * x * x))), 1),
        (lambda x: x * (0.5 * (1.0 + tf.math.erf(x / 1.4))), 0),
        (lambda x: 0.5 * x * (1 + tf.tanh(0.7978845608 * (x + 0.04 * x**3))), 0),
        (lambda x: 0.5 * tf.abs(x) * tf.math.erfc(-x * np.sqrt(0.5)), 0),
    ],
)
def test_gelu(shapes, function, count):
    ops_for(function, TOKENS * 3)
    assert len(shapes.get("Gelu", [])) == count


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
    assert ops_for(function, TOKENS) == {"LayerNormalization": 1}


def test_layer_norm_is_accurate_far_from_zero():
    ops = ops_for(
        lambda x: (x - mean(x)) / tf.sqrt(mean(tf.square(x - mean(x))) + 1e-5), TOKENS + 300, atol=2e-4
    )
    assert ops == {"LayerNormalization": 1}


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x - mean(x, 1)) / tf.sqrt(mean(tf.square(x - mean(x, 1)), 1) + 1e-5),
        lambda x: (x - mean(x)) / tf.sqrt(mean(tf.square(x)) + 1e-5),
        lambda x: (x - mean(x, [1, 2])) / tf.sqrt(mean(tf.square(x - mean(x))) + 1e-5),
        lambda x: x * (k := tf.math.rsqrt(mean(tf.square(x - mean(x))) + 1e-5)) + (mean(x) * k + BETA),
    ],
)
def test_other_norms_are_not_layer_norm(function):
    assert ops_for(function, TOKENS)["LayerNormalization"] == 0


def encoder(x):
    q, k, v = (tf.einsum("abc,cde->abde", x, floats(8, 2, 4, seed=i) / 3) + floats(2, 4) for i in range(3))
    weights = tf.nn.softmax(tf.einsum("aecd,abcd->acbe", k, q * 0.5))
    attended = tf.einsum("abcd,cde->abe", tf.einsum("acbe,aecd->abcd", weights, v), floats(2, 4, 8) / 3)
    x = from_moments(x + attended)
    return x + tf.tensordot(tf.nn.gelu(tf.tensordot(x, floats(8, 6) / 3, 1)), floats(6, 8), 1)


def test_only_the_token_that_is_read_is_computed(shapes):
    ops_for(lambda x: encoder(x)[:, 1], TOKENS)
    assert shapes["Gelu"] == [(2, 1, 6)]
    assert shapes["Softmax"] == [(2, 2, 1, 5)]


@pytest.mark.parametrize(
    "read", [lambda y: (y[:, 1], y[:, 2]), lambda y: (y[:, 1], y), lambda y: tf.nn.softmax(y, 1)[:, 0]]
)
def test_all_tokens_are_computed_if_several_matter(shapes, read):
    ops_for(lambda x: read(encoder(x)), TOKENS)
    assert shapes["Gelu"] == [(2, 5, 6)]


@pytest.mark.parametrize(
    ("size", "sizes"), [(1, [(9, 8), *[(5, 4)] * 4]), (3, [*[(9, 8)] * 3, *[(5, 4)] * 2])]
)
def test_a_stride_moves_back_only_through_pointwise_convolutions(shapes, size, sizes):
    def network(x):
        x = tf.nn.relu(conv(x))
        x = tf.nn.relu(x + conv(tf.nn.relu(conv(x, seed=1)), 1))
        return conv(x, 1, 2, seed=2) + conv(x, size, 2, seed=3)

    ops_for(network, PICTURE)
    assert [shape[2:] for shape in shapes["Conv"]] == sizes


def test_an_encoder_with_ever_changing_shapes():
    subject = Subject(lambda x: encoder(x)[:, 0], (np.float32, [None, None, 8]))
    for size in range(1, 9):
        subject.check(floats(1 + size % 3, size, 8))
    assert subject.lowered()["LayerNormalization"] == 1
    assert "[?, ?, 8]" in subject.describe()

"""Convolutional and dense networks in native layers, against TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats
from backends.onnx.native_layers import check, layers_of, needs_native_layers

from tfless.backends.onnx.convnets.steps import plain_step
from tfless.native.convnet import Network

pytestmark = [needs_native_layers, pytest.mark.usefixtures("lanes")]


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

    assert check(network, floats(*shape)).total() == 4


@pytest.mark.parametrize("padding", ["SAME", "VALID", [[0, 0], [2, 0], [0, 3], [0, 0]]], ids=str)
@pytest.mark.parametrize(
    ("shape", "channels"), [((1, 16, 16, 16), 16), ((3, 15, 9, 21), 70), ((1, 40, 33, 64), 130)]
)
def test_winograd(shape, channels, padding):
    def network(x):
        y = conv(x, channels, padding=padding)
        return tf.tanh(tf.nn.relu(conv(y, channels, seed=1) + y))

    assert check(network, floats(*shape)) == {"winograd": 2}


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    ("layer", "hands_back"),
    [
        (lambda x: conv(x, 16), True),
        (lambda x: tf.nn.max_pool2d(conv(x, 16, (1, 1)), 2, 2, "SAME"), True),
        (lambda x: tf.nn.relu6(conv(x, 5)), False),
        (lambda x: tf.nn.swish(depthwise(x)), False),
        (lambda x: tf.sigmoid(tf.nn.leaky_relu(depthwise(x))), False),
    ],
)
def test_numbers_that_are_not_finite(layer, hands_back, odd):
    subject, x = Subject(layer, (np.float32, [1, 13, 13, 16])), floats(1, 13, 13, 16)
    subject.check(x)
    x[0, 12, 3, 15] = odd
    subject.check_with_kernels(x)
    assert ("handed back" in subject.describe()) == hands_back


def test_a_whole_classifier_needs_no_onnx():
    def network(x):
        y = tf.nn.max_pool2d(tf.nn.relu(conv(x, 12)), 3, 2, "SAME")
        gate = tf.sigmoid(conv(tf.reshape(tf.reduce_mean(y, [1, 2]), [-1, 1, 1, 12]), 12, (1, 1)))
        y = tf.concat([y * gate, tf.nn.avg_pool2d(y, 3, 1, "SAME")], -1)
        y = tf.nn.relu(y * floats(24) - floats(24, seed=1)) / 3
        return tf.reshape(y, [-1, 5 * 4 * 24]) @ (floats(480, 9) / 20) + floats(9)

    subject = Subject(network, (np.float32, [None, 9, 8, 3]))
    for batch in range(1, 8):
        subject.check(floats(batch, 9, 8, 3))
    assert layers_of(subject)["product"] == 3 and "ONNX" not in subject.describe()


def test_dense_layers_beside_a_foreign_op_stay_in_onnx_runtime(without_tapes):
    subject = Subject(lambda x: tf.nn.elu(x @ floats(3, 4)), (np.float32, [2, 3]))
    subject.check(floats(2, 3))
    assert subject.lowered()["MatMul"] == 1 and "on ONNX Runtime as" in subject.describe()


@pytest.mark.parametrize(
    "between",
    [
        lambda y: tf.nn.elu(y),
        lambda y: y[:, ::-1],
        lambda y: tf.nn.conv2d(y, floats(1, 1, 2, 4), 1, "SAME"),
        lambda y: tf.nn.conv2d(y, floats(1, 1, 4, 4) + y[0, 0, 0, 0], 1, "SAME"),
    ],
)
def test_a_network_with_a_foreign_op_inside_stays_whole_in_onnx_runtime(between):
    subject = Subject(lambda x: conv(between(conv(x, 4)), 4), (np.float32, [2, 6, 5, 4]))
    subject.check(floats(2, 6, 5, 4))
    assert subject.lowered()["Conv"] >= 2 and "on ONNX Runtime as" in subject.describe()


@pytest.mark.parametrize(
    ("between", "kinds"),
    [
        (tf.nn.gelu, {"product": 2}),
        (lambda y: y[:, 1:], {"product": 2, "copy": 1}),
        (lambda y: y[:, :, -3:-1], {"product": 2, "copy": 1}),
        (lambda y: y[..., 1:3], {"product": 2, "copy": 1}),
    ],
)
def test_gelu_and_crops_between_convolutions(between, kinds):
    assert check(lambda x: conv(between(conv(x, 4)), 4), floats(2, 6, 5, 4)) == kinds


@pytest.mark.parametrize(
    "change",
    [
        {"x": (1, 1)},
        {"y": (2, 1)},
        {"y": (-1, 0)},
        {"addend": (1, 0)},
        {"weights": (0, 250)},
        {"y_stride": 6},
    ],
    ids=str,
)
def test_a_layer_cannot_reach_outside_its_buffers(change, lanes):
    constants = dict.fromkeys(("weights", "bias", "blank"), (0, 0))
    step, sizes = plain_step("product", 2, 3, 4, 5) | constants | {"x": (1, 0), "y": (2, 0)}, [256, 24, 30]
    network = Network([step], sizes, 1, lanes)
    with pytest.raises(ValueError, match="large enough"):
        network.run([floats(256), floats(24), floats(29)], floats(network.scratch_size))
    with pytest.raises(ValueError, match="outside"):
        Network([step | change], sizes, 1, lanes)

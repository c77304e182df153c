"""Attention, layer norm and GELU in native layers, against TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats
from backends.onnx.native_layers import check, layers_of, needs_native_layers

from tfless.backends.onnx.convnets.steps import plain_step
from tfless.native.convnet import Network

pytestmark = [needs_native_layers, pytest.mark.usefixtures("lanes")]


def project(x, heads, depth, seed):
    weights = floats(x.shape[-1], heads, depth, seed=seed) / x.shape[-1] ** 0.5
    return tf.einsum("btc,chd->bthd", x, weights) + floats(heads, depth, seed=seed)


def attend(x, memory=None, heads=3, depth=5, channels=None, weigh=tf.nn.softmax):
    memory, channels = x if memory is None else memory, channels or depth
    queries, keys = project(x, heads, depth, 1) * depth**-0.5, project(memory, heads, depth, 2)
    weights = weigh(tf.einsum("bshd,bthd->bhts", keys, queries))
    mixed = tf.einsum("bhts,bshd->bthd", weights, project(memory, heads, channels, 3))
    return tf.einsum("bthd,hdc->btc", mixed, floats(heads, channels, x.shape[-1]) / (heads * channels) ** 0.5)


def norm(x):
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return tf.nn.batch_normalization(
        x, mean, variance, floats(x.shape[-1]), floats(x.shape[-1], seed=1), 1e-3
    )


def block(x, **options):
    x, width = norm(x + attend(x, **options)), x.shape[-1]
    return norm(x + tf.nn.gelu(x @ (floats(width, 40) / 4)) @ (floats(40, width) / 6))


@pytest.mark.parametrize(("depth", "channels"), [(1, 1), (7, 33), (64, 64), (20, 70)])
@pytest.mark.parametrize(("queries", "keys"), [(1, 1), (1, 17), (5, 64), (32, 3), (61, 131)])
@pytest.mark.parametrize(("batch", "heads"), [(1, 1), (2, 3)])
def test_every_size(batch, heads, queries, keys, depth, channels):
    def network(x, memory):
        return attend(x, memory, heads, depth, channels)

    assert check(network, floats(batch, queries, 6), floats(batch, keys, 9)) == {"product": 4, "attention": 1}


def penalty(mask):
    return (1 - tf.cast(mask, tf.float32)) * -1e9


@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize(
    "shape", [(19,), (19, 19), (2, 1, 1, 19), (2, 1, 19, 19), (3, 1, 19), (2, 3, 19, 19)]
)
@pytest.mark.parametrize(
    "weigh",
    [
        lambda x, mask: tf.nn.softmax(x + penalty(mask)),
        lambda x, mask: tf.nn.softmax(penalty(mask) + x / 3) * tf.cast(mask, tf.float32),
        lambda x, mask: tf.nn.softmax(tf.where(mask & np.ones(x.shape, bool), x * 2, -2e38)),
        lambda x, mask: tf.where(mask, tf.nn.softmax(tf.where(mask, x, -3.0)), 0.0),
    ],
)
def test_masks(weigh, shape, is_constant):
    mask = floats(*shape) > 0
    if len(shape) > 1:
        mask.reshape(-1, 19)[1] = False

    def network(x, *given):
        return attend(x, weigh=lambda scores: weigh(scores, given[0] if given else tf.constant(mask)))

    assert check(network, floats(2, 19, 6), *[mask] * (not is_constant)) == {"product": 4, "attention": 1}


@pytest.mark.parametrize("pool", [lambda x: x[:, 0], lambda x: x[:, -1], lambda x: tf.reduce_mean(x, 1)])
def test_a_whole_encoder_needs_no_onnx(pool):
    subject = Subject(lambda x: pool(block(block(x))) @ floats(20, 2), (np.float32, [3, 11, 20]))
    subject.check(floats(3, 11, 20))
    assert layers_of(subject)["attention"] == 2 and "ONNX" not in subject.describe()


@pytest.mark.parametrize(
    "network",
    [
        lambda x: attend(tf.sin(attend(x))),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores, 2)),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores + floats(7, 1))),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores * 1e-20)),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores[:, :1]) + tf.nn.softmax(scores)),
    ],
)
def test_other_forms_stay_whole_in_onnx_runtime(network, without_tapes):
    subject = Subject(network, (np.float32, [2, 7, 6]))
    subject.check(floats(2, 7, 6))
    assert subject.lowered()["Softmax"] and "native" not in subject.describe()


@pytest.mark.parametrize(
    "change",
    [
        *({name: (1, 1)} for name in ("x", "keys", "values")),
        {"y": (2, 1)},
        {"addend": (1, 22)},
        {"factor": (1, 0), "factor_strides": (22, 0, 0)},
        {"addend": (1, 0), "addend_strides": (0, 0, 2**63)},
        {"kind": "copy", "x": (1, 1)},
    ],
    ids=str,
)
def test_attention_cannot_reach_outside_its_buffers(change, lanes):
    places = dict.fromkeys(("x", "keys", "values"), (1, 0)) | {"blank": (0, 0), "y": (2, 0)}
    step, sizes = plain_step("attention", 2, 3, 4, 4) | places, [64, 24, 24]
    Network([step], sizes, 1, lanes)
    with pytest.raises(ValueError, match="outside"):
        Network([step | change], sizes, 1, lanes)

"""Models that take or make pictures and video."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf
from keras import layers

from benchmarks.recipes.recipe import Recipe, network, normal
from benchmarks.recipes.sequences import encoder_block


def classifier(make: Callable[..., Any]) -> Recipe:
    return network(make(weights=None, classifier_activation="linear"))


def vision_transformer() -> Recipe:
    picture = keras.Input((224, 224, 3))
    stream = layers.Reshape((196, 192))(layers.Conv2D(192, 16, 16)(picture))
    stream = keras.ops.pad(stream, [(0, 0), (1, 0), (0, 0)]) + normal(1, 197, 192) / 20
    for _ in range(6):
        stream = encoder_block(stream, heads=3)
    return network(keras.Model(picture, layers.Dense(100)(layers.LayerNormalization()(stream)[:, 0])))


def detector() -> Recipe:
    """One stage, with blocks that split their channels, a pyramid of pools, and boxes at two scales."""

    def convolve(x: Any, width: int, size: int = 1, stride: int = 1) -> Any:
        x = layers.Conv2D(width, size, stride, padding="same", use_bias=False)(x)
        return layers.Activation("silu")(layers.BatchNormalization()(x))

    def split_block(x: Any, width: int) -> Any:
        kept, changed = keras.ops.split(convolve(x, width), 2, -1)
        refined = changed + convolve(convolve(changed, width // 2, 3), width // 2, 3)
        return convolve(layers.Concatenate()([kept, changed, refined]), width)

    picture = keras.Input((320, 320, 3))
    stages = [convolve(picture, 16, 3, 2)]
    for width in (32, 64, 128, 256):
        stages.append(split_block(convolve(stages[-1], width, 3, 2), width))
    pools = [convolve(stages[-1], 128)]
    for _ in range(3):
        pools.append(layers.MaxPool2D(5, 1, "same")(pools[-1]))
    coarse = convolve(layers.Concatenate()(pools), 256)
    fine = split_block(layers.Concatenate()([layers.UpSampling2D()(coarse), stages[-2]]), 128)
    heads = [layers.Reshape((-1, 24))(layers.Conv2D(24, 1)(convolve(x, 64, 3))) for x in (fine, coarse)]
    return network(keras.Model(picture, keras.ops.sigmoid(layers.Concatenate(1)(heads))))


def generator() -> Recipe:
    """Noise to a 64 by 64 picture, by transposed convolutions."""
    noise = keras.Input((100,))
    x = layers.Reshape((4, 4, 256))(layers.Dense(4 * 4 * 256)(noise))
    for width in (128, 64, 32):
        x = layers.Conv2DTranspose(width, 4, 2, padding="same", use_bias=False)(x)
        x = layers.LeakyReLU(0.2)(layers.BatchNormalization()(x))
    picture = layers.Conv2DTranspose(3, 4, 2, padding="same", activation="tanh")(x)
    return network(keras.Model(noise, picture), [1, 16])


def restyler() -> Recipe:
    """Picture to picture, with mirrored borders, instance and group norms, and pixels shuffled out."""

    def convolve(x: Any, width: int, size: int, stride: int, groups: int) -> Any:
        margin = (size // 2, size // 2)
        x = keras.ops.pad(x, [(0, 0), margin, margin, (0, 0)], "reflect")
        return layers.GroupNormalization(groups)(layers.Conv2D(width, size, stride)(x))

    picture = keras.Input((192, 192, 3))
    x = keras.ops.relu(convolve(picture, 16, 7, 1, groups=16))
    for width in (32, 64):
        x = keras.ops.relu(convolve(x, width, 3, 2, groups=width))
    for _ in range(3):
        x += convolve(keras.ops.silu(convolve(x, 64, 3, 1, groups=8)), 64, 3, 1, groups=8)
    recipe = network(model := keras.Model(picture, layers.Conv2D(48, 3, padding="same")(x)))
    recipe.compute = lambda pictures: tf.nn.depth_to_space(model(pictures), 4)
    return recipe


def video_classifier() -> Recipe:
    """Sixteen frames, through whole and factored convolutions of three axes."""
    clip = keras.Input((16, 96, 96, 3))
    x = layers.Conv3D(24, (3, 5, 5), (1, 2, 2), padding="same", activation="relu")(clip)
    x = layers.MaxPool3D((1, 2, 2))(x)
    for width in (48, 96):
        x = layers.Conv3D(width, (1, 3, 3), padding="same", activation="relu")(x)
        x = layers.Conv3D(width, (3, 1, 1), padding="same")(x)
        x = layers.AveragePooling3D(2)(layers.ReLU()(layers.BatchNormalization()(x)))
    x = layers.Conv3D(128, 3, padding="same", activation="relu")(x)
    return network(keras.Model(clip, layers.Dense(20)(layers.GlobalAveragePooling3D()(x))))

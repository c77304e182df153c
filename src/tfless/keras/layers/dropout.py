"""Dropout and noise. They do nothing, unless the model's author called them with `training=True`."""

from __future__ import annotations

import math
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import FLOAT32
from tfless.keras.activations import keep_where
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, rank_of, sizes_of
from tfless.keras.weights import Weights

_SELU_FLOOR = -1.7580993408473766
"""What SELU gives for very negative inputs."""


@layer("Dropout", keys="rate noise_shape rng_type", keeps_mask=True)
def dropout(scope: Scope, config: Config, weights: Weights, x: Operand, training: bool = False) -> Operand:
    return _drop(scope, x, config["rate"], config.get("noise_shape")) if training else x


@layer(
    "SpatialDropout1D",
    "SpatialDropout2D",
    "SpatialDropout3D",
    keys="rate noise_shape data_format rng_type",
    keeps_mask=True,
)
def spatial_dropout(
    scope: Scope, config: Config, weights: Weights, x: Operand, training: bool = False
) -> Operand:
    if not training:
        return x
    ones = [1] * (rank_of(x) - 2)
    noise_shape = [None, None, *ones] if config.is_channels_first else [None, *ones, None]
    return _drop(scope, x, config["rate"], noise_shape)


@layer("StochasticDepth", keys="drop_path_rate")
def stochastic_depth(
    scope: Scope, config: Config, weights: Weights, x: Operand, training: bool = False
) -> Operand:
    return _drop(scope, x, config["drop_path_rate"], [None] + [1] * (rank_of(x) - 1)) if training else x


@layer("AlphaDropout", keys="rate noise_shape rng_type", keeps_mask=True)
def alpha_dropout(
    scope: Scope, config: Config, weights: Weights, x: Operand, training: bool = False
) -> Operand:
    if not training:
        return x
    rate = config["rate"]
    dropped = build(scope, "SelectV2", _is_kept(scope, x, rate, config.get("noise_shape")), x, _SELU_FLOOR)
    return (dropped - _SELU_FLOOR * rate) / math.sqrt((1 - rate) * (1 + rate * _SELU_FLOOR**2))


@layer("GaussianDropout", keys="rate rng_type", keeps_mask=True)
def gaussian_dropout(
    scope: Scope, config: Config, weights: Weights, x: Operand, training: bool = False
) -> Operand:
    if not training:
        return x
    return x * (1 + _noise(scope, x) * math.sqrt(config["rate"] / (1 - config["rate"])))


@layer("GaussianNoise", keys="stddev rng_type", keeps_mask=True)
def gaussian_noise(
    scope: Scope, config: Config, weights: Weights, x: Operand, training: bool = False
) -> Operand:
    return x + _noise(scope, x) * config["stddev"] if training else x


def _drop(scope: Scope, x: Operand, rate: float, noise_shape: Any) -> Operand:
    return keep_where(scope, _is_kept(scope, x, rate, noise_shape), x / (1 - rate)) if rate else x


def _is_kept(scope: Scope, x: Operand, rate: float, noise_shape: Any) -> Operand:
    """A None in `noise_shape` is the size that `x` has there."""
    sizes = sizes_of(scope, x)
    if noise_shape is not None:
        sizes = [own if size is None else size for size, own in zip(noise_shape, sizes[-len(noise_shape) :])]
    return build(scope, "RandomUniform", sizes, dtype=FLOAT32) >= rate


def _noise(scope: Scope, x: Operand) -> Operand:
    return cast(scope, build(scope, "RandomStandardNormal", build(scope, "Shape", x), dtype=FLOAT32), x.dtype)

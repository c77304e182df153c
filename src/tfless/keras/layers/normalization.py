"""Normalisations. Those with statistics work in float32, whatever the dtype policy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import FLOAT32, FLOAT64
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, rank_of, shape_of, sizes_of, with_mask
from tfless.keras.weights import Weights

_AFFINE = "axis epsilon center scale"
_ONLY_IN_TRAINING = "momentum synchronized fused renorm_clipping renorm_momentum virtual_batch_size"
_RENORM_WEIGHTS = ("moving_stddev", "renorm_mean", "renorm_stddev")


@layer(
    "BatchNormalization",
    "BatchNormalizationV1",
    "BatchNormalizationV2",
    "SyncBatchNormalization",
    keys=f"{_AFFINE} renorm mode {_ONLY_IN_TRAINING}",
    keeps_mask=True,
)
def batch_normalization(
    scope: Scope,
    config: Config,
    weights: Weights,
    x: Operand,
    training: bool = False,
    mask: Operand | None = None,
) -> Operand:
    x, axes, epsilon = _widened(scope, x), _axes(config, x), config["epsilon"]
    gamma, beta = _scale_and_offset(scope, config, weights, x, axes)
    mean = _take(scope, weights, "moving_mean", x, axes, trainable=False)
    variance = _take(scope, weights, "moving_variance", x, axes, trainable=False)
    for name in _RENORM_WEIGHTS if config.get("renorm") else ():
        weights.take(name, trainable=False)
    if config.get("mode") == 1:
        mean, variance = moments(scope, x, [-1])
        variance, epsilon = build(scope, "Square", build(scope, "Sqrt", variance + epsilon) + epsilon), 0
    elif config.get("mode") == 2 or (training and weights.is_trainable):
        counts = None if mask is None or config.version < (2, 12) else mask[..., None]
        mean, variance = moments(scope, x, [axis for axis in range(rank_of(x)) if axis not in axes], counts)
    elif _keeps_deviation(config):
        variance, epsilon = build(scope, "Square", variance + epsilon), 0
    factor: Operand = build(scope, "Rsqrt", variance + epsilon)
    if gamma is not None:
        factor = factor * gamma
    shift = -mean * factor if beta is None else beta - mean * factor
    return cast(scope, x * factor + shift, weights.compute_dtype)


def _keeps_deviation(config: Config) -> bool:
    """The first releases of Keras 1 stored the standard deviation in place of the variance."""
    last = "1.0.6" if config.origin.backend == "theano" else "1.0.5"
    return config.version == (1, 0) and config.origin.release <= last


@layer("LayerNormalization", keys=f"{_AFFINE} rms_scaling", keeps_mask=True, casts=False)
def layer_normalization(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    x, axes = _widened(scope, x), _axes(config, x)
    mean, variance = moments(scope, x, axes)
    y: Operand
    if config.get("rms_scaling"):
        y = x * build(scope, "Rsqrt", variance + config["epsilon"]) * _take(scope, weights, "gamma", x, axes)
    else:
        y = (x - mean) * build(scope, "Rsqrt", variance + config["epsilon"])
        y = _affine(y, *_scale_and_offset(scope, config, weights, x, axes))
    return cast(scope, y, weights.compute_dtype)


@layer("GroupNormalization", keys=f"{_AFFINE} groups", keeps_mask=True, casts=False)
def group_normalization(
    scope: Scope, config: Config, weights: Weights, x: Operand, mask: Operand | None = None
) -> Operand:
    x, (axis,) = _widened(scope, x), _axes(config, x)
    sizes = sizes_of(scope, x)
    groups = sizes[axis] if config["groups"] == -1 else config["groups"]
    grouped_sizes = [*sizes[:axis], groups, sizes[axis] // groups, *sizes[axis + 1 :]]
    grouped = build(scope, "Reshape", x, grouped_sizes)
    counts = None
    if mask is not None and not config.is_keras3:
        counts = build(scope, "Reshape", build(scope, "BroadcastTo", mask, sizes), grouped_sizes)
    mean, variance = moments(scope, grouped, [a for a in range(1, len(sizes) + 1) if a != axis], counts)
    y = build(scope, "Reshape", (grouped - mean) * build(scope, "Rsqrt", variance + config["epsilon"]), sizes)
    return cast(
        scope, _affine(y, *_scale_and_offset(scope, config, weights, x, [axis])), weights.compute_dtype
    )


@layer("RMSNormalization", keys="axis epsilon")
def rms_normalization(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    x, axes = _widened(scope, x), _axes(config, x)
    mean_square = build(scope, "Mean", build(scope, "Square", x), axes, keep_dims=True)
    y = x * build(scope, "Rsqrt", mean_square + config["epsilon"]) * _take(scope, weights, "scale", x, axes)
    return cast(scope, y, weights.compute_dtype)


@layer("UnitNormalization", keys="axis", keeps_mask=True)
def unit_normalization(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    floor = 1e-24 if config.is_keras3 else 1e-12
    return unit_length(scope, cast(scope, x, weights.compute_dtype), _axes(config, x), floor)


@layer("SpectralNormalization", keys="layer power_iterations")
def spectral_normalization(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    """Training stores the kernel normalised, and `vector_u` only serves the next step of training."""
    y = apply_layer(scope, config.sublayer("layer"), weights.child("layer"), x)
    if len(weights.unread) == 2:
        # A `.keras` file has the wrapped layer's kernel here too.
        del weights.unread[0]
    weights.take("vector_u", trainable=False)
    return with_mask(y, None)


@layer("LayerScale", keys="init_values projection_dim")
def layer_scale(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return x * weights.take("gamma", (config["projection_dim"],))


def unit_length(scope: Scope, x: Operand, axes: Any, floor: float) -> Operand:
    """`x` over its Euclidean length, whose square is taken to be at least `floor`."""
    squares = build(scope, "Sum", build(scope, "Square", x), axes, keep_dims=True)
    return x * build(scope, "Rsqrt", build(scope, "Maximum", squares, floor))


def moments(
    scope: Scope, x: Operand, axes: Sequence[int], counts: Operand | None = None
) -> tuple[Operand, Operand]:
    """The mean and variance of those values for which `counts` is true, or of all."""

    def average(values: Operand) -> Operand:
        if counts is None:
            return build(scope, "Mean", values, axes, keep_dims=True)
        shares = cast(scope, counts, x.dtype)
        total = build(scope, "Sum", values * shares, axes, keep_dims=True)
        return build(scope, "DivNoNan", total, build(scope, "Sum", shares, axes, keep_dims=True))

    mean = average(x)
    return mean, average(build(scope, "SquaredDifference", x, mean))


def _widened(scope: Scope, x: Operand) -> Operand:
    return x if x.dtype == FLOAT64 else cast(scope, x, FLOAT32)


def _axes(config: Config, x: Operand) -> list[int]:
    stored = config.get("axis", -1)
    return list(range(rank_of(x))) if stored is None else sorted(a % rank_of(x) for a in flatten(stored))


def _take(
    scope: Scope, weights: Weights, name: str, x: Operand, axes: list[int], trainable: bool = True
) -> Operand:
    """A weight with a value for each position on `axes`, shaped to broadcast against `x`."""
    weight = weights.take(name, trainable=trainable, dtype=x.dtype)
    shape = [size if axis in axes else 1 for axis, size in enumerate(shape_of(x))][axes[0] :]
    if list(shape_of(weight)) == shape:
        return weight
    return build(scope, "Reshape", weight, [-1 if size is None else size for size in shape])


def _scale_and_offset(
    scope: Scope, config: Config, weights: Weights, x: Operand, axes: list[int]
) -> tuple[Operand | None, Operand | None]:
    gamma = _take(scope, weights, "gamma", x, axes) if config.get("scale", True) else None
    beta = _take(scope, weights, "beta", x, axes) if config.get("center", True) else None
    return gamma, beta


def _affine(y: Operand, gamma: Operand | None, beta: Operand | None) -> Operand:
    if gamma is not None:
        y = y * gamma
    return y if beta is None else y + beta

"""Preprocessing layers that scale numbers, and those that chain or join other preprocessing layers."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.ragged import map_values
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, mask_of, shape_of, with_mask
from tfless.keras.weights import Weights

_EPSILON = 1e-7


@layer("Rescaling", keys="scale offset", composite=True)
def rescaling(scope: Scope, config: Config, weights: Weights, x: Any) -> Any:
    scale, offset = np.asarray(config["scale"], float), np.asarray(config.get("offset", 0), float)
    # Keras 3 goes by a global setting that the file lacks, so only the shapes show that channels come first.
    if config.is_keras3 and scale.ndim == 1 and len(scale) not in (1, shape_of(x)[-1] or len(scale)):
        scale = scale[:, None, None]

    def rescale(values: Operand) -> Operand:
        y = build(scope, "Mul", cast(scope, values, config.compute_dtype), scale) + offset
        return with_mask(y, mask_of(values) if config.is_keras3 else None)

    return map_values(rescale, x)


@layer("Normalization", keys="axis mean variance invert")
def normalization(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    shape, listed = shape_of(x), config["axis"]
    axes = sorted(axis % len(shape) for axis in ([] if listed is None else np.atleast_1d(listed).tolist()))
    kept = [shape[axis] for axis in axes]
    if config.get("mean") is None:
        mean, variance = (weights.take(name, kept, trainable=False) for name in ("mean", "variance"))
        weights.take("count", trainable=False)
    else:
        mean, variance = (scope.constant(config[key], config.compute_dtype) for key in ("mean", "variance"))

    def aligned(statistic: Operand) -> Operand:
        """Its axes are the last of those that are kept."""
        sizes = dict(zip(reversed(axes), reversed(shape_of(statistic))))
        first = min(sizes, default=len(shape))
        return build(scope, "Reshape", statistic, [sizes.get(axis, 1) for axis in range(first, len(shape))])

    mean, deviation = (
        aligned(mean),
        build(scope, "Maximum", build(scope, "Sqrt", aligned(variance)), _EPSILON),
    )
    values = cast(scope, x, mean.dtype)
    y = mean + deviation * values if config.get("invert") else build(scope, "Sub", values, mean) / deviation
    return with_mask(y, mask_of(x) if config.is_keras3 else None)


@layer("Pipeline", keys="layers", casts=False, composite=True)
def pipeline(scope: Scope, config: Config, weights: Weights, x: Any) -> Any:
    stages = [config.nested(stage) for stage in config["layers"]]
    for stage, own in zip(stages, weights.listed("layers", stages)):
        x = apply_layer(scope, stage, own, x)
    return x


@layer("TFDConcat", "TFDIdentity", keys="axis")
def joined_features(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Operand:
    """The last step of a `FeatureSpace`, in a model that was built on its encoded features."""
    parts = [cast(scope, x, config.compute_dtype) for x in flatten(inputs)]
    return build(scope, "ConcatV2", parts, config["axis"]) if len(parts) > 1 else parts[0]

"""The layers that apply an activation."""

from __future__ import annotations

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import BOOL
from tfless.keras.activations import activate, elu, keep_where, leaky_relu
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, rank_of
from tfless.keras.weights import Weights


@layer("Activation", keys="activation", keeps_mask=True)
def activation(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return activate(scope, config, x, weights=weights)


@layer("ReLU", keys="max_value negative_slope threshold", keeps_mask=True)
def relu(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    limit = config.get("max_value")
    slope = float(config.get("negative_slope") or 0)
    threshold = float(config.get("threshold") or 0)
    if limit is None and slope and not threshold:
        return leaky_relu(scope, x, slope)
    if limit == 6 and not threshold:
        y: Operand = build(scope, "Relu6", x)
    else:
        y = keep_where(scope, x > threshold, x) if threshold else build(scope, "Relu", x)
        if limit is not None:
            y = build(scope, "Relu", build(scope, "Minimum", y, float(limit)))
    return y - slope * build(scope, "Relu", threshold - x) if slope else y


@layer("LeakyReLU", keys="alpha negative_slope", keeps_mask=True)
def leaky_relu_layer(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return leaky_relu(scope, x, float(config.get("negative_slope", config.get("alpha", 0.3))))


@layer("PReLU", keys="shared_axes", keeps_mask=True)
def prelu(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return build(scope, "Relu", x) - weights.take("alpha") * build(scope, "Relu", -x)


@layer("ELU", keys="alpha", keeps_mask=True)
def elu_layer(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return elu(scope, x, float(config.get("alpha", 1)))


@layer("ThresholdedReLU", keys="theta", keeps_mask=True)
def thresholded_relu(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return keep_where(scope, x > float(config["theta"]), x)


@layer("Softmax", keys="axis robust_masking", keeps_mask=True)
def softmax(
    scope: Scope, config: Config, weights: Weights, x: Operand, mask: Operand | None = None
) -> Operand:
    axes = [axis % rank_of(x) for axis in flatten(config.get("axis", -1))]
    if mask is None or config.version < (2, 4):
        return _softmax(scope, x, axes)
    very_low = -65504 if x.dtype.name == "float16" else -1e9
    if not (config.is_keras3 or config.get("robust_masking")):
        return _softmax(scope, x + (1 - cast(scope, mask, x.dtype)) * very_low, axes)
    is_kept = mask if mask.dtype == BOOL else cast(scope, mask, x.dtype) > 0.5
    y = _softmax(scope, build(scope, "SelectV2", is_kept, x, very_low), axes)
    return keep_where(scope, is_kept, y) if config.is_keras3 else y


def _softmax(scope: Scope, x: Operand, axes: list[int]) -> Operand:
    if axes == [rank_of(x) - 1]:
        return build(scope, "Softmax", x)
    powers = build(scope, "Exp", x - build(scope, "Max", x, axes, keep_dims=True))
    return powers / build(scope, "Sum", powers, axes, keep_dims=True)

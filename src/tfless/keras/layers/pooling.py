"""Pools: over windows, over whole axes, and to a given size."""

from __future__ import annotations

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import BOOL
from tfless.keras.activations import keep_where
from tfless.keras.config import Config
from tfless.keras.pools import pool, pool_axis
from tfless.keras.table import layer
from tfless.keras.tensors import cast
from tfless.keras.weights import Weights
from tfless.keras.windows import Window, in_channels_last, per_axis, spatial_rank


def _classes(prefix: str) -> list[str]:
    return [f"{prefix}{kind}Pooling{rank}D" for kind in ("Max", "Average") for rank in (1, 2, 3)]


@layer(*_classes(""), keys="pool_size strides padding data_format")
def pooling(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    op = "MaxPool" if "Max" in config.class_name else "AvgPool"
    return in_channels_last(scope, config, x, lambda x: pool(scope, op, x, Window.of(config, "pool_size")))


@layer(*_classes("Global"), keys="data_format keepdims")
def global_pooling(
    scope: Scope, config: Config, weights: Weights, x: Operand, mask: Operand | None = None
) -> Operand:
    first = 2 if config.is_channels_first else 1
    axes = list(range(first, first + spatial_rank(config)))
    keep_dims = bool(config.get("keepdims"))
    if mask is None or config.class_name != "GlobalAveragePooling1D":
        return build(scope, "Max" if "Max" in config.class_name else "Mean", x, axes, keep_dims=keep_dims)
    counts = build(scope, "ExpandDims", cast(scope, mask, BOOL), 1 if config.is_channels_first else 2)
    total = build(scope, "Sum", keep_where(scope, counts, x), axes, keep_dims=keep_dims)
    return total / build(scope, "Sum", cast(scope, counts, x.dtype), axes, keep_dims=keep_dims)


@layer(*_classes("Adaptive"), keys="output_size data_format")
def adaptive_pooling(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    first = 2 if config.is_channels_first else 1
    for axis, count in enumerate(per_axis(config["output_size"], spatial_rank(config)), first):
        x = pool_axis(scope, x, axis, count, is_max="Max" in config.class_name)
    return x

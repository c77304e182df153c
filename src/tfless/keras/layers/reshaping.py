"""Layers that only move values: reshaping, padding, cropping and upsampling."""

from __future__ import annotations

import math
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import UnimplementedError
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, rank_of, shape_of, size_of, sizes_of, to_channels_last
from tfless.keras.weights import Weights
from tfless.keras.windows import in_channels_last, per_axis, spatial_rank


@layer("Flatten", keys="data_format")
def flatten_layer(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    if config.is_channels_first and rank_of(x) > 2:
        x = to_channels_last(scope, x)
    return reshape_rows(scope, x, [-1])


@layer("Reshape", keys="target_shape")
def reshape(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return reshape_rows(scope, x, list(config["target_shape"]))


def reshape_rows(scope: Scope, x: Operand, shape: list[int]) -> Operand:
    """Give each row this shape. A -1 in it is worked out now if it can be, for the sake of later layers."""
    sizes = [size for size in shape_of(x)[1:] if size is not None]
    if -1 in shape and len(sizes) == rank_of(x) - 1 and (others := -math.prod(shape)):
        shape = [math.prod(sizes) // others if size == -1 else size for size in shape]
    return build(scope, "Reshape", x, [size_of(scope, x, 0), *shape])


@layer("Permute", keys="dims")
def permute(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return build(scope, "Transpose", x, [0, *config["dims"]])


@layer("RepeatVector", keys="n")
def repeat_vector(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return build(scope, "Tile", build(scope, "ExpandDims", x, 1), [1, config["n"], 1])


@layer("ZeroPadding1D", "ZeroPadding2D", "ZeroPadding3D", keys="padding data_format")
def zero_padding(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return build(scope, "Pad", x, _margins(config, config["padding"]))


@layer("Cropping1D", "Cropping2D", "Cropping3D", keys="cropping data_format")
def cropping(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return x[tuple(slice(start, -end or None) for start, end in _margins(config, config["cropping"]))]


def _margins(config: Config, stored: Any) -> list[tuple[int, int]]:
    """The amounts before and after each axis, from one number for all, one for each axis, or two."""
    rank = spatial_rank(config)
    if isinstance(stored, dict):
        sides = ("top_pad", "bottom_pad", "left_pad", "right_pad")[-2 * rank :]
        stored = [stored.get(side, 0) for side in sides]
    numbers = flatten(stored)
    if len(numbers) == 2 * rank:
        pairs = list(zip(numbers[::2], numbers[1::2]))
    else:
        pairs = [(number, number) for number in per_axis(stored, rank)]
    return [(0, 0), (0, 0), *pairs] if config.is_channels_first else [(0, 0), *pairs, (0, 0)]


@layer("UpSampling1D", "UpSampling2D", "UpSampling3D", keys="size data_format interpolation")
def upsampling(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    factors = per_axis(config["size"], spatial_rank(config))
    if len(factors) == 2:
        return in_channels_last(scope, config, x, lambda x: _resize(scope, config, x, factors))
    for axis, factor in enumerate(factors, 2 if config.is_channels_first else 1):
        sizes = sizes_of(scope, x)
        sizes[axis] *= factor
        copies = [factor if other == axis + 1 else 1 for other in range(len(sizes) + 1)]
        x = build(
            scope, "Reshape", build(scope, "Tile", build(scope, "ExpandDims", x, axis + 1), copies), sizes
        )
    return x


def _resize(scope: Scope, config: Config, x: Operand, factors: list[int]) -> Operand:
    method = config.get("interpolation", "nearest").lower()
    size = [size_of(scope, x, axis) * factor for axis, factor in enumerate(factors, 1)]
    if method == "nearest":
        return build(scope, "ResizeNearestNeighbor", x, size, half_pixel_centers=True)
    if method in ("bilinear", "bicubic"):
        # Keras took up half-pixel centres only as part of TensorFlow.
        is_centred = config.version >= (2, 4) or config.origin.release.endswith("-tf")
        y = build(scope, f"Resize{method.title()}", x, size, half_pixel_centers=is_centred)
    elif method == "area":
        y = build(scope, "ResizeArea", x, size)
    elif method in ("gaussian", "lanczos3", "lanczos5", "mitchellcubic"):
        y = build(scope, "ScaleAndTranslate", x, size, factors, [0, 0], kernel_type=method, antialias=False)
    else:
        raise UnimplementedError(f"the interpolation {method!r} is not supported")
    return cast(scope, y, x.dtype) if config.is_keras3 else y

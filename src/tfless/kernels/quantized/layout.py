"""Pooling, joining, reshaping and resizing codes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.dtypes import FLOAT32, FLOAT64, INT64, Array
from tfless.kernels.array.shaping import reshape
from tfless.kernels.checks import require, scalar
from tfless.kernels.image.resizing import check_images, output_size, source_places
from tfless.kernels.nn import pooling
from tfless.kernels.nn.windows import pooling_window
from tfless.kernels.quantized.codes import Coding, Quantized
from tfless.kernels.registry import kernel

_FRACTION_BITS = {1: 7, 4: 30}
"""Of the weights with which codes are interpolated, by the size of a code."""


@kernel("QuantizedMaxPool")
def max_pool(
    x: Array, low: Array, high: Array, *, ksize: Sequence[int], strides: Sequence[int], padding: str
) -> Quantized:
    sliding, sizes, depth = pooling_window(4, ksize, strides, padding)
    pooled = (
        pooling.max_pool_channels(sliding, depth, x) if depth > 1 else pooling.max_pool(sliding, sizes, x)
    )
    return Coding.of(x.dtype, low, high).labelled(pooled)


@kernel("QuantizedAvgPool")
def avg_pool(
    x: Array, low: Array, high: Array, *, ksize: Sequence[int], strides: Sequence[int], padding: str
) -> Quantized:
    sliding, sizes, depth = pooling_window(4, ksize, strides, padding)
    if depth > 1:
        raise UnimplementedError("cannot average over channels")
    return Coding.of(x.dtype, low, high).labelled(
        np.trunc(pooling.avg_pool(sliding, sizes, x.astype(FLOAT64)))
    )


@kernel("QuantizedConcat")
def concat(axis: Array, parts: list[Array], lows: list[Array], highs: list[Array]) -> Quantized:
    dtype, place = parts[0].dtype, scalar(axis, "concat_dim")
    require(dtype.kind in "iu", "the tensors must be quantised")
    require(0 <= place < parts[0].ndim, f"concat_dim is {place}, which the tensors do not have")
    codings = [Coding.of(dtype, low, high) for low, high in zip(lows, highs)]
    low, high = min(np.float32(0), *(x.low for x in codings)), max(x.high for x in codings)
    if dtype.kind == "i":
        high = max(abs(low), abs(high))
        low = -high
    target = Coding(dtype, low, high)
    recoded = [part if x == target else target.codes(x.values(part)) for part, x in zip(parts, codings)]
    return target.labelled(np.concatenate(recoded, place))


@kernel("QuantizedReshape")
def quantized_reshape(x: Array, shape: Array, low: Array, high: Array) -> Quantized:
    return Coding.of(x.dtype, low, high).labelled(reshape(x, shape))


def _divided(numerators: Array, denominator: int) -> Array:
    """Towards zero."""
    return np.sign(numerators) * (abs(numerators) // denominator)


@kernel("QuantizedResizeBilinear")
def resize_bilinear(
    images: Array, size: Array, low: Array, high: Array, *, align_corners: bool, half_pixel_centers: bool
) -> Quantized:
    check_images(images)
    coding, axes = Coding.of(images.dtype, low, high), []
    for length, outputs in zip(images.shape[1:3], output_size(size)):
        places = source_places(length, outputs, align_corners, half_pixel_centers)
        below, above = (
            end.astype(np.intp).clip(0, length - 1) for end in (np.floor(places), np.ceil(places))
        )
        axes.append((below, above, places - np.floor(places)))
    (upper, lower, down), (left, right, across) = axes
    down, across = down[:, None, None], across[:, None]
    if images.dtype == FLOAT32:
        rows = images[:, :, left] + (images[:, :, right] - images[:, :, left]) * across
        return coding.labelled(rows[:, upper] + (rows[:, lower] - rows[:, upper]) * down)
    if (len(upper), len(left)) == images.shape[1:3]:
        return coding.labelled(images)
    # TensorFlow widens a code by way of float32.
    one, codes = 1 << _FRACTION_BITS[images.itemsize], images.astype(FLOAT32).astype(INT64)
    rows = codes[:, :, left] * one + (codes[:, :, right] - codes[:, :, left]) * (across * one).astype(INT64)
    fixed = rows[:, upper] + _divided(rows[:, lower] - rows[:, upper], one) * (down * one).astype(INT64)
    return coding.labelled(_divided(fixed + one // 2, one))

"""From floats to codes, and from one range of codes to another."""

from __future__ import annotations

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.dtypes import FLOAT32, INT32, INT64, Array, DType, storage_dtype
from tfless.kernels.array.quantization import per_slice, round_half_away
from tfless.kernels.checks import require
from tfless.kernels.quantized.codes import Coding, Quantized
from tfless.kernels.registry import kernel

_FRACTION_BITS = 16


def _scaled(x: Array, low: Array, high: Array, first: int, last: int) -> tuple[Array, Array, Array]:
    """Zero stays zero. Also gives the range, with the end that does not bind widened."""
    largest = np.finfo(FLOAT32).max
    from_low = np.where(first * low > 0, first / low, largest)
    from_high = np.where(last * high > 0, last / high, largest)
    scale = np.minimum(from_low, from_high)
    low, high = first / scale, last / scale
    return np.clip(x, low, high) * scale, low, high


@kernel("QuantizeV2")
def quantize(
    x: Array,
    min_range: Array,
    max_range: Array,
    *,
    T: DType,
    mode: str,
    round_mode: str,
    narrow_range: bool,
    axis: int,
    ensure_minimum_range: float,
) -> tuple[Array, Array, Array]:
    require(mode == "SCALED" or round_mode != "HALF_TO_EVEN", "only the mode SCALED can round half to even")
    given_low, given_high = per_slice(min_range, x, axis), per_slice(max_range, x, axis)
    require(not (given_high < given_low).any(), "max_range must not be below min_range")
    least_span = np.maximum(1, np.maximum(abs(given_low), abs(given_high))) * np.float32(ensure_minimum_range)
    low = np.minimum(given_low, 0)
    high = np.maximum(0, np.maximum(given_high, low + least_span))
    dtype = storage_dtype(T)
    first, last = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    if mode == "MIN_FIRST":
        if axis != -1:
            raise UnimplementedError("the mode MIN_FIRST takes no axis")
        levels = Coding.of(dtype, low, high).codes(x)
    elif mode == "SCALED":
        levels, low, high = _scaled(x, low, high, first + narrow_range, last)
        levels = np.rint(levels) if round_mode == "HALF_TO_EVEN" else round_half_away(levels)
    else:
        scale = ((last - first) / (high - low).astype(np.float64)).astype(FLOAT32)
        levels = (np.clip(x, low, high) - low) * scale
        levels = round_half_away(levels + first) if first else np.floor(levels + 0.5)
    # In float32 the last code of qint32 is one too many.
    codes = np.clip(levels.astype(np.float64), first, last).astype(dtype)
    range_shape = () if axis == -1 else (-1,)
    return codes, low.reshape(range_shape), high.reshape(range_shape)


def _requantized(codes: Array, source: Coding, target: Coding) -> Array:
    """From 32 bits to 8, TensorFlow computes in fixed point."""
    if source.dtype != INT32 or target.dtype != np.uint8:
        return target.codes(source.values(codes))
    span, one = np.float64(target.high - target.low), 1 << _FRACTION_BITS
    if not span:
        return np.zeros(codes.shape, target.dtype)
    scale = target.steps * one * np.float64(source.high - source.low) / span
    middle = (source.low + source.high) / 2 * np.float32(target.steps / span) * one
    start = round_half_away(one * (np.float64(target.low) * target.steps) / span)
    scale, middle, start = np.array([scale, middle, start]).astype(INT64)
    fixed = (codes.astype(INT64) * scale >> 32) + (middle - start + one // 2)
    return np.clip(fixed >> _FRACTION_BITS, target.lowest, target.highest)


@kernel("Requantize")
def requantize(
    codes: Array, low: Array, high: Array, wanted_low: Array, wanted_high: Array, *, out_type: DType
) -> Quantized:
    source, target = (
        Coding.of(codes.dtype, low, high),
        Coding.of(storage_dtype(out_type), wanted_low, wanted_high),
    )
    require(target.low <= 0 and target.low <= target.high, "the requested min must not exceed 0 or the max")
    return target.labelled(_requantized(codes, source, target))


@kernel("RequantizationRange")
def used_range(codes: Array, low: Array, high: Array) -> tuple[np.float32, np.float32]:
    """It reaches down to zero at least."""
    coding = Coding.of(codes.dtype, low, high)
    least, greatest = int(codes.min(initial=coding.highest)), int(codes.max(initial=coding.lowest))
    return min(np.float32(0), coding.value(least)), coding.value(greatest)


@kernel("QuantizeDownAndShrinkRange")
def shrink_range(codes: Array, low: Array, high: Array, *, out_type: DType) -> Quantized:
    target = Coding(storage_dtype(out_type), *used_range(codes, low, high))
    return target.labelled(_requantized(codes, Coding.of(codes.dtype, low, high), target))

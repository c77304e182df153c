"""Ops that undo or imitate quantisation. Their arithmetic is in TensorFlow's order, which decides ties."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.kernels import checks
from tfless.kernels.array.values import limits
from tfless.kernels.registry import kernel


def round_half_away(x: Array | np.floating) -> Array:
    whole = np.trunc(x)
    return whole + np.where(abs(x - whole) >= 0.5, np.sign(x), 0)


def per_slice(bound: Array, x: Array, axis: int) -> Array:
    """A range's end, shaped to broadcast: one for all if `axis` is -1, or else one for each slice."""
    if axis == -1:
        checks.require(bound.size == 1, "the range's ends must be scalars")
        return bound.reshape(())
    checks.require(0 <= axis < x.ndim, f"axis is {axis}, which the input does not have")
    checks.require(bound.shape == (x.shape[axis],), "the range's ends must have one element for each slice")
    return bound.reshape((-1,) + (1,) * (x.ndim - axis - 1))


@kernel("Dequantize")
def dequantize(
    x: Array, min_range: Array, max_range: Array, *, mode: str, narrow_range: bool, axis: int, dtype: DType
) -> Array:
    checks.require(dtype == FLOAT32 or mode == "MIN_COMBINED", "bfloat16 needs the mode MIN_COMBINED")
    low, high = per_slice(min_range, x, axis), per_slice(max_range, x, axis)
    lowest, highest = np.float32(np.iinfo(x.dtype).min), np.float32(np.iinfo(x.dtype).max)
    codes = x.astype(FLOAT32)
    if mode == "SCALED":
        scale = np.maximum(low / (lowest + narrow_range), high / highest) if lowest else high / highest
        return codes * scale
    scale = (high - low) / (highest - lowest)
    if mode == "MIN_COMBINED":
        return ((codes - lowest) * scale + low).astype(dtype, copy=False)
    if axis != -1:
        raise UnimplementedError("the mode MIN_FIRST takes no axis")
    start = low if low == high else round_half_away(low / scale) * scale
    return (start - lowest * scale) + codes * scale


def _nudged(low: Any, high: Any, num_bits: int, narrow_range: bool) -> tuple[Array, Array, Array]:
    """The range moved so that zero falls on a level, and the number of levels in one unit."""
    checks.require(2 <= num_bits <= 16, "num_bits must be from 2 to 16")
    first, last = np.float32(narrow_range), np.float32(2**num_bits - 1)
    scale = (high - low) / (last - first)
    zero = round_half_away(np.clip(first - low / scale, first, last))
    return (first - zero) * scale, (last - zero) * scale, (last - first) / (high - low)


def _fake_quant(x: Array, low: Any, high: Any, num_bits: int, narrow_range: bool) -> Array:
    bottom, top, density = _nudged(low, high, num_bits, narrow_range)
    scale = (high - low) / np.float32(2**num_bits - 1 - narrow_range)
    levels = np.floor((np.clip(x, bottom, top) - bottom) * density - np.floor(-bottom * density + 0.5) + 0.5)
    return np.where((low == 0) & (high == 0), np.float32(0), levels * scale)


def _fake_quant_gradients(
    dy: Array, x: Array, low: Any, high: Any, num_bits: int, narrow_range: bool
) -> tuple[Array, Array, Array]:
    checks.check_same_shape(dy, x, "gradients and inputs")
    bottom, top, _ = _nudged(low, high, num_bits, narrow_range)
    within = ((x >= bottom) & (x <= top)) | ((low == 0) & (high == 0))
    axes = tuple(range(x.ndim - low.ndim))
    below, above = (
        (dy * outside).sum(axes, np.float64).astype(dy.dtype) for outside in (x < bottom, x > top)
    )
    return dy * within, below, above


def _fixed_range(low: float, high: float) -> tuple[np.float32, np.float32]:
    checks.require(low < high, "min must be below max")
    return np.float32(low), np.float32(high)


def _check_range(x: Array, low: Array, high: Array, per_channel: bool) -> None:
    checks.check_min_rank(x, per_channel, "inputs")
    wanted = x.shape[-1:] if per_channel else ()
    checks.require(low.shape == high.shape == wanted, f"min and max must have shape {list(wanted)}")


@kernel("FakeQuantWithMinMaxArgs")
def fake_quant_args(x: Array, *, min: float, max: float, num_bits: int, narrow_range: bool) -> Array:
    return _fake_quant(x, *_fixed_range(min, max), num_bits, narrow_range)


@kernel("FakeQuantWithMinMaxArgsGradient")
def fake_quant_args_gradient(
    dy: Array, x: Array, *, min: float, max: float, num_bits: int, narrow_range: bool
) -> Array:
    return _fake_quant_gradients(dy, x, *_fixed_range(min, max), num_bits, narrow_range)[0]


def _register_fake_quant_vars(op: str, per_channel: bool) -> None:
    @kernel(op)
    def forward(x: Array, low: Array, high: Array, *, num_bits: int, narrow_range: bool) -> Array:
        _check_range(x, low, high, per_channel)
        return _fake_quant(x, low, high, num_bits, narrow_range)

    @kernel(op + "Gradient")
    def backward(
        dy: Array, x: Array, low: Array, high: Array, *, num_bits: int, narrow_range: bool
    ) -> tuple[Array, Array, Array]:
        _check_range(x, low, high, per_channel)
        return _fake_quant_gradients(dy, x, low, high, num_bits, narrow_range)


_register_fake_quant_vars("FakeQuantWithMinMaxVars", False)
_register_fake_quant_vars("FakeQuantWithMinMaxVarsPerChannel", True)


@kernel("QuantizeAndDequantizeV2", "QuantizeAndDequantizeV4")
def quantize_and_dequantize(
    x: Array,
    low: Array,
    high: Array,
    *,
    signed_input: bool,
    num_bits: int,
    range_given: bool,
    round_mode: str,
    narrow_range: bool,
    axis: int,
) -> Array:
    checks.require(0 < num_bits < 63 - signed_input, "num_bits is out of range")
    checks.require(-1 <= axis < x.ndim, f"axis is {axis}, which the input does not have")
    if range_given:
        low, high = per_slice(low, x, axis), per_slice(high, x, axis)
        checks.require((low <= high).all(), "input_min must not be above input_max")
    elif x.size:
        others = tuple(other for other in range(x.ndim) if other != axis)
        low, high = x.min(others, keepdims=True), x.max(others, keepdims=True)
    if not x.size:
        return x

    number = x.dtype.type
    first = number(float(narrow_range - 2 ** (num_bits - 1) if signed_input else 0))
    last = number(float(2 ** (num_bits - signed_input) - 1))
    largest = limits(x.dtype).max
    from_low = np.where(first * low > 0, first / low, largest)
    from_high = np.where(last * high > 0, last / high, largest)
    low_binds = from_low < from_high
    scale, step = np.where(low_binds, from_low, from_high), np.where(low_binds, low / first, high / last)
    if range_given:
        x = np.minimum(x, np.where(low_binds, last * step, high))
        x = np.maximum(x, np.where(low_binds, low, first * step))
    return (np.rint(x * scale) if round_mode == "HALF_TO_EVEN" else np.floor(x * scale + number(0.5))) * step


@kernel("QuantizeAndDequantizeV3")
def quantize_and_dequantize_v3(
    x: Array,
    low: Array,
    high: Array,
    num_bits: Array,
    *,
    signed_input: bool,
    range_given: bool,
    narrow_range: bool,
    axis: int,
) -> Array:
    return quantize_and_dequantize(
        x,
        low,
        high,
        signed_input=signed_input,
        num_bits=checks.scalar(num_bits, "num_bits"),
        range_given=range_given,
        round_mode="HALF_TO_EVEN",
        narrow_range=narrow_range,
        axis=axis,
    )

"""Computing 16-bit floats in 32 bits, as TensorFlow does for most ops."""

from __future__ import annotations

from collections.abc import Callable

from tfless.ir.dtypes import FLOAT32, Array, DType


def is_narrow(dtype: DType) -> bool:
    """Whether this is half, bfloat16 or an 8-bit float."""
    return dtype.itemsize <= 2 and dtype.kind in "fV"


def widened(x: Array) -> Array:
    return x.astype(FLOAT32) if is_narrow(x.dtype) else x


def in_float32(function: Callable[..., Array]) -> Callable[..., Array]:
    """An element-wise function that rounds a narrow float once, at the end."""

    def run(x: Array, *others: Array) -> Array:
        if is_narrow(x.dtype):
            return function(x.astype(FLOAT32), *map(widened, others)).astype(x.dtype)
        return function(x, *others)

    return run

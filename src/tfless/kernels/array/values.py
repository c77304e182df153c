"""What lets one array kernel serve numbers, strings and variants alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.ir.dtypes import STRING, Array, DType, Opaque, storage_dtype

_MOST_AXES = 64
"""NumPy's limit."""


def boxed(x: Array | Opaque) -> Array:
    """The tensor with an array's methods, which a scalar variant or resource lacks."""
    if not isinstance(x, Opaque):
        return x
    box = np.empty((), object)
    box[()] = x
    return box


def zeros(shape: Sequence[int], dtype: DType) -> Array:
    """Zeros, or empty strings."""
    if dtype == STRING:
        return np.full(shape, b"", STRING)
    return np.zeros(shape, storage_dtype(dtype))


def filled(shape: Sequence[int], value: Array) -> Array:
    result = np.empty(shape, value.dtype)
    result[...] = value
    return result


def limits(dtype: DType) -> Any:
    """NumPy's `iinfo` or `finfo`, also for the floats that NumPy lacks."""
    if dtype.kind != "V":
        return np.iinfo(dtype) if dtype.kind in "iu" else np.finfo(dtype)
    import ml_dtypes

    return ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """The NumPy index that applies `index` to one axis, counted from the start."""
    return (slice(None),) * axis + (index, ...)


def new_axis(axis: int) -> tuple[Any, ...]:
    """The NumPy index that inserts an axis of size 1. A negative `axis` counts from the result's end."""
    whole = (slice(None),) * min(axis if axis >= 0 else ~axis, _MOST_AXES)
    return (*whole, None) if axis >= 0 else (..., None, *whole)

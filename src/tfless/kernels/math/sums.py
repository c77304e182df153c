"""Sums that stay accurate however many terms they have.

A float32 total that takes its terms one by one rounds each the same way, and is 3% out after three million.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from tfless.ir.dtypes import FLOAT32, FLOAT64, Array, DType

Axes: TypeAlias = tuple[int, ...]

LONG_SUM = 1024
"""Up to this many float32 terms, added one by one, are out by about 1e-5 of their total at most."""

_DOUBLED: dict[DType, DType] = {FLOAT32: FLOAT64, np.dtype(np.complex64): np.dtype(np.complex128)}
_reduce: Callable[..., Array] = np.add.reduce


def accumulator(dtype: DType, terms: int) -> DType:
    """The dtype in which to add up this many terms one by one."""
    return _DOUBLED.get(dtype, dtype) if terms > LONG_SUM else dtype


def add_up(x: Array, axes: Axes, keepdims: bool = False) -> Array:
    """The sums along `axes`, in the dtype of `x`."""
    if x.size <= LONG_SUM or _adds_pairwise(x, axes):
        return _reduce(x, axes, x.dtype, keepdims=keepdims)
    terms = math.prod(x.shape[axis] for axis in axes)
    return _reduce(x, axes, accumulator(x.dtype, terms), keepdims=keepdims).astype(x.dtype, copy=False)


def _adds_pairwise(x: Array, axes: Axes) -> bool:
    """NumPy does so, and needs no help, only where the terms of each sum lie side by side in memory."""
    last_axes = range(x.ndim - len(axes), x.ndim)
    return x.flags.c_contiguous and all(axis % x.ndim in last_axes for axis in axes)

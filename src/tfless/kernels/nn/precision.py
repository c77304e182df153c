"""Arithmetic on 16-bit floats is done in float32 and rounded once."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import FLOAT32, Array, DType


def widen(x: Array) -> Array:
    return x.astype(FLOAT32) if x.itemsize == 2 and x.dtype.kind in "fV" else x


def narrow(x: Array, dtype: DType) -> Array:
    return x if x.dtype is dtype else x.astype(dtype, copy=False)


def lowest(dtype: DType) -> int | float:
    """The most negative finite value."""
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min)
    if dtype.kind == "f":
        return float(np.finfo(dtype).min)
    import ml_dtypes

    return float(ml_dtypes.finfo(dtype).min)


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))

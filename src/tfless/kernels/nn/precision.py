"""Rounding a result that was computed in float32, and the ends of a dtype's range."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import Array, DType


def narrow(x: Array, dtype: DType) -> Array:
    return x if x.dtype is dtype else x.astype(dtype, copy=False)


def lowest(dtype: DType) -> int | float:
    """The most negative finite value."""
    if dtype.kind in "iu":
        return int(np.iinfo(dtype).min)
    if dtype.kind == "f":
        return float(np.finfo(dtype).min)
    import ml_dtypes

    return float(ml_dtypes.finfo(dtype).min)  # type: ignore[no-untyped-call]

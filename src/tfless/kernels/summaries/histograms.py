"""Summaries of how a tensor's values are spread."""

from __future__ import annotations

from functools import cache

import numpy as np

from tfless.ir.dtypes import FLOAT64, Array
from tfless.kernels.checks import require, scalar
from tfless.kernels.registry import kernel
from tfless.kernels.summaries.values import add_value, new_summary

_LARGEST = np.finfo(FLOAT64).max


@cache
def _bucket_limits() -> Array:
    """The upper ends of TensorFlow's buckets, which grow by a tenth on either side of zero."""
    limits = [1e-12]
    while limits[-1] * 1.1 < 1e20:
        limits.append(limits[-1] * 1.1)
    positive = np.array([*limits, _LARGEST])
    return np.concatenate([-positive[::-1], [0], positive])


def _sum_in_order(values: Array) -> float:
    """As TensorFlow adds, so that the summary has the same bytes."""
    return values.cumsum()[-1] if values.size else 0.0


@kernel("HistogramSummary")
def histogram_summary(tag: Array, tensor: Array) -> bytes:
    name, values = scalar(tag, "tag"), tensor.astype(FLOAT64).reshape(-1)
    require(np.isfinite(values).all(), f"the histogram {name!r} has a value that is not finite")
    limits = _bucket_limits()
    counts = np.bincount(limits[:-1].searchsorted(values, "right"), minlength=len(limits))
    # A run of empty buckets is written as one.
    is_written = (counts > 0) | np.append(counts[1:] > 0, True)
    histogram = {
        "min": values.min(initial=_LARGEST),
        "max": values.max(initial=-_LARGEST),
        "num": values.size,
        "sum": _sum_in_order(values),
        "sum_squares": _sum_in_order(values * values),
        "bucket_limit": limits[is_written].tolist(),
        "bucket": counts[is_written].tolist(),
    }
    summary = new_summary()
    add_value(summary, name, histo=histogram)
    return summary.SerializeToString()

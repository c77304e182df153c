"""Reductions over the rows that share an id, and counts of ids.

TensorFlow adds the rows of a segment one by one, in order. So do these, and long sums drift just as its do.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.kernels import checks
from tfless.kernels.array.scatter import combine_rows
from tfless.kernels.array.values import limits
from tfless.kernels.math.binary import truncate_divide_integers
from tfless.kernels.math.precision import widened
from tfless.kernels.registry import kernel
from tfless.native.sparse.entries import count_bins, reduce_segments


def _neutral(combine: np.ufunc, dtype: DType) -> Any:
    """What an unsorted segment starts from: finite even for a maximum or minimum."""
    if combine.identity is not None:
        return combine.identity
    return limits(dtype).min if combine is np.maximum else limits(dtype).max


def unsorted_segments(data: Array, ids: Array, count: int, combine: np.ufunc) -> Array:
    """Combine the rows of `data` by id. Those with a negative id are left out."""
    checks.require(data.shape[: ids.ndim] == ids.shape, "data's shape must start with that of segment_ids")
    row_shape = data.shape[ids.ndim :]
    rows, ids = widened(data).reshape((ids.size, *row_shape)), ids.reshape(-1)
    result = np.full((count, *row_shape), _neutral(combine, data.dtype), rows.dtype)
    if rows.size:
        if checks.least(ids) < 0:
            rows, ids = rows[ids >= 0], ids[ids >= 0]
        checks.check_indices(ids, count, "segment_ids")
        combine_rows(result, ids, rows, combine)
    return result.astype(data.dtype, copy=False)


def _sorted_segments(data: Array, ids: Array, combine: np.ufunc, mean: bool = False) -> Array:
    checks.check_min_rank(data, 1, "data")
    checks.require(ids.shape == data.shape[:1], "segment_ids must have one element for each row")
    if not len(ids):
        return data
    steps = ids[1:] - ids[:-1]
    if ids[0] < 0 or (len(steps) and checks.least(steps) < 0):
        raise InvalidArgumentError("segment_ids must be sorted and not negative")
    if combine is np.add and data.dtype.char in "fd":
        return reduce_segments(data, np.arange(len(ids)), ids, ids.item(-1) + 1, float(mean), one_by_one=True)
    starts = np.concatenate([[0], steps.nonzero()[0] + 1])
    rows = widened(data)
    found = combine.reduceat(rows, starts, 0, rows.dtype)
    if mean:
        counts = np.diff(starts, append=len(ids)).astype(rows.dtype).reshape((-1,) + (1,) * (data.ndim - 1))
        found = truncate_divide_integers(found, counts) if data.dtype.kind in "iu" else found / counts
    result = np.full((ids.item(-1) + 1, *data.shape[1:]), combine.identity or 0, data.dtype)
    result[ids[starts]] = found
    return result


def _register(name: str, combine: np.ufunc) -> None:
    kernel(f"Segment{name}")(lambda data, ids: _sorted_segments(data, ids, combine))
    kernel(f"UnsortedSegment{name}")(
        lambda data, ids, count: unsorted_segments(data, ids, checks.scalar(count, "num_segments"), combine)
    )


_register("Sum", np.add)
_register("Prod", np.multiply)
_register("Min", np.minimum)
_register("Max", np.maximum)
kernel("SegmentMean")(lambda data, ids: _sorted_segments(data, ids, np.add, mean=True))


@kernel("Bincount")
def bincount(values: Array, size: Array, weights: Array) -> Array:
    return count_bins(None, 1, values, checks.non_negative(size, "size"), weights, False)[0]


@kernel("DenseBincount")
def dense_bincount(values: Array, size: Array, weights: Array, *, binary_output: bool) -> Array:
    checks.require(values.ndim <= 2, "the input must have rank 2 at most")
    checks.require(not weights.size or weights.shape == values.shape, "weights must be empty or match")
    bins = checks.non_negative(size, "size")
    if values.ndim == 2:
        return count_bins(None, len(values), values, bins, weights, binary_output)
    return count_bins(None, 1, values, bins, weights, binary_output)[0]


@kernel("HistogramFixedWidth")
def histogram_fixed_width(values: Array, value_range: Array, nbins: Array, *, dtype: DType) -> Array:
    checks.require(value_range.shape == (2,) and value_range[0] < value_range[1], "value_range must rise")
    count = checks.scalar(nbins, "nbins")
    checks.require(count > 0, "nbins must be positive")
    checks.require(not np.isnan(values).any(), "the values must not be NaN")
    low, high = value_range.astype(np.float64)
    offsets = np.maximum(values, value_range[0]).astype(np.float64) - low
    bins = np.minimum(offsets / (high / count - low / count), count - 1).astype(np.intp)
    return np.bincount(bins.reshape(-1), minlength=count).astype(dtype)

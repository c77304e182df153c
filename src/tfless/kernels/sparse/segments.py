"""Sums of chosen rows by segment, as in an embedding look-up, and their gradients."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_indices, non_negative
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.arithmetic import add_rows, widened
from tfless.native.sparse.entries import reduce_segments


def _check_ids(indices: Array, segment_ids: Array) -> None:
    if indices.ndim != 1 or indices.shape != segment_ids.shape:
        raise InvalidArgumentError("indices and segment ids must be vectors of one length")


def _reduce(data: Array, indices: Array, segment_ids: Array, count: int, power: float) -> Array:
    if data.dtype.char in "fd":
        return reduce_segments(np.asarray(data), indices, segment_ids, count, power)
    check_indices(indices, data.shape[0], "indices")
    rows = widened(data.take(indices, axis=0))
    if rows.dtype.kind == "f":
        return reduce_segments(rows, np.arange(len(rows)), segment_ids, count, power).astype(data.dtype)
    check_indices(segment_ids, count, "segment ids")
    if (segment_ids[1:] < segment_ids[:-1]).any():
        raise InvalidArgumentError("segment ids must be sorted")
    total = np.zeros((count, *data.shape[1:]), data.dtype)
    add_rows(total, segment_ids, rows)
    return total


def _spread(grad: Array, rows: Array, segment_ids: Array, count: int, power: float) -> Array:
    """Hand each segment's gradient back to the rows that it was made from."""
    check_indices(segment_ids, grad.shape[0], "segment ids")
    terms = widened(grad.take(segment_ids, axis=0))
    if power:
        sizes = np.bincount(segment_ids)[segment_ids].astype(terms.dtype)
        terms = (terms.T / sizes**power).T
    total = np.zeros((count, *grad.shape[1:]), terms.dtype)
    add_rows(total, rows, terms)
    return total.astype(grad.dtype, copy=False)


def _register(op: str, power: float) -> None:
    """Each sum is divided by its number of terms to this power."""

    @kernel(op)
    def reduce(data: Array, indices: Array, segment_ids: Array) -> Array:
        _check_ids(indices, segment_ids)
        count = segment_ids.item(-1) + 1 if segment_ids.size else 0
        return _reduce(data, indices, segment_ids, count, power)

    @kernel(f"{op}WithNumSegments")
    def reduce_to_count(data: Array, indices: Array, segment_ids: Array, count: Array) -> Array:
        _check_ids(indices, segment_ids)
        return _reduce(data, indices, segment_ids, non_negative(count, "the number of rows"), power)

    @kernel(f"{op}Grad")
    def dense_grad(grad: Array, indices: Array, segment_ids: Array, row_count: Array) -> Array:
        _check_ids(indices, segment_ids)
        count = non_negative(row_count, "the number of rows")
        if not count:
            return grad[:0]
        check_indices(indices, count, "indices")
        return _spread(grad, indices, segment_ids, count, power)

    @kernel(f"{op}GradV2")
    def sparse_grad(grad: Array, indices: Array, segment_ids: Array, row_count: Array) -> tuple[Array, Array]:
        _check_ids(indices, segment_ids)
        count = non_negative(row_count, "the number of rows")
        if not count:
            return grad[:0], indices[:0]
        check_indices(indices, count, "indices")
        used, rows = np.unique(indices, return_inverse=True)
        return _spread(grad, rows, segment_ids, len(used), power), used


_register("SparseSegmentSum", 0.0)
_register("SparseSegmentSqrtN", 0.5)
_register("SparseSegmentMean", 1.0)

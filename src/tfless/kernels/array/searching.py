"""Ops that sort, search and find distinct elements."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tfless.ir.dtypes import FLOAT32, INT32, Array, DType
from tfless.kernels import checks
from tfless.kernels.registry import kernel, kernel_factory
from tfless.native.numeric import ranking
from tfless.native.numeric.distinct import number_integers

_MOST_IN_A_HEAP = 128
"""For a greater k, NumPy's partial sort is faster."""
_FEW = 128
"""Below this many elements, a whole sort beats the several steps of a partial one."""


def _sortable(x: Array) -> Array:
    """NumPy sorts half slowly, and bfloat16 without regard to NaN."""
    return x.astype(FLOAT32) if x.dtype.kind in "fV" and x.itemsize <= 2 else x


def _number_by_first_sight(x: Array) -> tuple[Array, Array]:
    """For a vector: where each distinct element first occurs, and each element's number among those."""
    if x.dtype.kind in "biu":
        return number_integers(x)
    firsts: dict[object, int] = {}
    first_of_each = np.fromiter(map(firsts.setdefault, x.tolist(), range(len(x))), np.intp, len(x))
    positions = np.fromiter(firsts.values(), np.intp, len(firsts))
    numbers = np.empty(len(x), np.intp)
    numbers[positions] = np.arange(len(positions))
    return positions, numbers[first_of_each]


@kernel("Unique", "UniqueV2")
def unique(x: Array, axis: Array | None = None, *, out_idx: DType) -> tuple[Array, Array]:
    axes = [] if axis is None else checks.vector(axis, "axis")
    checks.require(len(axes) == 1 or (not axes and x.ndim == 1), "x must be a vector, or one axis be given")
    position = checks.axis_index(axes[0], x.ndim) if axes else 0
    keys = x
    if x.ndim > 1:
        # Equal slices have equal bytes once their elements are replaced by numbers.
        numbered = _number_by_first_sight(x.reshape(-1))[1].reshape(x.shape)
        keys = np.array([part.tobytes() for part in np.moveaxis(numbered, position, 0)], object)
    firsts, numbers = _number_by_first_sight(keys)
    return x.take(firsts, position), numbers.astype(out_idx, copy=False)


@kernel("UniqueWithCounts", "UniqueWithCountsV2")
def unique_with_counts(x: Array, axis: Array | None = None, *, out_idx: DType) -> tuple[Array, Array, Array]:
    distinct, numbers = unique(x, axis, out_idx=out_idx)
    return distinct, numbers, np.bincount(numbers).astype(out_idx, copy=False)


@kernel("ListDiff")
def list_diff(x: Array, y: Array, *, out_idx: DType) -> tuple[Array, Array]:
    checks.require(x.ndim == y.ndim == 1, "x and y must be vectors")
    if x.dtype.hasobject:
        present = np.fromiter(map(set(y.tolist()).__contains__, x.tolist()), bool, len(x))
    else:
        present = np.isin(_sortable(x), _sortable(y))
    kept = np.flatnonzero(~present)
    return x[kept], kept.astype(out_idx)


def _top_columns(rows: Array, k: int) -> Array:
    """The columns of each row's `k` greatest elements, in falling order; of equals, the leftmost first."""
    if k == 1 and not math.isnan(checks.greatest(rows)):
        return rows.argmax(1, keepdims=True)
    keys = ~rows if rows.dtype.kind in "iu" else -rows
    if k and rows.shape[1] >= max(_FEW, 2 * k):
        threshold = np.partition(keys, k - 1, 1)[:, k - 1 : k]
        chosen = keys <= threshold
        if (chosen.sum(1) > k).any():
            tied = keys == threshold
            room = k - (keys < threshold).sum(1, keepdims=True)
            chosen &= ~tied | (tied.cumsum(1) <= room)
        found = np.flatnonzero(chosen)
        if len(found) == len(rows) * k:  # NaNs may leave a row short.
            order = keys.take(found).reshape(-1, k).argsort(1, kind="stable")
            return np.take_along_axis(found.reshape(-1, k) % rows.shape[1], order, 1)
    return keys.argsort(1, kind="stable")[:, :k]


@kernel("TopK")
def top_k_v1(x: Array, *, k: int) -> tuple[Array, Array]:
    checks.check_min_rank(x, 1, "input")
    width, shape = x.shape[-1], (*x.shape[:-1], k)
    checks.require(0 <= k <= width, f"k is {k}, which is not in [0, {width}]")
    if not x.size:
        return np.empty(shape, x.dtype), np.empty(shape, INT32)
    if x.dtype == FLOAT32 and 0 < k <= _MOST_IN_A_HEAP and (found := ranking.top_k(x, k)):
        return found
    columns = _top_columns(_sortable(x).reshape(-1, width), k)
    values = x.take(columns + np.arange(0, x.size, width)[:, None])
    return values.reshape(shape), columns.astype(INT32).reshape(shape)


@kernel("TopKV2")
def top_k(x: Array, k: Array, *, index_type: DType) -> tuple[Array, Array]:
    values, columns = top_k_v1(x, k=checks.scalar(k, "k"))
    return values, columns.astype(index_type, copy=False)


@kernel("NthElement")
def nth_element(x: Array, n: Array, *, reverse: bool) -> Array:
    checks.check_min_rank(x, 1, "input")
    checks.check_indices(n, x.shape[-1], "n")
    rank = x.shape[-1] - 1 - checks.scalar(n, "n") if reverse else checks.scalar(n, "n")
    return np.partition(_sortable(x), rank)[..., rank].astype(x.dtype)


@kernel("InTopK")
def in_top_k_v1(predictions: Array, targets: Array, *, k: int) -> Array:
    checks.check_rank(predictions, 2, "predictions")
    checks.require(targets.shape == predictions.shape[:1], "targets must have one element for each row")
    valid = (targets >= 0) & (targets < predictions.shape[1]) & np.isfinite(predictions).all(1)
    rows = np.flatnonzero(valid)
    valid[rows] = (predictions[rows] > predictions[rows, targets[rows], None]).sum(1) < k
    return valid


@kernel("InTopKV2")
def in_top_k(predictions: Array, targets: Array, k: Array) -> Array:
    return in_top_k_v1(predictions, targets, k=checks.scalar(k, "k"))


def _search_rows(sorted_rows: Array, values: Array, out_type: DType, upper: bool) -> Array:
    checks.require(sorted_rows.ndim == values.ndim == 2, "both inputs must be matrices")
    checks.require(len(sorted_rows) == len(values), "both inputs must have the same number of rows")
    if values.dtype == FLOAT32:
        return ranking.search_rows(sorted_rows, values, upper).astype(out_type, copy=False)
    found, side = np.empty(values.shape, out_type), "right" if upper else "left"
    sorted_rows, wanted = _sortable(sorted_rows), _sortable(values)
    for row in range(len(found)):
        found[row] = sorted_rows[row].searchsorted(wanted[row], side)
    if not upper and values.dtype.kind in "fV":
        found[np.isnan(values)] = 0  # Nothing is less than NaN.
    return found


kernel("LowerBound")(lambda rows, values, *, out_type: _search_rows(rows, values, out_type, False))
kernel("UpperBound")(lambda rows, values, *, out_type: _search_rows(rows, values, out_type, True))


@kernel_factory("Bucketize")
def bucketize(*, boundaries: list[float], T: DType) -> Callable[[Array], Array]:
    checks.require(not any(b < a for a, b in pairwise(boundaries)), "boundaries must be sorted")
    # Integers are compared as float32, like the boundaries.
    edges = np.array(boundaries, FLOAT32).astype(T if T.kind == "f" else FLOAT32)
    return lambda x: edges.searchsorted(x.astype(edges.dtype, copy=False), "right").astype(INT32)


@kernel("BoostedTreesBucketize")
def boosted_trees_bucketize(features: list[Array], boundaries: list[Array]) -> list[Array]:
    buckets = []
    for values, edges in zip(features, boundaries):
        checks.require(values.ndim == edges.ndim == 1, "features and boundaries must be vectors")
        found = np.minimum(edges.searchsorted(values), max(len(edges) - 1, 0))
        buckets.append(np.where(np.isnan(values), 0, found).astype(INT32))
    return buckets

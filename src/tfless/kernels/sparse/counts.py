"""Histograms of the rows of sparse and ragged tensors."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_rank, greatest, least
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import check_bounds, check_parts
from tfless.native.sparse import locate_by_splits


def _count(rows: Array, row_count: int, values: Array, size: Array, weights: Array, binary: bool) -> Array:
    check_rank(size, 0, "size")
    if values.size and least(values) < 0:
        raise InvalidArgumentError("the values must not be negative")
    if weights.size and weights.size != values.size:
        raise InvalidArgumentError("the weights must be empty, or one for each value")
    counts, weights = np.zeros((row_count, width := int(size)), weights.dtype), weights.ravel()
    bins = rows * width + values
    if values.size and greatest(values) >= width:
        counted = values < width
        bins, weights = bins[counted], weights[counted] if weights.size else weights
    if binary:
        counts.ravel()[bins] = 1
    else:
        np.add.at(counts.ravel(), bins, weights if weights.size else weights.dtype.type(1))
    return counts


@kernel("SparseBincount")
def sparse_bincount(
    indices: Array, values: Array, shape: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    check_parts(indices, values, shape)
    check_bounds(indices, shape)
    if len(shape) == 1:
        return _count(np.zeros(len(values), np.int64), 1, values, size, weights, binary_output)[0]
    return _count(indices[:, 0], shape.item(0), values, size, weights, binary_output)


@kernel("RaggedBincount")
def ragged_bincount(
    splits: Array, values: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    splits = splits.ravel()
    if not splits.size or splits[-1] != values.size:
        raise InvalidArgumentError("the row splits must end with the number of values")
    rows, _, _ = locate_by_splits(splits)
    return _count(rows, len(splits) - 1, values.ravel(), size, weights, binary_output)

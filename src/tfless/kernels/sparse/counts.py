"""Histograms of the rows of sparse and ragged tensors."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import non_negative
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import check_bounds, check_parts
from tfless.native.sparse.entries import count_bins, locate_by_splits


@kernel("SparseBincount")
def sparse_bincount(
    indices: Array, values: Array, shape: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    check_parts(indices, values, shape)
    check_bounds(indices, shape)
    bins = non_negative(size, "size")
    if len(shape) == 1:
        return count_bins(None, 1, values, bins, weights, binary_output)[0]
    return count_bins(indices[:, 0], shape.item(0), values, bins, weights, binary_output)


@kernel("RaggedBincount")
def ragged_bincount(
    splits: Array, values: Array, size: Array, weights: Array, *, binary_output: bool
) -> Array:
    splits = splits.ravel()
    if not splits.size or splits[-1] != values.size:
        raise InvalidArgumentError("the row splits must end with the number of values")
    rows, _, _ = locate_by_splits(splits)
    return count_bins(rows, len(splits) - 1, values, non_negative(size, "size"), weights, binary_output)

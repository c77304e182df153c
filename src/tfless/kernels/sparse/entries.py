"""Checks and index arithmetic shared by the sparse kernels.

A sparse tensor is a matrix of indices with one row for each entry, a vector of values, and a dense shape.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tfless.errors import InvalidArgumentError, OpError
from tfless.ir.dtypes import Array
from tfless.native.sparse.entries import is_ordered

Triple = tuple[Array, Array, Array]


def check_parts(indices: Array, values: Array, shape: Array) -> None:
    """The three parts must agree in size."""
    if indices.ndim != 2 or values.shape != indices.shape[:1] or shape.shape != indices.shape[1:]:
        raise InvalidArgumentError(
            "a sparse tensor needs indices [N, rank], values [N] and a shape [rank], "
            f"not {list(indices.shape)}, {list(values.shape)} and {list(shape.shape)}"
        )


def dense_size(sizes: Sequence[int]) -> int:
    """The number of elements of a dense shape, which must be a legal one."""
    count = math.prod(sizes)
    if count >= 2**63 or (sizes and min(sizes) < 0):
        raise InvalidArgumentError(f"{list(sizes)} is not a valid dense shape")
    return count


def checked_sizes(indices: Array, values: Array, shape: Array) -> list[int]:
    """The dense shape, once the parts are known to agree."""
    check_parts(indices, values, shape)
    sizes = shape.tolist()
    dense_size(sizes)
    return sizes


def check_bounds(indices: Array, shape: Array, error: type[OpError] = InvalidArgumentError) -> None:
    outside = (indices < 0) | (indices >= shape)
    if outside.any():
        entry = outside.any(axis=1).argmax()
        raise error(f"index {indices[entry].tolist()} is outside the shape {shape.tolist()}")


def check_order(indices: Array) -> None:
    if not is_ordered(indices):
        raise InvalidArgumentError("sparse indices are repeated or out of order")


def flat_positions(
    indices: Array, sizes: Sequence[int], error: type[OpError] = InvalidArgumentError
) -> Array:
    """Where each entry lies in the flattened dense tensor. `error` is raised for one outside it."""
    if not indices.size:
        return np.zeros(len(indices), np.int64)
    try:
        return np.ravel_multi_index(indices.T, sizes)  # type: ignore[return-value]
    except ValueError:
        check_bounds(indices, np.array(sizes), error)
        raise


def sorting_order(indices: Array) -> Array:
    """The stable permutation that puts entries in row-major order."""
    return np.lexsort(indices.T[::-1]) if indices.size else np.arange(len(indices))


def in_order(indices: Array, values: Array) -> tuple[Array, Array]:
    if is_ordered(indices):
        return indices, values
    order = sorting_order(indices)
    return indices[order], values[order]


def run_starts(keys: Array) -> Array:
    """Where each run of equal rows of a matrix starts."""
    starts = np.ones(len(keys), bool)
    np.any(keys[1:] != keys[:-1], axis=1, out=starts[1:])
    return np.flatnonzero(starts)


def splits_of(lengths: Array | Sequence[int], dtype: np.dtype[np.integer] | type = np.int64) -> Array:
    """The row splits of rows of these lengths."""
    splits: Array = np.zeros(len(lengths) + 1, dtype)
    np.cumsum(lengths, out=splits[1:])
    return splits


def filled(shape: Sequence[int], value: Array) -> Array:
    """Like `numpy.full`, at half the cost for small tensors."""
    result = np.empty(shape, value.dtype)
    result[...] = value
    return result

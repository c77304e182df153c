"""Ops that move the entries of sparse tensors without computing on them."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np

from tfless.errors import InternalError, InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import axis_index, check_indices, check_rank
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import (
    Triple,
    check_bounds,
    check_parts,
    checked_sizes,
    dense_size,
    filled,
    in_order,
)
from tfless.native.sparse.entries import fill_rows, merge, to_dense


@kernel("SparseToDense")
def sparse_to_dense(
    indices: Array, shape: Array, values: Array, default: Array, *, validate_indices: bool
) -> Array:
    if indices.ndim < 2:
        indices = indices.reshape(-1, 1)
    check_rank(shape, 1, "the output shape")
    if values.ndim and values.shape != indices.shape[:1]:
        raise InvalidArgumentError("the values must be a scalar, or one for each index")
    check_rank(default, 0, "the default value")
    return to_dense(indices, shape, values, default, validate_indices)


@kernel("SparseFillEmptyRows")
def sparse_fill_empty_rows(
    indices: Array, values: Array, shape: Array, default: Array
) -> tuple[Array, Array, Array, Array]:
    check_parts(indices, values, shape)
    check_rank(default, 0, "the default value")
    rows, places, empty = fill_rows(indices[:, 0], shape.item(0))
    new_indices = np.zeros((len(rows), len(shape)), np.int64)
    new_indices[:, 0] = rows
    new_indices[places] = indices
    new_values = filled(rows.shape, default)
    new_values[places] = values
    return new_indices, new_values, empty, places


@kernel("RaggedFillEmptyRows")
def ragged_fill_empty_rows(
    row_ids: Array, values: Array, row_count: Array, default: Array
) -> tuple[Array, Array, Array, Array]:
    check_rank(row_ids, 1, "the row ids")
    check_rank(row_count, 0, "the number of rows")
    indices, *rest = sparse_fill_empty_rows(row_ids[:, None], values, row_count.reshape(1), default)
    return indices[:, 0], rest[0], rest[1], rest[2]


@kernel("SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad")
def fill_empty_rows_grad(places: Array, grad: Array) -> tuple[Array, Array]:
    check_rank(places, 1, "the reverse index map")
    check_rank(grad, 1, "the gradient")
    check_indices(places, len(grad), "the reverse index map")
    defaulted = np.ones(len(grad), bool)
    defaulted[places] = False
    return grad[places], grad[defaulted].sum(dtype=grad.dtype)


@lru_cache(maxsize=256)
def resolve_shape(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[int, ...]:
    """The new shape with its -1 worked out."""
    count = dense_size(old)
    known = dense_size([size for size in new if size != -1])
    if new.count(-1) == 1 and known:
        new = tuple(count // known if size == -1 else size for size in new)
    if -1 in new or math.prod(new) != count:
        raise InvalidArgumentError(f"a sparse tensor of shape {list(old)} cannot take the shape {list(new)}")
    return new


@lru_cache(maxsize=256)
def _strides(sizes: tuple[int, ...]) -> Array:
    return np.array([math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))], np.int64)


@kernel("SparseReshape")
def sparse_reshape(indices: Array, shape: Array, new_shape: Array) -> tuple[Array, Array]:
    if indices.ndim != 2 or shape.shape != indices.shape[1:] or new_shape.ndim != 1:
        raise InvalidArgumentError(
            "the indices must be [N, rank], the shape [rank] and the new shape a vector"
        )
    old = tuple(shape.tolist())
    new = resolve_shape(old, tuple(new_shape.tolist()))
    if new == old:
        return indices, shape
    new_shape = np.array(new, np.int64)
    if not len(indices):
        return np.zeros((0, len(new)), np.int64), new_shape
    if 0 in new:
        raise InvalidArgumentError("a sparse tensor with no elements cannot have entries")
    new_indices = indices.dot(_strides(old))[:, None] // _strides(new)
    if len(new) > 1:
        new_indices[:, 1:] %= new_shape[1:]
    return new_indices, new_shape


@kernel("SparseReorder")
def sparse_reorder(indices: Array, values: Array, shape: Array) -> tuple[Array, Array]:
    check_parts(indices, values, shape)
    return in_order(indices, values)


@kernel("SparseConcat")
def sparse_concat(
    indices: list[Array], values: list[Array], shapes: list[Array], *, concat_dim: int
) -> Triple:
    all_sizes = [checked_sizes(*parts) for parts in zip(indices, values, shapes)]
    axis = axis_index(concat_dim, len(all_sizes[0]))
    if len({(len(sizes), *sizes[:axis], *sizes[axis + 1 :]) for sizes in all_sizes}) > 1:
        raise InvalidArgumentError(f"the shapes {all_sizes} may differ only along axis {axis}")
    if any(len(part) and 0 in sizes for part, sizes in zip(indices, all_sizes)):
        raise InvalidArgumentError("a sparse tensor with no elements cannot have entries")
    joined = np.concatenate(indices)
    start = offset = 0
    for part, sizes in zip(indices, all_sizes):
        joined[start : start + len(part), axis] += offset
        start += len(part)
        offset += sizes[axis]
    sizes = [*all_sizes[0][:axis], offset, *all_sizes[0][axis + 1 :]]
    dense_size(sizes)
    return *in_order(joined, np.concatenate(values)), np.array(sizes, np.int64)


@kernel("SparseSplit")
def sparse_split(
    split_dim: Array, indices: Array, values: Array, shape: Array, *, num_split: int
) -> tuple[list[Array], list[Array], list[Array]]:
    check_rank(split_dim, 0, "the axis")
    sizes = checked_sizes(indices, values, shape)
    axis = axis_index(int(split_dim), len(sizes))
    if num_split > sizes[axis]:
        raise InvalidArgumentError(f"an axis of size {sizes[axis]} cannot be split {num_split} ways")
    check_bounds(indices, shape)
    column = indices[:, axis]
    width, wider = divmod(sizes[axis], num_split)
    new_indices, new_values, new_shapes = [], [], []
    for start, stop in pairwise(part * width + min(part, wider) for part in range(num_split + 1)):
        inside = (column >= start) & (column < stop)
        new_indices.append(indices[inside])
        new_indices[-1][:, axis] -= start
        new_values.append(values[inside])
        new_shapes.append(np.array([*sizes[:axis], stop - start, *sizes[axis + 1 :]], np.int64))
    return new_indices, new_values, new_shapes


@kernel("SparseSlice")
def sparse_slice(indices: Array, values: Array, shape: Array, start: Array, size: Array) -> Triple:
    checked_sizes(indices, values, shape)
    if start.shape != shape.shape or size.shape != shape.shape:
        raise InvalidArgumentError("start and size must have one entry for each axis")
    stop = start + size
    new_shape = np.where(start < shape - size, size, np.where(start < shape, shape - start, 0))
    dense_size(new_shape.tolist())
    inside = ((indices >= start) & (indices < stop)).all(axis=1)
    return indices[inside] - start, values[inside], new_shape


@kernel("SparseSliceGrad")
def sparse_slice_grad(grad: Array, indices: Array, start: Array, sliced_indices: Array) -> Array:
    check_parts(sliced_indices, grad, start)
    check_rank(indices, 2, "the input indices")
    if indices.shape[1:] != start.shape or len(indices) < len(sliced_indices):
        raise InvalidArgumentError("the slice must have the input's rank, and no more entries")
    # A slice keeps the order of its entries, so sorting both sides stably pairs them up.
    sliced_indices, grad = in_order(sliced_indices + start, grad)
    indices, origins = in_order(indices, np.arange(len(indices)))
    in_input, in_slice = merge(indices, sliced_indices)
    if len(in_input) != len(indices):
        raise InternalError("the slice has entries that the input lacks")
    result = np.zeros(len(indices), grad.dtype)
    result[origins[in_slice >= 0]] = grad
    return result

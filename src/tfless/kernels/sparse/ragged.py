"""Ragged tensors: flat values, cut into rows by one vector of splits for each ragged axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.kernels.checks import check_indices, check_rank
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.sparse.entries import Triple, filled, splits_of
from tfless.native.sparse.entries import join_ranges, locate_by_row_ids, locate_by_splits

_LOCATORS = {"ROW_SPLITS": locate_by_splits, "VALUE_ROWIDS": locate_by_row_ids}


def _padded_shape(wanted: Array, found: list[int], value_shape: tuple[int, ...]) -> list[int]:
    """The shape asked for, with what was found in place of each -1."""
    sizes = wanted.tolist()
    if sizes == -1:
        return [*found, *value_shape]
    if wanted.shape != (len(found) + len(value_shape),) or min(sizes) < -1:
        raise InvalidArgumentError(f"{sizes} is not a shape of rank {len(found) + len(value_shape)}")
    sizes = [actual if size < 0 else size for size, actual in zip(sizes, (*found, *value_shape))]
    if tuple(sizes[len(found) :]) != value_shape:
        raise InvalidArgumentError(
            f"the shape {sizes} does not end with that of a value, {list(value_shape)}"
        )
    return sizes


def _spread_default(default: Array, values: Array) -> Array:
    """TensorFlow compares the shapes from the left, and then broadcasts from the right."""
    if default.ndim >= values.ndim or any(a not in (1, b) for a, b in zip(default.shape, values.shape[1:])):
        raise InvalidArgumentError("the default value does not fit the shape of one value")
    return np.broadcast_to(default, values.shape[1:])


@kernel_factory("RaggedTensorToTensor")
def ragged_to_tensor(*, row_partition_types: Sequence[str]) -> Callable[..., Array]:
    counted = list(row_partition_types[:1]) == ["FIRST_DIM_SIZE"]
    kinds = row_partition_types[counted:]
    if not kinds or not set(kinds) <= _LOCATORS.keys() or not (counted or kinds[0] == "ROW_SPLITS"):
        raise InvalidArgumentError(f"cannot use the row partition types {list(row_partition_types)}")
    locators = [_LOCATORS[kind] for kind in kinds]

    def run(shape: Array, values: Array, default: Array, partitions: list[Array]) -> Array:
        if len(partitions) != len(row_partition_types):
            raise InvalidArgumentError("there must be one row partition for each type")
        if default.ndim or not values.ndim:
            default = _spread_default(default, values)
        if counted and (partitions[0].ndim or partitions[0] < 0):
            raise InvalidArgumentError("the number of rows must be a scalar and not negative")
        found = [int(partitions[0]) if counted else partitions[0].size - 1]
        coordinates: list[Array] = []
        for locate, partition in zip(locators, partitions[counted:]):
            rows, columns, width = locate(partition.ravel())
            if coordinates:
                if locate is locate_by_splits and partition.size > len(coordinates[0]) + 1:
                    raise InvalidArgumentError("row splits have more rows than the level above has items")
                coordinates = [*(outer[rows] for outer in coordinates), columns]
            elif counted and len(rows) and rows[-1] >= found[0]:
                raise InvalidArgumentError(f"row {rows[-1]} is outside [0, {found[0]})")
            else:
                coordinates = [rows, columns]
            found.append(width)
        sizes = _padded_shape(shape, found, values.shape[1:])
        dense = filled(sizes, default)
        if not dense.size:
            return dense
        values = values[: len(columns)]
        if len(values) < len(columns):
            raise InvalidArgumentError("the row partitions describe more values than there are")
        inside = [along < size for along, size, actual in zip(coordinates, sizes, found) if size < actual]
        if inside:
            kept = np.logical_and.reduce(inside)
            coordinates, values = [along[kept] for along in coordinates], values[kept]
        dense[tuple(coordinates)] = values
        return dense

    return run


@kernel("RaggedTensorToSparse")
def ragged_to_sparse(nested_splits: list[Array], values: Array) -> Triple:
    counts = [*(splits.size - 1 for splits in nested_splits), values.shape[0]]
    coordinates: list[Array] = []
    sizes = counts[:1]
    for splits, count in zip(nested_splits, counts[1:]):
        if splits.item(-1) != count:
            raise InvalidArgumentError(f"row splits end with {splits.item(-1)}, but there are {count} items")
        rows, columns, width = locate_by_splits(splits.ravel())
        coordinates = [*(outer[rows] for outer in coordinates), columns] if coordinates else [rows, columns]
        sizes.append(width)
    inner = values.shape[1:]
    indices = np.empty((*values.shape, len(sizes) + len(inner)), np.int64)
    for axis, along in enumerate(coordinates):
        indices.T[axis] = along
    if inner:
        indices[..., len(sizes) :] = np.moveaxis(np.indices(inner), 0, -1)
    return indices.reshape(-1, indices.shape[-1]), values.ravel(), np.array([*sizes, *inner], np.int64)


def check_splits(nested_splits: Sequence[Array], values: Array) -> None:
    """Each level of splits must be sorted, and stay within the level below."""
    counts = [*(splits.size - 1 for splits in nested_splits[1:]), values.shape[0]]
    for splits, count in zip(nested_splits, counts):
        if splits.ndim != 1 or not splits.size or splits[0] < 0 or splits[-1] > count:
            raise InvalidArgumentError(f"row splits must be a vector, not empty, of numbers in [0, {count}]")
        if np.count_nonzero(splits[1:] < splits[:-1]):
            raise InvalidArgumentError("row splits must not decrease")


def uniform_splits(shape: Sequence[int], dtype: DType) -> list[Array]:
    """The splits that stand for all but the first axis of a dense shape."""
    return [
        np.arange(math.prod(shape[:axis]) + 1, dtype=dtype) * shape[axis] for axis in range(1, len(shape))
    ]


def _most_values(splits_dtype: DType) -> int:
    return 2 ** (8 * splits_dtype.itemsize - 1) - 1


@kernel("RaggedGather")
def ragged_gather(
    nested_splits: list[Array], values: Array, indices: Array, *, OUTPUT_RAGGED_RANK: int
) -> tuple[list[Array], Array]:
    check_splits(nested_splits, values)
    chosen = indices.ravel()
    check_indices(chosen, len(nested_splits[0]) - 1)
    new_splits = uniform_splits(indices.shape, nested_splits[0].dtype)
    for splits in nested_splits:
        joined_splits, chosen = join_ranges(splits[chosen], splits[1:][chosen], _most_values(splits.dtype))
        new_splits.append(joined_splits.astype(splits.dtype, copy=False))
    if not indices.ndim:
        del new_splits[0]
    if len(new_splits) != OUTPUT_RAGGED_RANK:
        raise InvalidArgumentError(f"the result has ragged rank {len(new_splits)}, not {OUTPUT_RAGGED_RANK}")
    return new_splits, values.take(chosen, axis=0)


def _range_lengths(starts: Array, limits: Array, deltas: Array) -> Array:
    if starts.dtype.kind == "i":
        # Unsigned arithmetic holds the distance between any two int64 values.
        distances = np.maximum(starts, limits).astype(np.uint64) - np.minimum(starts, limits).astype(
            np.uint64
        )
        whole, rest = np.divmod(distances, np.abs(deltas.astype(np.int64)).astype(np.uint64))
        lengths = np.where(rest > 0, whole + 1, whole)
    else:
        lengths = np.ceil(np.abs((limits - starts) / deltas))
    backwards = ((deltas > 0) & (limits < starts)) | ((deltas < 0) & (limits > starts))
    return np.where(backwards, 0, lengths).astype(np.float64)


def _accumulate(starts: Array, deltas: Array, lengths: Array, rows: Array) -> Array:
    """Float ranges by repeated addition, which rounds as TensorFlow does."""
    values = deltas[rows]
    splits = splits_of(lengths)
    for length in np.unique(lengths[lengths > 0]).tolist():
        alike = lengths == length
        places = splits[:-1][alike, None] + np.arange(length)
        values[places[:, 0]] = starts[alike]
        values[places] = np.add.accumulate(values[places], axis=1)
    return values


@kernel("RaggedRange")
def ragged_range(starts: Array, limits: Array, deltas: Array, *, Tsplits: DType) -> tuple[Array, Array]:
    shapes = {bound.shape for bound in (starts, limits, deltas) if bound.ndim} or {(1,)}
    if len(shapes) > 1:
        raise InvalidArgumentError("starts, limits and deltas must be scalars or have one shape")
    shape = shapes.pop()
    starts, limits = filled(shape, starts), filled(shape, limits)
    check_rank(starts, 1, "the bounds")
    if starts.dtype.kind == "i" and not deltas.ndim and deltas == 1:
        splits, values = join_ranges(starts, limits, _most_values(Tsplits))
        return splits.astype(Tsplits, copy=False), values.astype(starts.dtype, copy=False)
    deltas = filled(shape, deltas)
    if not deltas.all():
        raise InvalidArgumentError("a delta is zero")
    lengths = _range_lengths(starts, limits, deltas)
    if not lengths.sum() < _most_values(Tsplits) + 1:
        raise InvalidArgumentError("the ranges are too long for the row splits' dtype")
    lengths = lengths.astype(np.int64)
    splits = splits_of(lengths, Tsplits)
    rows, columns, _ = locate_by_splits(splits)
    if starts.dtype.kind != "i":
        return splits, _accumulate(starts, deltas, lengths, rows)
    return splits, (starts[rows] + columns * deltas[rows]).astype(starts.dtype, copy=False)

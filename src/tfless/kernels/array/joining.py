"""Ops that join tensors or split one."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Shape
from tfless.kernels import checks
from tfless.kernels.array.values import along, boxed, new_axis, zeros
from tfless.kernels.registry import kernel, kernel_factory


@kernel_factory("Pack")
def pack(*, axis: int, T: DType, N: int) -> Callable[[list[Array]], Array]:
    index = new_axis(axis)
    if N == 1:  # A view, so that weights that TensorFlow has wrapped in a list are not copied.
        return lambda values: boxed(values[0])[index]
    if not (axis or T.hasobject):
        return np.array
    return lambda values: np.concatenate([boxed(x)[index] for x in values], axis)


@kernel("Unpack")
def unpack(x: Array, *, num: int, axis: int) -> list[Array]:
    axis = checks.axis_index(axis, x.ndim)
    if x.shape[axis] != num:
        raise InvalidArgumentError(f"axis {axis} has size {x.shape[axis]}, not {num}")
    if axis or x.dtype.hasobject:
        return [x[along(axis, index)] for index in range(num)]
    return list(x)


@kernel("ConcatV2")
def concat(values: list[Array], axis: Array) -> Array:
    return np.concatenate(values, checks.axis_index(checks.single(axis, "axis"), values[0].ndim))


@kernel("Concat")
def concat_v1(axis: Array, values: list[Array]) -> Array:
    return concat(values, axis)


@kernel("ConcatOffset")
def concat_offset(concat_dim: Array, shapes: list[Array]) -> list[Array]:
    listed = [checks.vector(shape, "shape") for shape in shapes]
    first = listed[0]
    axis = checks.axis_index(checks.scalar(concat_dim, "concat_dim"), len(first))
    for shape in listed:
        if len(shape) != len(first) or shape[:axis] + shape[axis + 1 :] != first[:axis] + first[axis + 1 :]:
            raise InvalidArgumentError(f"shapes {first} and {shape} cannot be joined on axis {axis}")
    offsets = np.zeros((len(listed), len(first)), shapes[0].dtype)
    offsets[1:, axis] = np.cumsum([shape[axis] for shape in listed[:-1]])
    return list(offsets)


@kernel("ParallelConcat")
def parallel_concat(values: list[Array], *, shape: Shape) -> Array:
    joined = np.concatenate(values)
    if joined.shape != shape or len(joined) != len(values):
        raise InvalidArgumentError(f"the values must be the single rows of a tensor of shape {shape}")
    return joined


@kernel("Split")
def split(split_dim: Array, x: Array, *, num_split: int) -> list[Array]:
    axis = checks.axis_index(checks.scalar(split_dim, "split_dim"), x.ndim, "split_dim")
    size, rest = divmod(x.shape[axis], num_split)
    if rest:
        raise InvalidArgumentError(f"a size of {x.shape[axis]} does not split into {num_split} equal parts")
    leading = (slice(None),) * axis
    return [x[(*leading, slice(part * size, (part + 1) * size))] for part in range(num_split)]


@kernel("SplitV")
def split_v(x: Array, size_splits: Array, split_dim: Array, *, num_split: int) -> list[Array]:
    checks.require(split_dim.size == 1, "split_dim must have one element")
    axis = checks.axis_index(split_dim.item(), x.ndim, "split_dim")
    sizes = checks.vector(size_splits, "size_splits")
    if -1 in sizes:
        sizes[sizes.index(-1)] = x.shape[axis] - sum(sizes) - 1
    if len(sizes) != num_split or min(sizes) < 0 or sum(sizes) != x.shape[axis]:
        raise InvalidArgumentError(
            f"{size_splits.tolist()} does not split a size of {x.shape[axis]} into {num_split} parts"
        )
    leading = (slice(None),) * axis
    return [x[(*leading, slice(stop - size, stop))] for size, stop in zip(sizes, accumulate(sizes))]


@kernel("DynamicPartition")
def dynamic_partition(data: Array, partitions: Array, *, num_partitions: int) -> list[Array]:
    rank = partitions.ndim
    checks.require(data.shape[:rank] == partitions.shape, "data's shape must start with that of partitions")
    checks.check_indices(partitions, num_partitions, "partitions")
    ids = partitions.reshape(-1)
    rows = boxed(data).reshape(ids.shape + data.shape[rank:])
    stops = np.bincount(ids, minlength=num_partitions).cumsum().tolist()
    grouped = rows.take(ids.argsort(kind="stable"), 0)
    return [grouped[start:stop] for start, stop in zip([0, *stops], stops)]


@kernel("DynamicStitch", "ParallelDynamicStitch")
def dynamic_stitch(indices: list[Array], data: list[Array]) -> Array:
    row_shape = data[0].shape[indices[0].ndim :]
    count = max((checks.greatest(part) + 1 for part in indices if part.size), default=0)
    merged = zeros((max(count, 0), *row_shape), boxed(data[0]).dtype)
    for part, rows in zip(indices, data):
        if rows.shape != part.shape + row_shape:
            raise InvalidArgumentError(f"data of shape {list(rows.shape)} does not match its indices")
        checks.check_indices(part, count)
        merged[part, ...] = boxed(rows)
    return merged

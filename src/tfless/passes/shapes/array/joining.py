"""Shape rules of the ops that join or split tensors."""

from __future__ import annotations

from functools import reduce

from tfless.ir.facts import Dim, Fact, Shape, refine
from tfless.kernels.checks import axis_index, greatest, require
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import (
    Dims,
    divided,
    entries_of,
    integer,
    replaced,
    total,
    unknown_sizes,
    with_entries,
)


def _joined_entries(values: list[Fact]) -> Dims | None:
    joined: Dims = ()
    for x in values:
        if (entries := entries_of(x)) is None:
            return None
        joined += entries
    return joined


@shape_rule("Pack")
def pack(values: list[Fact], *, axis: int) -> Fact | Shape:
    shape = reduce(refine, [x.shape for x in values])
    if shape is None:
        return None
    axis = axis_index(axis, len(shape) + 1)
    return with_entries(values[0].dtype, (*shape[:axis], len(values), *shape[axis:]), _joined_entries(values))


@shape_rule("Unpack")
def unpack(x: Fact, *, num: int, axis: int) -> list[Fact | Shape]:
    if x.shape is None:
        return [None] * num
    axis = axis_index(axis, len(x.shape))
    require(x.shape[axis] in (num, None), f"axis {axis} of {x} does not have size {num}")
    if (entries := entries_of(x)) is not None:
        return [with_entries(x.dtype, (), [entry]) for entry in entries]
    return [replaced(x.shape, axis)] * num


@shape_rule("ConcatV2")
def concat(values: list[Fact], axis: Fact) -> Fact | Shape:
    shapes = [x.shape for x in values if x.shape is not None]
    if not shapes:
        return None
    rank = len(shapes[0])
    require(all(len(shape) == rank for shape in shapes), "the values must have one rank")
    if (position := integer(axis)) is None:
        return unknown_sizes(rank)
    position = axis_index(position, rank)
    common = reduce(refine, [replaced(shape, position, None) for shape in shapes], None)
    assert common is not None
    size = total(None if x.shape is None else x.shape[position] for x in values)
    return with_entries(values[0].dtype, replaced(common, position, size), _joined_entries(values))


shape_rule("Concat")(lambda axis, values: concat(values, axis))
shape_rule("ConcatOffset")(lambda axis, shapes: [shape.shape for shape in shapes])
shape_rule("ParallelConcat")(lambda values, *, shape: shape)


def _parts(x: Fact, axis: int, sizes: list[Dim]) -> list[Fact | Shape]:
    assert x.shape is not None
    entries, parts = entries_of(x), []
    for size in sizes:
        if size is None:
            entries = None
        parts.append(with_entries(x.dtype, replaced(x.shape, axis, size), entries and entries[:size]))
        entries = entries and entries[size:]
    return parts


@shape_rule("Split")
def split(split_dim: Fact, x: Fact, *, num_split: int) -> list[Fact | Shape]:
    if x.shape is None or (axis := integer(split_dim)) is None:
        return [unknown_sizes(x.rank)] * num_split
    axis = axis_index(axis, len(x.shape), "split_dim")
    return _parts(x, axis, [divided(x.shape[axis], num_split)] * num_split)


@shape_rule("SplitV")
def split_v(x: Fact, size_splits: Fact, split_dim: Fact, *, num_split: int) -> list[Fact | Shape]:
    if x.shape is None or (axis := integer(split_dim)) is None:
        return [unknown_sizes(x.rank)] * num_split
    axis = axis_index(axis, len(x.shape), "split_dim")
    sizes = [None if size == -1 else size for size in size_splits.integers() or [None] * num_split]
    whole = x.shape[axis]
    if whole is not None and sizes.count(None) == 1:
        sizes[sizes.index(None)] = whole - sum(filter(None, sizes))
    require(len(sizes) == num_split and all((size or 0) >= 0 for size in sizes), "size_splits is wrong")
    require(whole is None or total(sizes) in (whole, None), f"size_splits must add up to {whole}")
    return _parts(x, axis, sizes)


def row_shape(data: Fact, indices: Fact) -> Shape:
    """What follows the shape of `indices`, with which that of `data` must start."""
    if data.shape is None or indices.shape is None:
        return None
    refine(data.shape[: len(indices.shape)], indices.shape)
    return data.shape[len(indices.shape) :]


@shape_rule("DynamicPartition")
def dynamic_partition(data: Fact, partitions: Fact, *, num_partitions: int) -> list[Shape]:
    row = row_shape(data, partitions)
    return [None if row is None else (None, *row)] * num_partitions


@shape_rule("DynamicStitch", "ParallelDynamicStitch")
def dynamic_stitch(indices: list[Fact], data: list[Fact]) -> Shape:
    row = reduce(refine, map(row_shape, data, indices))
    count = None
    if all(part.value is not None for part in indices):
        count = max([0, *(greatest(part.value) + 1 for part in indices if part.value.size)])
    return None if row is None else (count, *row)

"""Lowerings of the ops that follow, find or compare indices."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from tfless.backends.dense.ir import moves
from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    cast,
    count_up,
    equal,
    less,
    minimum,
    multiply,
    reduce_axes,
    select,
    subtract,
)
from tfless.backends.dense.ir.making import constant, make
from tfless.backends.dense.ir.moves import contiguous, expand_dims, move_axis, require, require_shape, reshape
from tfless.backends.dense.ir.reference import array_of
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import COSTLY, HEAVY, INTEGERS, NUMBERS, axis_of, lowering, move
from tfless.ir.dtypes import FLOAT32, INT32, INT64, DType

_MOST_BOUNDARIES = 32
"""With more, the kernel's binary search beats comparing with each."""


def _as_indices(x: Tensor) -> Tensor:
    return x if x.dtype in (INT32, INT64) else cast(x, INT64)


@move("GatherV2", static="axis", gain=COSTLY, may_decline=True)
def gather(x: Tensor, indices: Tensor, axis: Any, *, batch_dims: int) -> Tensor:
    batch_rank = batch_dims + indices.rank if batch_dims < 0 else batch_dims
    return moves.gather(x, _as_indices(indices), axis_of(axis, x.rank), batch_rank)


move("Gather", gain=COSTLY, may_decline=True)(lambda x, indices: moves.gather(x, indices))


def _flat_indices(indices: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Row-major positions from coordinates. One that is out of range on any axis is past the end."""
    require(len(shape) > 0, "an index has no coordinates")
    position, is_inside = constant(0, INT64), constant(True)
    for axis, size in enumerate(shape):
        coordinate = cast(moves.subscript(indices, ..., axis), INT64)
        position = add(multiply(position, size), coordinate)
        is_inside = minimum(is_inside, minimum(less(-1, coordinate), less(coordinate, size)))
    return select(is_inside, position, math.prod(shape))


@move("GatherNd", gain=COSTLY, may_decline=True)
def gather_nd(x: Tensor, indices: Tensor) -> Tensor:
    depth = int(indices.shape[-1])
    rows = reshape(x, (math.prod(x.shape[:depth]), *x.shape[depth:]))
    return moves.gather(rows, _flat_indices(indices, x.shape[:depth]))


@lowering("DynamicStitch", dtypes=INTEGERS, exact=True)
def dynamic_stitch(indices: list[Tensor], parts: list[Tensor]) -> Tensor:
    """The gradient of a reduction puts ones into a shape this way."""
    require(all(x.is_constant for x in indices), "only constant indices have a lowering")
    for places, part in zip(indices, parts):
        require_shape(part, places.shape)
    # Of the entries that go to one place, the last wins.
    flat_indices = np.concatenate(list(map(array_of, indices)), axis=None).tolist()
    sources = {place: entry for entry, place in enumerate(flat_indices)}
    require(sorted(sources) == list(range(len(sources))), "some places are left out")
    joined = moves.concatenate([reshape(part, (part.count,)) for part in parts], 0)
    return moves.gather(joined, constant([sources[place] for place in sorted(sources)], INT64))


def combine_segments(combiner: str, x: Tensor, ids: Tensor, segments: Any) -> Tensor:
    count = segments[0] if isinstance(segments, list) else segments
    require_shape(ids, x.shape[: ids.rank])
    item_shape = x.shape[ids.rank :]
    width = math.prod(item_shape)
    inputs = [contiguous(reshape(x, (ids.count, width))), contiguous(reshape(_as_indices(ids), (ids.count,)))]
    return reshape(make("segments", inputs, FLOAT32, (count, width), combiner=combiner), (count, *item_shape))


for _name, _combiner in (("Sum", "sum"), ("Max", "maximum"), ("Min", "minimum")):
    lowering(
        f"UnsortedSegment{_name}",
        dtypes=frozenset({"float32"}),
        static="num_segments",
        gain=HEAVY,
        may_decline=True,
    )(partial(combine_segments, _combiner))


@lowering("ScatterNd", dtypes=frozenset({"float32"}), static="shape", gain=HEAVY, may_decline=True)
def scatter_nd(indices: Tensor, updates: Tensor, shape: list[int]) -> Tensor:
    require(indices.rank > 1, "only a matrix of indices has a lowering")
    depth = int(indices.shape[-1])
    require_shape(updates, (*indices.shape[:-1], *shape[depth:]))
    ids = _flat_indices(indices, tuple(shape[:depth]))
    return reshape(combine_segments("sum", updates, ids, math.prod(shape[:depth])), shape)


@move("ReverseSequence", gain=COSTLY, may_decline=True)
def reverse_sequence(x: Tensor, lengths: Tensor, *, seq_dim: int, batch_dim: int) -> Tensor:
    order = [batch_dim, seq_dim, *(axis for axis in range(x.rank) if axis not in (batch_dim, seq_dim))]
    rows = moves.transpose(x, order)
    require_shape(lengths, rows.shape[:1])
    times, ends = count_up(rows.shape[1]), expand_dims(cast(lengths, INT64), 1)
    sources = select(less(times, ends), subtract(subtract(ends, 1), times), times)
    reversed_rows = moves.gather(rows, select(less(ends, 0), -1, sources), 1, 1)
    return moves.transpose(reversed_rows, [order.index(axis) for axis in range(x.rank)])


@move("OneHot", static="depth", gain=COSTLY)
def one_hot(indices: Tensor, depth: int, on_value: Tensor, off_value: Tensor, *, axis: int) -> Tensor:
    axis %= indices.rank + 1
    classes = reshape(count_up(depth), (depth,) + (1,) * (indices.rank - axis))
    return select(equal(expand_dims(cast(indices, INT64), axis), classes), on_value, off_value)


@lowering("Bucketize", dtypes=frozenset({"float32"}), gain=COSTLY)
def bucketize(x: Tensor, *, boundaries: list[float]) -> Tensor:
    require(0 < len(boundaries) <= _MOST_BOUNDARIES, "there are too many boundaries to compare with each")
    limits = reshape(constant(boundaries, FLOAT32), (len(boundaries),) + (1,) * x.rank)
    above = reduce_axes("sum", cast(less(x, limits), FLOAT32), [0])
    return reshape(cast(subtract(len(boundaries), above), INT32), x.shape)


@move("MatrixBandPart", static="num_lower num_upper", gain=COSTLY)
def band_part(x: Tensor, lower: int, upper: int) -> Tensor:
    rows, columns = x.shape[-2:]
    require(lower <= rows and upper <= columns, "the band is wider than the matrix")
    below = subtract(expand_dims(count_up(rows), 1), count_up(columns))
    is_kept = constant(True)
    if lower >= 0:
        is_kept = apply("less_equal", below, lower)
    if upper >= 0:
        is_kept = minimum(is_kept, apply("less_equal", -upper, below))
    return select(is_kept, x, 0)


def largest(x: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Their values and positions, along the last axis. A NaN makes the run decline."""
    length = x.shape[-1]
    require(k <= length < 1 << 31, "there are fewer than k elements")
    rows = math.prod(x.shape[:-1])
    top = make("top_k", [contiguous(reshape(x, (rows, length)))], FLOAT32, (rows, k))
    values = Tensor("output", [top], FLOAT32, top.shape, port=0)
    positions = Tensor("output", [top], INT32, top.shape, port=1)
    return reshape(values, (*x.shape[:-1], k)), reshape(positions, (*x.shape[:-1], k))


@lowering("TopKV2", static="k", gain=HEAVY, exact=True)
def top_k(x: Tensor, k: int, *, index_type: DType = INT32) -> tuple[Tensor, Tensor]:
    require(index_type in (INT32, INT64), "only indices of 32 or 64 bits have a lowering")
    values, positions = largest(x, k)
    return values, cast(positions, index_type)


lowering("TopK", gain=HEAVY, exact=True)(lambda x, *, k: top_k(x, k))


def _position_of_extreme(x: Tensor, axis: Any, output_type: DType, combiner: str) -> Tensor:
    require(output_type in (INT32, INT64), "only indices of 32 or 64 bits have a lowering")
    rows = move_axis(x, axis_of(axis, x.rank), -1)
    if x.dtype == FLOAT32:
        _, positions = largest(rows if combiner == "maximum" else apply("negative", rows), 1)
    else:
        length, last = rows.shape[-1], [rows.rank - 1]
        is_extreme = equal(rows, reduce_axes(combiner, rows, last))
        positions = reduce_axes("minimum", select(is_extreme, count_up(length), length), last)
    return reshape(cast(positions, output_type), rows.shape[:-1])


@lowering("ArgMax", dtypes=NUMBERS, static="dimension", gain=COSTLY)
def arg_max(x: Tensor, axis: Any, *, output_type: DType) -> Tensor:
    return _position_of_extreme(x, axis, output_type, "maximum")


@lowering("ArgMin", dtypes=NUMBERS, static="dimension", gain=COSTLY)
def arg_min(x: Tensor, axis: Any, *, output_type: DType) -> Tensor:
    return _position_of_extreme(x, axis, output_type, "minimum")

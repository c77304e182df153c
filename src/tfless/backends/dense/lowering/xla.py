"""Lowerings of XLA's products, windows, slices and gathers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from string import ascii_letters
from typing import Any

from tfless.backends.dense.ir import moves, windows
from tfless.backends.dense.ir.arithmetic import (
    add,
    cast,
    count_up,
    equal,
    maximum,
    minimum,
    multiply,
    select,
    subtract,
)
from tfless.backends.dense.ir.making import constant, view
from tfless.backends.dense.ir.moves import narrow, require, require_shape, reshape, subscript, transpose
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.products import einsum
from tfless.backends.dense.lowering.table import COSTLY, HEAVY, lowering, move
from tfless.ir.dtypes import BOOL, FLOAT32, INT32, INT64, DType, is_float
from tfless.kernels.nn.windows import Span
from tfless.kernels.xla.dimensions import (
    WindowAxis,
    convolution_axes,
    dot_axes,
    indexing_axes,
    inverse,
    other_axes,
    picked,
    window_axes,
)

_MOST_WINDOW_AXES = 3
_MOST_TAPS = 1 << 12
"""A pool adds its taps in one running sum, which would drift over more."""
_MOST_MAPPED_TAPS = 16
_STILL = WindowAxis(size=1, stride=1, low=0, high=0, base_dilation=1, window_dilation=1)

lowering("XlaEinsum", gain=HEAVY)(lambda a, b, *, equation: einsum([a, b], equation=equation))


def _require_floats(lhs: Tensor, rhs: Tensor, result: DType) -> None:
    require(lhs.dtype == rhs.dtype == FLOAT32 and is_float(result), "only a product of floats has a lowering")


@lowering("XlaDot", "XlaDotV2", gain=HEAVY)
def dot(
    lhs: Tensor, rhs: Tensor, *, dimension_numbers: str, preferred_element_type: DType = FLOAT32
) -> Tensor:
    _require_floats(lhs, rhs, preferred_element_type)
    require(lhs.rank + rhs.rank <= len(ascii_letters), "there are too many axes")
    axes = dot_axes(dimension_numbers)
    lhs_free, rhs_free = axes.free_axes(lhs.rank, rhs.rank)
    left, right = list(ascii_letters[: lhs.rank]), list(ascii_letters[lhs.rank :][: rhs.rank])
    for own, partner in zip(axes.rhs_batch + axes.rhs_contracting, axes.lhs_batch + axes.lhs_contracting):
        right[own] = left[partner]
    output = picked(left, axes.lhs_batch + lhs_free) + picked(right, rhs_free)
    return einsum([lhs, rhs], equation=f"{''.join(left)},{''.join(right)}->{''.join(output)}")


def _padded(x: Tensor, filler: Tensor, paddings: Sequence[tuple[int, int, int]]) -> Tensor:
    """`paddings` has for each axis the margins, which may be negative, and the gap between elements."""
    for axis, (_, _, gap) in enumerate(paddings):
        if gap:
            x = _spread(x, filler, axis, gap)
    x = moves.pad(x, [(max(low, 0), max(high, 0)) for low, high, _ in paddings], filler)
    for axis, (low, high, _) in enumerate(paddings):
        if low < 0 or high < 0:
            x = narrow(x, axis, -min(low, 0), x.shape[axis] + min(low, 0) + min(high, 0))
    require(all(size > 0 for size in x.shape), "nothing is left")
    return x


def _spread(x: Tensor, filler: Tensor, axis: int, gap: int) -> Tensor:
    """Puts `gap` fillers between neighbours."""
    require(gap > 0, "a gap is negative")
    margins = [(0, gap if other == axis + 1 else 0) for other in range(x.rank + 1)]
    length = x.shape[axis] * (gap + 1)
    groups = moves.pad(moves.expand_dims(x, axis + 1), margins, filler)
    return narrow(reshape(groups, (*x.shape[:axis], length, *x.shape[axis + 1 :])), axis, 0, length - gap)


@move("XlaPad", static="padding_low padding_high padding_interior")
def pad(x: Tensor, filler: Tensor, lows: list[int], highs: list[int], gaps: list[int]) -> Tensor:
    return _padded(x, filler, list(zip(lows, highs, gaps)))


def _spans(x: Tensor, window: Sequence[WindowAxis]) -> list[Span]:
    require(0 < len(window) <= _MOST_WINDOW_AXES, "only a window of one to three axes has a lowering")
    spans = [axis.span(length) for axis, length in zip(window, x.shape[1:])]
    require(all(span.positions > 0 for span in spans), "the window does not fit")
    return spans


@lowering(
    "XlaConv",
    "XlaConvV2",
    static="window_strides padding lhs_dilation rhs_dilation feature_group_count",
    gain=HEAVY,
)
def convolution(
    lhs: Tensor,
    rhs: Tensor,
    *steps: Any,
    dimension_numbers: str,
    preferred_element_type: DType = FLOAT32,
    batch_group_count: int = 1,
) -> Tensor:
    _require_floats(lhs, rhs, preferred_element_type)
    require(batch_group_count == 1, "groups of the batch have no lowering")
    orders = convolution_axes(dimension_numbers)
    x, filters = transpose(lhs, orders.lhs), transpose(rhs, orders.rhs)
    strides, padding, lhs_dilation, rhs_dilation, groups = steps
    require(x.shape[-1] == filters.shape[-2] * groups, "the groups do not fit")
    window = window_axes(filters.shape[:-2], strides, padding, lhs_dilation, rhs_dilation)
    if not all(axis.only_adds_margins for axis in window):
        x = _padded(x, constant(0, FLOAT32), [(0, 0, 0), *(axis.padding for axis in window), (0, 0, 0)])
        window = [axis.without_padding() for axis in window]
    return transpose(windows.convolution(x, filters, _spans(x, window)), inverse(orders.output))


@lowering("_XlaPool", static="sizes strides base_dilations window_dilations padding", gain=HEAVY)
def pool(x: Tensor, initial: Tensor, *steps: Any, combiner: str) -> Tensor:
    """The axes along which the window does nothing become the batch and the channels."""
    sizes, strides, base_dilations, window_dilations, padding = steps
    window = window_axes(sizes, strides, padding, base_dilations, window_dilations)
    require(combiner in ("Add", "AddV2", "Maximum"), f"a pool by {combiner} has no lowering")
    require(all(axis.only_adds_margins for axis in window), "a pool that spreads or cuts has no lowering")
    require(math.prod(sizes) <= _MOST_TAPS, "the window is too large")
    moving = [place for place, axis in enumerate(window) if axis != _STILL]
    still = [place for place, axis in enumerate(window) if axis == _STILL]
    order = still[:1] + moving + still[1:]
    batch, channels = picked(x.shape, still[:1]), picked(x.shape, still[1:])
    x = reshape(transpose(x, order), (math.prod(batch), *picked(x.shape, moving), math.prod(channels)))
    spans = _spans(x, picked(window, moving))
    pooled = _max_pool(x, spans) if combiner == "Maximum" else windows.pool("sum", x, spans)
    pooled = maximum(pooled, initial) if combiner == "Maximum" else add(pooled, initial)
    return transpose(reshape(pooled, (*batch, *pooled.shape[1:-1], *channels)), inverse(order))


def _max_pool(x: Tensor, spans: Sequence[Span]) -> Tensor:
    """The engine's own pool never gives minus infinity, so this one is a map. It too passes over NaN."""
    lowest = constant(-math.inf, FLOAT32)
    x = select(equal(x, x), x, lowest)
    for axis, span in enumerate(spans, start=1):
        require(span.size <= _MOST_MAPPED_TAPS, "the window is too large")
        margins = [(span.before, span.after) if other == axis else (0, 0) for other in range(x.rank)]
        padded = moves.pad(x, margins, lowest)
        layouts = [
            padded.layout.sliced(axis, tap * span.dilation, span.positions, span.stride)
            for tap in range(span.size)
        ]
        x = reduce(maximum, [view(padded.base, layout) for layout in layouts])
    return x


def _clamped(start: Tensor, length: int, size: int) -> Tensor:
    require(size <= length, "a slice is larger than its tensor")
    return minimum(maximum(cast(start, INT64), 0), length - size)


def _partial_axes(x: Tensor, starts: Tensor, sizes: Sequence[int]) -> Iterator[tuple[int, Tensor]]:
    """Each axis of which a slice may take only a part, with its start there."""
    require_shape(starts, (x.rank,))
    for axis, (length, size) in enumerate(zip(x.shape, sizes, strict=True)):
        if size != length:
            yield axis, _clamped(subscript(starts, axis), length, size)


@move("XlaDynamicSlice", static="size_indices", gain=COSTLY)
def dynamic_slice(x: Tensor, starts: Tensor, sizes: list[int]) -> Tensor:
    for axis, start in list(_partial_axes(x, starts, sizes)):
        require(sizes[axis] > 0, "the slice is empty")
        if start.is_constant:
            x = narrow(x, axis, start.scalar, sizes[axis])
        else:
            x = moves.gather(x, add(count_up(sizes[axis]), start), axis)
    return x


@move("XlaDynamicUpdateSlice", gain=COSTLY)
def dynamic_update_slice(x: Tensor, update: Tensor, starts: Tensor) -> Tensor:
    """The update is stretched to the whole shape, and chosen where it belongs."""
    require(x.dtype in (FLOAT32, INT32, INT64, BOOL), "the engine cannot choose among such numbers")
    is_inside = constant(True)
    for axis, start in list(_partial_axes(x, starts, update.shape)):
        size = update.shape[axis]
        offsets = subtract(count_up(x.shape[axis]), start)
        nearest = minimum(maximum(offsets, 0), size - 1)
        if size != 1:
            update = moves.gather(update, nearest, axis)
        along_axis = (x.shape[axis],) + (1,) * (x.rank - axis - 1)
        is_inside = minimum(is_inside, reshape(equal(offsets, nearest), along_axis))
    return select(is_inside, update, x)


@move("XlaGather", static="slice_sizes", gain=COSTLY)
def gather(x: Tensor, indices: Tensor, sizes: list[int], *, dimension_numbers: str) -> Tensor:
    """For slices that are one element along each indexed axis, as an embedding's rows are."""
    axes = indexing_axes(dimension_numbers)
    indexed, others = axes.indexed_axes, other_axes(x.rank, axes.indexed_axes)
    require(
        bool(indexed) and not axes.operand_batch_axes, "only a gather by its indices alone has a lowering"
    )
    require(all(sizes[axis] == 1 for axis in indexed), "a slice is longer than 1 along an indexed axis")
    require(all(size > 0 for size in sizes), "a slice is empty")
    vectors = moves.expand_dims(indices, -1) if axes.vector_axis == indices.rank else indices
    vectors = moves.move_axis(vectors, axes.vector_axis, 0)
    rows = constant(0, INT64)
    for entry, axis in enumerate(indexed):
        rows = add(multiply(rows, x.shape[axis]), _clamped(subscript(vectors, entry), x.shape[axis], 1))
    for axis in others:
        x = narrow(x, axis, 0, sizes[axis])
    row_count = math.prod(picked(x.shape, indexed))
    table = reshape(transpose(x, indexed + others), (row_count, *picked(sizes, others)))
    slices = reshape(moves.gather(table, rows), (*rows.shape, *picked(sizes, axes.kept_axes(x.rank))))
    return transpose(slices, inverse(axes.batch_first(slices.rank)))

"""Rearranging tensors. Whatever can be is a view, which costs nothing."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.making import make, view
from tfless.backends.dense.ir.tensors import Tensor, Unsupported
from tfless.ir.sizes import hint_of, same, slice_bounds


def require(condition: bool, fault: str) -> None:
    """For what makes the kernel fail. With symbols, this leaves the guard that keeps such sizes out."""
    if not condition:
        raise Unsupported(fault)


def require_shape(x: Tensor, shape: Sequence[int]) -> None:
    require(x.rank == len(shape) and x.shape == tuple(shape), "the shapes do not agree")


def assemble(parts: Sequence[Tensor], regions: Sequence[Layout], shape: Sequence[int]) -> Tensor:
    """Each part fills its region in row-major order, whatever their shapes."""
    return make("assemble", parts, parts[0].dtype, shape, regions=list(regions))


def copy(x: Tensor) -> Tensor:
    """A tensor of its own with the same elements."""
    whole = Layout.contiguous(x.shape)
    region = _where_base_goes(x, whole)
    return assemble([x], [whole], x.shape) if region is None else assemble([x.base], [region], x.shape)


def _where_base_goes(x: Tensor, target: Layout) -> Layout | None:
    """Where its base's rows go, if x only reorders them. Their producer can then write them there."""
    layout = x.layout
    if x.op != "view" or x.base.is_known or not same(x.count, x.base.count):
        return None
    order = sorted(range(x.rank), key=lambda axis: -hint_of(layout.strides[axis]))
    region = target.permuted(order)
    has_whole_rows = all(same(stride, 1) for _, stride in region.runs()[-1:])
    return region if has_whole_rows and layout.permuted(order).is_all_of(x.base.count) else None


def contiguous(x: Tensor) -> Tensor:
    """The result may still be a view, with an offset."""
    if x.op != "view" or x.layout.is_contiguous():
        return x
    if x.copy is None:
        x.copy = copy(x)
    return x.copy


def reshape(x: Tensor, shape: Sequence[int]) -> Tensor:
    if any(size == 0 for size in shape):
        return view(x.base, Layout.contiguous(shape))
    layout = x.layout.reshaped(shape)
    if layout is None:
        x = contiguous(x)
        layout = x.layout.with_axes(Layout.contiguous(shape).axes())
    return view(x.base, layout)


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    return view(x.base, x.layout.permuted(order))


def move_axis(x: Tensor, source: int, target: int) -> Tensor:
    order = list(range(x.rank))
    order.insert(target % x.rank, order.pop(source))
    return transpose(x, order)


def broadcast_to(x: Tensor, shape: Sequence[int]) -> Tensor:
    return view(x.base, x.layout.broadcast_to(shape))


def expand_dims(x: Tensor, axis: int) -> Tensor:
    axis %= x.rank + 1
    shape = (*x.shape[:axis], 1, *x.shape[axis:])
    if x.op == "pad" and "margins" in x.attrs:  # so that a convolution along one axis still sees the padding
        margins = x.attrs["margins"]
        return pad(expand_dims(x.inputs[0], axis), [*margins[:axis], (0, 0), *margins[axis:]], x.inputs[1])
    return reshape(x, shape)


def narrow(x: Tensor, axis: int, start: int, count: int) -> Tensor:
    require(start >= 0 and count >= 0 and start + count <= x.shape[axis], "a slice is out of range")
    return view(x.base, x.layout.sliced(axis, start, count))


def flip(x: Tensor, axis: int) -> Tensor:
    return view(x.base, x.layout.sliced(axis, x.shape[axis] - 1, x.shape[axis], -1))


def indexed_layout(layout: Layout, index: Sequence[Any]) -> Layout:
    """For a basic NumPy index: integers, slices, None and an ellipsis."""
    remaining = layout.axes()
    skipped = len(remaining) - sum(item is not None and item is not ... for item in index)
    axes, offset = [], layout.offset
    for item in index:
        if item is None:
            axes.append((1, 0))
        elif item is ...:
            axes += remaining[:skipped]
            del remaining[:skipped]
        elif isinstance(item, slice):
            length, stride = remaining.pop(0)
            start, count, step = slice_bounds(item, length)
            axes.append((count, stride * step))
            offset += start * stride
        else:
            length, stride = remaining.pop(0)
            require(-length <= item < length, "an index is out of range")
            offset += (item + length if item < 0 else item) * stride
    return layout.with_axes(axes + remaining)._replace(offset=offset)


def subscript(x: Tensor, *index: Any) -> Tensor:
    return view(x.base, indexed_layout(x.layout, index))


def each_row(rows: Tensor) -> Tensor:
    """In a loop, the row that has the trip's number."""
    (_, stride), *axes = rows.layout.axes()
    return view(rows.base, rows.layout.with_axes(axes)._replace(per_trip=stride))


def concatenate(parts: Sequence[Tensor], axis: int) -> Tensor:
    first = parts[0].shape
    for part in parts:
        require_shape(part, (*first[:axis], part.shape[axis], *first[axis + 1 :]))
    parts = [part for part in parts if part.shape[axis] != 0] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    shape = (*first[:axis], sum(part.shape[axis] for part in parts), *first[axis + 1 :])
    whole, regions, start = Layout.contiguous(shape), [], 0
    for part in parts:
        regions.append(whole.sliced(axis, start, part.shape[axis]))
        start += part.shape[axis]
    return make("assemble", parts, parts[0].dtype, shape, regions=regions, axis=axis)


def stack(parts: Sequence[Tensor], axis: int) -> Tensor:
    axis %= parts[0].rank + 1
    return concatenate([expand_dims(part, axis) for part in parts], axis)


def pad(x: Tensor, margins: Sequence[Sequence[int]], filler: Tensor) -> Tensor:
    """`margins` has a pair for each axis, and `filler` is a scalar."""
    require(all(margin >= 0 for pair in margins for margin in pair), "a padding is negative")
    if not is_padded(margins):
        return x
    shape = [before + size + after for size, (before, after) in zip(x.shape, margins, strict=True)]
    region = Layout.contiguous(shape)
    for axis, (before, _) in enumerate(margins):
        region = region.sliced(axis, before, x.shape[axis])
    return make("pad", [x, filler], x.dtype, shape, region=region, margins=list(margins))


def is_padded(margins: Sequence[Sequence[int]]) -> bool:
    """A symbol counts as padding, whatever its hint."""
    return not all(type(margin) is int and margin == 0 for pair in margins for margin in pair)


def gather(x: Tensor, indices: Tensor, axis: int = 0, batch_dims: int = 0) -> Tensor:
    """An index out of range makes the run decline."""
    shape = (*x.shape[:axis], *indices.shape[batch_dims:], *x.shape[axis + 1 :])
    if indices.rank == 0 and indices.is_constant:
        return reshape(narrow(x, axis, indices.scalar, 1), shape)
    batch = math.prod(x.shape[:batch_dims])
    outer = math.prod(x.shape[batch_dims:axis])
    inner = math.prod(x.shape[axis + 1 :])
    count = math.prod(indices.shape[batch_dims:])
    table = contiguous(reshape(x, (batch, outer, x.shape[axis], inner)))
    picks = contiguous(reshape(indices, (batch, count)))
    return reshape(make("gather", [table, picks], x.dtype, (batch, outer, count, inner)), shape)

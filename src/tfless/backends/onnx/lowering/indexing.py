"""Slices, splits and gathers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from tfless.backends.onnx.lowering.array import single
from tfless.backends.onnx.lowering.table import FREE, lowering
from tfless.backends.onnx.terms import (
    END,
    Require,
    Term,
    Unsupported,
    axis_in,
    cast,
    entries_of,
    equal,
    int64s,
    known,
    size_of,
    squeeze,
    take,
    unsqueeze,
    vector,
    where,
    window,
)
from tfless.ir.dtypes import INT32, INT64


def cut(x: Term, axis: int, start: Term | None, stop: Term | None, step: int, require: Require) -> Term:
    """`x[start:stop:step]` on one axis."""
    if all(bound is None or bound.value is not None for bound in (start, stop)):
        result = window(x, {axis: slice(start and known(start), stop and known(stop), step)})
    elif step < 0:
        raise Unsupported("ONNX clamps the start of a backward slice differently")
    else:
        bounds = [vector([bound]) for bound in (start or 0, stop or END, axis, step)]
        result = Term("DynamicSlice", [x, *bounds], x.dtype, (*x.shape[:axis], None, *x.shape[axis + 1 :]))
    if result is not x:
        require(size_of(result, axis) > 0)
    return result


def row(x: Term, axis: int, index: Term) -> Term:
    """`x[index]` on one axis."""
    size = x.shape[axis]
    if size is None or index.value is None:
        return take(x, index, axis)
    start = range(size)[known(index)]
    return squeeze(window(x, {axis: slice(start, start + 1)}), [axis])


@lowering("StridedSlice", static="begin end strides", gain=FREE)
def strided_slice(
    x: Term,
    begin: Term,
    end: Term,
    strides: Term,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
    require: Require,
) -> Term:
    steps = known(strides)
    indexed = sum(not (ellipsis_mask | new_axis_mask) >> i & 1 for i in range(len(steps)))
    skipped, axis = x.rank - indexed, 0
    for i, (start, stop, step) in enumerate(zip(entries_of(begin), entries_of(end), steps)):
        if ellipsis_mask >> i & 1:
            axis += skipped
        elif new_axis_mask >> i & 1:
            x, axis = unsqueeze(x, [axis]), axis + 1
        elif shrink_axis_mask >> i & 1:
            if begin_mask >> i & 1 or step != 1:
                raise Unsupported("a single index has a mask or a stride")
            x = row(x, axis, start)
        else:
            bounds = None if begin_mask >> i & 1 else start, None if end_mask >> i & 1 else stop
            x, axis = cut(x, axis, *bounds, step, require), axis + 1
    return x


@lowering("Slice", static="begin size", gain=FREE)
def slice_of(x: Term, begin: Term, size: Term, *, require: Require) -> Term:
    for axis, (start, count) in enumerate(zip(entries_of(begin), entries_of(size))):
        require(start >= 0)
        if count.value == -1:
            x = cut(x, axis, start, None, 1, require)
        else:
            require((count > 0) & (count <= size_of(x, axis) - start))
            x = cut(x, axis, start, start + count, 1, require)
    return x


def _pieces(x: Term, axis: int, sizes: Sequence[int], require: Require) -> list[Term]:
    require(equal(size_of(x, axis), sum(sizes)))
    return [window(x, {axis: slice(stop - size, stop)}) for size, stop in zip(sizes, accumulate(sizes))]


def _known_size(x: Term, axis: int) -> int:
    if (size := x.shape[axis]) is None:
        raise Unsupported("the size of the axis to split is not known")
    return size


@lowering("Split", static="split_dim")
def split(axis: Term, x: Term, *, num_split: int, require: Require) -> list[Term]:
    along = axis_in(single(axis), x.rank)
    return _pieces(x, along, [_known_size(x, along) // num_split] * num_split, require)


@lowering("SplitV", static="size_splits split_dim")
def split_v(x: Term, size_splits: Term, axis: Term, *, require: Require) -> list[Term]:
    along, sizes = axis_in(single(axis), x.rank), known(size_splits)
    if -1 in sizes:
        sizes[sizes.index(-1)] = _known_size(x, along) - sum(sizes) - 1
    return _pieces(x, along, sizes, require)


@lowering("Unpack")
def unpack(x: Term, *, num: int, axis: int, require: Require) -> list[Term]:
    axis = axis_in(axis, x.rank)
    require(equal(size_of(x, axis), num))
    return [row(x, axis, int64s(index)) for index in range(num)]


def _from_start(indices: Term) -> Term:
    """Turn negative indices, which ONNX counts from the end, into ones that it refuses."""
    if indices.dtype == INT32:
        return cast(cast(indices, np.dtype(np.uint32)), INT64)
    indices = cast(indices, INT64)
    return where(indices < 0, END, indices)


@lowering("Gather")
def gather(params: Term, indices: Term) -> Term:
    return take(params, _from_start(indices))


@lowering("GatherV2", static="axis")
def gather_v2(params: Term, indices: Term, axis: Term, *, batch_dims: int, require: Require) -> Term:
    along = axis_in(single(axis), params.rank)
    if batch_dims == 0:
        return take(params, _from_start(indices), along)
    if batch_dims != along:
        raise Unsupported("the axis does not follow the batch dimensions")
    for batch_axis in range(batch_dims):
        require(equal(size_of(params, batch_axis), size_of(indices, batch_axis)))
    return _gather_nd(params, unsqueeze(indices, [indices.rank]), batch_dims)


@lowering("GatherNd")
def gather_nd(params: Term, indices: Term) -> Term:
    return _gather_nd(params, indices, 0)


def _gather_nd(params: Term, indices: Term, batch_dims: int) -> Term:
    shape = (*indices.shape[:-1], *params.shape[batch_dims + _known_size(indices, -1) :])
    return Term("GatherND", [params, _from_start(indices)], params.dtype, shape, batch_dims=batch_dims)

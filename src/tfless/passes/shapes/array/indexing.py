"""Shape rules of the ops that slice, gather, scatter or search."""

from __future__ import annotations

from typing import Any

from tfless.ir.facts import Dim, Fact, Shape, element_count, refine
from tfless.ir.sizes import slice_bounds
from tfless.kernels.array.slicing import Index, SliceMasks, index_from_lists
from tfless.kernels.checks import axis_index, require
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import (
    Dims,
    at_least,
    entries_of,
    integer,
    ranked,
    replaced,
    same_as_first,
    shape_from,
    size_from,
    unknown_sizes,
    with_entries,
)

shape_rule(
    "Reverse", "ReverseV2", "ReverseSequence", "Roll", "TensorStridedSliceUpdate", "TensorScatterUpdate",
    "TensorScatterAdd", "TensorScatterSub", "TensorScatterMin", "TensorScatterMax", "ScatterNdNonAliasingAdd",
    "InplaceUpdate", "InplaceAdd", "InplaceSub", "Bucketize",
)(same_as_first)  # fmt: skip
shape_rule("BoostedTreesBucketize")(lambda features, boundaries: [(x.shape or (None,))[:1] for x in features])
shape_rule("ScatterNd")(lambda indices, updates, shape: shape_from(shape))

_UNKNOWN = "?"
"""In an index, a position that is not constant."""


def _partial_index(begin: Dims, end: Dims, strides: Dims, masks: SliceMasks) -> Index:
    # A range with an unknown stride is as unknown as one with an unknown start.
    vague = sum(1 << at for at, step in enumerate(strides) if step is None)
    return index_from_lists(
        [_UNKNOWN if start is None or vague >> at & 1 else start for at, start in enumerate(begin)],
        [_UNKNOWN if stop is None else stop for stop in end],
        [1 if step is None else step for step in strides],
        masks._replace(begin_mask=masks.begin_mask & ~vague),
    )


def _is_constant(item: Any) -> bool:
    return _UNKNOWN not in ((item.start, item.stop) if isinstance(item, slice) else (item,))


def indexed_shape(shape: Dims, index: Index) -> Dims:
    """The shape of `x[index]`, for a basic NumPy index."""
    skipped = len(shape) - sum(item is not None and item is not ... for item in index)
    require(skipped >= 0, f"the slice has too many indices for rank {len(shape)}")
    remaining = iter(shape)
    sizes: list[Dim] = []
    for item in index:
        if item is None:
            sizes.append(1)
        elif item is ...:
            sizes.extend(next(remaining) for _ in range(skipped))
        else:
            size = next(remaining)
            known = size is not None and _is_constant(item)
            if isinstance(item, slice):
                sizes.append(slice_bounds(item, size or 0)[1] if known else None)
            elif known:
                axis_index(item, size or 0, "an index")
    return (*sizes, *remaining)


@shape_rule("StridedSlice")
def strided_slice(
    x: Fact,
    begin: Fact,
    end: Fact,
    strides: Fact,
    *,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    new_axis_mask: int,
    shrink_axis_mask: int,
) -> Fact | Shape:
    given = [part.integers() for part in (begin, end, strides)]
    length = next((len(part) for part in given if part is not None), None)
    if x.shape is None or length is None:
        return None
    starts, stops, steps = ((None,) * length if part is None else part for part in given)
    masks = SliceMasks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    index = _partial_index(starts, stops, steps, masks)
    shape = indexed_shape(x.shape, index)
    entries = entries_of(x)
    if entries is None or not all(map(_is_constant, index)):
        return shape
    item = next((item for item in index if item is not None and item is not ...), slice(None))
    return with_entries(x.dtype, shape, entries[item] if isinstance(item, slice) else [entries[item]])


@shape_rule("Slice")
def slice_(x: Fact, begin: Fact, size: Fact) -> Fact | Shape:
    starts, counts = begin.integers(), size.integers()
    if counts is None:
        return unknown_sizes(x.rank)
    starts = (None,) * len(counts) if starts is None else starts
    require(len(starts) == len(counts), "begin and size must have one length")
    sizes = []
    for start, count, limit in zip(starts, counts, ranked(x, len(counts), "input")):
        if count == -1:
            count = None if start is None or limit is None else limit - start
        require((start or 0) >= 0 and (count or 0) >= 0, "the slice starts before or after the input")
        require(limit is None or (start or 0) + (count or 0) <= limit, "the slice ends after the input")
        sizes.append(count)
    entries = entries_of(x)
    if entries is None or len(sizes) != 1 or None in (starts[0], sizes[0]):
        return tuple(sizes)
    return with_entries(x.dtype, tuple(sizes), entries[starts[0] :][: sizes[0]])


def _gathered(params: Fact, indices: Fact, axis: int | None, batch_dims: int) -> Fact | Shape:
    if params.shape is None or indices.shape is None:
        return None
    batch_rank = batch_dims + len(indices.shape) if batch_dims < 0 else batch_dims
    require(0 <= batch_rank <= len(indices.shape), f"batch_dims is {batch_dims}, but indices are {indices}")
    if axis is None:
        return unknown_sizes(len(params.shape) + len(indices.shape) - batch_rank - 1)
    axis = axis_index(axis, len(params.shape))
    require(batch_rank <= axis, "batch_dims must not be above the axis")
    batch = refine(params.shape[:batch_rank], indices.shape[:batch_rank]) or ()
    shape = batch + replaced(params.shape, axis, *indices.shape[batch_rank:])[batch_rank:]
    entries, picks = entries_of(params), entries_of(indices)
    if entries is None or picks is None:
        return shape
    require(all(at is None or 0 <= at < len(entries) for at in picks), "an index is out of range")
    return with_entries(params.dtype, shape, [None if at is None else entries[at] for at in picks])


@shape_rule("GatherV2")
def gather(params: Fact, indices: Fact, axis: Fact, *, batch_dims: int) -> Fact | Shape:
    at_least(params, 1, "params")
    return _gathered(params, indices, integer(axis), batch_dims)


shape_rule("Gather")(lambda params, indices: _gathered(params, indices, 0, 0))


@shape_rule("GatherNd")
def gather_nd(params: Fact, indices: Fact) -> Shape:
    shape, index_shape = at_least(params, 1, "params"), at_least(indices, 1, "indices")
    if shape is None or index_shape is None or (depth := index_shape[-1]) is None:
        return None
    require(depth <= len(shape), "indices have more coordinates than params has axes")
    return index_shape[:-1] + shape[depth:]


shape_rule("Where")(lambda condition: (None, condition.rank))


@shape_rule("OneHot")
def one_hot(indices: Fact, depth: Fact, on_value: Fact, off_value: Fact, *, axis: int) -> Shape:
    size = size_from(depth, "depth")
    if indices.shape is None:
        return None
    axis = axis_index(axis, len(indices.shape) + 1)
    return (*indices.shape[:axis], size, *indices.shape[axis:])


@shape_rule("UnravelIndex")
def unravel_index(indices: Fact, dims: Fact) -> Shape:
    return None if indices.shape is None else ranked(dims, 1, "dims") + indices.shape


def _unique(x: Fact, axis: Fact | None = None) -> tuple[Shape, Shape]:
    if axis is None or element_count(axis.shape) == 0:
        return (None,), ranked(x, 1, "x")
    if x.shape is None or (position := integer(axis)) is None:
        return unknown_sizes(x.rank), (None,)
    position = axis_index(position, len(x.shape))
    return replaced(x.shape, position, None), (x.shape[position],)


shape_rule("Unique", "UniqueV2")(_unique)
shape_rule("UniqueWithCounts", "UniqueWithCountsV2")(lambda *inputs: (*_unique(*inputs), (None,)))
shape_rule("ListDiff")(lambda x, y: ((None,), (None,)))


def _top(x: Fact, k: Dim) -> tuple[Shape, Shape]:
    shape = at_least(x, 1, "input")
    if shape is None:
        return None, None
    require(k is None or shape[-1] is None or k <= shape[-1], f"{x} has fewer than {k} columns")
    return (*shape[:-1], k), (*shape[:-1], k)


shape_rule("TopK")(lambda x, *, k: _top(x, k))
shape_rule("TopKV2")(lambda x, k: _top(x, size_from(k, "k")))


@shape_rule("NthElement")
def nth_element(x: Fact, n: Fact) -> Shape:
    shape = at_least(x, 1, "input")
    return None if shape is None else shape[:-1]


@shape_rule("InTopK", "InTopKV2")
def in_top_k(predictions: Fact, targets: Fact, *k: Fact) -> Shape:
    return refine(ranked(predictions, 2, "predictions")[:1], ranked(targets, 1, "targets"))


shape_rule("LowerBound", "UpperBound")(lambda sorted_inputs, values: ranked(values, 2, "values"))

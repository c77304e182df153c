"""Functions that pick, place or search for elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.builder.operands import Output
from tfless.ir.dtypes import BOOL, FLOAT32, INT32, INT64, as_dtype
from tfless.keras.operations.arranging import unstack
from tfless.keras.operations.operands import (
    as_list,
    axes_of,
    axis_of,
    cast,
    count_up,
    move_axes,
    one_of,
    op,
    outputs_of,
    product,
    reshape,
    size_of,
    sizes_of,
    tensor,
    where,
)
from tfless.keras.operations.promotion import as_countable, promote, promote_weakly
from tfless.keras.operations.reductions import argsort, flat_unless, reduce
from tfless.keras.operations.registry import keras_op, tf_function
from tfless.keras.tensors import rank_of


@keras_op("GetItem")
def get_item(x: Output, key: Any) -> Output:
    if isinstance(key, Output) and key.dtype == BOOL:
        return boolean_mask(x, key)
    return x[tuple(as_list(key))]


@tf_function("__operators__.getitem")
def tf_get_item(x: Output, slice_spec: Any) -> Output:
    """Keras 2 writes a slice as a dict."""
    items = [
        slice(n["start"], n["stop"], n["step"]) if isinstance(n, dict) else n for n in as_list(slice_spec)
    ]
    return get_item(x, slice_spec if isinstance(slice_spec, Output) else items)


@tf_function("boolean_mask", v1=True)
def boolean_mask(x: Any, mask: Any, axis: int = 0) -> Output:
    x, mask = tensor(x, mask), cast(tensor(mask, x), BOOL)
    sizes, stop = sizes_of(x), axis + rank_of(mask)
    rows = reshape(x, [*sizes[:axis], product(sizes[axis:stop]), *sizes[stop:]])
    return op("GatherV2", rows, op("Where", reshape(mask, [-1]))[:, 0], axis)


@keras_op("Slice")
def cut(inputs: Output, start_indices: Any, shape: Any) -> Output:
    return op("Slice", inputs, start_indices, shape)


@tf_function("strided_slice")
def strided_slice(x: Output, begin: Any, end: Any, strides: Any = None, **masks: int) -> Output:
    steps = op("OnesLike", tensor(begin, x)) if strides is None else strides
    return op("StridedSlice", x, begin, end, steps, **masks)


@keras_op("SliceUpdate")
def update_slice(inputs: Any, start_indices: Any, updates: Any) -> Output:
    """A start that would put the updates past the edge is moved back."""
    inputs, updates = promote(inputs, updates)
    room = op("Shape", inputs) - op("Shape", updates)
    before = op("Maximum", op("Minimum", cast(tensor(start_indices, inputs), INT32), room), 0)
    margins = op("Pack", [before, room - before], axis=1)
    is_updated = op("Pad", op("Fill", op("Shape", updates), True), margins)
    return reshape(where(is_updated, op("Pad", updates, margins), inputs), sizes_of(inputs))


def _from_the_start(indices: Any, x: Output, axis: int) -> Output:
    indices = as_countable(tensor(indices, x))
    return where(indices < 0, indices + cast(tensor(size_of(x, axis), x), indices.dtype), indices)


@keras_op("Take")
def take(x: Any, indices: Any, axis: int | None = None) -> Output:
    x, axis = flat_unless(tensor(x, indices), axis)
    return op("GatherV2", x, _from_the_start(indices, x, axis), axis)


@keras_op("TakeAlongAxis")
def take_along_axis(x: Any, indices: Any, axis: int | None = None) -> Output:
    x, axis = flat_unless(tensor(x, indices), axis)
    rows = move_axes(x, axis, -1)
    picks = move_axes(_from_the_start(cast(tensor(indices, x), INT32), x, axis), axis, -1)
    batch = [
        op("Maximum", *(tensor(n, x) for n in pair)) for pair in zip(sizes_of(rows)[:-1], sizes_of(picks))
    ]
    rows, picks = (op("BroadcastTo", part, [*batch, size_of(part, -1)]) for part in (rows, picks))
    return move_axes(op("GatherV2", rows, picks, len(batch), batch_dims=len(batch)), -1, axis)


@tf_function("gather", v1=True)
def gather(
    params: Any, indices: Any, validate_indices: Any = None, axis: Any = None, batch_dims: int = 0
) -> Output:
    return op("GatherV2", params, indices, batch_dims if axis is None else axis, batch_dims=batch_dims)


@tf_function("nn.embedding_lookup", v1=True)
def embedding_lookup(
    params: Any, ids: Any, partition_strategy: str = "", validate_indices: bool = True
) -> Output:
    return gather(params, ids)


@tf_function("gather_nd", v1=True)
def gather_nd(params: Any, indices: Any, batch_dims: int = 0, bad_indices_policy: str = "") -> Output:
    indices = tensor(indices, params)
    outer = sizes_of(indices)[:-1]
    for axis in reversed(range(batch_dims)):
        line = reshape(count_up(outer[axis], indices), [-1] + [1] * (len(outer) - axis))
        indices = op("ConcatV2", [op("BroadcastTo", cast(line, indices.dtype), [*outer, 1]), indices], -1)
    return op("GatherNd", params, indices, bad_indices_policy=bad_indices_policy)


@keras_op("Scatter")
def scatter(indices: Any, values: Any, shape: Any) -> Output:
    return op("ScatterNd", indices, values, shape)


@keras_op("ScatterUpdate")
def scatter_update(inputs: Any, indices: Any, updates: Any, reduction: str | None = None) -> Output:
    if one_of(reduction, [None, "add", "max", "min", "mul"], "the reduction") != "mul":
        return op("TensorScatter" + (reduction or "update").title(), inputs, indices, updates)
    inputs, updates = promote(inputs, updates)
    indices = tensor(indices, inputs)
    places = sizes_of(inputs)[: -rank_of(updates) + 1 or None]
    numbers = op("GatherNd", reshape(count_up(product(places), inputs), places), indices)
    return inputs * reshape(op("UnsortedSegmentProd", updates, numbers, product(places)), sizes_of(inputs))


@keras_op("Nonzero")
def nonzero(x: Output) -> list[Output]:
    return unstack(cast(op("Where", cast(x, BOOL)), INT32), rank_of(x), axis=1)


@keras_op("Where")
def choose(condition: Any, x1: Any = None, x2: Any = None) -> Any:
    if x1 is None:
        return nonzero(condition)
    condition = cast(tensor(condition, [x1, x2]), BOOL)
    return where(condition, *promote_weakly(condition, x1, x2)[1:])


@tf_function("where")
def tf_where(condition: Any, x: Any = None, y: Any = None) -> Output:
    return op("Where", condition) if x is None else where(condition, x, y)


@tf_function("compat.v1.where")
def tf_where_by_rows(condition: Any, x: Any = None, y: Any = None) -> Output:
    return op("Where", condition) if x is None else op("Select", condition, x, y)


@tf_function("one_hot")
def tf_one_hot(
    indices: Output,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: int = -1,
    dtype: Any = None,
) -> Output:
    given = [tensor(x, indices).dtype for x in (on_value, off_value) if x is not None]
    dtype = as_dtype(dtype or (given[0] if given else FLOAT32))
    on = np.ones((), dtype) if on_value is None else on_value
    off = np.zeros((), dtype) if off_value is None else off_value
    return op("OneHot", indices, depth, on, off, axis=axis, T=dtype)


@keras_op("OneHot")
def one_hot(x: Output, num_classes: int, axis: int = -1, dtype: Any = None, sparse: bool = False) -> Output:
    one_of(sparse, [False], "sparse")
    rows = tf_one_hot(x if x.dtype == INT32 else cast(x, INT64), num_classes, dtype=dtype)
    return move_axes(rows, -1, axis)


@keras_op("MultiHot")
def multi_hot(
    inputs: Output, num_classes: int, axis: int = -1, dtype: Any = None, sparse: bool = False
) -> Output:
    rows = one_hot(inputs, num_classes, axis, sparse=sparse)
    return cast(reduce("Max", rows, min(1, rank_of(inputs) - 1)), dtype)


@keras_op("Digitize")
def digitize(x: Output, bins: Any) -> Output:
    bins, x = promote(bins, x)
    return search_sorted(bins, x, side="right")


@tf_function("searchsorted")
def tf_search_sorted(sorted_sequence: Any, values: Any, side: str = "left", out_type: Any = INT32) -> Output:
    sequence, values = promote_weakly(sorted_sequence, values)
    name = "LowerBound" if one_of(side, ["left", "right"], "the side") == "left" else "UpperBound"
    rows = [reshape(x, [-1, size_of(x, -1)]) for x in (sequence, values)]
    return reshape(op(name, *rows, out_type=out_type), sizes_of(values))


@keras_op("SearchSorted")
def search_sorted(sorted_sequence: Any, values: Any, side: str = "left") -> Output:
    values = tensor(values, sorted_sequence)
    return reshape(tf_search_sorted(sorted_sequence, reshape(values, [-1]), side), sizes_of(values))


@keras_op("IsIn")
def is_in(x1: Any, x2: Any, assume_unique: bool = False, invert: bool = False) -> Output:
    x1, x2 = promote(x1, x2)
    found = reduce("Any", op("Equal", x1[..., None], reshape(x2, [-1])), -1)
    return ~found if invert else found


@keras_op("UnravelIndex")
def unravel_index(indices: Output, shape: Sequence[int]) -> list[Output]:
    return [indices // product(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]


@keras_op("Unique")
def unique(
    x: Output,
    sorted: bool = True,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    size: int | None = None,
    fill_value: Any = None,
) -> Any:
    one_of(axis, [None], "the axis")
    flat = reshape(x, [-1])
    values, inverse, counts = outputs_of("UniqueWithCounts", flat)
    firsts = op("UnsortedSegmentMin", count_up(size_of(flat, 0), x), inverse, size_of(values, 0))
    if sorted:
        order = argsort(values)
        values, firsts, counts = (gather(column, order) for column in (values, firsts, counts))
        inverse = gather(op("InvertPermutation", order), inverse)
    if size is not None:
        margins = [[0, size - size_of(values[:size], 0)]]
        values = reshape(op("PadV2", values[:size], margins, fill_value or 0), [size])
        firsts = reshape(op("PadV2", firsts[:size], margins, 1), [size])
        counts = reshape(op("Pad", counts[:size], margins), [size])
    optional = [
        (firsts, return_index),
        (reshape(inverse, sizes_of(x)), return_inverse),
        (counts, return_counts),
    ]
    extras = [column for column, is_wanted in optional if is_wanted]
    return [values, *extras] if extras else values


@keras_op("Diagonal")
def diagonal(x: Output, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Output:
    matrices = move_axes(x, axes_of(x, [axis1, axis2]), [-2, -1])
    return op("MatrixDiagPartV3", matrices, offset, np.zeros((), x.dtype))


@keras_op("Diag")
def diag(x: Output, k: int = 0) -> Output:
    return diagonal(x, k) if axis_of(x, -1) else op("MatrixDiagV3", x, k, -1, -1, np.zeros((), x.dtype))


@keras_op("Diagflat")
def diag_flat(x: Output, k: int = 0) -> Output:
    return diag(reshape(x, [-1]), k)

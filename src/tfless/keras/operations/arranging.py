"""Functions that make tensors, change their shapes, join them or split them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless import limits
from tfless.builder.operands import Output
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import BOOL, FLOAT32, INT32, as_dtype
from tfless.keras.operations.operands import (
    Axes,
    Size,
    along,
    as_list,
    axes_of,
    cast,
    count_up,
    known_size,
    move_axes,
    normal_axis,
    one_of,
    op,
    outputs_of,
    product,
    reshape,
    size_of,
    sizes_of,
    swap_axes,
    tensor,
    transpose,
    where,
)
from tfless.keras.operations.promotion import as_float, promote, promote_weakly
from tfless.keras.operations.reductions import flat_unless, reduce
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function
from tfless.keras.tensors import rank_of, shape_of

KERAS_OPS.update(
    Moveaxis=move_axes,
    Swapaxes=swap_axes,
    Ravel=lambda x: reshape(x, [-1]),
    Reshape=lambda x, newshape: reshape(x, as_list(newshape)),
    BroadcastTo=lambda x, shape: op("BroadcastTo", x, shape),
)


@tf_function("transpose", v1=True)
def permute(x: Output, perm: Sequence[int] | None = None, conjugate: bool = False) -> Output:
    order = axes_of(x, None)[::-1] if perm is None else axes_of(x, perm)
    return op("ConjugateTranspose", x, order) if conjugate else transpose(x, order)


@keras_op("ExpandDims")
@tf_function("expand_dims", v1=True)
def expand_dims(x: Output, axis: Axes) -> Output:
    rank = rank_of(x) + len(as_list(axis))
    for position in sorted(normal_axis(n, rank) for n in as_list(axis)):
        x = op("ExpandDims", x, position)
    return x


@keras_op("Squeeze")
@tf_function("squeeze", v1=True)
def squeeze(x: Output, axis: Axes = None) -> Output:
    return op("Squeeze", x, squeeze_dims=[] if axis is None else as_list(axis))


@keras_op("Flip")
@tf_function("reverse")
def flip(x: Output, axis: Axes = None) -> Output:
    return op("ReverseV2", x, axes_of(x, axis))


KERAS_OPS.update(
    Transpose=lambda x, axes=None: permute(x, axes),
    Fliplr=partial(flip, axis=1),
    Flipud=partial(flip, axis=0),
)


@keras_op("Rot90")
def quarter_turns(array: Output, k: int = 1, axes: Sequence[int] = (0, 1)) -> Output:
    for _ in range(k % 4):
        array = swap_axes(flip(array, axes[1]), *axes)
    return array


@keras_op("Roll")
@tf_function("roll")
def roll(x: Output, shift: Any, axis: Axes = None) -> Output:
    if axis is None:
        return reshape(roll(reshape(x, [-1]), shift, 0), sizes_of(x))
    if isinstance(shift, Output):
        return op("Roll", x, shift, axis)
    return op("Roll", x, *(part.tolist() for part in np.broadcast_arrays(as_list(shift), as_list(axis))))


@keras_op("Tile")
def tile(x: Output, repeats: Any) -> Output:
    repeats = as_list(repeats)
    x = expand_dims(x, list(range(len(repeats) - rank_of(x))))
    return op("Tile", x, [1] * (rank_of(x) - len(repeats)) + repeats)


@keras_op("Repeat")
@tf_function("repeat")
def repeat(x: Any, repeats: Any, axis: int | None = None) -> Output:
    x, axis = flat_unless(tensor(x, repeats), axis)
    counts, sizes = cast(tensor(repeats, x), INT32), sizes_of(x)
    if shape_of(counts) in ((), (1,)):
        count = repeats if isinstance(repeats, int) else reshape(counts, [])
        copies = op(
            "Tile", expand_dims(x, axis + 1), [1] * (axis + 1) + [count] + [1] * len(sizes[axis + 1 :])
        )
        sizes[axis] *= count
        return reshape(copies, sizes)
    ends = op("Cumsum", counts, 0)
    length = reduce("Sum", counts) if isinstance(repeats, Output) else int(np.sum(repeats))
    return op("GatherV2", x, op("UpperBound", ends[None], count_up(length, x)[None])[0], axis)


@tf_function("pad", v1=True)
def tf_pad(x: Output, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0) -> Output:
    if one_of(mode.upper(), ["CONSTANT", "REFLECT", "SYMMETRIC"], "the mode") == "CONSTANT":
        return op("PadV2", x, paddings, constant_values)
    return op("MirrorPad", x, paddings, mode=mode.upper())


@keras_op("Pad")
def pad(x: Output, constant_values: Any = None, *, pad_width: Any, mode: str = "constant") -> Output:
    margins = np.broadcast_to(pad_width, (rank_of(x), 2)).tolist()
    return tf_pad(x, margins, mode, 0 if constant_values is None else constant_values)


@keras_op("Concatenate")
def concatenate(xs: Sequence[Any], axis: int = 0) -> Output:
    return tf_concatenate(promote(*xs), axis)


@tf_function("concat")
def tf_concatenate(values: Any, axis: int) -> Output:
    values = as_list(values)
    return values[0] if len(values) == 1 else op("ConcatV2", values, axis)


@keras_op("Append")
def append(x1: Any, x2: Any, axis: int | None = None) -> Output:
    return concatenate([flat_unless(x, axis)[0] for x in promote(x1, x2)], axis or 0)


def _stack_along(axis: int, new_axes: dict[int, list[int]], xs: Sequence[Any]) -> Output:
    """`new_axes` says which axes a tensor of too low a rank gains."""
    parts = [expand_dims(x, new_axes.get(rank_of(x), [])) for x in promote(*xs)]
    return concatenate(parts, min(axis, rank_of(parts[0]) - 1))


KERAS_OPS.update(
    Stack=lambda x, axis=0: op("Pack", promote_weakly(*x), axis=axis),
    Vstack=partial(_stack_along, 0, {}),
    Hstack=partial(_stack_along, 1, {}),
    ColumnStack=partial(_stack_along, 1, {1: [1]}),
    Dstack=partial(_stack_along, 2, {0: [0, 1, 2], 1: [0, 2], 2: [2]}),
)


@keras_op("Unstack")
@tf_function("unstack")
def unstack(x: Output, num: int | None = None, axis: int = 0) -> list[Output]:
    return outputs_of("Unpack", x, num=_count(known_size(x, axis) if num is None else num), axis=axis)


def _count(parts: int) -> int:
    limits.check(parts, limits.MAX_NODES, "parts of a tensor")
    return parts


@tf_function("split")
def tf_split(x: Output, num_or_size_splits: Any, axis: int = 0, num: int | None = None) -> list[Output]:
    if isinstance(num_or_size_splits, int):
        return outputs_of("Split", axis, x, num_split=_count(num_or_size_splits))
    lengths = tensor(num_or_size_splits, x)
    return outputs_of("SplitV", x, lengths, axis, num_split=_count(num or known_size(lengths, 0)))


@keras_op("Split")
def split(x: Output, indices_or_sections: Any, axis: int = 0) -> list[Output]:
    if isinstance(indices_or_sections, int):
        return tf_split(x, indices_or_sections, axis)
    cuts = [None, *indices_or_sections, None]
    return [along(x, axis, slice(start, stop)) for start, stop in zip(cuts, cuts[1:])]  # noqa: RUF007


@keras_op("ArraySplit")
def split_unevenly(x: Output, indices_or_sections: int, axis: int = 0) -> list[Output]:
    length, longer = divmod(known_size(x, axis), _count(indices_or_sections))
    return tf_split(x, [length + 1] * longer + [length] * (indices_or_sections - longer), axis)


KERAS_OPS.update(
    Vsplit=partial(split, axis=0),
    Hsplit=lambda x, indices_or_sections: split(x, indices_or_sections, min(1, rank_of(x) - 1)),
    Dsplit=partial(split, axis=2),
)


@keras_op("FullLike")
def full_like(x: Output, fill_value: Any, dtype: Any = None) -> Output:
    return op("BroadcastTo", cast(tensor(fill_value, x), dtype or x.dtype), op("Shape", x))


def _constant_like(value: int, x: Output, dtype: Any = None, optimize: bool = True) -> Output:
    return full_like(x, value, dtype)


def _constant(value: int, shape: Any, dtype: Any = FLOAT32) -> Output:
    return op("Fill", reshape(tensor(shape, shape), [-1]), np.array(value, as_dtype(dtype)))


keras_op("ZerosLike", "EmptyLike")(tf_function("zeros_like", v1=True)(partial(_constant_like, 0)))
keras_op("OnesLike")(tf_function("ones_like", v1=True)(partial(_constant_like, 1)))
TF_FUNCTIONS.update(zeros=partial(_constant, 0), ones=partial(_constant, 1))


@keras_op("Full")
def full(fill_value: Output, shape: Any, dtype: Any = None) -> Output:
    return op("BroadcastTo", cast(fill_value, dtype or FLOAT32), as_list(shape))


@keras_op("Arange")
def arange(start: Any, stop: Any = None, step: Any = None, dtype: Any = None) -> Output:
    bounds = (0, start) if stop is None else (start, stop)
    return op("Range", *(cast(x, dtype) for x in promote_weakly(*bounds, 1 if step is None else step)))


@tf_function("range")
def tf_range(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None) -> Output:
    return arange(start, limit, delta, dtype)


@keras_op("Linspace")
@tf_function("linspace")
def linspace(
    start: Any,
    stop: Any,
    num: Any = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
) -> Any:
    count = tensor(num, [start, stop, num])
    start, stop = (cast(as_float(x), dtype) for x in promote_weakly(tensor(start, count), stop))
    step = (stop - start) / cast(op("Maximum", count - int(endpoint), 1), start.dtype)
    points = start[..., None] + step[..., None] * cast(count_up(num, start), start.dtype)
    points = move_axes(points, -1, axis)
    return [points, step] if retstep else points


@keras_op("Logspace")
def logspace(start: Any, stop: Any, base: float = 10, **options: Any) -> Output:
    return base ** linspace(start, stop, **options)


@keras_op("Geomspace")
def geomspace(start: Any, stop: Any, **options: Any) -> Output:
    start, stop = map(as_float, promote(start, stop))
    return op("Exp", linspace(op("Log", abs(start)), op("Log", abs(stop)), **options)) * op("Sign", start)


@keras_op("Meshgrid")
def meshgrid(*vectors: Any, indexing: str = "xy") -> list[Output]:
    axes = list(range(len(vectors)))
    if one_of(indexing, ["xy", "ij"], "the indexing") == "xy":
        axes[:2] = axes[1::-1]
    lines = [
        reshape(tensor(x, vectors), [-1 if n == axis else 1 for n in range(len(axes))])
        for x, axis in zip(vectors, axes)
    ]
    sizes = [size_of(lines[axis], n) for n, axis in enumerate(axes)]
    return [op("BroadcastTo", line, sizes) for line in lines]


@tf_function("eye")
def eye(num_rows: Any, num_columns: Any = None, batch_shape: Any = (), dtype: Any = FLOAT32) -> Output:
    beside = tensor(0, [num_rows, num_columns, batch_shape])
    sizes = [num_rows, num_rows if num_columns is None else num_columns]
    ones = cast(op("Equal", diagonal_numbers(sizes[0], sizes[1], beside), 0), dtype)
    shape = op("ConcatV2", [tensor(part, beside, INT32) for part in (batch_shape, sizes)], 0)
    return op("BroadcastTo", ones, shape)


def diagonal_numbers(rows: Size, columns: Size, beside: Output) -> Output:
    """For each entry of a matrix, how far it lies above the main diagonal."""
    return count_up(columns, beside) - count_up(rows, beside)[:, None]


def _triangle(comparison: str, x: Output, k: int = 0) -> Output:
    kept = op(comparison, diagonal_numbers(size_of(x, -2), size_of(x, -1), x), k)
    return where(kept, x, op("ZerosLike", x))


KERAS_OPS.update(Tril=partial(_triangle, "LessEqual"), Triu=partial(_triangle, "GreaterEqual"))


@tf_function("sequence_mask")
def sequence_mask(lengths: Output, maxlen: Any = None, dtype: Any = BOOL) -> Output:
    longest = reduce("Max", lengths) if maxlen is None else tensor(maxlen, lengths)
    return cast(cast(count_up(cast(longest, INT32), lengths), lengths.dtype) < lengths[..., None], dtype)


@keras_op("Rearrange")
def rearrange(x: Output, pattern: str, **lengths: int) -> Output:
    """As in einops: the names in brackets are the parts of one axis."""
    before, after = (
        [group.strip("()").split() for group in re.findall(r"\([^()]*\)|\w+", side)]
        for side in pattern.split("->")
    )
    names, wanted = ([name for group in groups for name in group] for groups in (before, after))
    if len(before) != rank_of(x) or sorted(names) != sorted(wanted):
        raise InvalidArgumentError(f"the pattern {pattern!r} does not fit a tensor of rank {rank_of(x)}")
    sizes: dict[str, Size] = dict(lengths)
    for group, size in zip(before, sizes_of(x)):
        known = product(sizes[name] for name in group if name in sizes)
        sizes.update({name: size // known for name in group if name not in sizes})
    parts = transpose(reshape(x, [sizes[name] for name in names]), [names.index(name) for name in wanted])
    return reshape(parts, [product(sizes[name] for name in group) for group in after])

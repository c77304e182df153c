"""Ops that make, reshape, join and pad tensors."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import reduce as fold

import numpy as np

from tfless.backends.onnx.lowering.table import FREE, INTEGERS, NUMBERS, lowering
from tfless.backends.onnx.terms import (
    Require,
    Term,
    Unsupported,
    above,
    axis_in,
    broadcast,
    cast,
    concat,
    constant,
    entries_of,
    equal,
    int64s,
    is_layout,
    known,
    reshape,
    size_of,
    sizes_of,
    squeeze,
    unsqueeze,
    vector,
    view,
    where,
    window,
)
from tfless.ir.dtypes import INT32, INT64, DType
from tfless.ir.facts import Shape


def single(term: Term) -> int:
    """A constant with one element."""
    (number,) = np.ravel(known(term)).tolist()
    return number


def positive_sizes(shape: Term, require: Require) -> list[Term]:
    sizes = entries_of(shape)
    for size in sizes:
        require(size > 0)
    return sizes


def expand(x: Term, sizes: Sequence[Term]) -> Term:
    target = vector(sizes)
    shape = broadcast(x.shape, target.fact.integers() or ())
    if shape == x.shape and target.value is not None and x.count:
        return x
    return Term("Expand", [x, target], x.dtype, shape)


def count_up(length: Term) -> Term:
    """The int64 vector 0, 1, ... of the given length."""
    if length.value is not None:
        return int64s(np.arange(length.value))
    return Term("Range", [int64s(0), length, int64s(1)], INT64, [None])


@lowering("Identity", "StopGradient", "PreventGradient", "Snapshot", gain=FREE)
def identity(x: Term) -> Term:
    return x


@lowering("EnsureShape", gain=FREE)
def ensure_shape(x: Term, *, shape: Shape, require: Require) -> Term:
    for axis, size in enumerate(shape or ()):
        if size is not None:
            require(equal(size_of(x, axis), size))
    return x


@lowering("Shape", gain=FREE)
def shape_of(x: Term, *, out_type: DType) -> Term:
    return cast(vector(sizes_of(x)), out_type)


@lowering("ShapeN", gain=FREE)
def shapes_of(inputs: list[Term], *, out_type: DType) -> list[Term]:
    return [shape_of(x, out_type=out_type) for x in inputs]


@lowering("Size", gain=FREE)
def size(x: Term, *, out_type: DType) -> Term:
    return cast(fold(operator.mul, sizes_of(x), int64s(1)), out_type)


@lowering("Rank", gain=FREE)
def rank(x: Term) -> Term:
    return constant(x.rank, INT32)


@lowering("Reshape", static="shape", gain=FREE)
def reshape_to(x: Term, shape: Term) -> Term:
    result = reshape(x, entries_of(shape))
    if is_layout(x) and result.count is not None and x.count is not None:
        wide = [axis for axis, size in enumerate(x.shape) if size != 1]
        if [x.shape[axis] for axis in wide] == [size for size in result.shape if size != 1]:
            return unsqueeze(view(x, wide), [axis for axis, size in enumerate(result.shape) if size == 1])
    return result


@lowering("ExpandDims", static="dim", gain=FREE)
def expand_dims(x: Term, axis: Term) -> Term:
    return unsqueeze(x, [axis_in(single(axis), x.rank + 1)])


@lowering("Squeeze", gain=FREE)
def squeeze_axes(x: Term, *, squeeze_dims: list[int], require: Require) -> Term:
    axes = sorted({axis_in(axis, x.rank) for axis in squeeze_dims})
    if not axes:
        axes = [axis for axis, size in enumerate(x.shape) if size == 1]
        for axis in set(range(x.rank)) - set(axes):
            require(size_of(x, axis) > 1)
    if any(x.shape[axis] != 1 for axis in axes):
        shape = [size for axis, size in enumerate(x.shape) if axis not in axes]
        return Term("Squeeze", [x, int64s(axes)], x.dtype, shape)
    return squeeze(x, axes)


@lowering("Transpose", static="perm")
def transpose(x: Term, perm: Term) -> Term:
    return view(x, [axis_in(axis, x.rank) for axis in known(perm)])


@lowering("ConcatV2", static="axis")
def concat_v2(values: list[Term], axis: Term) -> Term:
    return concat(values, axis_in(single(axis), values[0].rank))


@lowering("Concat", static="concat_dim")
def concat_v1(axis: Term, values: list[Term]) -> Term:
    return concat_v2(values, axis)


@lowering("Pack")
def pack(values: list[Term], *, axis: int) -> Term:
    axis = axis_in(axis, values[0].rank + 1)
    return concat([unsqueeze(value, [axis]) for value in values], axis)


@lowering("Fill", static="dims")
def fill(dims: Term, value: Term, *, require: Require) -> Term:
    return expand(reshape(value, []), positive_sizes(dims, require))


@lowering("ZerosLike")
def zeros_like(x: Term) -> Term:
    return expand(constant(0, x.dtype), sizes_of(x))


@lowering("OnesLike")
def ones_like(x: Term) -> Term:
    return expand(constant(1, x.dtype), sizes_of(x))


@lowering("BroadcastTo", static="shape")
def broadcast_to(x: Term, shape: Term, *, require: Require) -> Term:
    sizes = positive_sizes(shape, require)
    for have, want in zip(reversed(sizes_of(x)), reversed(sizes)):
        require(have <= want)  # ONNX would also broadcast the other way
    return expand(x, sizes)


@lowering("Tile", static="multiples")
def tile(x: Term, multiples: Term, *, require: Require) -> Term:
    counts = positive_sizes(multiples, require)
    sizes = [size * count for size, count in zip(sizes_of(x), counts)]
    if all(size == 1 or count.value == 1 for size, count in zip(x.shape, counts)):
        return expand(x, counts)
    return Term("Tile", [x, vector(counts)], x.dtype, vector(sizes).fact.integers() or ())


@lowering("Range", static="start limit delta")
def range_of(start: Term, limit: Term, delta: Term, *, require: Require) -> Term:
    if start.dtype not in INTEGERS or start.rank or limit.rank or known(delta) != 1:
        raise Unsupported("only integer ranges with a step of 1 are lowered")
    require(start < limit)
    require((start >= 0) & (limit < 2**31 - 1))
    return Term("Range", [start, limit, delta], start.dtype, [None])


@lowering("ReverseV2", static="axis")
def reverse(x: Term, axes: Term) -> Term:
    return window(x, {axis_in(axis, x.rank): slice(None, None, -1) for axis in known(axes)})


@lowering("ReverseSequence")
def reverse_sequence(x: Term, lengths: Term, *, seq_dim: int, batch_dim: int, require: Require) -> Term:
    if {seq_dim, batch_dim} != {0, 1}:
        raise Unsupported("ONNX reverses sequences only on the first two axes")
    lengths = cast(lengths, INT64)
    require((lengths >= 0) & (lengths <= size_of(x, seq_dim)))
    return Term("ReverseSequence", [x, lengths], x.dtype, x.shape, batch_axis=batch_dim, time_axis=seq_dim)


def padded(x: Term, pairs: Sequence[Sequence[int]], value: Term, mode: str = "constant") -> Term:
    if not any(map(any, pairs)):
        return x
    if is_layout(x):
        by_axis = dict(zip(x.attrs["axes"], pairs))
        inner = x.inputs[0]
        return above(padded(inner, [by_axis.get(axis, (0, 0)) for axis in range(inner.rank)], value, mode), x)
    shape = [None if size is None else size + sum(pair) for size, pair in zip(x.shape, pairs)]
    return Term("Pad", [x, int64s(np.transpose(pairs).ravel()), value], x.dtype, shape, mode=mode)


@lowering("Pad", static="paddings")
def pad(x: Term, paddings: Term) -> Term:
    return padded(x, known(paddings), constant(0, x.dtype))


@lowering("PadV2", static="paddings")
def pad_v2(x: Term, paddings: Term, value: Term) -> Term:
    return padded(x, known(paddings), value)


@lowering("MirrorPad", static="paddings")
def mirror_pad(x: Term, paddings: Term, *, mode: str, require: Require) -> Term:
    pairs = known(paddings)
    if mode == "SYMMETRIC":
        if any(max(pair) > 1 for pair in pairs):
            raise Unsupported("ONNX has no symmetric padding")
        return padded(x, pairs, constant(0, x.dtype), "edge")
    for axis, pair in enumerate(pairs):
        if any(pair):
            require(size_of(x, axis) > max(pair))
    return padded(x, pairs, constant(0, x.dtype), "reflect")


@lowering("OneHot", dtypes=NUMBERS, static="depth")
def one_hot(indices: Term, depth: Term, on: Term, off: Term, *, axis: int, require: Require) -> Term:
    axis = axis_in(axis, indices.rank + 1)
    require(depth > 0)
    classes = unsqueeze(count_up(cast(depth, INT64)), range(1, indices.rank + 1 - axis))
    return where(equal(unsqueeze(cast(indices, INT64), [axis]), classes), on, off)


@lowering("MatrixBandPart", dtypes=NUMBERS, static="num_lower num_upper")
def matrix_band_part(x: Term, lower: Term, upper: Term, *, require: Require) -> Term:
    rows, columns = size_of(x, -2), size_of(x, -1)
    require((rows >= known(lower)) & (columns >= known(upper)))
    offsets = count_up(columns) - unsqueeze(count_up(rows), [1])
    below, beyond = (int64s(2**62 if known(bound) < 0 else known(bound)) for bound in (lower, upper))
    return where((offsets + below >= 0) & (offsets <= beyond), x, 0)

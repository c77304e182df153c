"""Shape rules of the ops that read, change or take a shape."""

from __future__ import annotations

import math

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT32, DType, storage_dtype
from tfless.ir.facts import Fact, Shape, compatible, element_count, refine, shape_text
from tfless.kernels.checks import axis_index, require
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import (
    broadcast,
    entries_of,
    integer,
    ranked,
    same_as_first,
    shape_from,
    times,
    total,
    unknown_sizes,
    with_entries,
)

shape_rule(
    "ZerosLike", "OnesLike", "InvertPermutation", "DataFormatDimMap", "DataFormatVecPermute", "Dequantize",
    "FakeQuantWithMinMaxArgs", "FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel",
    "FakeQuantWithMinMaxArgsGradient", "QuantizeAndDequantizeV2", "QuantizeAndDequantizeV3",
    "QuantizeAndDequantizeV4",
)(same_as_first)  # fmt: skip


@shape_rule("FakeQuantWithMinMaxVarsGradient", "FakeQuantWithMinMaxVarsPerChannelGradient")
def fake_quant_gradient(gradients: Fact, x: Fact, low: Fact, high: Fact) -> tuple[Shape, Shape, Shape]:
    return x.shape, low.shape, high.shape


@shape_rule("Shape")
def shape_of(x: Fact, *, out_type: DType) -> Fact | Shape:
    return with_entries(out_type, (x.rank,), x.shape)


@shape_rule("ShapeN")
def shapes_of(tensors: list[Fact], *, out_type: DType) -> list[Fact | Shape]:
    return [shape_of(x, out_type=out_type) for x in tensors]


@shape_rule("Size")
def size_of(x: Fact, *, out_type: DType) -> Fact | Shape:
    return with_entries(out_type, (), [element_count(x.shape)])


@shape_rule("Rank")
def rank_of(x: Fact) -> Fact | Shape:
    return with_entries(INT32, (), [x.rank])


@shape_rule("Cast")
def cast(x: Fact, *, DstT: DType) -> Fact | Shape:
    return with_entries(DstT, x.shape, entries_of(x))


@shape_rule("Bitcast")
def bitcast(x: Fact, *, type: DType) -> Shape:
    source, target = storage_dtype(x.dtype).itemsize, storage_dtype(type).itemsize
    if x.shape is None or source == target:
        return x.shape
    if source > target:
        return (*x.shape, source // target)
    require(compatible(x.shape[-1:], (target // source,)), f"the last axis must have size {target // source}")
    return x.shape[:-1]


def _same_elements(x: Fact, shape: Shape) -> Fact | Shape:
    entries = entries_of(x)
    return with_entries(x.dtype, shape, entries if element_count(shape) is not None else None)


@shape_rule("Reshape")
def reshape(x: Fact, shape: Fact) -> Fact | Shape:
    wanted = shape.integers()
    if wanted is None:
        return None
    known = [size for size in wanted if size is not None and size != -1]
    is_shape = wanted.count(-1) <= 1 and all(size >= 0 for size in known)
    require(is_shape, f"{shape_text(wanted)} is not a shape")
    count, product, missing = element_count(x.shape), math.prod(known), None
    if count is not None:
        free = len(wanted) - len(known)
        fits = count % product == 0 if free and product else count == product
        if not fits:
            raise InvalidArgumentError(f"{x} cannot take the shape {shape_text(wanted)}")
        if free == 1 and product:
            missing = count // product
    sizes = tuple(missing if size in (None, -1) else size for size in wanted)
    return sizes if None in wanted else _same_elements(x, sizes)


@shape_rule("ExpandDims")
def expand_dims(x: Fact, dim: Fact) -> Fact | Shape:
    if x.shape is None:
        return None
    if (axis := integer(dim)) is None:
        return unknown_sizes(len(x.shape) + 1)
    axis = axis_index(axis, len(x.shape) + 1, "dim")
    return _same_elements(x, (*x.shape[:axis], 1, *x.shape[axis:]))


@shape_rule("Squeeze")
def squeeze(x: Fact, *, squeeze_dims: list[int]) -> Fact | Shape:
    if x.shape is None or (None in x.shape and not squeeze_dims):
        return None
    axes = {axis_index(axis, len(x.shape)) for axis in squeeze_dims}
    require(all(x.shape[axis] in (1, None) for axis in axes), f"{x} has no size of 1 at {squeeze_dims}")
    kept = (size for axis, size in enumerate(x.shape) if (axis not in axes if axes else size != 1))
    return _same_elements(x, tuple(kept))


@shape_rule("Transpose", "ConjugateTranspose")
def transpose(x: Fact, perm: Fact) -> Shape:
    order = perm.integers()
    if order is None:
        return unknown_sizes(x.rank)
    shape = ranked(x, len(order), "x")
    axes = [None if axis is None else axis_index(axis, len(shape)) for axis in order]
    require(None in axes or len(set(axes)) == len(axes), "perm repeats an axis")
    return tuple(None if axis is None else shape[axis] for axis in axes)


@shape_rule("Fill", "Empty", "StridedSliceGrad")
def from_first_input(dims: Fact, *others: Fact) -> Shape:
    return shape_from(dims)


@shape_rule("BroadcastTo")
def broadcast_to(x: Fact, shape: Fact) -> Shape:
    target = shape_from(shape)
    if target is None or x.shape is None:
        return target
    require(len(x.shape) <= len(target), f"{x} does not broadcast to {shape_text(target)}")
    required = tuple(None if size == 1 else size for size in x.shape)
    return refine(target, (None,) * (len(target) - len(required)) + required)


@shape_rule("BroadcastArgs")
def broadcast_args(s0: Fact, s1: Fact) -> Shape:
    sizes = broadcast(s0.integers(), s1.integers())
    return (None if sizes is None else len(sizes),)


@shape_rule("BroadcastGradientArgs")
def broadcast_gradient_args(s0: Fact, s1: Fact) -> tuple[Shape, Shape]:
    return (None,), (None,)


@shape_rule("Tile")
def tile(x: Fact, multiples: Fact) -> Shape:
    counts = shape_from(multiples)
    if counts is None:
        return unknown_sizes(x.rank)
    return tuple(map(times, ranked(x, len(counts), "input"), counts))


def _resized(x: Fact, paddings: Fact, sign: int) -> Shape:
    rows, columns = ranked(paddings, 2, "paddings")
    require(columns in (2, None), "paddings must have two columns")
    if paddings.value is None or rows is None:
        return unknown_sizes(rows if x.rank is None else x.rank)
    require((paddings.value >= 0).all(), "paddings must not be negative")
    changes = [sign * (before + after) for before, after in paddings.value.tolist()]
    sizes = tuple(map(total, zip(ranked(x, rows, "input"), changes)))
    require(all(size is None or size >= 0 for size in sizes), "paddings are larger than the input")
    return sizes


shape_rule("Pad", "PadV2", "MirrorPad")(lambda x, paddings, *value: _resized(x, paddings, 1))
shape_rule("MirrorPadGrad")(lambda x, paddings: _resized(x, paddings, -1))

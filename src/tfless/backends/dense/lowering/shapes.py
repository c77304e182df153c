"""Lowerings of the ops that read shapes, or make tensors of a shape."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from tfless.backends.dense.ir.arithmetic import add, count_up, multiply, reduce_axes
from tfless.backends.dense.ir.making import constant, sizes
from tfless.backends.dense.ir.moves import broadcast_to, require, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import (
    COMPLEX,
    COSTLY,
    FREE,
    INTEGERS,
    MOVABLE,
    axis_of,
    lowering,
    move,
)
from tfless.ir.dtypes import INT32, DType
from tfless.ir.sizes import same
from tfless.passes.shapes.array.dims import broadcast


@lowering("Shape", dtypes=MOVABLE | COMPLEX, gain=FREE, reads_only_shapes=True)
def shape_of(x: Tensor, *, out_type: DType) -> Tensor:
    return sizes(list(x.shape), out_type)


@lowering("ShapeN", dtypes=MOVABLE | COMPLEX, gain=FREE, reads_only_shapes=True)
def shapes_of(tensors: list[Tensor], *, out_type: DType) -> list[Tensor]:
    return [shape_of(x, out_type=out_type) for x in tensors]


@lowering("Size", dtypes=MOVABLE | COMPLEX, gain=FREE, reads_only_shapes=True)
def size_of(x: Tensor, *, out_type: DType) -> Tensor:
    return sizes(x.count, out_type)


@lowering("Rank", dtypes=MOVABLE | COMPLEX, gain=FREE, reads_only_shapes=True)
def rank_of(x: Tensor) -> Tensor:
    return sizes(x.rank, INT32)


@move("ZerosLike", gain=FREE, reads_only_shapes=True)
def zeros_like(x: Tensor) -> Tensor:
    return broadcast_to(constant(0, x.dtype), x.shape)


@move("OnesLike", gain=FREE, reads_only_shapes=True)
def ones_like(x: Tensor) -> Tensor:
    return broadcast_to(constant(1, x.dtype), x.shape)


@move("Fill", static="dims")
def fill(dims: Any, value: Tensor, *, result_shape: tuple[int, ...]) -> Tensor:
    return broadcast_to(reshape(value, ()), result_shape)


@lowering("Range", dtypes=INTEGERS, static="start limit delta")
def count(start: int, limit: int, delta: int, *, Tidx: DType) -> Tensor:
    are_scalars = not any(isinstance(bound, list) for bound in (start, limit, delta))
    require(Tidx.kind == "i" and are_scalars, "only a range of integer scalars has a lowering")
    step = int(delta)
    distance = limit - start if step > 0 else start - limit
    require(step != 0 and distance >= 0, "the range goes the wrong way")
    numbers = count_up((distance + abs(step) - 1) // abs(step), Tidx)
    if step != 1:
        numbers = multiply(numbers, step)
    return numbers if same(start, 0) else add(numbers, start)


@lowering("ConcatOffset", dtypes=INTEGERS, static="concat_dim shape")
def concat_offsets(concat_dim: int, shapes: list[list[int]], *, shape_type: DType = INT32) -> list[Tensor]:
    first = shapes[0]
    require(-len(first) <= concat_dim < len(first), "there is no such axis")
    axis, start, offsets = axis_of(concat_dim, len(first)), 0, []
    for shape in shapes:
        fits = shape[:axis] == first[:axis] and shape[axis + 1 :] == first[axis + 1 :]
        require(fits and len(shape) == len(first), "the shapes cannot be joined")
        offsets.append(sizes([start if place == axis else 0 for place in range(len(first))], shape_type))
        start += shape[axis]
    return offsets


@lowering("BroadcastArgs", dtypes=INTEGERS, static="s0 s1")
def broadcast_args(first: list[int], second: list[int], *, T: DType) -> Tensor:
    return sizes(broadcast(tuple(first), tuple(second)), T)


def _broadcast_axes(own: Sequence[int], other: Sequence[int]) -> list[int]:
    """The axes of the broadcast result along which a tensor of shape `own` has one element."""
    broadcast(tuple(own), tuple(other))
    if len(own) == len(other) and list(own) == list(other):
        return []
    pairs = list(zip_longest(reversed(own), reversed(other), fillvalue=1))[::-1]
    return [axis for axis, (size, _) in enumerate(pairs) if size == 1]


@lowering("BroadcastGradientArgs", dtypes=INTEGERS, static="s0 s1")
def broadcast_gradient_args(first: list[int], second: list[int], *, T: DType) -> tuple[Tensor, Tensor]:
    return sizes(_broadcast_axes(first, second), T), sizes(_broadcast_axes(second, first), T)


@lowering("_Unbroadcast", static="own other", gain=COSTLY)
def unbroadcast(gradient: Tensor, own: list[int], other: list[int]) -> Tensor:
    total = reduce_axes("sum", gradient, _broadcast_axes(own, other))
    require(all(size >= 0 for size in own) and total.count == math.prod(own), "the gradient does not fit")
    return reshape(total, own)

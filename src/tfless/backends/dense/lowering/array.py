"""Lowerings of the ops that reshape, slice, join and pad."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from tfless.backends.dense.ir import moves
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.making import constant, make
from tfless.backends.dense.ir.moves import (
    broadcast_to,
    concatenate,
    flip,
    narrow,
    require,
    reshape,
    transpose,
)
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import FREE, axes_of, axis_of, move
from tfless.ir.graph import Attrs
from tfless.kernels.array.slicing import SliceMasks, index_from_lists

move("Identity", "Snapshot", "StopGradient", "PreventGradient", gain=FREE)(lambda x: x)


@move("EnsureShape", gain=FREE)
def ensure_shape(x: Tensor, *, shape: Sequence[int | None] | None) -> Tensor:
    for size, wanted in zip(x.shape, shape or ()):
        require(wanted is None or size == wanted, "the shape is not the one ensured")
    return x


@move("Reshape", "Squeeze", static="shape", gain=FREE)
def change_shape(x: Tensor, *shape: Any, result_shape: tuple[int, ...]) -> Tensor:
    return reshape(x, result_shape)


@move("ExpandDims", static="dim", gain=FREE)
def expand_dims(x: Tensor, axis: Any) -> Tensor:
    return moves.expand_dims(x, axis_of(axis, x.rank + 1))


@move("BroadcastTo", static="shape")
def broadcast(x: Tensor, shape: Any, *, result_shape: tuple[int, ...]) -> Tensor:
    return broadcast_to(x, result_shape)


@move("Transpose", static="perm")
def permute(x: Tensor, order: list[int]) -> Tensor:
    return transpose(x, axes_of(order, x.rank))


@move("Tile", static="multiples")
def tile(x: Tensor, multiples: list[int], *, result_shape: tuple[int, ...]) -> Tensor:
    spaced = reshape(x, [part for size in x.shape for part in (1, size)])
    repeated = broadcast_to(spaced, [part for pair in zip(multiples, x.shape) for part in pair])
    return reshape(repeated, result_shape)


@move("ReverseV2", static="axis")
def reverse(x: Tensor, axes: list[int]) -> Tensor:
    for axis in axes_of(axes, x.rank) if x.rank else ():
        x = flip(x, axis)
    return x


@move("Slice", static="begin size")
def slice_(x: Tensor, begin: list[int], size: Any, *, result_shape: tuple[int, ...]) -> Tensor:
    require(all(count > 0 for count in result_shape) or x.rank == 1, "a tensor is empty")
    for axis, (start, count) in enumerate(zip(begin, result_shape)):
        x = narrow(x, axis, start, count)
    return x


@move("StridedSlice", static="begin end strides")
def strided_slice(x: Tensor, begin: list[int], end: list[int], strides: list[int], *, attrs: Attrs) -> Tensor:
    return moves.subscript(x, *index_from_lists(begin, end, strides, SliceMasks.of(attrs)))


@move("StridedSliceGrad", static="shape begin end strides")
def strided_slice_grad(
    shape: list[int], begin: list[int], end: list[int], strides: list[int], gradient: Tensor, *, attrs: Attrs
) -> Tensor:
    index = index_from_lists(begin, end, strides, SliceMasks.of(attrs))
    region = moves.indexed_layout(Layout.contiguous(shape), index)
    moves.require_shape(gradient, region.shape)
    return make("pad", [gradient, constant(0, gradient.dtype)], gradient.dtype, shape, region=region)


def _cut(x: Tensor, axis: int, lengths: Sequence[int]) -> list[Tensor]:
    require(sum(lengths) == x.shape[axis], "the parts do not make up the whole")
    return [narrow(x, axis, sum(lengths[:part]), length) for part, length in enumerate(lengths)]


@move("Split", static="split_dim")
def split(axis: Any, x: Tensor, *, num_split: int) -> list[Tensor]:
    axis = axis_of(axis, x.rank)
    return _cut(x, axis, [x.shape[axis] // num_split] * num_split)


@move("SplitV", static="size_splits split_dim")
def split_v(x: Tensor, lengths: list[int], axis: Any) -> list[Tensor]:
    axis = axis_of(axis, x.rank)
    rest = x.shape[axis] - sum(length for length in lengths if length != -1)
    return _cut(x, axis, [rest if length == -1 else length for length in lengths])


@move("Unpack")
def unpack(x: Tensor, *, num: int, axis: int) -> list[Tensor]:
    parts = moves.move_axis(x, axis, 0)
    require(parts.shape[0] == num, "the axis has another size than the number of outputs")
    return [moves.subscript(parts, part) for part in range(num)]


@move("Pack")
def pack(parts: list[Tensor], *, axis: int) -> Tensor:
    return moves.stack(parts, axis)


@move("ConcatV2", static="axis")
def concat(parts: list[Tensor], axis: Any) -> Tensor:
    require(parts[0].rank > 0, "scalars are joined")
    return concatenate(parts, axis_of(axis, parts[0].rank))


move("Concat", static="concat_dim")(lambda axis, parts: concat(parts, axis))


@move("Pad", "PadV2", static="paddings")
def pad(x: Tensor, paddings: list[list[int]], filler: Tensor | None = None) -> Tensor:
    return moves.pad(x, paddings, constant(0, x.dtype) if filler is None else filler)


@move("MirrorPad", static="paddings")
def mirror_pad(x: Tensor, paddings: list[list[int]], *, mode: str) -> Tensor:
    edge = 1 if mode == "REFLECT" else 0
    for axis, (before, after) in enumerate(paddings):
        parts = [x]
        if before != 0:
            parts.insert(0, flip(narrow(x, axis, edge, before), axis))
        if after != 0:
            parts.append(flip(narrow(x, axis, x.shape[axis] - edge - after, after), axis))
        x = concatenate(parts, axis)
    return x


@move("Roll", static="shift axis")
def roll(x: Tensor, shifts: Any, axes: Any) -> Tensor:
    for shift, axis in zip(shifts if isinstance(shifts, list) else [shifts], axes_of(axes, x.rank)):
        length = x.shape[axis]
        if (moved := shift % length) != 0:
            x = concatenate(
                [narrow(x, axis, length - moved, moved), narrow(x, axis, 0, length - moved)], axis
            )
    return x


@move("DepthToSpace")
def depth_to_space(x: Tensor, *, block_size: int, data_format: str, result_shape: tuple[int, ...]) -> Tensor:
    require(data_format == "NHWC", "only NHWC has a lowering")
    blocks = reshape(x, (*x.shape[:3], block_size, block_size, result_shape[3]))
    return reshape(transpose(blocks, (0, 1, 3, 2, 4, 5)), result_shape)


@move("SpaceToDepth")
def space_to_depth(x: Tensor, *, block_size: int, data_format: str, result_shape: tuple[int, ...]) -> Tensor:
    require(data_format == "NHWC", "only NHWC has a lowering")
    batch, rows, columns, _ = result_shape
    blocks = reshape(x, (batch, rows, block_size, columns, block_size, x.shape[3]))
    return reshape(transpose(blocks, (0, 1, 3, 2, 4, 5)), result_shape)


@move("SpaceToBatchND", static="block_shape paddings")
def space_to_batch(x: Tensor, block_shape: list[int], paddings: list[list[int]]) -> Tensor:
    blocks = [int(block) for block in block_shape]
    count = len(blocks)
    x = pad(x, [[0, 0], *paddings, *[[0, 0]] * (x.rank - count - 1)])
    batch, lengths, rest = x.shape[0], x.shape[1 : count + 1], x.shape[count + 1 :]
    require(all(length % block == 0 for length, block in zip(lengths, blocks)), "the blocks do not fit")
    outer = [length // block for length, block in zip(lengths, blocks)]
    parts = reshape(x, (batch, *(size for pair in zip(outer, blocks) for size in pair), math.prod(rest)))
    order = [*range(2, 2 * count + 1, 2), 0, *range(1, 2 * count, 2), 2 * count + 1]
    return reshape(transpose(parts, order), (batch * math.prod(blocks), *outer, *rest))


@move("BatchToSpaceND", static="block_shape crops")
def batch_to_space(x: Tensor, block_shape: list[int], crops: list[list[int]]) -> Tensor:
    blocks = [int(block) for block in block_shape]
    count = len(blocks)
    lengths, rest = x.shape[1 : count + 1], x.shape[count + 1 :]
    require(x.shape[0] % math.prod(blocks) == 0, "the blocks do not fit")
    batch = x.shape[0] // math.prod(blocks)
    parts = reshape(x, (*blocks, batch, *lengths, math.prod(rest)))
    order = [count, *(axis for i in range(count) for axis in (count + 1 + i, i)), 2 * count + 1]
    x = reshape(transpose(parts, order), (batch, *(a * b for a, b in zip(lengths, blocks)), *rest))
    for axis, (before, after) in enumerate(crops, 1):
        x = narrow(x, axis, before, x.shape[axis] - before - after)
    return x

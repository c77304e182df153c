"""Ops that move blocks between an image's axes, or translate between data formats."""

from __future__ import annotations

import math

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.array.creation import padded
from tfless.kernels.registry import kernel


def _block_and_margins(x: Array, block_shape: Array, margins: Array) -> tuple[list[int], list[list[int]]]:
    block = checks.vector(block_shape, "block_shape")
    checks.check_min_rank(x, len(block) + 1, "input")
    checks.require(margins.shape == (len(block), 2), "paddings or crops must have a pair for each block axis")
    checks.require(min(block, default=1) >= 1, "block_shape must be positive")
    checks.require((margins >= 0).all(), "paddings or crops must not be negative")
    return block, margins.tolist()


@kernel("SpaceToBatchND")
def space_to_batch(x: Array, block_shape: Array, paddings: Array) -> Array:
    block, margins = _block_and_margins(x, block_shape, paddings)
    rank, batch, rest = len(block), len(x), x.shape[len(block) + 1 :]
    if paddings.any():
        x = padded(x, [[0, 0], *margins, *[[0, 0]] * len(rest)])
    if any(size % side for size, side in zip(x.shape[1:], block)):
        raise InvalidArgumentError(f"the padded shape {list(x.shape)} does not divide into blocks of {block}")
    spatial = [size // side for size, side in zip(x.shape[1:], block)]
    tiles = x.reshape(batch, *(size for pair in zip(spatial, block) for size in pair), math.prod(rest))
    moved = tiles.transpose(*range(2, 2 * rank + 1, 2), 0, *range(1, 2 * rank + 2, 2))
    return moved.reshape(batch * math.prod(block), *spatial, *rest)


@kernel("BatchToSpaceND")
def batch_to_space(x: Array, block_shape: Array, crops: Array) -> Array:
    block, margins = _block_and_margins(x, block_shape, crops)
    rank, spatial, rest = len(block), x.shape[1 : len(block) + 1], x.shape[len(block) + 1 :]
    batch, remainder = divmod(len(x), math.prod(block))
    checks.require(not remainder, "the batch size must be a multiple of the block's size")
    sizes = [size * side for size, side in zip(spatial, block)]
    checks.require(all(sum(crop) <= size for crop, size in zip(margins, sizes)), "crops are too large")
    tiles = x.reshape(*block, batch, *spatial, math.prod(rest))
    moved = tiles.transpose(rank, *(at for axis in range(rank) for at in (rank + 1 + axis, axis)), -1)
    kept = (slice(before, size - after) for (before, after), size in zip(margins, sizes))
    return moved.reshape(batch, *sizes, *rest)[(slice(None), *kept)]


@kernel("SpaceToBatch")
def space_to_batch_2d(x: Array, paddings: Array, *, block_size: int) -> Array:
    checks.check_rank(x, 4, "input")
    return space_to_batch(x, np.full(2, block_size), paddings)


@kernel("BatchToSpace")
def batch_to_space_2d(x: Array, crops: Array, *, block_size: int) -> Array:
    checks.check_rank(x, 4, "input")
    return batch_to_space(x, np.full(2, block_size), crops)


def _channels_last(x: Array, data_format: str) -> Array:
    if data_format == "NCHW_VECT_C":
        raise UnimplementedError("the data format NCHW_VECT_C is for GPUs only")
    checks.check_rank(x, 4, "input")
    return x if data_format == "NHWC" else x.transpose(0, 2, 3, 1)


@kernel("SpaceToDepth")
def space_to_depth(x: Array, *, block_size: int, data_format: str) -> Array:
    x = _channels_last(x, data_format)
    batch, height, width, depth = x.shape
    checks.require(height % block_size == width % block_size == 0, "block_size must divide height and width")
    height, width = height // block_size, width // block_size
    tiles = x.reshape(batch, height, block_size, width, block_size * depth).swapaxes(2, 3)
    moved = tiles.reshape(batch, height, width, depth * block_size**2)
    return moved if data_format == "NHWC" else moved.transpose(0, 3, 1, 2)


@kernel("DepthToSpace")
def depth_to_space(x: Array, *, block_size: int, data_format: str) -> Array:
    x = _channels_last(x, data_format)
    batch, height, width, depth = x.shape
    checks.require(depth % block_size**2 == 0, "the square of block_size must divide the depth")
    tiles = x.reshape(batch, height, width, block_size, depth // block_size).swapaxes(2, 3)
    moved = tiles.reshape(batch, height * block_size, width * block_size, depth // block_size**2)
    return moved if data_format == "NHWC" else moved.transpose(0, 3, 1, 2)


def _check_formats(source: str, target: str) -> None:
    if len(source) not in (4, 5) or sorted(source) != sorted(target) or len(set(source)) != len(source):
        raise InvalidArgumentError(f"{source!r} and {target!r} must be orders of the same 4 or 5 axes")


@kernel("DataFormatDimMap")
def data_format_dim_map(x: Array, *, src_format: str, dst_format: str) -> Array:
    _check_formats(src_format, dst_format)
    return np.array([dst_format.index(axis) for axis in src_format], x.dtype).take(x % len(src_format))


@kernel("DataFormatVecPermute")
def data_format_vec_permute(x: Array, *, src_format: str, dst_format: str) -> Array:
    _check_formats(src_format, dst_format)
    checks.require(x.ndim == 1 or x.shape[1:] == (2,), "x must be a vector, or a matrix of two columns")
    source, target = list(src_format), list(dst_format)
    if len(x) == len(source) - 2:
        spatial = "DHW"[-len(x) :]
        source, target = ([axis for axis in axes if axis in spatial] for axes in (source, target))
    checks.require(len(x) == len(source), "x must have a row for each axis, or for each spatial axis")
    return x[[source.index(axis) for axis in target]]

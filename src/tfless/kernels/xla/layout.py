"""XLA's ops that slice, pad, split or pass on tensors."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.kernels.xla.dimensions import other_axes, padded_length, per_axis

HINTS = ("XlaSharding", "XlaOptimizationBarrier", "XlaClusterOutput")
"""They only advise XLA's compiler."""


@kernel(*HINTS)
def hint(tensor: Any) -> Any:
    return tensor


@kernel("XlaSetBound")
def set_bound(size: Array, bound: Array) -> Array:
    checks.require(size.ndim == bound.ndim == 0, "the input and its bound must be scalars")
    return size


@kernel("XlaSetDynamicDimensionSize")
def set_dimension_size(x: Array, dim_index: Array, size: Array) -> Array:
    axis, length = checks.scalar(dim_index, "dim_index"), checks.non_negative(size, "size")
    other_axes(x.ndim, [axis])
    checks.require(length <= x.shape[axis], f"the size {length} is past its bound")
    return x[(slice(None),) * axis + (slice(length),)]


@kernel("XlaReplicaId")
def replica_id() -> np.int32:
    return np.int32(0)


def _clamped_region(shape: Sequence[int], starts: Array, sizes: Sequence[int]) -> tuple[slice, ...]:
    """A region that would overhang is moved back inside."""
    region = []
    for length, start, size in zip(shape, per_axis(starts, len(shape), "the start"), sizes):
        if not 0 <= size <= length:
            raise InvalidArgumentError(f"a slice of shape {list(sizes)} does not fit the input")
        start = min(max(start, 0), length - size)
        region.append(slice(start, start + size))
    return tuple(region)


@kernel("XlaDynamicSlice")
def dynamic_slice(x: Array, starts: Array, sizes: Array) -> Array:
    return x[_clamped_region(x.shape, starts, per_axis(sizes, x.ndim, "size_indices"))]


@kernel("XlaDynamicUpdateSlice")
def dynamic_update_slice(x: Array, update: Array, starts: Array) -> Array:
    checks.check_rank(update, x.ndim, "the update")
    result = np.array(x)
    result[_clamped_region(x.shape, starts, update.shape)] = update
    return result


def kept_by_padding(length: int, low: int, high: int, interior: int) -> tuple[slice, slice]:
    """The elements of an axis that negative margins do not cut off, and where they go."""
    step = interior + 1
    first = max(0, -(low // step))
    count = max(0, length - first - max(0, -(high // step)))
    start = low + first * step
    return slice(first, first + count), slice(start, start + count * step, step)


def padded(x: Array, filler: Any, paddings: Sequence[tuple[int, int, int]]) -> Array:
    """`paddings` has for each axis the margins, which may be negative, and the gap between elements."""
    if not any(map(any, paddings)):
        return x
    shape = [padded_length(length, *padding) for length, padding in zip(x.shape, paddings)]
    checks.require(min(shape) >= 0, "the padding removes more than the input has")
    sources, targets = zip(*(kept_by_padding(length, *padding) for length, padding in zip(x.shape, paddings)))
    result = np.full(shape, filler, x.dtype)
    result[targets] = x[sources]
    return result


@kernel("XlaPad")
def pad(x: Array, filler: Array, low: Array, high: Array, interior: Array) -> Array:
    checks.check_rank(filler, 0, "padding_value")
    lows, highs, gaps = (per_axis(padding, x.ndim, "each padding") for padding in (low, high, interior))
    checks.require(min(gaps, default=0) >= 0, "the interior padding must not be negative")
    return padded(x, filler, list(zip(lows, highs, gaps)))


@kernel("XlaBroadcastHelper")
def broadcast_helper(lhs: Array, rhs: Array, broadcast_dims: Array) -> tuple[Array, Array]:
    """Gives the tensor of lower rank the other's rank, with its own axes at `broadcast_dims`."""
    axes = broadcast_dims.reshape(-1).tolist()
    if not axes:
        checks.require(lhs.ndim == rhs.ndim or 0 in (lhs.ndim, rhs.ndim), "broadcast_dims must be given")
        return lhs, rhs
    rank = max(lhs.ndim, rhs.ndim)
    lower = lhs if lhs.ndim < rhs.ndim else rhs
    checks.require(
        len(axes) == lower.ndim, "broadcast_dims must have an entry for each axis of the lower rank"
    )
    checks.require(axes == sorted(axes), "broadcast_dims must be in order")
    expanded = np.expand_dims(lower, other_axes(rank, axes))
    return (expanded, rhs) if lhs.ndim < rhs.ndim else (lhs, expanded)


def _grid(counts: Sequence[int], paddings: Sequence[int], rank: int, parts: int) -> Sequence[int]:
    """Checks a grid of parts, and gives the padding at the end of each axis."""
    paddings = paddings or [0] * rank
    checks.require(len(counts) == len(paddings) == rank, "each axis must have a count and a padding")
    checks.require(min(counts, default=1) > 0 and math.prod(counts) == parts, "the counts must multiply to N")
    checks.require(min(paddings, default=0) >= 0, "the paddings must not be negative")
    return paddings


def _cells(counts: Sequence[int], sizes: Sequence[int]) -> list[tuple[slice, ...]]:
    ranges = [
        [slice(at * size, (at + 1) * size) for at in range(count)] for count, size in zip(counts, sizes)
    ]
    return list(itertools.product(*ranges))


@kernel("XlaSplitND")
def split_nd(x: Array, *, N: int, num_splits: list[int], paddings: list[int]) -> list[Array]:
    x = padded(x, 0, [(0, high, 0) for high in _grid(num_splits, paddings, x.ndim, N)])
    checks.require(not np.remainder(x.shape, num_splits).any(), "the padded input must divide evenly")
    sizes = [length // count for length, count in zip(x.shape, num_splits)]
    return [x[cell] for cell in _cells(num_splits, sizes)]


@kernel("XlaConcatND")
def concat_nd(parts: list[Array], *, num_concats: list[int], paddings: list[int]) -> Array:
    first = parts[0]
    removed = _grid(num_concats, paddings, first.ndim, len(parts))
    whole = np.empty([size * count for size, count in zip(first.shape, num_concats)], first.dtype)
    for cell, part in zip(_cells(num_concats, first.shape), parts):
        checks.check_same_shape(part, first, "the inputs")
        whole[cell] = part
    return padded(whole, 0, [(0, -high, 0) for high in removed])

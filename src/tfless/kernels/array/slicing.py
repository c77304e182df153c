"""Ops that cut, reverse or rotate a tensor along its axes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.array.values import boxed, zeros
from tfless.kernels.registry import kernel, kernel_factory

Index: TypeAlias = tuple[Any, ...]


class SliceMasks(NamedTuple):
    """The attributes of the strided-slice ops."""

    begin_mask: int
    end_mask: int
    ellipsis_mask: int
    new_axis_mask: int
    shrink_axis_mask: int

    @classmethod
    def of(cls, attrs: Mapping[str, Any]) -> SliceMasks:
        return cls(*(attrs[name] for name in cls._fields))


def index_from_lists(
    begin: Sequence[Any], end: Sequence[Any], strides: Sequence[Any], masks: SliceMasks
) -> Index:
    """The NumPy index that a strided slice stands for. Both clip ranges alike."""
    begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask = masks
    if not len(begin) == len(end) == len(strides):
        raise InvalidArgumentError("begin, end and strides must have one length")
    if ellipsis_mask & (ellipsis_mask - 1):
        raise InvalidArgumentError("a slice may have only one ellipsis")
    index: list[Any] = []
    bit = 1
    for start, stop, step in zip(begin, end, strides):
        if ellipsis_mask & bit:
            index.append(...)
        elif new_axis_mask & bit:
            index.append(None)
        elif shrink_axis_mask & bit:
            if step <= 0:
                raise InvalidArgumentError("a single index must have a positive stride")
            index.append(start)
        elif step == 0:
            raise InvalidArgumentError("a stride is 0")
        else:
            index.append(slice(None if begin_mask & bit else start, None if end_mask & bit else stop, step))
        bit <<= 1
    return tuple(index)


def strided_index(begin: Array, end: Array, strides: Array, masks: SliceMasks) -> Index:
    """`index_from_lists` for the tensors that the ops take."""
    if not begin.ndim == end.ndim == strides.ndim == 1:
        raise InvalidArgumentError("begin, end and strides must be vectors")
    return index_from_lists(begin.tolist(), end.tolist(), strides.tolist(), masks)


def assign_slice(target: Array, index: Index, value: Array) -> None:
    """Write `value`, broadcast, into part of `target`, in place."""
    part = target[index if ... in index else (*index, ...)]
    if part.size:
        part[...] = boxed(value)


@kernel_factory("StridedSlice")
def strided_slice(
    *, begin_mask: int, end_mask: int, ellipsis_mask: int, new_axis_mask: int, shrink_axis_mask: int
) -> Callable[..., Array]:
    masks = SliceMasks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    return lambda x, begin, end, strides: boxed(x)[strided_index(begin, end, strides, masks)]


@kernel_factory("StridedSliceGrad")
def strided_slice_grad(
    *, begin_mask: int, end_mask: int, ellipsis_mask: int, new_axis_mask: int, shrink_axis_mask: int
) -> Callable[..., Array]:
    masks = SliceMasks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)

    def run(shape: Array, begin: Array, end: Array, strides: Array, dy: Array) -> Array:
        dx = zeros(checks.sizes(shape, "shape"), dy.dtype)
        index = strided_index(begin, end, strides, masks)
        checks.require(np.shape(dx[index]) == dy.shape, "dy must have the shape of the slice")
        dx[index] = dy
        return dx

    return run


@kernel_factory("TensorStridedSliceUpdate")
def tensor_strided_slice_update(
    *, begin_mask: int, end_mask: int, ellipsis_mask: int, new_axis_mask: int, shrink_axis_mask: int
) -> Callable[..., Array]:
    masks = SliceMasks(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)

    def run(x: Array, begin: Array, end: Array, strides: Array, value: Array) -> Array:
        updated = np.array(boxed(x))
        assign_slice(updated, strided_index(begin, end, strides, masks), value)
        return updated

    return run


@kernel("Slice")
def slice_(x: Array, begin: Array, size: Array) -> Array:
    if not begin.shape == size.shape == (x.ndim,):
        raise InvalidArgumentError(f"begin and size must be vectors of {x.ndim} elements")
    index = []
    for start, count, limit in zip(begin.tolist(), size.tolist(), x.shape):
        stop = limit if count == -1 else start + count
        if not 0 <= start <= stop <= limit:
            raise InvalidArgumentError(f"[{start}, {stop}) is not a range within [0, {limit})")
        index.append(slice(start, stop))
    return x[tuple(index)] if index else x


@kernel("ReverseV2")
def reverse(x: Array, axis: Array) -> Array:
    axes = tuple(checks.vector(axis, "axis"))
    return np.flip(x, axes) if axes else x


@kernel("Reverse")
def reverse_v1(x: Array, dims: Array) -> Array:
    if not x.ndim:
        return x
    checks.require(dims.shape == (x.ndim,), "dims must have one element for each axis")
    checks.require(len(x), "the first axis is empty")
    return reverse(x, np.flatnonzero(dims))


@kernel("ReverseSequence")
def reverse_sequence(x: Array, seq_lengths: Array, *, seq_dim: int, batch_dim: int) -> Array:
    checks.require(min(seq_dim, batch_dim) >= 0, "seq_dim and batch_dim must not be negative")
    sequences = np.moveaxis(x, (batch_dim, seq_dim), (0, 1))
    count, steps = sequences.shape[:2]
    checks.require(seq_lengths.shape == (count,), "seq_lengths must have one element for each sequence")
    checks.check_indices(seq_lengths, steps + 1, "seq_lengths")
    positions, lengths = np.arange(steps), seq_lengths[:, None]
    sources = np.where(positions < lengths, lengths - 1 - positions, positions)
    return np.moveaxis(sequences[np.arange(count)[:, None], sources], (0, 1), (batch_dim, seq_dim))


@kernel("Roll")
def roll(x: Array, shift: Array, axis: Array) -> Array:
    checks.check_min_rank(x, 1, "input")
    checks.check_same_shape(shift, axis, "shift and axis")
    axes = checks.scalar_or_vector(axis, "axis")
    return np.roll(x, checks.scalar_or_vector(shift, "shift"), axes) if axes else x

"""XLA's general gather and scatter. `dimensions.Indexing` has their terms."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, Array
from tfless.ir.graph import FunctionRef
from tfless.kernels import checks
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel
from tfless.kernels.xla.dimensions import Indexing, indexing_axes, inverse, other_axes, per_axis, picked
from tfless.kernels.xla.functions import ScalarFunction, combiner


def _starts(indices: Array, shape: Sequence[int], axes: Indexing) -> list[Array]:
    """Where each window starts along each of the operand's axes, in arrays that have the batch's shape."""
    batch: tuple[int, ...] = axes.batch_shape(indices.shape)  # type: ignore[assignment]
    vectors = indices[None] if axes.vector_axis == indices.ndim else np.moveaxis(indices, axes.vector_axis, 0)
    starts = [np.zeros(batch, INT64)] * len(shape)
    for axis, entries in zip(axes.indexed_axes, vectors.astype(INT64, copy=False)):
        starts[axis] = entries
    other_axes(
        indices.ndim + (axes.vector_axis == indices.ndim), (*axes.indices_batch_axes, axes.vector_axis)
    )
    for axis, partner in zip(axes.operand_batch_axes, axes.indices_batch_axes):
        checks.require(shape[axis] == indices.shape[partner], "the batching axes must have equal sizes")
        starts[axis] = np.indices(batch)[partner - (partner > axes.vector_axis)]
    return starts


def _check_window(sizes: Sequence[int], shape: Sequence[int]) -> None:
    if not all(0 <= size <= length for size, length in zip(sizes, shape)):
        raise InvalidArgumentError(f"a window of shape {list(sizes)} does not fit the operand")


@kernel("XlaGather")
def gather(x: Array, indices: Array, slice_sizes: Array, *, dimension_numbers: str) -> Array:
    """A window that would overhang is moved back inside."""
    axes = indexing_axes(dimension_numbers)
    sizes = per_axis(slice_sizes, x.ndim, "slice_sizes")
    shape: tuple[int, ...] = axes.gathered_shape(indices.shape, tuple(sizes))  # type: ignore[assignment]
    _check_window(sizes, x.shape)
    kept = axes.kept_axes(x.ndim)
    checks.require(
        max(picked(sizes, other_axes(x.ndim, kept)), default=1) <= 1, "a dropped axis must have size 1"
    )
    starts = _starts(indices, x.shape, axes)
    if 0 in sizes or not x.ndim:
        return np.full(shape, 0 if x.ndim else x, x.dtype)
    counts = [length - size + 1 for length, size in zip(x.shape, sizes)]
    windows = as_strided(
        x, (*counts, *picked(sizes, kept)), x.strides + picked(x.strides, kept), writeable=False
    )
    slices = windows[
        tuple(np.minimum(np.maximum(start, 0), count - 1) for start, count in zip(starts, counts))
    ]
    return slices.transpose(inverse(axes.batch_first(len(shape))))


@kernel("XlaScatter", effect=Effect.READS)
def scatter(
    x: Array,
    indices: Array,
    updates: Array,
    *,
    update_computation: FunctionRef,
    dimension_numbers: str,
    context: Context,
) -> Array:
    """A window that would overhang is skipped whole."""
    axes = indexing_axes(dimension_numbers)
    combine = combiner(update_computation, [x.dtype], context)
    kept, order = axes.kept_axes(x.ndim), axes.batch_first(updates.ndim)
    kept_sizes = dict(zip(kept, picked(updates.shape, axes.window_axes)))
    sizes = tuple(kept_sizes.get(axis, 1) for axis in range(x.ndim))
    checks.require(
        updates.shape == axes.gathered_shape(indices.shape, sizes), "the updates do not fit the indices"
    )
    _check_window(picked(sizes, kept), picked(x.shape, kept))
    starts = _starts(indices, x.shape, axes)
    if not updates.size or not x.size:
        return x

    # Positions in the flat operand: of each window's first element, and of the others from there.
    windows = updates.transpose(order).reshape(-1, math.prod(sizes))
    firsts, offsets, fits = np.zeros(len(windows), INT64), np.zeros(1, INT64), np.ones(len(windows), bool)
    for start, size, length in zip(map(np.ravel, starts), sizes, x.shape):
        fits &= (start >= 0) & (start <= length - size)
        firsts = firsts * length + start
        offsets = np.add.outer(offsets * length, np.arange(size)).ravel()
    result = np.array(x, order="C")
    update_at(result.reshape(-1), np.add.outer(firsts[fits], offsets).ravel(), windows[fits].ravel(), combine)
    return result


def update_at(target: Array, positions: Array, updates: Array, combine: ScalarFunction) -> None:
    """Combine each update, in order, with the element of a vector at its position."""
    if combine.ufunc is not None:
        combine.ufunc.at(target, positions, updates)
        return
    # Each round takes the earliest update that is left for each position.
    order = np.argsort(positions, kind="stable")
    positions, updates = positions[order], updates[order]
    current = np.flatnonzero(np.diff(positions, prepend=-1))
    while current.size:
        at = positions[current]
        (target[at],) = combine(target[at], updates[current])
        following = current + 1
        current = following[(following < len(positions)) & (positions.take(following, mode="clip") == at)]

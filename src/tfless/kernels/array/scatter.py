"""Writing into a tensor by index. `scatter` and `scatter_nd` work in place, for variables too.

Their `combine` is the ufunc that merges an update into an element, or None to overwrite it. Repeated
indices apply in order, and nothing changes unless every index is valid.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.array.gather import flat_positions, ignores_bad_indices, inside
from tfless.kernels.array.values import boxed, zeros
from tfless.kernels.registry import kernel

_WIDE_ROW = 512
"""From this many elements, a NumPy call for each row costs less than an index for each element."""


def combine_rows(target: Array, rows: Array, updates: Array, combine: np.ufunc | None) -> None:
    """Apply `updates`, one for each of the valid `rows` (a vector) or one scalar for all."""
    width = math.prod(target.shape[1:])
    if combine is None:
        target[rows] = updates
    elif width >= _WIDE_ROW and updates.ndim:
        for row, update in zip(rows.tolist(), updates):
            combine(target[row], update, out=target[row])
    elif target.ndim > 1 and target.flags.c_contiguous:
        # `ufunc.at` has a fast loop for vectors only.
        positions = (rows.astype(np.intp) * width)[:, None] + np.arange(width)
        combine.at(
            target.reshape(-1), positions.reshape(-1), updates.reshape(-1) if updates.ndim else updates
        )
    else:
        combine.at(target, rows, updates)


def scatter(target: Array, indices: Array, updates: Array, combine: np.ufunc | None = None) -> None:
    """Update `target[indices]`. `updates` is a scalar, or has the shape of what it updates."""
    checks.check_min_rank(target, 1, "params")
    if updates.ndim and updates.shape != indices.shape + target.shape[1:]:
        wanted = list(indices.shape + target.shape[1:])
        raise InvalidArgumentError(
            f"updates must be a scalar or of shape {wanted}, not {list(updates.shape)}"
        )
    checks.check_indices(indices, len(target))
    if updates.ndim:
        updates = updates.reshape((indices.size, *target.shape[1:]))
    combine_rows(target, indices.reshape(-1), boxed(updates), combine)


def scatter_nd(
    target: Array,
    indices: Array,
    updates: Array,
    combine: np.ufunc | None = None,
    bad_indices_policy: str = "",
) -> None:
    """Update the parts of `target` whose coordinates lie along the last axis of `indices`."""
    lenient = ignores_bad_indices(bad_indices_policy)
    checks.check_min_rank(target, 1, "the output")
    checks.check_min_rank(indices, 1, "indices")
    if indices.size or updates.size:
        checks.require(target.size and indices.size and updates.size, "only some of the tensors are empty")
    elif not target.size:
        return
    if indices.ndim == 1:
        indices = indices[:, None]
    depth, count = indices.shape[-1], math.prod(indices.shape[:-1])
    outer, inner = target.shape[:depth], target.shape[depth:]
    if depth > target.ndim or updates.shape != indices.shape[:-1] + inner:
        raise InvalidArgumentError(
            f"indices of shape {list(indices.shape)} and updates of shape {list(updates.shape)} "
            f"do not fit a tensor of shape {list(target.shape)}"
        )
    coordinates, updates = indices.reshape(count, depth), updates.reshape((count, *inner))
    if lenient:
        valid = inside(coordinates, outer)
        coordinates, updates = coordinates[valid], updates[valid]
    rows = flat_positions(coordinates, outer)
    packed = np.ascontiguousarray(target)
    combine_rows(packed.reshape((math.prod(outer), *inner)), rows, updates, combine)
    if packed is not target:
        target[...] = packed


@kernel("ScatterNd")
def scatter_into_zeros(indices: Array, updates: Array, shape: Array, *, bad_indices_policy: str) -> Array:
    target = zeros(checks.sizes(shape, "shape"), updates.dtype)
    checks.check_min_rank(indices, 2 if target.size else 1, "indices")
    scatter_nd(target, indices, updates, np.add, bad_indices_policy)
    return target


def _scatter_into_copy(combine: np.ufunc | None, least_rank: int = 2) -> Callable[..., Array]:
    def run(x: Array, indices: Array, updates: Array, *, bad_indices_policy: str) -> Array:
        checks.check_min_rank(indices, least_rank if x.size else 1, "indices")
        target = np.array(boxed(x), order="C")
        scatter_nd(target, indices, updates, combine, bad_indices_policy)
        return target

    return run


kernel("TensorScatterUpdate")(_scatter_into_copy(None))
kernel("ScatterNdNonAliasingAdd")(_scatter_into_copy(np.add, least_rank=1))
kernel("TensorScatterAdd")(_scatter_into_copy(np.add))
kernel("TensorScatterSub")(_scatter_into_copy(np.subtract))
kernel("TensorScatterMin")(_scatter_into_copy(np.minimum))
kernel("TensorScatterMax")(_scatter_into_copy(np.maximum))


def _update_rows(combine: np.ufunc | None) -> Callable[..., Array]:
    """TensorFlow's Inplace ops change their input as well. Tensors here are immutable."""

    def run(x: Array, rows: Array, updates: Array) -> Array:
        checks.check_rank(rows, 1, "i")
        checks.check_min_rank(x, 1, "x")
        checks.require(updates.shape == rows.shape + x.shape[1:], "v must have a row of x for each index")
        target = x.copy()
        if target.size:
            combine_rows(target, rows % len(x), updates, combine)
        return target

    return run


kernel("InplaceUpdate")(_update_rows(None))
kernel("InplaceAdd")(_update_rows(np.add))
kernel("InplaceSub")(_update_rows(np.subtract))

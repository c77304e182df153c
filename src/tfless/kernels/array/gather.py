"""Ops that pick elements by index, or compute indices."""

from __future__ import annotations

import math

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.array.values import boxed, filled, zeros
from tfless.kernels.registry import kernel

_FLAT_SEARCH_PAYS_FROM = 512
"""NumPy searches a flat mask several times faster than one with axes."""


def take(params: Array, indices: Array, axis: int = 0) -> Array:
    """`params.take`, but refusing negative indices. `axis` counts from the start."""
    if not params.size:
        shape = params.shape[:axis] + indices.shape + params.shape[axis + 1 :]
        if 0 in shape:
            return np.empty(shape, params.dtype)
    if indices.size and checks.least(indices) < 0:
        checks.check_indices(indices, params.shape[axis])
    if params.flags.c_contiguous:
        return params.take(indices, axis)
    # `take` would first copy the whole of a view.
    return params[(slice(None),) * axis + (indices,)]


@kernel("Gather")
def gather_v1(params: Array, indices: Array) -> Array:
    checks.check_min_rank(params, 1, "params")
    return take(params, indices)


@kernel("GatherV2")
def gather(params: Array, indices: Array, axis: Array, *, batch_dims: int) -> Array:
    position = checks.axis_index(checks.scalar(axis, "axis"), params.ndim)
    if batch_dims:
        return take_batched(params, indices, position, batch_dims)
    return take(params, indices, position)


def take_batched(params: Array, indices: Array, axis: int, batch_dims: int) -> Array:
    """`take` for each element of the leading `batch_dims` axes, which both tensors have."""
    batch_rank = batch_dims + indices.ndim if batch_dims < 0 else batch_dims
    if not 0 <= batch_rank <= min(indices.ndim, axis):
        raise InvalidArgumentError(f"batch_dims is {batch_dims}, which the axis or indices' rank rules out")
    if params.shape[:batch_rank] != indices.shape[:batch_rank]:
        raise InvalidArgumentError("params and indices differ in a batch dimension")
    shape = params.shape[:axis] + indices.shape[batch_rank:] + params.shape[axis + 1 :]
    if 0 in shape:
        return np.empty(shape, params.dtype)
    limit = params.shape[axis]
    checks.check_indices(indices, limit)
    batches, outer = math.prod(params.shape[:batch_rank]), math.prod(params.shape[:axis])
    starts = np.arange(0, outer * limit, limit).reshape(batches, -1, 1)
    return params.reshape(outer * limit, -1).take(starts + indices.reshape(batches, 1, -1), 0).reshape(shape)


def ignores_bad_indices(policy: str) -> bool:
    if policy not in ("", "DEFAULT", "ERROR", "IGNORE"):
        raise InvalidArgumentError(f"{policy!r} is not a bad_indices_policy")
    return policy == "IGNORE"


def inside(coordinates: Array, shape: tuple[int, ...]) -> Array:
    """For each row of coordinates, whether it lies within `shape`."""
    return np.logical_and.reduce((coordinates >= 0) & (coordinates < shape), 1)


def flat_positions(coordinates: Array, shape: tuple[int, ...]) -> Array:
    """Each row of coordinates as a position in a flattened tensor of `shape`."""
    if not shape or not len(coordinates):
        return np.zeros(len(coordinates), np.intp)
    try:
        return np.ravel_multi_index(tuple(coordinates.T), shape)
    except ValueError:
        bad = coordinates[inside(coordinates, shape).argmin()].tolist()
        raise InvalidArgumentError(f"the index {bad} is outside the shape {list(shape)}") from None


@kernel("GatherNd")
def gather_nd(params: Array, indices: Array, *, bad_indices_policy: str = "") -> Array:
    lenient = ignores_bad_indices(bad_indices_policy)
    checks.check_min_rank(params, 1, "params")
    checks.check_min_rank(indices, 1, "indices")
    depth, count = indices.shape[-1], math.prod(indices.shape[:-1])
    checks.require(depth <= params.ndim, "indices have more coordinates than params has axes")
    checks.require(params.size or not count, "params is empty")
    outer, inner = params.shape[:depth], params.shape[depth:]
    rows, coordinates = params.reshape((math.prod(outer), *inner)), indices.reshape(count, depth)
    if lenient:
        valid = inside(coordinates, outer)
        found = zeros((count, *inner), params.dtype)
        found[valid] = rows.take(flat_positions(coordinates[valid], outer), 0)
    else:
        found = rows.take(flat_positions(coordinates, outer), 0)
    return found.reshape(indices.shape[:-1] + inner)


@kernel("Where")
def where(condition: Array) -> Array:
    checks.check_min_rank(condition, 1, "condition")
    if condition.ndim == 1:
        return condition.nonzero()[0].reshape(-1, 1)
    if condition.size < _FLAT_SEARCH_PAYS_FROM:
        return np.array(condition.nonzero()).T.copy()
    places = np.flatnonzero(condition)
    found = np.empty((len(places), condition.ndim), np.int64)
    for axis in range(condition.ndim - 1, 0, -1):
        outer = places // condition.shape[axis]
        found[:, axis], places = places - outer * condition.shape[axis], outer
    found[:, 0] = places
    return found


@kernel("OneHot")
def one_hot(indices: Array, depth: Array, on_value: Array, off_value: Array, *, axis: int) -> Array:
    checks.require(-1 <= axis <= indices.ndim, "axis must be -1, or an axis of the output")
    checks.require(on_value.ndim == off_value.ndim == 0, "on_value and off_value must be scalars")
    size = checks.non_negative(depth, "depth")
    flat = indices.reshape(-1).astype(np.intp, copy=False)
    rows = filled((len(flat), size), boxed(off_value))
    hot = ((flat >= 0) & (flat < size)).nonzero()[0]
    rows[hot, flat[hot]] = boxed(on_value)
    encoded = rows.reshape((*indices.shape, size))
    return encoded if axis == -1 else np.moveaxis(encoded, -1, axis)


@kernel("UnravelIndex")
def unravel_index(indices: Array, dims: Array) -> Array:
    checks.require(indices.ndim <= 1 and indices.size, "indices must be a scalar or a non-empty vector")
    shape = checks.sizes(dims, "dims")
    checks.require(0 < math.prod(shape) <= np.iinfo(dims.dtype).max, "dims is empty or too large")
    return np.array(np.unravel_index(indices, shape), dims.dtype).reshape(dims.shape + indices.shape)

"""Ops that make a tensor from a shape, or pad one."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import VARIANT, Array, DType
from tfless.kernels import checks
from tfless.kernels.array.values import along, boxed, filled, zeros
from tfless.kernels.registry import Effect, kernel


@kernel("Fill")
def fill(dims: Array, value: Array) -> Array:
    checks.require(value.shape in ((), (1,)), "value must be a scalar")
    return filled(checks.scalar_or_vector(dims, "dims"), boxed(value))


@kernel("Empty", effect=Effect.PURE)
def empty(shape: Array, *, dtype: DType) -> Array:
    return zeros(checks.sizes(shape, "shape"), dtype)


@kernel("ZerosLike")
def zeros_like(x: Any, *, T: DType) -> Any:
    if T == VARIANT:
        checks.require(x.ndim == 0 and hasattr(x, "zeros_like"), "this variant has no zero")
        return x.zeros_like()
    return zeros(x.shape, T)


@kernel("OnesLike")
def ones_like(x: Array) -> Array:
    return np.ones(x.shape, x.dtype)


def _margins(x: Array, paddings: Array) -> list[list[int]]:
    if paddings.shape != (x.ndim, 2):
        raise InvalidArgumentError(f"paddings must have shape [{x.ndim}, 2], not {list(paddings.shape)}")
    checks.require(not x.ndim or checks.least(paddings) >= 0, "paddings must not be negative")
    return paddings.tolist()


def padded(x: Array, margins: list[list[int]], value: Array | None = None) -> Array:
    """`x` with so many elements before and after each axis: `value`, or else zeros."""
    shape = [before + size + after for size, (before, after) in zip(x.shape, margins)]
    result = zeros(shape, x.dtype) if value is None else filled(shape, value)
    result[tuple(slice(before, before + size) for size, (before, _) in zip(x.shape, margins))] = x
    return result


@kernel("Pad", "PadV2")
def pad(x: Array, paddings: Array, constant_values: Array | None = None) -> Array:
    if constant_values is not None:
        checks.check_rank(constant_values, 0, "constant_values")
    return padded(x, _margins(x, paddings), constant_values)


def _check_mirror(size: int, before: int, after: int, edge: int) -> None:
    if max(before, after) > size - edge:
        raise InvalidArgumentError(f"a size of {size} cannot be mirrored by {max(before, after)}")


@kernel("MirrorPad")
def mirror_pad(x: Array, paddings: Array, *, mode: str) -> Array:
    margins = _margins(x, paddings)
    edge = int(mode == "REFLECT")
    for axis, (before, after) in enumerate(margins):
        size = x.shape[axis]
        _check_mirror(size, before, after, edge)
        if before or after:
            mirrored = np.flip(x, axis)
            head = mirrored[along(axis, slice(size - edge - before, size - edge))]
            x = np.concatenate([head, x, mirrored[along(axis, slice(edge, edge + after))]], axis)
    return x


@kernel("MirrorPadGrad")
def mirror_pad_grad(dy: Array, paddings: Array, *, mode: str) -> Array:
    edge = int(mode == "REFLECT")
    for axis, (before, after) in enumerate(_margins(dy, paddings)):
        size = dy.shape[axis] - before - after
        checks.require(size > 0, "the paddings leave nothing of the input")
        _check_mirror(size, before, after, edge)
        head, middle, tail = np.split(dy, [before, before + size], axis)
        dy = middle.copy()
        dy[along(axis, slice(edge, edge + before))] += np.flip(head, axis)
        dy[along(axis, slice(size - edge - after, size - edge))] += np.flip(tail, axis)
    return dy

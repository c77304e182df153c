"""Ops that read a tensor's shape, or give the same elements another shape or order."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.kernels import checks
from tfless.kernels.array.values import boxed
from tfless.kernels.registry import kernel


@kernel("Shape")
def shape_of(x: Array, *, out_type: DType) -> Array:
    try:
        return np.array(x.shape, out_type)
    except OverflowError:
        raise InvalidArgumentError(f"the shape does not fit {out_type}") from None


@kernel("ShapeN")
def shapes_of(tensors: list[Array], *, out_type: DType) -> list[Array]:
    return [shape_of(x, out_type=out_type) for x in tensors]


@kernel("Size")
def size_of(x: Array, *, out_type: DType) -> Array:
    try:
        return out_type.type(x.size)
    except OverflowError:
        raise InvalidArgumentError(f"the size does not fit {out_type}") from None


@kernel("Rank")
def rank_of(x: Array) -> np.int32:
    return np.int32(x.ndim)


@kernel("Reshape")
def reshape(x: Array, shape: Array) -> Array:
    sizes = checks.scalar_or_vector(shape, "shape")
    if sizes and min(sizes) < -1:
        raise InvalidArgumentError(f"shape has a negative size: {sizes}")
    if 0 in sizes and -1 in sizes:
        # NumPy calls this ambiguous. TensorFlow leaves the zeros out on both sides.
        missing = math.prod(filter(None, x.shape)) // math.prod(size for size in sizes if size > 0)
        sizes[sizes.index(-1)] = missing
    return boxed(x).reshape(sizes)


@kernel("ExpandDims")
def expand_dims(x: Array, dim: Array) -> Array:
    checks.require(dim.size == 1, "dim must have one element")
    shape = x.shape
    axis = checks.axis_index(dim.item(), len(shape) + 1, "dim")
    return boxed(x).reshape((*shape[:axis], 1, *shape[axis:]))


@kernel("Squeeze")
def squeeze(x: Array, *, squeeze_dims: list[int]) -> Array:
    if len(squeeze_dims) > 1:
        return boxed(x).squeeze(tuple({checks.axis_index(axis, x.ndim) for axis in squeeze_dims}))
    return boxed(x).squeeze(checks.axis_index(squeeze_dims[0], x.ndim) if squeeze_dims else None)


@kernel("Transpose")
def transpose(x: Array, perm: Array) -> Array:
    return boxed(x).transpose(checks.vector(perm, "perm"))


@kernel("ConjugateTranspose")
def conjugate_transpose(x: Array, perm: Array) -> Array:
    moved = transpose(x, perm)
    return moved.conj() if x.dtype.kind == "c" else moved


@kernel("InvertPermutation")
def invert_permutation(x: Array) -> Array:
    checks.check_rank(x, 1, "x")
    checks.check_indices(x, len(x), "x")
    inverse = np.full(len(x), -1, x.dtype)
    inverse[x] = np.arange(len(x))
    checks.require(not len(x) or checks.least(inverse) >= 0, "x repeats an index")
    return inverse


@kernel("BroadcastTo")
def broadcast_to(x: Array, shape: Array) -> Array:
    sizes = tuple(checks.sizes(shape, "shape"))
    if sizes == (1,) * (len(sizes) - x.ndim) + x.shape:
        return boxed(x).reshape(sizes)  # Several times faster.
    return np.broadcast_to(boxed(x), sizes)


@kernel("Tile")
def tile(x: Array, multiples: Array) -> Array:
    counts = checks.sizes(multiples, "multiples")
    if len(counts) != x.ndim:
        raise InvalidArgumentError(f"multiples must have {x.ndim} elements, not {len(counts)}")
    for axis in reversed(range(len(counts))):
        if (count := counts[axis]) != 1:
            before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
            copies = x.reshape((*before, 1, size, *after)).repeat(count, axis)
            x = copies.reshape((*before, count * size, *after))
    return x


def _aligned_shapes(s0: Array, s1: Array) -> Sequence[tuple[int, int]]:
    """The sizes that meet on each axis when two shapes are broadcast."""
    a, b = checks.vector(s0, "s0"), checks.vector(s1, "s1")
    pairs = list(zip([1] * (len(b) - len(a)) + a, [1] * (len(a) - len(b)) + b))
    if any(x != y and x != 1 and y != 1 for x, y in pairs):
        raise InvalidArgumentError(f"shapes {a} and {b} do not broadcast")
    return pairs


@kernel("BroadcastArgs")
def broadcast_args(s0: Array, s1: Array) -> Array:
    return np.array([y if x == 1 else x for x, y in _aligned_shapes(s0, s1)], s0.dtype)


@kernel("BroadcastGradientArgs")
def broadcast_gradient_args(s0: Array, s1: Array) -> tuple[Array, Array]:
    pairs = _aligned_shapes(s0, s1)
    if s0.tolist() == s1.tolist():
        pairs = []
    return (
        np.array([axis for axis, (x, _) in enumerate(pairs) if x == 1], s0.dtype),
        np.array([axis for axis, (_, y) in enumerate(pairs) if y == 1], s0.dtype),
    )

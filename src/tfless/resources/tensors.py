"""Small operations on whole tensors of any dtype, shared by containers and datasets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, Opaque, is_opaque, name_of, storage_dtype
from tfless.ir.facts import Shape, compatible, shape_text


class EmptyVariant(Opaque):
    """The zero of the variant dtype: what an unset slot in a list of variants reads as."""

    __slots__ = ()

    def zeros_like(self) -> EmptyVariant:
        return self

    def add(self, other: Any) -> Any:
        return other


EMPTY_VARIANT = EmptyVariant()


def zeros(shape: Any, dtype: DType) -> Any:
    if not dtype.hasobject:
        return np.zeros(shape, storage_dtype(dtype))
    if is_opaque(dtype):
        return np.full(shape, EMPTY_VARIANT, object) if shape else EMPTY_VARIANT
    return np.full(shape, b"", object)


def zeros_like(tensor: Any) -> Any:
    if not isinstance(tensor, Opaque):
        if not _holds_opaque(tensor):
            return zeros(tensor.shape, tensor.dtype)
        return np.frompyfunc(zeros_like, 1, 1)(tensor)
    if not hasattr(tensor, "zeros_like"):
        raise InvalidArgumentError(f"a {type(tensor).__name__} has no zero")
    return tensor.zeros_like()


def add(a: Any, b: Any) -> Any:
    """The sum of two gradients of one shape."""
    if a.shape != b.shape or a.dtype != b.dtype:
        raise InvalidArgumentError(f"cannot add tensors {describe(a)} and {describe(b)}")
    if not a.dtype.hasobject:
        return a + b
    if _holds_opaque(a):
        return np.frompyfunc(add, 2, 1)(a, b)
    if not hasattr(a, "add"):
        raise InvalidArgumentError(f"cannot add tensors of dtype {name_of(a.dtype)}")
    return a if b is EMPTY_VARIANT else a.add(b)


def _holds_opaque(tensor: Any) -> bool:
    return type(tensor) is np.ndarray and tensor.size > 0 and isinstance(tensor.flat[0], Opaque)


def describe(tensor: Any) -> str:
    return name_of(tensor.dtype) + shape_text(tensor.shape)


def has_dtype(tensor: Any, dtype: DType) -> bool:
    return tensor.dtype == dtype or (dtype.names is not None and tensor.dtype == dtype[0])


def row(tensor: Array, index: int) -> Any:
    """`tensor[index]`, as a tensor."""
    item = tensor[index]
    return tensor[index, ...] if type(item) is bytes else item


def rows(tensor: Array) -> list[Any]:
    if tensor.ndim == 1 and tensor.dtype.hasobject:
        return [row(tensor, index) for index in range(len(tensor))]
    return list(tensor)


def stack(tensors: Sequence[Any]) -> Array:
    """One or more tensors of one dtype and shape, along a new first axis."""
    first = tensors[0]
    if any(tensor.shape != first.shape for tensor in tensors):
        other = next(tensor for tensor in tensors if tensor.shape != first.shape)
        raise InvalidArgumentError(f"cannot stack tensors {describe(first)} and {describe(other)}")
    if not first.dtype.hasobject:
        return np.array(tensors, first.dtype)
    stacked = np.empty((len(tensors), *first.shape), object)
    for index, tensor in enumerate(tensors):
        stacked[index, ...] = tensor
    return stacked


def stack_padded(tensors: Sequence[Any], shape: Sequence[int | None], fill: Any) -> Array:
    """Stack tensors, each padded with the scalar `fill` to `shape`, or to the largest where that has None."""
    for tensor in tensors:
        if tensor.ndim != len(shape):
            raise InvalidArgumentError(f"cannot pad {describe(tensor)} to {shape_text(tuple(shape))}")
    if not shape:
        return stack(tensors)
    largest = map(max, zip(*(tensor.shape for tensor in tensors)))
    sizes = [found if size is None else size for size, found in zip(shape, largest)]
    padded = np.full((len(tensors), *sizes), fill, tensors[0].dtype)
    for index, tensor in enumerate(tensors):
        padded[index][tuple(map(slice, tensor.shape))] = tensor
    return padded


def check_components(
    tensors: Sequence[Any], dtypes: Sequence[DType], shapes: Sequence[Shape] = ()
) -> Sequence[Any]:
    """The tensors, provided that they have the dtypes, and the shapes if any are given."""
    if len(tensors) != len(dtypes):
        raise InvalidArgumentError(f"expected {len(dtypes)} components, but found {len(tensors)}")
    for tensor, dtype in zip(tensors, dtypes):
        if tensor.dtype is not dtype and not has_dtype(tensor, dtype):
            raise InvalidArgumentError(f"expected a {name_of(dtype)} component, but found {describe(tensor)}")
    for tensor, shape in zip(tensors, shapes):
        if tensor.shape != shape and not compatible(tensor.shape, shape):
            raise InvalidArgumentError(f"expected shape {shape_text(shape)}, but found {describe(tensor)}")
    return tensors

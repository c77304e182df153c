"""Sparse tensors as three strings or variants each, the form in which datasets carry them."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.formats.tensors import parse_tensor, serialize_tensor
from tfless.ir.dtypes import INT64, STRING, Array, DType, Opaque, name_of, storage_dtype
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import Triple, check_bounds, check_order, check_parts, checked_sizes


class WrappedTensor(Opaque):
    """A variant that holds one tensor."""

    __slots__ = ("tensor",)

    def __init__(self, tensor: Array) -> None:
        self.tensor = tensor


def _pack(tensor: Array, dtype: DType, out_type: DType) -> bytes | WrappedTensor:
    return (
        serialize_tensor(tensor, dtype, packed=True) if out_type == STRING else WrappedTensor(tensor.copy())
    )


def _unpack(packed: Any, dtype: DType) -> Array:
    if not isinstance(packed, bytes | WrappedTensor):
        raise InvalidArgumentError("the variant does not hold part of a sparse tensor")
    tensor = parse_tensor(packed) if isinstance(packed, bytes) else packed.tensor
    if tensor.dtype != storage_dtype(dtype):
        raise InvalidArgumentError(f"a serialised part is {name_of(tensor.dtype)}, not {name_of(dtype)}")
    return tensor


@kernel("SerializeSparse")
def serialize_sparse(indices: Array, values: Array, shape: Array, *, T: DType, out_type: DType) -> Array:
    if (indices.ndim, values.ndim, shape.ndim) != (2, 1, 1):
        raise InvalidArgumentError("the indices must be a matrix, and the values and shape vectors")
    parts = [_pack(indices, INT64, out_type), _pack(values, T, out_type), _pack(shape, INT64, out_type)]
    return np.array(parts, dtype=object)


@kernel("SerializeManySparse")
def serialize_many_sparse(indices: Array, values: Array, shape: Array, *, T: DType, out_type: DType) -> Array:
    sizes = checked_sizes(indices, values, shape)
    if len(sizes) < 2:
        raise InvalidArgumentError("the rank must be at least 2")
    check_bounds(indices, shape)
    check_order(indices)
    packed = np.empty((sizes[0], 3), object)
    packed[:, 2] = _pack(shape[1:], INT64, out_type)
    splits = indices[:, 0].searchsorted(np.arange(sizes[0] + 1))
    for row, (start, stop) in zip(packed, pairwise(splits.tolist())):
        row[0] = _pack(indices[start:stop, 1:], INT64, out_type)
        row[1] = _pack(values[start:stop], T, out_type)
    return packed


@kernel("DeserializeSparse", "DeserializeManySparse")
def deserialize_sparse(packed: Array, *, dtype: DType) -> Triple:
    if packed.shape[-1:] != (3,):
        raise InvalidArgumentError("the last axis must have size 3")
    if not packed.size:
        raise InvalidArgumentError("there must be at least one serialised tensor")
    tensors = [
        (_unpack(indices, INT64), _unpack(values, dtype), _unpack(shape, INT64))
        for indices, values, shape in packed.reshape(-1, 3).tolist()
    ]
    for tensor in tensors:
        check_parts(*tensor)
    if packed.ndim == 1:
        return tensors[0]
    all_indices, all_values, shapes = zip(*tensors)
    if len(set(map(len, shapes))) > 1:
        raise InvalidArgumentError("the serialised tensors differ in rank")
    batch_shape = packed.shape[:-1]
    owners = np.arange(len(tensors)).repeat(list(map(len, all_values)))
    indices = np.column_stack([*np.unravel_index(owners, batch_shape), np.concatenate(all_indices)])
    return indices, np.concatenate(all_values), np.concatenate([batch_shape, np.max(shapes, axis=0)])

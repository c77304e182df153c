"""TensorProto and TensorShapeProto, to and from arrays and tuples."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from tfless import limits
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.protos import Message, message_class, parse_message
from tfless.formats.varints import Bytes, read_varints, write_varints
from tfless.ir import dtypes
from tfless.ir.dtypes import STRING, Array, DType

# The repeated field that holds each dtype's values, and the dtype of its items. The rest use `int_val`.
_FIELDS = {
    "float32": ("float_val", "float32"),
    "float64": ("double_val", "float64"),
    "int64": ("int64_val", "int64"),
    "uint32": ("uint32_val", "uint32"),
    "uint64": ("uint64_val", "uint64"),
    "bool": ("bool_val", "bool"),
    "complex64": ("scomplex_val", "float32"),
    "complex128": ("dcomplex_val", "float64"),
    "float16": ("half_val", "int32"),
    "bfloat16": ("half_val", "int32"),
}


_MOST_BYTES_REPEATED = 2**24
"""A larger tensor of one repeated value is a view of that value, since its branch may never run."""


def shape_from_proto(proto: Message) -> tuple[int | None, ...] | None:
    if proto.unknown_rank:
        return None
    return tuple([None if (size := dim.size) < 0 else size for dim in proto.dim])


def fill_shape_proto(proto: Message, shape: Sequence[int | None] | None) -> None:
    proto.SetInParent()
    if shape is None:
        proto.unknown_rank = True
    for size in shape or ():
        proto.dim.add(size=-1 if size is None else size)


def full_shape_from_proto(proto: Message) -> tuple[int, ...]:
    """The shape of a stored tensor, which must be fully known and one that an array can have."""
    shape = tuple([dim.size for dim in proto.dim])
    limits.check(len(shape), limits.MAX_RANK, "dimensions in a tensor")
    if proto.unknown_rank or min(shape, default=0) < 0 or math.prod(filter(None, shape)) >= 2**58:
        raise InvalidArgumentError(f"a stored tensor has the impossible shape {list(shape)}")
    return shape


def tensor_from_proto(proto: Message) -> Array:
    """A read-only array, of the storage dtype if the tensor is quantised."""
    dtype, shape = dtypes.from_number(proto.dtype), full_shape_from_proto(proto.tensor_shape)
    array = _flat_values(proto, dtype, math.prod(shape)).reshape(shape)
    array.flags.writeable = False
    return array


def _flat_values(proto: Message, dtype: DType, size: int) -> Array:
    """The proto's `size` elements. If it lists fewer, the last is repeated."""
    dtype = _storage_dtype(dtype)
    if content := proto.tensor_content:
        return _from_content(content, dtype, size)
    values = listed_values(proto, dtype)
    if len(values) >= size:
        return values[:size]
    limits.check(size * dtype.itemsize, limits.MAX_DECLARED_TENSOR_BYTES, "bytes in a declared tensor")
    if len(values) == 1 and size * dtype.itemsize > _MOST_BYTES_REPEATED:
        return np.broadcast_to(values, size)
    filled = np.full(size, b"", dtype) if dtype == STRING else np.zeros(size, dtype)
    if len(values):
        filled[: len(values)] = values
        filled[len(values) :] = values[-1:]
    return filled


def _storage_dtype(dtype: DType) -> DType:
    if dtypes.is_opaque(dtype):
        raise UnimplementedError(f"stored {dtypes.name_of(dtype)} tensors are not supported")
    return dtypes.storage_dtype(dtype)


def _from_content(content: bytes, dtype: DType, size: int) -> Array:
    if dtype == STRING:
        try:
            lengths, start = read_varints(content, size)
        except ValueError:
            raise InvalidArgumentError(f"a stored tensor does not hold {size} strings") from None
        if start + sum(lengths) != len(content):
            raise InvalidArgumentError(f"a stored tensor does not hold {size} strings")
        return split_strings(content[start:], lengths)
    if len(content) != size * dtype.itemsize:
        raise InvalidArgumentError(f"a stored tensor has {len(content)} bytes for {size} values of {dtype}")
    if dtype.kind == "b":
        return np.frombuffer(content, np.uint8) != 0
    return np.frombuffer(content, dtype)


def split_strings(joined: Bytes, lengths: Sequence[int]) -> Array:
    data = bytes(joined)
    return dtypes.string_array([data[start:stop] for start, stop in pairwise(accumulate(lengths, initial=0))])


def listed_values(proto: Message, dtype: DType) -> Array:
    """The values in the repeated field that the dtype uses."""
    dtype = _storage_dtype(dtype)
    if dtype == STRING:
        return dtypes.string_array(proto.string_val[:])
    if dtype.itemsize == 1 and dtypes.is_float(dtype):
        return np.frombuffer(proto.float8_val, dtype)
    field, item_dtype = _FIELDS.get(dtype.name, ("int_val", "int32"))
    values = np.array(getattr(proto, field)[:], item_dtype)
    if field == "half_val":
        return values.astype(np.uint16).view(dtype)
    if dtype.kind == "c":
        return values[: len(values) // 2 * 2].view(dtype)
    return values.astype(dtype, copy=False)


def fill_tensor_proto(proto: Message, tensor: Any, dtype: DType | None = None) -> None:
    """`dtype` is needed only to label a quantised tensor."""
    array = dtypes.string_array(tensor) if isinstance(tensor, bytes) else np.asarray(tensor)
    if array.dtype == STRING and any(isinstance(item, dtypes.Opaque) for item in array.flat):
        raise UnimplementedError("resource and variant tensors cannot be serialised")
    proto.dtype = dtypes.number_of(array.dtype if dtype is None else dtype)
    fill_shape_proto(proto.tensor_shape, array.shape)
    if array.dtype == STRING:
        proto.string_val.extend(array.ravel().tolist())
    else:
        proto.tensor_content = array.tobytes()


def fill_listed_tensor_proto(proto: Message, array: Array, dtype: DType) -> None:
    """Like `fill_tensor_proto`, with the values in the repeated field that the dtype uses."""
    proto.dtype = dtypes.number_of(dtype)
    fill_shape_proto(proto.tensor_shape, array.shape)
    values = array.ravel()
    field, item_dtype = _FIELDS.get(values.dtype.name, ("int_val", "int32"))
    if values.dtype == STRING:
        proto.string_val.extend(values.tolist())
    elif values.dtype.itemsize == 1 and dtypes.is_float(values.dtype):
        proto.float8_val = values.tobytes()
    elif field == "half_val" or values.dtype.kind == "c":
        getattr(proto, field).extend(values.view(np.uint16 if field == "half_val" else item_dtype).tolist())
    else:
        getattr(proto, field).extend(values.tolist())


def parse_tensor(data: bytes) -> Array:
    return tensor_from_proto(parse_message("tensorflow.TensorProto", data))


def serialize_tensor(tensor: Any, dtype: DType | None = None, *, packed: bool = False) -> bytes:
    """With `packed`, strings go in `tensor_content` as numbers do."""
    proto = message_class("tensorflow.TensorProto")()
    fill_tensor_proto(proto, tensor, dtype)
    if packed and proto.string_val:
        proto.tensor_content = write_varints(map(len, proto.string_val)) + b"".join(proto.string_val)
        proto.ClearField("string_val")
    return proto.SerializeToString()

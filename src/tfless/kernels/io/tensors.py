"""Tensors as serialised TensorProtos."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.formats.protos import parse_message
from tfless.formats.tensors import serialize_tensor, tensor_from_proto
from tfless.ir.dtypes import Array, DType, name_of, number_of
from tfless.kernels.registry import kernel


@kernel("SerializeTensor")
def serialize(tensor: Array, *, T: DType) -> bytes:
    return serialize_tensor(tensor, T)


@kernel("ParseTensor")
def parse(serialized: Array, *, out_type: DType) -> Array:
    if serialized.ndim:
        raise InvalidArgumentError("the serialised tensor must be a scalar")
    proto = parse_message("tensorflow.TensorProto", serialized.item())
    if proto.dtype != number_of(out_type):
        raise InvalidArgumentError(f"the serialised tensor is not {name_of(out_type)}")
    return tensor_from_proto(proto)

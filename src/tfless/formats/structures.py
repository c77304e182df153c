"""StructuredValue messages: the nests of Python values and tensor types that describe a function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tfless.errors import DataLossError
from tfless.formats.named_tuples import named_tuple
from tfless.formats.protos import Message
from tfless.formats.tensors import fill_shape_proto, shape_from_proto, tensor_from_proto
from tfless.ir import dtypes
from tfless.ir.dtypes import DType
from tfless.ir.facts import Shape, shape_text


@dataclass(frozen=True, repr=False)
class TensorType:
    """TensorFlow's `TensorSpec`."""

    dtype: DType
    shape: Shape
    name: str = field(default="", compare=False)

    def __repr__(self) -> str:
        return dtypes.name_of(self.dtype) + shape_text(self.shape)


@dataclass(frozen=True)
class SavedShape:
    """TensorFlow's `TensorShape`, which must not be taken for a nest of integers."""

    sizes: Shape


def read_structure(proto: Message, read_type_spec: Callable[[Message], Any]) -> Any:
    """`read_type_spec` says what a TypeSpecProto stands for. A dict's keys come sorted."""

    def read(item: Message) -> Any:
        kind = item.WhichOneof("kind")
        if kind is None:
            raise DataLossError("a function's description has an empty value")
        value = getattr(item, kind)
        match kind:
            case "none_value":
                return None
            case "list_value":
                return [read(inner) for inner in value.values]
            case "tuple_value":
                return tuple([read(inner) for inner in value.values])
            case "dict_value":
                return {key: read(value.fields[key]) for key in sorted(value.fields)}
            case "named_tuple_value":
                fields = tuple([pair.key for pair in value.values])
                return named_tuple(value.name, fields, [read(pair.value) for pair in value.values])
            case "tensor_spec_value" | "bounded_tensor_spec_value":
                return TensorType(dtypes.from_number(value.dtype), shape_from_proto(value.shape), value.name)
            case "type_spec_value":
                return read_type_spec(value)
            case "tensor_shape_value":
                return SavedShape(shape_from_proto(value))
            case "tensor_dtype_value":
                return dtypes.from_number(value)
            case "tensor_value" | "numpy_value":
                return tensor_from_proto(value)
        return value

    return read(proto)


def fill_structure_proto(proto: Message, nest: Any) -> None:
    """Write a nest of tuples, dicts and tensor types."""
    if isinstance(nest, TensorType):
        spec = proto.tensor_spec_value
        spec.name, spec.dtype = nest.name, dtypes.number_of(nest.dtype)
        fill_shape_proto(spec.shape, nest.shape)
    elif isinstance(nest, dict):
        proto.dict_value.SetInParent()
        for key, item in nest.items():
            fill_structure_proto(proto.dict_value.fields[key], item)
    else:
        proto.tuple_value.SetInParent()
        for item in nest:
            fill_structure_proto(proto.tuple_value.values.add(), item)

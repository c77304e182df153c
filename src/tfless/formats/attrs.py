"""AttrValue messages, to and from the plain values of `ir.op_defs`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.formats.protos import Message, parse_message
from tfless.formats.tensors import (
    fill_shape_proto,
    fill_tensor_proto,
    parse_tensor,
    shape_from_proto,
    tensor_from_proto,
)
from tfless.ir import dtypes
from tfless.ir.dtypes import Array
from tfless.ir.graph import Attrs, AttrVariable, FunctionRef
from tfless.ir.op_defs import OpDef, attr_bytes, attr_text

_DECODERS: dict[str, Callable[[Any], Any]] = {
    "s": attr_text,
    "i": int,
    "f": float,
    "b": bool,
    "type": lambda number: dtypes.from_number(number) if number else None,
    "shape": shape_from_proto,
    "tensor": tensor_from_proto,
    "func": lambda func: FunctionRef(func.name, decode_attrs(func.attr)) if func.name else None,
    "placeholder": AttrVariable,
}

_MOST_CACHED_BYTES = 256
_MOST_CACHED_ELEMENTS = 16

_FIELDS_BY_ATTR_TYPE = {"string": "s", "int": "i", "float": "f", "bool": "b"}
_FIELDS_BY_CLASS: dict[Any, str] = {
    FunctionRef: "func",
    tuple | None: "shape",
    bool: "b",
    int: "i",
    float: "f",
    str: "s",
    np.dtype: "type",
    np.ndarray | np.generic | bytes: "tensor",
}


def decode_attrs(protos: Message) -> Attrs:
    return {name: decode_attr(protos[name]) for name in protos}


def decode_attr(proto: Message) -> Any:
    if number := proto.type:  # by far the commonest
        return dtypes.from_number(number)
    field = proto.WhichOneof("value")
    if field == "tensor":
        return _decode_tensor(proto.tensor)
    if field is not None and field != "list":
        return _DECODERS[field](getattr(proto, field))
    lists = proto.list  # the oldest files leave an empty list unset
    if lists.i or lists.shape:
        serialized = lists.SerializeToString()
        if len(serialized) <= _MOST_CACHED_BYTES and not lists.tensor and not lists.func:
            return list(_decode_small_list(serialized))
    return _decode_list(lists)


def _decode_tensor(tensor: Message) -> Array:
    dims = tensor.tensor_shape.dim
    if not dims or (len(dims) == 1 and dims[0].size <= _MOST_CACHED_ELEMENTS):
        serialized = tensor.SerializeToString()
        if len(serialized) <= _MOST_CACHED_BYTES:
            return _decode_small_tensor(serialized)
    return tensor_from_proto(tensor)


@lru_cache(1024)
def _decode_small_tensor(serialized: bytes) -> Array:
    """Most constants of a model repeat a few axes and sizes. The array is read-only."""
    return parse_tensor(serialized)


def _decode_list(lists: Message) -> list[Any]:
    return [_DECODERS[kind.name](item) for kind, items in lists.ListFields() for item in items]


@lru_cache(1024)
def _decode_small_list(serialized: bytes) -> list[Any]:
    """Most nodes of a model repeat a few strides and recorded shapes."""
    return _decode_list(parse_message("tensorflow.AttrValue.ListValue", serialized))


def encode_attrs(protos: Message, attrs: Mapping[str, Any], definition: OpDef | None = None) -> None:
    for name, value in attrs.items():
        declared = definition.attrs.get(name) if definition else None
        try:
            encode_attr(protos[name], value, declared.type if declared else None)
        except (TypeError, ValueError, AttributeError):
            raise InvalidArgumentError(
                f"attribute {name!r} cannot be written with the value {value!r}"
            ) from None
    if "value" in attrs and "dtype" in attrs and protos["value"].HasField("tensor"):
        protos["value"].tensor.dtype = protos["dtype"].type  # a quantised constant is held as integers


def encode_attr(proto: Message, value: Any, attr_type: str | None = None) -> None:
    """Encode an attribute's value. If its declared type is not given, the value's class decides."""
    if isinstance(value, AttrVariable):
        proto.placeholder = value.name
    elif isinstance(value, list):
        proto.list.SetInParent()
        for item in value:
            field = _field_of(item, attr_type and attr_type[5:-1])
            items = getattr(proto.list, field)
            if field in _FILLERS:
                _FILLERS[field](items.add(), item)
            else:
                items.append(_scalar(field, item))
    elif (field := _field_of(value, attr_type)) in _FILLERS:
        _FILLERS[field](getattr(proto, field), value)
    else:
        setattr(proto, field, _scalar(field, value))


def _field_of(value: Any, attr_type: str | None) -> str:
    if attr_type:
        return _FIELDS_BY_ATTR_TYPE.get(attr_type, attr_type)
    for kind, field in _FIELDS_BY_CLASS.items():
        if isinstance(value, kind):
            return field
    raise TypeError(value)


def _scalar(field: str, value: Any) -> Any:
    if field == "type":
        return 0 if value is None else dtypes.number_of(value)
    return attr_bytes(value) if field == "s" else value


def _fill_function(proto: Message, function: FunctionRef | None) -> None:
    proto.SetInParent()
    if function is not None:
        proto.name = function.name
        encode_attrs(proto.attr, function.attrs)


_FILLERS: dict[str, Callable[[Message, Any], None]] = {
    "shape": fill_shape_proto,
    "tensor": fill_tensor_proto,
    "func": _fill_function,
}

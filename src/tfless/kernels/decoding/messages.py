"""Fields of any protobuf message, as tensors. A field that is a message stays serialized."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message import DecodeError, EncodeError

from tfless.errors import DataLossError, InvalidArgumentError, UnimplementedError
from tfless.formats import protos
from tfless.formats.disk import read_file
from tfless.ir.dtypes import INT32, Array, DType, name_of
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.checks import require
from tfless.kernels.context import Context
from tfless.kernels.decoding import wire
from tfless.kernels.registry import Effect, kernel_factory

_LOCAL_SOURCES = ("", "local://")
_INLINE_SOURCE = "bytes://"
_DTYPE_NAMES = {
    Field.CPPTYPE_DOUBLE: ("float64",),
    Field.CPPTYPE_FLOAT: ("float32", "float64"),
    Field.CPPTYPE_INT64: ("int64",),
    Field.CPPTYPE_UINT64: ("uint64",),
    Field.CPPTYPE_INT32: ("int32", "int64"),
    Field.CPPTYPE_UINT32: ("uint32", "uint64"),
    Field.CPPTYPE_ENUM: ("int32",),
    Field.CPPTYPE_BOOL: ("bool",),
    Field.CPPTYPE_STRING: ("string",),
    Field.CPPTYPE_MESSAGE: ("string",),
}


def descriptor_file(source: str) -> str | None:
    """The path that a `descriptor_source` names, if it names one."""
    return None if source in _LOCAL_SOURCES or source.startswith(_INLINE_SOURCE) else source


def _pool_of(descriptor_set: bytes) -> Any:
    pool = descriptor_pool.DescriptorPool()
    try:
        for file in descriptor_pb2.FileDescriptorSet.FromString(descriptor_set).file:
            pool.AddSerializedFile(file.SerializeToString())
    except (DecodeError, TypeError) as error:
        raise InvalidArgumentError(f"descriptor_source is not a sound FileDescriptorSet: {error}") from None
    return pool


def _find_message(pool: Any, name: str) -> Any:
    try:
        return pool.FindMessageTypeByName(name)
    except KeyError:
        if pool is protos.POOL and name.startswith("tensorflow."):
            raise UnimplementedError(
                f"the message {name!r} is not built in; give a descriptor_source"
            ) from None
        raise InvalidArgumentError(f"there is no descriptor for the message {name!r}") from None


def _find_field(pool: Any, message: Any, name: str, dtype: DType) -> Any:
    extensions = {field.full_name: field for field in pool.FindAllExtensions(message)}
    field = message.fields_by_name.get(name) or extensions.get(name)
    if field is None:
        raise InvalidArgumentError(f"the message {message.full_name!r} has no field {name!r}")
    require(name_of(dtype) in _DTYPE_NAMES[field.cpp_type], f"the field {name!r} cannot be {name_of(dtype)}")
    return field


def _default(field: Any) -> Any:
    if field.cpp_type == Field.CPPTYPE_MESSAGE:
        return b""
    if not isinstance(field.default_value, list):
        return field.default_value.encode() if isinstance(field.default_value, str) else field.default_value
    if field.enum_type:
        return field.enum_type.values[0].number
    return b"" if field.cpp_type == Field.CPPTYPE_STRING else 0


def _column(rows: Sequence[list[Any]], field: Any, dtype: DType) -> Array:
    column = np.empty((len(rows), max(1, max(map(len, rows), default=0))), dtype)
    column.fill(_default(field))
    for target, row in zip(column, rows):
        target[: len(row)] = np.array(row, dtype)
    return column


def _read(data: bytes, wanted: Sequence[Any]) -> list[list[Any]]:
    """The values of each field. One that is not repeated keeps its last."""
    types = {field.number: field.type for field in wanted}
    found: dict[int, list[Any]] = {number: [] for number in types}
    for number, wire_type, payload in wire.fields(data):
        if number in types:
            found[number] += wire.values(types[number], wire_type, payload)
    return [found[x.number] if isinstance(x.default_value, list) else found[x.number][-1:] for x in wanted]


@kernel_factory("DecodeProtoV2", effect=Effect.READS)
def decode_messages(
    *,
    message_type: str,
    field_names: list[str],
    output_types: list[DType],
    descriptor_source: str,
    message_format: str,
    sanitize: bool,
    context: Context,
) -> Callable[[Array], tuple[Array, list[Array]]]:
    require(message_format in ("binary", "text"), "message_format must be binary or text")
    require(len(field_names) == len(output_types), "each field needs a dtype")
    files = context.host.files

    @cache
    def schema() -> tuple[Any, Any, list[Any]]:
        if path := descriptor_file(descriptor_source):
            pool = _pool_of(read_file(files.readable(attr_bytes(path))))
        elif descriptor_source in _LOCAL_SOURCES:
            pool = protos.POOL
        else:
            pool = _pool_of(attr_bytes(descriptor_source.removeprefix(_INLINE_SOURCE)))
        message = _find_message(pool, message_type)
        return pool, message, [_find_field(pool, message, *pair) for pair in zip(field_names, output_types)]

    def as_binary(data: bytes) -> bytes:
        if message_format == "binary" and not sanitize:
            return data
        pool, message, _ = schema()
        parsed = message_factory.GetMessageClass(message)()
        if message_format == "text":
            text_format.Parse(data.decode(), parsed, descriptor_pool=pool)
        else:
            parsed.ParseFromString(data)
        return parsed.SerializeToString()

    def run(messages: Array) -> tuple[Array, list[Array]]:
        *_, wanted = schema()
        require(messages.size, "there must be at least one message")
        try:
            records = [_read(as_binary(data), wanted) for data in messages.flat]
        except (ValueError, DecodeError, EncodeError, text_format.Error) as error:
            raise DataLossError(f"a string is not a {message_type}: {str(error)[:200]}") from None
        counts = np.array([list(map(len, record)) for record in records], INT32)
        columns = [
            _column([record[place] for record in records], field, dtype)
            for place, (field, dtype) in enumerate(zip(wanted, output_types))
        ]
        shape = messages.shape
        return counts.reshape(*shape, len(wanted)), [x.reshape(*shape, x.shape[1]) for x in columns]

    return run

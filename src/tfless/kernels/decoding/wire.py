"""Protobuf's wire format, read one level deep. Malformed bytes raise ValueError."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Any

from google.protobuf.descriptor import FieldDescriptor as Field

from tfless.formats.varints import read_varint

VARINT, FIXED64, DELIMITED, START_GROUP, END_GROUP, FIXED32 = range(6)

_FIXED = {
    Field.TYPE_DOUBLE: "<d",
    Field.TYPE_FLOAT: "<f",
    Field.TYPE_FIXED64: "<Q",
    Field.TYPE_SFIXED64: "<q",
    Field.TYPE_FIXED32: "<I",
    Field.TYPE_SFIXED32: "<i",
}
_FIXED_SIZES = {FIXED64: 8, FIXED32: 4}
_BYTES = (Field.TYPE_STRING, Field.TYPE_BYTES, Field.TYPE_MESSAGE)
_NARROW = (Field.TYPE_INT32, Field.TYPE_UINT32, Field.TYPE_SINT32, Field.TYPE_ENUM)


def fields(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The number, wire type and bytes of each field."""
    position = 0
    while position < len(data):
        number, wire_type, start, position = _next_field(data, position)
        if wire_type == END_GROUP:
            raise ValueError("a group ends that did not start")
        end = position
        if wire_type == START_GROUP:
            end, position = _end_of_group(data, position, number)
        yield number, wire_type, data[start:end]


def _next_field(data: bytes, position: int) -> tuple[int, int, int, int]:
    """Its number and wire type, and where its bytes start and end."""
    tag, start = read_varint(data, position)
    number, wire_type = divmod(tag, 8)
    if wire_type == VARINT:
        _, end = read_varint(data, start)
    elif wire_type == DELIMITED:
        length, start = read_varint(data, start)
        end = start + length
    else:
        end = start + _FIXED_SIZES.get(wire_type, 0)
    if not number or wire_type > FIXED32 or end > len(data):
        raise ValueError("a field is malformed or cut short")
    return number, wire_type, start, end


def _end_of_group(data: bytes, position: int, number: int) -> tuple[int, int]:
    """Where the tag that closes the group starts and ends."""
    unclosed = [number]
    while True:
        number, wire_type, _, end = _next_field(data, position)
        if wire_type == START_GROUP:
            unclosed.append(number)
        elif wire_type == END_GROUP and unclosed.pop() != number:
            raise ValueError("a group ends within another")
        if not unclosed:
            return position, end
        position = end


def values(field_type: int, wire_type: int, data: bytes) -> list[Any]:
    """What one field holds: several numbers if they are packed, and nothing if the wire type is wrong."""
    if field_type in _BYTES or field_type == Field.TYPE_GROUP:
        return [data] if wire_type == (DELIMITED if field_type in _BYTES else START_GROUP) else []
    if layout := _FIXED.get(field_type):
        size = struct.calcsize(layout)
        if wire_type != DELIMITED and _FIXED_SIZES.get(wire_type) != size:
            return []
        if len(data) % size:
            raise ValueError("a packed field is cut short")
        return [number for (number,) in struct.iter_unpack(layout, data)]
    numbers, position = [], 0
    while wire_type in (VARINT, DELIMITED) and position < len(data):
        number, position = read_varint(data, position)
        numbers.append(_from_varint(field_type, number))
    return numbers


def _from_varint(field_type: int, number: int) -> int:
    limit = 2**32 if field_type in _NARROW else 2**64
    number %= limit
    if field_type in (Field.TYPE_SINT32, Field.TYPE_SINT64):
        return ~(number >> 1) if number & 1 else number >> 1
    is_signed = field_type in (Field.TYPE_INT32, Field.TYPE_INT64, Field.TYPE_ENUM)
    return number - limit if is_signed and number >= limit // 2 else number

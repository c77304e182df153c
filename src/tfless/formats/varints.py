"""Base-128 integers, as protobuf and LevelDB write them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

Bytes: TypeAlias = bytes | memoryview


def read_varint(data: Bytes, position: int) -> tuple[int, int]:
    """The integer at `position`, and the position after it. Raises ValueError if there is none."""
    value = 0
    for shift, byte in zip(range(0, 70, 7), data[position : position + 10]):
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, position + shift // 7 + 1
    raise ValueError("an integer is cut short")


def read_varints(data: Bytes, count: int) -> tuple[list[int], int]:
    """The first `count` integers, and the position after them."""
    head = bytes(data[:count])
    if len(head) == count and head.isascii():
        return list(head), count
    values, position = [], 0
    for _ in range(count):
        value, position = read_varint(data, position)
        values.append(value)
    return values, position


def write_varints(values: Iterable[int]) -> bytes:
    encoded = bytearray()
    for value in values:
        while value >= 0x80:
            encoded.append(value & 0x7F | 0x80)
            value >>= 7
        encoded.append(value)
    return bytes(encoded)

"""Variant tensors in V2 checkpoints. Only those that tfless itself wrote can be read.

Each element is its length as a varint, a VariantTensorDataProto, and a checksum of all that came before.
"""

from __future__ import annotations

from collections.abc import Iterable

from tfless.errors import UnimplementedError
from tfless.formats.checksums import crc32c, mask
from tfless.formats.protos import message_class, parse_message
from tfless.formats.varints import read_varint, write_varints
from tfless.ir.dtypes import Opaque

_MESSAGE = "tensorflow.VariantTensorDataProto"
_TYPE_NAME = "tfless::Bytes"


class StoredVariant(Opaque):
    """A variant that a checkpoint can hold."""

    __slots__ = ("data",)

    def __init__(self, data: bytes) -> None:
        self.data = data


def encode_variants(variants: Iterable[StoredVariant]) -> tuple[bytes, int]:
    """The bytes of a tensor, and the checksum for its entry."""
    messages = [message_class(_MESSAGE)(type_name=_TYPE_NAME, metadata=variant.data) for variant in variants]
    return _framed(message.SerializeToString() for message in messages)


def _framed(items: Iterable[bytes]) -> tuple[bytes, int]:
    parts, crc = [], 0
    for item in items:
        crc = crc32c(len(item).to_bytes(8, "little") + item, crc)
        checksum = mask(crc).to_bytes(4, "little")
        crc = crc32c(checksum, crc)
        parts += [write_varints([len(item)]), item, checksum]
    return b"".join(parts), mask(crc)


def decode_variants(data: bytes, count: int, checksum: int) -> list[StoredVariant]:
    """Raises ValueError if the bytes are damaged."""
    items, position = [], 0
    for _ in range(count):
        length, position = read_varint(data, position)
        items.append(data[position : position + length])
        position += length + 4
    if _framed(items) != (data, checksum):
        raise ValueError("it does not match its checksum")
    messages = [parse_message(_MESSAGE, item) for item in items]
    for message in messages:
        if message.type_name != _TYPE_NAME:
            raise UnimplementedError(
                f"stored variants of TensorFlow's {message.type_name!r} are not supported"
            )
    return [StoredVariant(message.metadata) for message in messages]

"""Slices of a partitioned tensor: their text, their message and the keys under which they are stored."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeAlias

from tfless.errors import InvalidArgumentError
from tfless.formats.protos import Message

WHOLE = (0, -1)
Extents: TypeAlias = tuple[tuple[int, int], ...]
"""The start and length in each dimension, or `WHOLE`."""

_SPEC = re.compile(r"(\d{1,18} )+(-|\d{1,18},\d{1,18})(:(-|\d{1,18},\d{1,18}))*", re.ASCII)


class Slice(NamedTuple):
    full_shape: tuple[int, ...]
    extents: Extents

    @property
    def ranges(self) -> list[range]:
        return [
            range(size) if (start, length) == WHOLE else range(start, start + length)
            for (start, length), size in zip(self.extents, self.full_shape)
        ]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.ranges))

    def fits(self) -> bool:
        return len(self.extents) == len(self.full_shape) and all(
            0 <= span.start <= span.stop <= size for span, size in zip(self.ranges, self.full_shape)
        )


def whole(shape: tuple[int, ...]) -> Slice:
    return Slice(shape, (WHOLE,) * len(shape))


def parse_slice(spec: str) -> Slice:
    """Parse text such as "10 4 0,5:-": the full shape, then "start,length" or "-" for each dimension."""
    if not _SPEC.fullmatch(spec):
        raise InvalidArgumentError(f"{spec!r} is not a shape and a slice")
    *sizes, extents = spec.split(" ")
    pairs = [WHOLE if extent == "-" else extent.split(",") for extent in extents.split(":")]
    part = Slice(tuple(map(int, sizes)), tuple((int(start), int(length)) for start, length in pairs))
    if not part.fits():
        raise InvalidArgumentError(f"the slice in {spec!r} does not fit the shape")
    return part


def extents_from_proto(proto: Message) -> Extents:
    return tuple(
        (extent.start, extent.length if extent.HasField("length") else -1) for extent in proto.extent
    )


def fill_slice_proto(proto: Message, extents: Extents) -> None:
    for start, length in extents:
        proto.extent.add(start=start, length=None if (start, length) == WHOLE else length)


def slice_key(name: bytes, extents: Extents) -> bytes:
    """A slice's key, in an encoding whose bytes sort as its fields do."""
    escaped = b"\0\xff".join(part.replace(b"\xff", b"\xff\0") for part in name.split(b"\0"))
    rank = bytes([1, len(extents)]) if extents else b"\0"
    return b"\0" + escaped + b"\0\1" + rank + b"".join(_signed(n) for extent in extents for n in extent)


def _signed(number: int) -> bytes:
    """Two's complement in n bytes, with the n highest bits inverted."""
    length = (number if number >= 0 else ~number).bit_length() // 7 + 1
    header = ((1 << length) - 1) << (7 * length)
    return (number % (1 << 8 * length) ^ header).to_bytes(length, "big")

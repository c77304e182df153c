"""Files of lines, and of records that all have one length."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import IO, NamedTuple

from tfless import limits
from tfless.errors import DataLossError
from tfless.formats.tfrecord import decompressed

_READ_BYTES = 1 << 16


def read_lines(file: IO[bytes], compression: str = "") -> Iterator[bytes]:
    """As in TensorFlow, a carriage return is dropped wherever it stands."""
    read_line = partial(decompressed(file, compression).readline, limits.MAX_DECOMPRESSED_BYTES + 1)
    for line in iter(read_line, b""):
        limits.check(len(line), limits.MAX_DECOMPRESSED_BYTES, "bytes in a line")
        if line := line.replace(b"\r", b""):
            yield line.removesuffix(b"\n")


class FixedLayout(NamedTuple):
    """Sizes in bytes. Each record starts `hop` after the one before."""

    header: int
    record: int
    footer: int
    hop: int
    compression: str

    def records(self, file: IO[bytes], must_be_whole: bool = False) -> Iterator[bytes]:
        needed = self.record + self.footer
        limits.check(needed, limits.MAX_DECOMPRESSED_BYTES, "bytes in a record")
        stream = decompressed(file, self.compression)
        buffer, start = bytearray(), self.header
        while data := stream.read(_READ_BYTES):
            buffer += data
            while start + needed <= len(buffer):
                yield bytes(buffer[start : start + self.record])
                start += self.hop
            used = min(start, len(buffer))
            del buffer[:used]
            start -= used
        if must_be_whole and (start or len(buffer) != self.footer):
            raise DataLossError(f"the file does not hold whole records of {self.record} bytes")

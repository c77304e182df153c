"""TFRecord files: each record is its length, the length's checksum, its bytes and their checksum."""

from __future__ import annotations

import io
import os
import struct
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, TypeAlias

from tfless import limits
from tfless.errors import DataLossError, InvalidArgumentError
from tfless.formats.checksums import masked_crc32c
from tfless.formats.disk import file_errors

Source: TypeAlias = str | bytes | os.PathLike[str] | IO[bytes]

_HEADER = struct.Struct("<QI")
_FOOTER = struct.Struct("<I")
FRAMING_BYTES = _HEADER.size + _FOOTER.size
WINDOW_BITS = {"ZLIB": zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS + 16}
_CHUNK_BYTES = 1 << 16


def read_records(source: Source, compression: str | None = None) -> Iterator[bytes]:
    """The records of a path or a binary file. `compression` is None, "", "GZIP" or "ZLIB"."""
    with file_errors(), _opened(source, "rb") as file:
        stream = decompressed(file, compression)
        number = 0
        while header := stream.read(_HEADER.size):
            if len(header) < _HEADER.size:
                raise DataLossError(f"record {number} is cut short")
            length, checksum = _HEADER.unpack(header)
            if masked_crc32c(header[:8]) != checksum:
                raise DataLossError(f"record {number} has a corrupt length; is the compression right?")
            limits.check(length, limits.MAX_DECOMPRESSED_BYTES, "bytes in a record")
            record, footer = stream.read(length), stream.read(_FOOTER.size)
            if len(footer) < _FOOTER.size:
                raise DataLossError(f"record {number} is cut short")
            if footer != _FOOTER.pack(masked_crc32c(record)):
                raise DataLossError(f"record {number} is corrupt")
            yield record
            number += 1


def write_records(target: Source, records: Iterable[bytes], compression: str | None = None) -> None:
    """Write records to a path or a binary file, as they come."""
    compressor = zlib.compressobj(wbits=_window_bits(compression)) if compression else None
    with file_errors(), _opened(target, "wb") as file:
        for record in records:
            header = _HEADER.pack(len(record), masked_crc32c(len(record).to_bytes(8, "little")))
            framed = header + record + _FOOTER.pack(masked_crc32c(record))
            file.write(compressor.compress(framed) if compressor else framed)
        if compressor:
            file.write(compressor.flush())


def decompressed(file: IO[bytes], compression: str | None) -> IO[bytes]:
    """The file's contents, inflated as they are read."""
    if not compression:
        return file
    return io.BufferedReader(_Inflater(file, _window_bits(compression)), _CHUNK_BYTES)


def _window_bits(compression: str) -> int:
    if compression.upper() not in WINDOW_BITS:
        raise InvalidArgumentError(f"the compression must be GZIP, ZLIB or none, not {compression!r}")
    return WINDOW_BITS[compression.upper()]


def _opened(source: Source, mode: str) -> AbstractContextManager[IO[bytes]]:
    return open(source, mode) if isinstance(source, str | bytes | os.PathLike) else nullcontext(source)


class _Inflater(io.RawIOBase):
    """Reads one compressed stream, or several in a row."""

    def __init__(self, file: IO[bytes], window_bits: int) -> None:
        self._file, self._window_bits = file, window_bits
        self._stream: Any = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            if self._stream is None or self._stream.eof:
                data = (self._stream and self._stream.unused_data) or self._file.read(_CHUNK_BYTES)
                if not data:
                    return 0
                self._stream = zlib.decompressobj(self._window_bits)
            else:
                data = self._stream.unconsumed_tail or self._file.read(_CHUNK_BYTES)
            try:
                inflated = self._stream.decompress(data, len(buffer))
            except zlib.error as error:
                raise DataLossError(f"the compressed data is corrupt: {error}") from None
            if inflated:
                buffer[: len(inflated)] = inflated
                return len(inflated)
            if not data:
                raise DataLossError("the compressed data is cut short")

"""Strings that were compressed one by one."""

from __future__ import annotations

import zlib

from tfless import limits
from tfless.errors import DataLossError
from tfless.formats.tfrecord import WINDOW_BITS
from tfless.ir.dtypes import Array, string_array
from tfless.kernels.checks import require
from tfless.kernels.registry import kernel


def _inflated(data: bytes, compression: str) -> bytes:
    """Several streams may follow one another. As in TensorFlow, one that is cut short gives what it has."""
    result = bytearray()
    while data:
        stream = zlib.decompressobj(WINDOW_BITS[compression])
        try:
            result += stream.decompress(data, limits.MAX_DECOMPRESSED_BYTES + 1 - len(result))
        except zlib.error as error:
            raise DataLossError(f"the compressed data is corrupt: {error}") from None
        limits.check(len(result), limits.MAX_DECOMPRESSED_BYTES, "bytes in a decompressed string")
        data = stream.unused_data
    return bytes(result)


@kernel("DecodeCompressed")
def decode_compressed(strings: Array, *, compression_type: str) -> Array:
    if not compression_type:
        return strings
    require(
        compression_type in WINDOW_BITS,
        f"the compression must be GZIP, ZLIB or none, not {compression_type!r}",
    )
    return string_array([_inflated(data, compression_type) for data in strings.flat], strings.shape)

"""Reading V2 checkpoints: an index of entries, and shards that hold the tensors' bytes.

A string tensor's bytes are its lengths as varints, a checksum of the lengths, and then the strings.
"""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from functools import cache, partial
from typing import IO

import numpy as np

from tfless.errors import DataLossError, UnimplementedError
from tfless.formats.checkpoints.base import Checkpoint, Locator, Piece, Stored
from tfless.formats.checkpoints.slices import Slice, extents_from_proto, slice_key, whole
from tfless.formats.checkpoints.table import Table
from tfless.formats.checkpoints.variants import decode_variants
from tfless.formats.checksums import crc32c, mask
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.memory import empty_tensor
from tfless.formats.protos import Message, parse_message
from tfless.formats.sniffing import refuse_placeholder
from tfless.formats.tensors import full_shape_from_proto, split_strings
from tfless.formats.varints import read_varints
from tfless.ir import dtypes
from tfless.ir.dtypes import STRING, Array, DType
from tfless.ir.op_defs import attr_text

HEADER_KEY = b""
VERSION = 1


def shard_name(prefix: str, shard: int, shards: int) -> str:
    return f"{prefix}.data-{shard:05d}-of-{shards:05d}"


def string_checksums(lengths: Sequence[int], joined: bytes | memoryview) -> tuple[bytes, int]:
    """The checksum that follows a string tensor's lengths, and the one in its entry."""
    crc = crc32c(np.array(lengths, "<u8").astype("<u4"))
    of_lengths = mask(crc).to_bytes(4, "little")
    return of_lengths, mask(crc32c(joined, crc32c(of_lengths, crc)))


class Bundle(Checkpoint):
    def __init__(self, prefix: str, locate: Locator) -> None:
        super().__init__(prefix)
        self._locate = cache(locate)  # each tensor asks for its shard
        with file_errors():
            self.index = Table(locate(f"{prefix}.index"))
            data = self.index.get(HEADER_KEY)
        if data is None:
            raise DataLossError(f"the checkpoint {prefix!r} has no header")
        header = parse_message("tensorflow.BundleHeaderProto", data, DataLossError)
        if header.endianness or header.version.min_consumer > VERSION:
            raise UnimplementedError(f"the checkpoint {prefix!r} is big-endian, or of a newer format")
        self.shards: int = header.num_shards

    def find(self, name: bytes) -> Stored | None:
        if (entry := self._entry(name)) is None:
            return None
        dtype, shape = dtypes.from_number(entry.dtype), full_shape_from_proto(entry.shape)
        if dtype == dtypes.RESOURCE:
            raise UnimplementedError(f"{attr_text(name)!r} is a stored {dtypes.name_of(dtype)} tensor")
        if not entry.slices:
            return Stored(dtype, shape, [Piece(whole(shape), partial(self._read, name, entry, dtype, shape))])
        places = [Slice(shape, extents_from_proto(proto)) for proto in entry.slices]
        return Stored(dtype, shape, [Piece(p, partial(self._read_slice, name, p, dtype)) for p in places])

    def _entry(self, key: bytes) -> Message | None:
        data = None if key == HEADER_KEY else self.index.get(key)
        return None if data is None else parse_message("tensorflow.BundleEntryProto", data, DataLossError)

    def _read_slice(self, name: bytes, place: Slice, dtype: DType) -> Array:
        if (entry := self._entry(slice_key(name, place.extents))) is None:
            raise DataLossError(f"the checkpoint {self.prefix!r} lacks a slice of {attr_text(name)!r}")
        return self._read(name, entry, dtype, place.shape)

    def _read(self, name: bytes, entry: Message, dtype: DType, shape: tuple[int, ...]) -> Array:
        path = self._locate(shard_name(self.prefix, entry.shard_id, self.shards))
        with open_regular(path) as file:
            try:
                if not 0 <= entry.offset <= entry.offset + entry.size <= file.seek(0, os.SEEK_END):
                    raise ValueError("the file is cut short")
                file.seek(entry.offset)
                if dtype == STRING:
                    return _read_strings(file, entry, shape)
                if dtype == dtypes.VARIANT:
                    variants = decode_variants(file.read(entry.size), math.prod(shape), entry.crc32c)
                    return np.array(variants, object).reshape(shape)
                return _read_numbers(file, entry, dtypes.storage_dtype(dtype), shape)
            except ValueError as error:
                refuse_placeholder(path)
                raise DataLossError(f"{attr_text(name)!r} in {str(path)!r} is corrupt: {error}") from None


def _read_numbers(file: IO[bytes], entry: Message, dtype: DType, shape: tuple[int, ...]) -> Array:
    """Straight into the array that the variable will keep."""
    if entry.size != math.prod(shape) * dtype.itemsize:
        raise ValueError("its size does not match its shape")
    tensor = empty_tensor(shape, dtype)
    raw = tensor.reshape(-1).view(np.uint8)
    if file.readinto(raw) != entry.size or mask(crc32c(raw)) != entry.crc32c:  # type: ignore[attr-defined]
        raise ValueError("it does not match its checksum")
    return np.asarray(raw != 0).reshape(shape) if dtype.kind == "b" else tensor


def _read_strings(file: IO[bytes], entry: Message, shape: tuple[int, ...]) -> Array:
    data = memoryview(file.read(entry.size))
    lengths, end = read_varints(data, math.prod(shape))
    joined, checksums = data[end + 4 :], (bytes(data[end : end + 4]), entry.crc32c)
    if sum(lengths) != len(joined) or string_checksums(lengths, joined) != checksums:
        raise ValueError("it does not match its checksum")
    return split_strings(joined, lengths).reshape(shape)

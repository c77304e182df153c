"""Reading V2 checkpoints: an index of entries, and shards that hold the tensors' bytes.

A string tensor's bytes are its lengths as varints, a checksum of the lengths, and then the strings.
"""

from __future__ import annotations

import io
import math
import os
import weakref
from collections.abc import Sequence
from functools import partial
from pathlib import Path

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
from tfless.native.io.files import read_into

HEADER_KEY = b""
VERSION = 1


def shard_name(prefix: str, shard: int, shards: int) -> str:
    return f"{prefix}.data-{shard:05d}-of-{shards:05d}"


def string_checksums(lengths: Sequence[int], joined: bytes | memoryview) -> tuple[bytes, int]:
    """The checksum that follows a string tensor's lengths, and the one in its entry."""
    crc = crc32c(np.array(lengths, "<u8").astype("<u4"))
    of_lengths = mask(crc).to_bytes(4, "little")
    return of_lengths, mask(crc32c(joined, crc32c(of_lengths, crc)))


class _Shard:
    """An open file of tensors' bytes."""

    def __init__(self, number: int, path: Path, threads: int) -> None:
        self.number = number
        self.path = path
        self._threads = threads
        self._file = open_regular(path)
        weakref.finalize(self, self._file.close)
        self.size = self._file.seek(0, os.SEEK_END)

    def fill(self, target: Array, offset: int) -> None:
        if isinstance(self._file, io.BytesIO):  # as a pickled model's files are
            target[:] = np.frombuffer(self._file.getvalue(), np.uint8, target.size, offset)
        elif not read_into(target, self._file.fileno(), offset, self._threads):
            raise ValueError("the file is cut short")

    def read(self, offset: int, size: int) -> bytes:
        target = np.empty(size, np.uint8)
        self.fill(target, offset)
        return target.tobytes()


class Bundle(Checkpoint):
    def __init__(self, prefix: str, locate: Locator, threads: int = 1) -> None:
        super().__init__(prefix)
        self._locate = locate
        self._threads = threads
        self._latest_shard: _Shard | None = None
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

    def _shard(self, number: int) -> _Shard:
        shard = self._latest_shard
        if shard is None or shard.number != number:
            path = self._locate(shard_name(self.prefix, number, self.shards))
            shard = self._latest_shard = _Shard(number, path, self._threads)
        return shard

    def _read(self, name: bytes, entry: Message, dtype: DType, shape: tuple[int, ...]) -> Array:
        shard = self._shard(entry.shard_id)
        try:
            if not 0 <= entry.offset <= entry.offset + entry.size <= shard.size:
                raise ValueError("the file is cut short")
            if dtype == STRING:
                return _read_strings(shard, entry, shape)
            if dtype == dtypes.VARIANT:
                data = shard.read(entry.offset, entry.size)
                return np.array(decode_variants(data, math.prod(shape), entry.crc32c), object).reshape(shape)
            return _read_numbers(shard, entry, dtypes.storage_dtype(dtype), shape)
        except ValueError as error:
            refuse_placeholder(shard.path)
            raise DataLossError(f"{attr_text(name)!r} in {str(shard.path)!r} is corrupt: {error}") from None


def _read_numbers(shard: _Shard, entry: Message, dtype: DType, shape: tuple[int, ...]) -> Array:
    """Straight into the array that the variable will keep."""
    if entry.size != math.prod(shape) * dtype.itemsize:
        raise ValueError("its size does not match its shape")
    tensor = empty_tensor(shape, dtype)
    raw = tensor.reshape(-1).view(np.uint8)
    shard.fill(raw, entry.offset)
    if mask(crc32c(raw)) != entry.crc32c:
        raise ValueError("it does not match its checksum")
    return np.asarray(raw != 0).reshape(shape) if dtype.kind == "b" else tensor


def _read_strings(shard: _Shard, entry: Message, shape: tuple[int, ...]) -> Array:
    data = memoryview(shard.read(entry.offset, entry.size))
    lengths, end = read_varints(data, math.prod(shape))
    joined, checksums = data[end + 4 :], (bytes(data[end : end + 4]), entry.crc32c)
    if sum(lengths) != len(joined) or string_checksums(lengths, joined) != checksums:
        raise ValueError("it does not match its checksum")
    return split_strings(joined, lengths).reshape(shape)

"""The sorted table of LevelDB, in which both kinds of checkpoint are indexed.

A file is data blocks, an empty meta block, an index block with a key for each data block, and a footer.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO

from tfless import limits
from tfless.errors import AbortedError, DataLossError
from tfless.formats.checksums import masked_crc32c
from tfless.formats.disk import open_regular, stamp_of
from tfless.formats.sniffing import refuse_placeholder
from tfless.formats.varints import read_varint, read_varints, write_varints

_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_HANDLES_BYTES = 40
_FOOTER_BYTES = _HANDLES_BYTES + len(_MAGIC)
_TRAILER_BYTES = 5
_PLAIN, _SNAPPY = 0, 1
_MAX_SNAPPY_RATIO = 32
_ENTRIES_PER_BLOCK = 256
_MAX_CACHED_BLOCK_BYTES = 2**19


def is_table(path: Path) -> bool:
    with open_regular(path) as file:
        file.seek(max(path.stat().st_size - len(_MAGIC), 0))
        return file.read() == _MAGIC


class Table:
    """Reads a block when a key in it is asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp = stamp_of(path)
        self._size = path.stat().st_size
        footer = self._read(self._size - _FOOTER_BYTES, _FOOTER_BYTES)
        if not footer.endswith(_MAGIC):
            refuse_placeholder(path)
        try:
            handles, end = read_varints(footer, 4)
        except ValueError:
            raise self._corrupt("it is cut short, or is no checkpoint") from None
        if footer[end:] != _MAGIC.rjust(_FOOTER_BYTES - end, b"\0"):
            raise self._corrupt("it is cut short, or is no checkpoint")
        self._block(write_varints(handles[:2]))  # the meta block is read only for its checksum
        index = self._block(write_varints(handles[2:]))
        self._last_keys, self._handles = list(index), list(index.values())
        self._latest: tuple[int, Mapping[bytes, bytes]] = -1, {}
        """The position and the entries of the block in which the last key was."""

    def get(self, key: bytes) -> bytes | None:
        position = bisect_left(self._last_keys, key)
        if position == len(self._handles):
            return None
        latest = self._latest
        if latest[0] != position:
            latest = self._latest = position, self._block(self._handles[position])
        return latest[1].get(key)

    def items(self) -> Iterator[tuple[bytes, bytes]]:
        for handle in dict.fromkeys(self._handles):
            yield from self._block(handle).items()

    def _block(self, handle: bytes) -> Mapping[bytes, bytes]:
        try:
            (offset, size), _ = read_varints(handle, 2)
            block = self._read(offset, size + _TRAILER_BYTES)
            # Old graphs restore each variable with an op of its own, and each op opens the table anew.
            return (_decode_cached if size <= _MAX_CACHED_BLOCK_BYTES else _decode_block)(block)
        except ValueError as error:
            raise self._corrupt(str(error)) from None

    def _read(self, offset: int, size: int) -> bytes:
        if offset < 0 or offset + size > self._size:
            raise self._corrupt("it is cut short")
        with open_regular(self.path) as file:
            file.seek(offset)
            data = file.read(size)
        # A block of a newer file would match its own checksum, and bring tensors of another save.
        if stamp_of(self.path) != self._stamp:
            raise AbortedError(f"the checkpoint file {str(self.path)!r} was replaced while it was being read")
        return data

    def _corrupt(self, why: str) -> DataLossError:
        return DataLossError(f"the checkpoint file {str(self.path)!r} is corrupt: {why}")


def _decode_block(block: bytes) -> Mapping[bytes, bytes]:
    checked = memoryview(block)[:-4]
    if len(block) < _TRAILER_BYTES or masked_crc32c(checked) != int.from_bytes(block[-4:], "little"):
        raise ValueError("a block does not match its checksum")
    if checked[-1] not in (_PLAIN, _SNAPPY):
        raise ValueError("a block has an unknown compression")
    data = _unsnap(checked[:-1]) if checked[-1] == _SNAPPY else checked[:-1]
    end = len(data) - 4 * (int.from_bytes(data[-4:], "little") + 1)
    entries, key, position = {}, b"", 0
    while position < end:
        (shared, fresh, size), length = read_varints(data[position:], 3)
        start = position + length + fresh
        if shared > len(key) or shared + fresh > limits.MAX_CHECKPOINT_KEY_BYTES or start + size > end:
            raise ValueError("an entry has an impossible size")
        key = key[:shared] + data[start - fresh : start]
        position = start + size
        entries[key] = bytes(data[start:position])
    return entries


_decode_cached = lru_cache(maxsize=8)(_decode_block)


def _unsnap(data: memoryview) -> memoryview:
    import cramjam

    size, _ = read_varint(data, 0)
    if size > _MAX_SNAPPY_RATIO * len(data):
        raise ValueError("a compressed block has an impossible size")
    limits.check(size, limits.MAX_DECOMPRESSED_BYTES, "bytes in a compressed block")
    try:
        return memoryview(cramjam.snappy.decompress_raw(data))
    except cramjam.DecompressionError:
        raise ValueError("a block cannot be decompressed") from None


def write_table(file: IO[bytes], entries: Mapping[bytes, bytes]) -> None:
    ordered = sorted(entries.items())
    index = []
    for start in range(0, len(ordered), _ENTRIES_PER_BLOCK):
        block = ordered[start : start + _ENTRIES_PER_BLOCK]
        index.append((block[-1][0], _write_block(file, block)))
    handles = _write_block(file, []) + _write_block(file, index)
    file.write(handles.ljust(_HANDLES_BYTES, b"\0") + _MAGIC)


def _write_block(file: IO[bytes], entries: Sequence[tuple[bytes, bytes]]) -> bytes:
    """Gives the block's handle. Keys share no prefixes, so that each entry is a restart point."""
    block, restarts = bytearray(), []
    for key, value in entries:
        restarts.append(len(block))
        block += write_varints([0, len(key), len(value)]) + key + value
    restarts = restarts or [0]
    block += b"".join(number.to_bytes(4, "little") for number in [*restarts, len(restarts)])
    handle = write_varints([file.tell(), len(block)])
    block.append(_PLAIN)
    file.write(block + masked_crc32c(block).to_bytes(4, "little"))
    return handle

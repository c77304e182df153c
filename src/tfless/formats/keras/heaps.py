"""Checks the heaps of an HDF5 file as they are read, since the library loops for ever on damaged ones."""

from __future__ import annotations

import io
import os
import struct
from pathlib import Path
from typing import Any

_GLOBAL_HEAP, _LOCAL_HEAP = b"GCOL\x01", b"HEAP\x00\x00\x00\x00"
_HEADER_BYTES = 16
_END_OF_FREE_LIST = (1, 2**64 - 1)


class CheckedFile(io.BufferedReader):
    """The library reads each heap from its first byte. Addresses and sizes have 8 bytes, as in h5py."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self._size = os.fstat(self.fileno()).st_size

    def readinto(self, buffer: Any, /) -> int:
        start = self.tell()
        count = super().readinto(buffer)
        head = bytes(memoryview(buffer)[:8])
        if head.startswith(_GLOBAL_HEAP):
            self._check_global_heap(start)
        elif head == _LOCAL_HEAP:
            self._check_local_heap(start)
        return count

    def _check_global_heap(self, start: int) -> None:
        """Its objects must lie end to end. That of index 0 is free space, whose size includes its header."""
        (size,) = self._unpack("<8xQ", start)
        at, end = start + _HEADER_BYTES, start + size
        while at + _HEADER_BYTES <= end:
            index, length = self._unpack("<H6xQ", at)
            step = _HEADER_BYTES + -(-length // 8) * 8 if index else length
            at += step
            if step < _HEADER_BYTES or at > end:
                raise ValueError("a heap of strings is damaged")

    def _check_local_heap(self, start: int) -> None:
        """Its list of free blocks must end."""
        _, offset, data = self._unpack("<8xQQQ", start)
        seen = set()
        while offset not in _END_OF_FREE_LIST:
            if offset in seen:
                raise ValueError("a heap of names is damaged")
            seen.add(offset)
            (offset,) = self._unpack("<Q", data + offset)

    def _unpack(self, layout: str, at: int) -> tuple[Any, ...]:
        length = struct.calcsize(layout)
        data = os.pread(self.fileno(), length, at) if at < self._size else b""
        if len(data) < length:
            raise ValueError("a heap lies past the end of the file")
        return struct.unpack(layout, data)

"""Memory for the large tensors that are read from files.

They lie side by side in huge pages, which are ten times quicker to touch first than small ones. Each gives
its pages back to the system when it goes, as a weight does once it is packed. `malloc` promises neither.
"""

from __future__ import annotations

import math
import mmap
import threading
import weakref
from contextlib import suppress

import numpy as np

from tfless.ir.dtypes import Array, DType

_FEWEST_BYTES = 1 << 18
_CHUNK_BYTES = 1 << 25
_HUGE_PAGE_BYTES = 1 << 21


class _Chunk(threading.local):
    """The mapping that a thread is filling. It lasts as long as any of its tensors."""

    mapping: weakref.ref[mmap.mmap] | None = None
    used = 0


_chunk = _Chunk()


def empty_tensor(shape: tuple[int, ...], dtype: DType) -> Array:
    """Like `np.empty`, for numbers."""
    count = math.prod(shape)
    if count * dtype.itemsize <= _FEWEST_BYTES:
        return np.empty(shape, dtype)
    size = _round_up(count * dtype.itemsize, mmap.PAGESIZE)
    mapping = _chunk.mapping() if _chunk.mapping else None
    if mapping is None or _chunk.used + size > len(mapping):
        if mapping is not None:
            _give_back(mapping, _chunk.used, len(mapping) - _chunk.used)
        mapping = _new_mapping(max(size, _CHUNK_BYTES))
        _chunk.mapping = weakref.ref(mapping)
        _chunk.used = 0
    flat = np.frombuffer(mapping, dtype, count, _chunk.used)
    weakref.finalize(flat, _give_back, mapping, _chunk.used, size).atexit = False
    _chunk.used += size
    return flat.reshape(shape)


def _new_mapping(size: int) -> mmap.mmap:
    mapping = mmap.mmap(-1, _round_up(size, _HUGE_PAGE_BYTES), flags=mmap.MAP_PRIVATE)
    with suppress(AttributeError, OSError):  # not every system has huge pages
        mapping.madvise(mmap.MADV_HUGEPAGE)
    return mapping


def _give_back(mapping: mmap.mmap, start: int, size: int) -> None:
    if size:
        with suppress(OSError):  # a process may have locked its pages
            mapping.madvise(mmap.MADV_DONTNEED, start, size)


def _round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple

"""Reads the fields of a FlatBuffer by number. The library trusts offsets, so each is checked here first."""

from __future__ import annotations

from typing import Any

import numpy as np
from flatbuffers.table import Table

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array

_OFFSET_BYTES = 4
_SLOT_BYTES = 2
_VTABLE_HEADER_BYTES = 4


class FlatTable:
    """A table. A vector or string that it lacks is empty."""

    def __init__(self, data: bytes, pointer: int = 0) -> None:
        """`pointer` is where the table's offset is stored, which for the root table is the start."""
        self._data = data
        self._position = self._follow(pointer)
        vtable = self._position - self._number(self._position, "<i4")
        vtable_bytes = self._number(vtable, "<u2")
        self._check(vtable, vtable_bytes + vtable_bytes % _SLOT_BYTES)
        self._table = Table(data, self._position)

    def scalar(self, field: int, dtype: str, default: Any = 0) -> Any:
        position = self._position_of(field)
        return default if position is None else self._number(position, dtype)

    def vector(self, field: int, dtype: str) -> Array:
        position = self._position_of(field)
        return np.empty(0, dtype) if position is None else self._items(position, dtype)

    def string(self, field: int) -> bytes:
        return self.vector(field, "u1").tobytes()

    def strings(self, field: int) -> list[bytes]:
        if (position := self._position_of(field)) is None:
            return []
        first = self._follow(position) + _OFFSET_BYTES
        pointers = range(first, first + self._items(position, "<u4").nbytes, _OFFSET_BYTES)
        found = [self._items(pointer, "u1") for pointer in pointers]
        self._check(0, sum(map(len, found)))  # strings that overlap could spell out far more than the buffer
        return [item.tobytes() for item in found]

    def table(self, field: int) -> FlatTable | None:
        position = self._position_of(field)
        return None if position is None else FlatTable(self._data, position)

    def _position_of(self, field: int) -> int | None:
        offset = self._table.Offset(_VTABLE_HEADER_BYTES + field * _SLOT_BYTES)
        return self._position + offset if offset else None

    def _items(self, pointer: int, dtype: str) -> Array:
        start = self._follow(pointer)
        count = self._number(start, "<u4")
        self._check(start + _OFFSET_BYTES, count * np.dtype(dtype).itemsize)
        return np.frombuffer(self._data, dtype, count, start + _OFFSET_BYTES)

    def _follow(self, pointer: int) -> int:
        return pointer + self._number(pointer, "<u4")

    def _number(self, position: int, dtype: str) -> Any:
        self._check(position, np.dtype(dtype).itemsize)
        return np.frombuffer(self._data, dtype, 1, position).item()

    def _check(self, position: int, size: int) -> None:
        if position < 0 or position + size > len(self._data):
            raise InvalidArgumentError(
                f"the FlatBuffer is damaged: it has {len(self._data):,} bytes, "
                f"but refers to {size:,} at the offset {position:,}"
            )

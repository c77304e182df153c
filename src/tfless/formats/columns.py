"""Protobuf messages of one type, read a field at a time into arrays.

A forest has millions of small messages, and the protobuf library would make an object of each.
Malformed bytes raise `ValueError`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tfless.ir.dtypes import FLOAT32, FLOAT64, INT64, Array, DType
from tfless.native.io.wire import decode_varints, find_fields, join_spans

UINT8: DType = np.dtype(np.uint8)
_DELIMITED = 2
_WIRE_TYPES = {INT64: 0, FLOAT64: 1, UINT8: _DELIMITED, FLOAT32: 5}


class Repeated(NamedTuple):
    """The values of a repeated field in all the messages."""

    values: Array
    splits: Array
    """Message `i` has `values[splits[i] : splits[i + 1]]`."""

    @property
    def counts(self) -> Array:
        return np.diff(self.splits)

    @property
    def owners(self) -> Array:
        """The index of each value's message."""
        return np.repeat(np.arange(len(self.splits) - 1), self.counts)


class Messages:
    """Fields are asked for by number. An int64 is any varint, and a uint8 is one byte of a string."""

    def __init__(self, data: bytes, spans: Array | None = None) -> None:
        """`spans` has a row [start, end] for each message. By default `data` is one message."""
        self._data = data
        self._spans = np.array([[0, len(data)]], INT64) if spans is None else spans

    def __len__(self) -> int:
        return len(self._spans)

    def __getitem__(self, selection: Any) -> Messages:
        return Messages(self._data, self._spans[selection])

    def has(self, number: int) -> Array:
        """Which messages have this submessage."""
        present = np.zeros(len(self), bool)
        present[find_fields(self._data, self._spans, number, _DELIMITED)[0]] = True
        return present

    def message(self, number: int) -> Messages:
        """A submessage of each message, which is empty if it is absent."""
        owners, found = find_fields(self._data, self._spans, number, _DELIMITED)
        spans = np.zeros_like(self._spans)
        spans[owners] = found
        return Messages(self._data, spans)

    def messages(self, number: int) -> Messages:
        """All the entries of a repeated submessage."""
        return Messages(self._data, find_fields(self._data, self._spans, number, _DELIMITED)[1])

    def repeated(self, number: int, dtype: DType = INT64) -> Repeated:
        owners, spans = find_fields(self._data, self._spans, number, _WIRE_TYPES[dtype])
        if dtype == INT64:
            values, counts = decode_varints(self._data, spans)
        else:
            counts, remainders = np.divmod(spans[:, 1] - spans[:, 0], dtype.itemsize)
            if remainders.any():
                raise ValueError("a number is cut short")
            values = join_spans(self._data, spans).view(dtype)
        splits = np.zeros(len(self) + 1, INT64)
        np.add.at(splits, owners + 1, counts)
        return Repeated(values, np.cumsum(splits))

    def scalar(self, number: int, dtype: DType = INT64, default: float = 0) -> Array:
        """A number from each message."""
        found = self.repeated(number, dtype)
        is_present = found.counts > 0
        column = np.full(len(self), default, dtype)
        column[is_present] = found.values[found.splits[1:][is_present] - 1]
        return column

    def strings(self, number: int) -> list[bytes]:
        """A string from each message."""
        return [self._data[start:end] for start, end in self.message(number)._spans.tolist()]

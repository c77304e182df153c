"""Datasets that read no other."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, name_of
from tfless.resources.datasets.base import (
    CHUNK_ENTRIES,
    INFINITE,
    Chunk,
    Dataset,
    Element,
    Spec,
    Stream,
    interruptions,
)

_INT64_MAX = 2**63 - 1


class Range(Dataset):
    def __init__(self, start: int, stop: int, step: int, dtype: DType) -> None:
        self.start, self.stop, self.step = start, stop, step
        self.length = max(-((start - stop) // step), 0)
        self.spec = Spec([dtype], [()])

    def cardinality(self, thorough: bool = False) -> int:
        # This stop is how `enumerate` asks for an endless count.
        endless = self.stop == _INT64_MAX and self.step > 0
        return INFINITE if endless or self.length > _INT64_MAX else self.length

    def open(self) -> Stream:
        for first in range(0, self.length, CHUNK_ENTRIES):
            yield from interruptions()
            count = min(CHUNK_ENTRIES, self.length - first)
            try:
                yield Chunk([self._numbers(first, count)])
            except InvalidArgumentError as error:
                yield from [error] * count

    def _at(self, index: int) -> Element:
        return (self._numbers(index, 1)[0],)

    def _numbers(self, first: int, count: int) -> Array:
        (dtype,) = self.spec.dtypes
        if dtype.kind == "b" or dtype.hasobject or dtype.names:
            raise InvalidArgumentError(f"a range cannot have the dtype {name_of(dtype)}")
        # The product may wrap round, but the sum is within range, and so is right.
        numbers = np.arange(count, dtype=np.int64)
        if self.step != 1:
            numbers *= self.step
        numbers += self.start + first * self.step
        return numbers.astype(dtype, copy=False)


class Slices(Dataset):
    """The rows of some tensors."""

    def __init__(self, columns: Sequence[Array], spec: Spec) -> None:
        self.rows, self.spec = Chunk(columns), spec

    def cardinality(self, thorough: bool = False) -> int:
        return self.rows.length

    def open(self) -> Stream:
        return iter([self.rows] if self.rows.length else [])

    def _at(self, index: int) -> Element:
        return self.rows.element(index)


class Listed(Dataset):
    def __init__(self, items: Sequence[Element], spec: Spec) -> None:
        self.items, self.spec = items, spec

    def cardinality(self, thorough: bool = False) -> int:
        return len(self.items)

    def open(self) -> Stream:
        return iter(self.items)

    def _at(self, index: int) -> Element:
        return self.items[index]

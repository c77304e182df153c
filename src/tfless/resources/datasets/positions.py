"""A place in a dataset, and the few numbers from which it can be found again.

A saved position holds no elements. It holds the seeds with which the pass began and the number of items read,
and restoring it reads those items again.
"""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from tfless.errors import AbortedError, DataLossError, FailedPreconditionError, OpError
from tfless.ir.dtypes import INT64, Array
from tfless.resources.datasets.base import Dataset, Element, Interruption, Reader, elements
from tfless.resources.datasets.ordering import Cache
from tfless.resources.datasets.shuffling import Seeded
from tfless.resources.datasets.states import Pass, call_in_pass
from tfless.resources.runs import current_run

_HEADER_LENGTH = 3
"""A checksum of the kinds of stage, the seed of the pass, and the count of items."""

_NUMBERS_A_STAGE = 3
"""The state of a stage that has seeds."""


class Position:
    def __init__(self, dataset: Dataset, seed: int | None = None) -> None:
        self.dataset = dataset
        self._first_seeds = [stage.seeds.state for stage in _stages(dataset) if isinstance(stage, Seeded)]
        self._pass = Pass(seed)
        self._stream = dataset.open()
        self._items = elements(self._stream)
        self._count = 0
        """Of the items that were read, failed ones included."""
        self._midway = False
        """Keeps a read that Ctrl-C or a fork cut short from looking like the end."""

    def advance(self) -> Element | OpError | None:
        if self._midway:
            raise AbortedError("an earlier read was interrupted, so the iterator must be restarted")
        self._midway = True
        item: Any = call_in_pass(self._pass, next, self._items, None)
        if item is not None and type(item) is not Interruption:
            self._count += 1
        self._midway = False
        return item

    def saved(self) -> Array:
        seeds = [number for state in self._first_seeds for number in state]
        return np.array([_checksum(self.dataset), self._pass.seed, self._count, *seeds], INT64)

    @classmethod
    def restored(cls, dataset: Dataset, saved: Array) -> Position:
        if saved.dtype != INT64 or saved.ndim != 1 or len(saved) < _HEADER_LENGTH or saved[2] < 0:
            raise DataLossError("the tensor is not the position of an iterator")
        checksum, seed, count = saved[:_HEADER_LENGTH].tolist()
        stages = _stages(dataset)
        seeded = [stage for stage in stages if isinstance(stage, Seeded)]
        if checksum != _checksum(dataset) or len(saved) != _HEADER_LENGTH + _NUMBERS_A_STAGE * len(seeded):
            raise FailedPreconditionError("the position was saved from a dataset with other stages")
        for stage, state in zip(seeded, saved[_HEADER_LENGTH:].reshape(-1, _NUMBERS_A_STAGE).tolist()):
            stage.seeds.restore(*state)
        for cache in stages:
            if isinstance(cache, Cache):
                cache.forget()  # it may hold the order of other seeds
        position = cls(dataset, seed)
        call_in_pass(position._pass, position._skip, count)
        return position

    def _skip(self, count: int) -> None:
        reader = Reader(self._stream)
        while self._count < count:
            current_run().check()
            stacked = min(reader.stacked(), count - self._count)
            item = reader.read(max(stacked, 1))
            if item is None:
                raise FailedPreconditionError(
                    f"the position lies after {count} elements, but the dataset now has only {self._count}"
                )
            if isinstance(item, Interruption):
                raise item.reason
            self._count += max(stacked, 1)
        self._items = elements(reader.rest())


def _stages(dataset: Dataset) -> list[Dataset]:
    """The dataset and all that it reads, each once."""
    found = {dataset: None}
    pending = [dataset]
    while pending:
        new = [source for source in pending.pop().inputs() if source not in found]
        found.update(dict.fromkeys(new))
        pending += new
    return list(found)


def _checksum(dataset: Dataset) -> int:
    return zlib.crc32(" ".join(type(stage).__name__ for stage in _stages(dataset)).encode())

"""Datasets that sort elements into groups by a key."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError, OpError
from tfless.ir.dtypes import INT64
from tfless.resources.datasets.base import Dataset, Element, Spec, Stream, UncountedStage, elements
from tfless.resources.datasets.functions import Function
from tfless.resources.datasets.sources import Listed
from tfless.resources.tensors import check_components


def _integer(function: Function, arguments: Element, what: str) -> int:
    result = function.strictly(arguments)
    if len(result) != 1 or result[0].dtype != INT64 or result[0].ndim:
        raise InvalidArgumentError(f"{what} must be one int64 scalar")
    return int(result[0])


class GroupByWindow(UncountedStage):
    """Each group goes through `reduce` once it is full. Those that never fill follow, in order of key."""

    def __init__(self, source: Dataset, spec: Spec, key: Function, reduce: Function, size: Function) -> None:
        super().__init__(source, spec)
        self.key, self.reduce, self.window_size = key, reduce, size

    def transform(self, stream: Stream) -> Stream:
        groups: dict[int, list[Element]] = {}
        sizes: dict[int, int] = {}
        for item in elements(stream):
            if isinstance(item, OpError):
                yield item
                continue
            try:
                key = _integer(self.key, item, "the key")
                if key not in sizes:
                    sizes[key] = self._size_of(key)
            except OpError as error:
                yield error
                continue
            groups.setdefault(key, []).append(item)
            if len(groups[key]) == sizes[key]:
                yield from self._reduced(key, groups.pop(key))
        for key in sorted(groups):
            yield from self._reduced(key, groups.pop(key))

    def _size_of(self, key: int) -> int:
        size = _integer(self.window_size, (np.int64(key),), "the size of a window")
        if size <= 0:
            raise InvalidArgumentError(f"the size of a window is {size}, but must be greater than zero")
        return size

    def _reduced(self, key: int, group: list[Element]) -> Stream:
        made = self.reduce.dataset_for((np.int64(key), Listed(group, self.source.spec)))
        return iter((made,)) if isinstance(made, OpError) else made.open()


class GroupByReducer(UncountedStage):
    """One element for each key, in order, once all the data have been folded."""

    def __init__(
        self, source: Dataset, spec: Spec, key: Function, start: Function, reduce: Function, finish: Function
    ) -> None:
        super().__init__(source, spec)
        self.key, self.start, self.reduce, self.finish = key, start, reduce, finish

    def transform(self, stream: Stream) -> Stream:
        states: dict[int, Element] = {}
        for item in elements(stream):
            if isinstance(item, OpError):
                yield item
                continue
            try:
                key = _integer(self.key, item, "the key")
                if key not in states:
                    states[key] = self.start.strictly((np.int64(key),))
                states[key] = self.reduce.strictly(states[key] + item)
            except OpError as error:
                yield error
        for key in sorted(states):
            try:
                yield tuple(check_components(self.finish.strictly(states.pop(key)), *self.spec))
            except OpError as error:
                yield error

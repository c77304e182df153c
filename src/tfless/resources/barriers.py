"""Barriers, which gather the components of elements by key and give out those that are complete."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.errors import CancelledError, InvalidArgumentError, OutOfRangeError
from tfless.ir.dtypes import INT64, STRING, DType, string_array
from tfless.ir.facts import Shape
from tfless.resources.manager import Resource
from tfless.resources.queues import Element, Layout, PriorityQueue
from tfless.resources.runs import Waiting
from tfless.resources.tensors import check_components

LEADING = 2
"""An element starts with the number of the insertion that first named its key, and then that key."""


class Barrier(Resource):
    def __init__(self, dtypes: Sequence[DType], shapes: Sequence[Shape]) -> None:
        super().__init__()
        self.dtypes, self.shapes = list(dtypes), list(shapes)
        self.ready = PriorityQueue(Layout("Barrier", (INT64, STRING, *dtypes), ((), (), *shapes), -1))
        self.incomplete: dict[bytes, list[Any]] = {}
        self._insertion = -(2**63)
        self._is_closed = self._is_cancelled = False

    def insert(self, keys: Sequence[bytes], component: int, values: Sequence[Any]) -> None:
        with self.lock:
            if self._is_cancelled:
                raise CancelledError("the barrier is closed")
            has_new_keys = not all(key in self.incomplete for key in keys)
            complete = []
            for key, value in zip(keys, values):
                element = self._element(key)
                if element[LEADING + component] is not None:
                    raise InvalidArgumentError(f"the key {key!r} already has its component {component}")
                element[LEADING + component] = value
                if all(tensor is not None for tensor in element):
                    del self.incomplete[key]
                    layout = self.ready.layout
                    complete.append(tuple(check_components(element, layout.dtypes, layout.shapes)))
            self._insertion += has_new_keys
            self.ready.put_at_once(complete)
            self._close_queue_if_done()

    def _element(self, key: bytes) -> list[Any]:
        if key not in self.incomplete:
            if self._is_closed:
                raise CancelledError(f"the barrier is closed, and the key {key!r} is new")
            self.incomplete[key] = [np.int64(self._insertion), string_array(key), *[None] * len(self.dtypes)]
        return self.incomplete[key]

    def take(self, count: int, allow_fewer: bool) -> Waiting[list[Element]]:
        with self.lock:
            if self._is_closed:
                ready = len(self.ready.items)
                count = min(count, ready) if allow_fewer else count
                available = ready if allow_fewer else ready + len(self.incomplete)
                if available < max(count, 1):
                    raise OutOfRangeError(f"the barrier is closed, and has only {available} elements")
        return (yield from self.ready.get(count, allow_fewer)) if count else []

    def shut(self, cancel_pending: bool) -> None:
        """Refuse new keys; with `cancel_pending`, also drop the incomplete elements."""
        with self.lock:
            if self._is_closed and (self._is_cancelled or not cancel_pending):
                raise CancelledError("the barrier is already closed")
            self._is_closed, self._is_cancelled = True, cancel_pending
            if cancel_pending:
                self.incomplete.clear()
            self._close_queue_if_done()

    def _close_queue_if_done(self) -> None:
        if self._is_closed and not self.incomplete:
            self.ready.close()

    def close(self) -> None:
        self.ready.close()

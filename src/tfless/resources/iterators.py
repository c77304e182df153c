"""Iterators: a position in a dataset."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from typing import TypeVar

from tfless.errors import (
    CancelledError,
    DeadlineExceededError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
)
from tfless.ir.dtypes import Array
from tfless.resources.datasets.base import Dataset, Element, Spec, check_spec, to_raise
from tfless.resources.datasets.positions import Position
from tfless.resources.manager import Resource
from tfless.resources.runs import current_run

T = TypeVar("T")

_TOKEN_PREFIX = b"tfless iterator "
_CHECK_INTERVAL = 0.02
"""Seconds between looks at the time-out, while another thread is reading."""


class Iterator(Resource):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self._position: Position | None = None
        self._failure: OpError | None = None
        self._token = b""

    def start(self, dataset: Dataset) -> None:
        check_spec(dataset.spec, self.spec)
        self._position = Position(dataset)

    def start_once(self, make: Callable[[], Dataset]) -> None:
        """Start the iterator on the first call. If that fails, so do all later calls."""
        if self._position is not None:
            return
        with self.lock:
            if self._position is None and self._failure is None:
                try:
                    self.start(make())
                except (CancelledError, DeadlineExceededError):
                    raise
                except OpError as error:
                    self._failure = error
            if self._failure is not None:
                raise type(self._failure)(str(self._failure))

    def next(self) -> Element | None:
        """The next element, or None once the data have ended."""
        # Raised here, so that the traceback does not keep the position, and its threads, alive.
        if isinstance(item := self._with_position(Position.advance), OpError):
            raise to_raise(item)
        return item

    @property
    def is_started(self) -> bool:
        return self._position is not None

    def save(self) -> Array:
        """The position, as a vector of int64."""
        return self._with_position(Position.saved)

    def restore(self, saved: Array) -> None:
        """Go to a saved position in the dataset on which the iterator was started."""

        def replace(position: Position) -> None:
            self._position = Position.restored(position.dataset, saved)

        self._with_position(replace)

    def _with_position(self, action: Callable[[Position], T]) -> T:
        lock = self.lock
        while not lock.acquire(timeout=_CHECK_INTERVAL):
            current_run().check()
        try:
            if (position := self._position) is None:
                raise FailedPreconditionError("the iterator has not been initialised")
            return action(position)
        finally:
            lock.release()

    def close(self) -> None:
        self._position = None

    def token(self) -> bytes:
        """Text by which `find_iterator` finds this iterator, for as long as it lives."""
        token = self._token = self._token or _TOKEN_PREFIX + os.urandom(16).hex().encode()
        _BY_TOKEN[token] = self
        return token


_BY_TOKEN: weakref.WeakValueDictionary[bytes, Iterator] = weakref.WeakValueDictionary()


def find_iterator(token: bytes) -> Iterator:
    if not token.startswith(_TOKEN_PREFIX):
        raise InvalidArgumentError("the text is not the handle of an iterator")
    if (iterator := _BY_TOKEN.get(token)) is None:
        raise NotFoundError("the iterator no longer exists")
    return iterator

"""Iterators: a position in a dataset."""

from __future__ import annotations

import os
import weakref
from collections.abc import Callable
from collections.abc import Iterator as PythonIterator
from typing import Any

from tfless.errors import (
    AbortedError,
    CancelledError,
    DeadlineExceededError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
)
from tfless.resources.datasets.base import Dataset, Element, Spec, check_spec, elements, to_raise
from tfless.resources.datasets.states import call_in_pass
from tfless.resources.manager import Resource
from tfless.resources.runs import current_run

_TOKEN_PREFIX = b"tfless iterator "
_CHECK_INTERVAL = 0.02
"""Seconds between looks at the time-out, while another thread is reading."""


class Iterator(Resource):
    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self._position: _Position | None = None
        self._failure: OpError | None = None
        self._token = b""

    def start(self, dataset: Dataset) -> None:
        check_spec(dataset.spec, self.spec)
        self._position = _Position(elements(dataset.open()))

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
        if isinstance(item := self._advance(), OpError):
            raise to_raise(item)
        return item

    def _advance(self) -> Element | OpError | None:
        lock = self.lock
        while not lock.acquire(timeout=_CHECK_INTERVAL):
            current_run().check()
        try:
            if (position := self._position) is None:
                raise FailedPreconditionError("the iterator has not been initialised")
            if position.midway:
                raise AbortedError("an earlier read was interrupted, so the iterator must be restarted")
            position.midway = True
            item: Any = call_in_pass(position.states, next, position.items, None)
            position.midway = False
            return item
        finally:
            lock.release()

    def close(self) -> None:
        self._position = None

    def token(self) -> bytes:
        """Text by which `find_iterator` finds this iterator, for as long as it lives."""
        token = self._token = self._token or _TOKEN_PREFIX + os.urandom(16).hex().encode()
        _BY_TOKEN[token] = self
        return token


class _Position:
    """An iterator's place in its stream.

    `midway` keeps a read that Ctrl-C or a fork cut short from looking like the end.
    """

    __slots__ = ("items", "midway", "states")

    def __init__(self, items: PythonIterator[Element | OpError]) -> None:
        self.items, self.midway = items, False
        self.states: dict[str, Any] = {}


_BY_TOKEN: weakref.WeakValueDictionary[bytes, Iterator] = weakref.WeakValueDictionary()


def find_iterator(token: bytes) -> Iterator:
    if not token.startswith(_TOKEN_PREFIX):
        raise InvalidArgumentError("the text is not the handle of an iterator")
    if (iterator := _BY_TOKEN.get(token)) is None:
        raise NotFoundError("the iterator no longer exists")
    return iterator

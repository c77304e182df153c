"""Runs blocking calls for an event loop, so that none of them waits long for another.

Threads that all run Python only slow one another down, so quick calls queue for one thread. Once the queue
moves slowly, because a call is blocked or is long, more threads join in until it is empty. Results go
back several at a time, since each waking of the loop makes the threads pass the interpreter to and fro.
"""

from __future__ import annotations

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from tfless.errors import UnavailableError

T = TypeVar("T")

_SLOW = 0.001
"""Seconds. A call that takes this long is worth a thread of its own."""
_CHECK_INTERVAL = 2 * _SLOW


class ThreadPool:
    """All but `_work` and `_run_next` runs on the loop's thread."""

    def __init__(self, limit: int) -> None:
        self._limit, self._pending = limit, 0
        self._lock = threading.Lock()
        self._queue: deque[tuple[asyncio.Future[Any], Callable[..., Any], tuple[Any, ...]]] = deque()
        self._results: deque[tuple[asyncio.Future[Any], Any]] = deque()
        self._threads = self._active = 0
        self._wake: SimpleQueue[bool] = SimpleQueue()
        self._started = 0
        self._moving_until = 0.0
        """Before this time, a thread is likely to come for the next call."""
        self._is_watching = False

    def run(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        """`function` must not raise."""
        if self._pending >= self._limit:
            raise UnavailableError(f"the server is busy: {self._limit} requests are in progress")
        self._pending += 1
        future = asyncio.get_running_loop().create_future()
        with self._lock:
            self._queue.append((future, function, arguments))
            needs_thread = time.monotonic() >= self._moving_until
        if needs_thread:
            self._add_thread()
        if (not needs_thread or len(self._queue) > 1) and not self._is_watching:
            self._watch()
        return future

    def close(self) -> None:
        for _ in range(self._threads):
            self._wake.put(False)

    def _watch(self) -> None:
        self._is_watching = True
        asyncio.get_running_loop().call_later(_CHECK_INTERVAL, self._check, self._started)

    def _check(self, started_before: int) -> None:
        self._is_watching = False
        self._deliver()
        if not self._queue:
            return
        if self._started - started_before <= _CHECK_INTERVAL / _SLOW:
            for _ in range(min(len(self._queue), self._active)):
                self._add_thread()
        self._watch()

    def _add_thread(self) -> None:
        with self._lock:
            if self._active == self._threads:
                threading.Thread(target=self._work, name="tfless-rest", daemon=True).start()
                self._threads += 1
            self._active += 1
            self._moving_until = time.monotonic() + _CHECK_INTERVAL
        self._wake.put(True)

    def _work(self) -> None:
        while self._wake.get():
            while self._run_next():
                pass

    def _run_next(self) -> bool:
        with self._lock:
            if not self._queue:
                self._active -= 1
                self._moving_until = 0.0
                return False
            future, function, arguments = self._queue.popleft()
            self._started += 1
            self._moving_until = time.monotonic() + _CHECK_INTERVAL
        self._results.append((future, function(*arguments)))
        # While calls are queued the loop looks in by itself, and delivers what there is.
        if not (self._queue and self._is_watching):
            with suppress(RuntimeError):  # the loop has closed, and nobody waits
                future.get_loop().call_soon_threadsafe(self._deliver)
        return True

    def _deliver(self) -> None:
        while self._results:
            future, result = self._results.popleft()
            self._pending -= 1
            if not future.done():
                future.set_result(result)

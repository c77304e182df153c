"""Runs blocking calls for an event loop, so that none of them waits long for another."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from tfless.errors import UnavailableError

T = TypeVar("T")


class Workers:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._pending = self._threads = 0
        self._jobs: SimpleQueue[Any] = SimpleQueue()

    def run(self, function: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        if self._pending >= self._limit:
            raise UnavailableError(f"the server is busy: {self._limit} requests are in progress")
        if self._pending == self._threads:
            threading.Thread(target=self._work, name="tfless-rest", daemon=True).start()
            self._threads += 1
        self._pending += 1
        future = asyncio.get_running_loop().create_future()
        self._jobs.put((future, function, arguments))
        return future

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            future, function, arguments = job
            future.get_loop().call_soon_threadsafe(self._finish, future, function(*arguments))

    def _finish(self, future: asyncio.Future[T], result: T) -> None:
        self._pending -= 1
        if not future.done():
            future.set_result(result)

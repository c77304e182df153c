"""Threads that read a stream ahead of its consumer."""

from __future__ import annotations

import atexit
import os
import threading
import time
from collections import deque
from collections.abc import Callable

from tfless.errors import AbortedError, OpError
from tfless.resources.datasets.base import Dataset, Element, Interruption, Item, Stage, Stream
from tfless.resources.datasets.states import CURRENT_PASS, call_in_pass
from tfless.resources.forks import delays_fork
from tfless.resources.locking import Lockable
from tfless.resources.runs import Cancellation, Run, Waiting, announce_change, call_in_run, finish

_PAUSE_TIMEOUT = 2.0
"""Seconds for which a fork, or the interpreter's exit, waits for elements that are being made."""


class Prefetch(Stage):
    def __init__(self, source: Dataset, capacity: int) -> None:
        super().__init__(source)
        self.capacity = capacity

    def transform(self, stream: Stream) -> Stream:
        return in_background(stream, self.capacity) if self.capacity else stream

    def at(self, index: int) -> Element:
        return self.source.at(index)

    def can_be_permuted(self) -> bool:
        return self.source.can_be_permuted()


def in_background(
    stream: Stream, capacity: int, workers: int = 1, work: Callable[[Item], Item] = lambda item: item
) -> Stream:
    """`map(work, stream)`, made by threads that start at the first read and end when this is dropped."""
    pool = _WorkerPool(stream, capacity, workers, work)
    try:
        while True:
            try:
                item = finish(pool.take())
            except OpError as error:
                item = Interruption(error)
            if item is None:
                return
            if isinstance(item, BaseException) and not isinstance(item, OpError):
                raise item
            yield item
    finally:
        pool.stop()


class _WorkerPool(Lockable):
    """Workers take turns to pull an item and reserve its slot in the buffer, and then work side by side."""

    def __init__(self, stream: Stream, capacity: int, workers: int, work: Callable[[Item], Item]) -> None:
        super().__init__()
        self._stream, self._capacity, self._workers, self._work = stream, capacity, workers, work
        self._slots: deque[list[Item | BaseException | None]] = deque()
        """Each is empty until its item is ready. An item of None is the end."""
        self._changed = threading.Condition(self.lock)
        self._cancellation = Cancellation()
        self._started = self._pulling = self._ended = self._paused = self._lost = False
        self._busy = 0
        _POOLS[self] = None

    def take(self) -> Waiting[Item | BaseException | None]:
        if self._lost:
            raise AbortedError("the process forked while an element was being made; restart the iterator")
        if not self._started:
            self._started = True
            for _ in range(self._workers):
                arguments = (Run(self._cancellation), call_in_pass, CURRENT_PASS.get(), self._serve)
                threading.Thread(target=call_in_run, args=arguments, name="tfless-data", daemon=True).start()
        while not (self._slots and self._slots[0]):
            yield None
        with self._changed:
            self._changed.notify()
            return self._slots.popleft()[0]

    def _can_proceed(self) -> bool:
        return self._ended or not (self._pulling or self._paused or len(self._slots) >= self._capacity)

    def _serve(self) -> None:
        while True:
            slot: list[Item | BaseException | None] = []
            with self._changed:
                self._changed.wait_for(self._can_proceed)
                if self._ended:
                    return
                self._pulling, self._busy = True, self._busy + 1
                self._slots.append(slot)
            try:
                slot.append(self._make())
            except BaseException as error:
                slot.append(error)
            with self._changed:
                self._busy -= 1
                if self._paused:
                    self._changed.notify_all()
            announce_change()

    @delays_fork
    def _make(self) -> Item | None:
        item = self._pull()
        return None if item is None else self._work(item)

    def _pull(self) -> Item | None:
        item = None
        try:
            item = next(self._stream, None)
            return item
        finally:
            with self._changed:
                self._pulling = False
                self._ended |= item is None
                self._changed.notify_all()

    def stop(self) -> None:
        _POOLS.pop(self, None)
        with self._changed:
            self._ended = True
            self._changed.notify_all()
        self._cancellation.cancel()

    def pause(self, deadline: float) -> None:
        with self._changed:
            self._paused = True
            self._changed.wait_for(lambda: not self._busy, deadline - time.monotonic())

    def resume(self) -> None:
        with self._changed:
            self._paused = False
            self._changed.notify_all()

    def after_fork(self) -> None:
        super().after_fork()
        self._changed = threading.Condition(self.lock)
        self._started = self._paused = False
        if self._busy:
            self._ended, self._busy, self._lost = True, 0, True


_POOLS: dict[_WorkerPool, None] = {}
"""Oldest first. A pool starts before those that feed it, and so must pause before them."""


def _pause_all() -> None:
    deadline = time.monotonic() + _PAUSE_TIMEOUT
    paused: set[_WorkerPool] = set()
    while waiting := [pool for pool in list(_POOLS) if pool not in paused]:
        waiting[0].pause(deadline)
        paused.add(waiting[0])


def _resume_all() -> None:
    for pool in list(_POOLS):
        pool.resume()


def _stop_all() -> None:
    deadline, pools = time.monotonic() + _PAUSE_TIMEOUT, list(_POOLS)
    for pool in pools:
        pool.stop()
    for pool in pools:
        pool.pause(deadline)


os.register_at_fork(before=_pause_all, after_in_parent=_resume_all)
atexit.register(_stop_all)

"""The run in progress: its deadline, and how ops wait for one another.

An op that may wait is a generator. It yields, holding no lock, whenever it cannot go on, and is
resumed after any call of `announce_change`; it is closed if the run ends first. It yields True
instead to let other work in although it could go on.
"""

from __future__ import annotations

import contextvars
import threading
import time
from collections.abc import Callable, Generator
from typing import Any, TypeAlias, TypeVar

import numpy as np

from tfless.errors import CancelledError, DeadlineExceededError
from tfless.native.threads.denormals import call_flushing
from tfless.resources.forks import FORKING, rest, yield_to_fork
from tfless.resources.locking import Lockable

T = TypeVar("T")
Waiting: TypeAlias = Generator[bool | None, None, T]

_ON_FAILURE = object()


class Cancellation:
    """Shared by the runs that end together, such as those of one session."""

    __slots__ = ("cancelled",)

    def __init__(self) -> None:
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True
        announce_change()

    def check(self) -> None:
        """State is freed as soon as a session closes, so what a run has made since then must not be used."""
        if self.cancelled:
            raise CancelledError("the session was closed") from None


class ConditionalCancellation(Cancellation):
    """Also ends any one run for which `condition`, called on that run's thread, is true."""

    __slots__ = ("_condition", "_is_cancelled")

    def __init__(self, condition: Callable[[], bool]) -> None:
        super().__init__()
        self._condition = condition

    @property
    def cancelled(self) -> bool:
        return self._is_cancelled or self._condition()

    @cancelled.setter
    def cancelled(self, is_cancelled: bool) -> None:
        self._is_cancelled = is_cancelled

    def check(self) -> None:
        if self.cancelled:
            reason = "the session was closed" if self._is_cancelled else "the caller cancelled the run"
            raise CancelledError(reason) from None


class Run:
    __slots__ = ("cancellation", "deadline", "resources")

    def __init__(self, cancellation: Cancellation, timeout: float | None = None) -> None:
        self.cancellation = cancellation
        self.deadline = None if timeout is None else time.monotonic() + timeout
        self.resources: dict[Any, Any] = {}
        """What lives only as long as the run, such as temporary variables."""

    def on_failure(self, action: Callable[[], Any]) -> None:
        self.resources.setdefault(_ON_FAILURE, []).append(action)

    def check(self) -> None:
        """Raise if the run should end. Whatever may go on for long calls this now and then.

        Another thread may fork meanwhile, so the caller must not be in the middle of changing state.
        """
        if FORKING:
            yield_to_fork()
        if self.cancellation.cancelled:
            self.cancellation.check()
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise DeadlineExceededError("the run timed out")


CURRENT_RUN = contextvars.ContextVar("run", default=Run(Cancellation()))  # noqa: B039
current_run = CURRENT_RUN.get

QUIET = contextvars.Context()
"""NumPy keeps its error state in the context. `QUIET.copy().run(f)` is a tenth of the cost of `errstate`."""
QUIET.run(np.seterr, all="ignore")

# A dtype's limits are worked out on first use, and NumPy 2.1 warns if denormals are flushed at that time.
np.finfo(np.float32)
np.finfo(np.float64)


def call_in_run(run: Run, function: Callable[..., T], *args: Any) -> T:
    """Call `function` as part of `run`, with warnings off and denormals flushed. New threads start here."""
    context = QUIET.copy()
    context.run(CURRENT_RUN.set, run)
    try:
        return context.run(call_flushing, function, *args)
    except BaseException:
        for action in run.resources.pop(_ON_FAILURE, ()):
            action()
        raise


class _Changes(Lockable):
    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self.waiters = 0
        self.condition = threading.Condition(self.lock)

    def after_fork(self) -> None:
        super().after_fork()
        self.waiters, self.condition = 0, threading.Condition(self.lock)


CHANGES = _Changes()


def announce_change() -> None:
    """Have every waiting op try again."""
    CHANGES.count += 1
    if CHANGES.waiters:
        with CHANGES.condition:
            CHANGES.condition.notify_all()


def finish(work: Waiting[T]) -> T:
    """Drive a waiting op to its end on this thread."""
    try:
        while True:
            seen = CHANGES.count
            can_go_on = next(work)
            run = current_run()
            run.check()
            if not can_go_on:
                rest(_wait_for_change, seen, run.deadline)
                yield_to_fork()
    except StopIteration as stop:
        return stop.value
    finally:
        work.close()


def _wait_for_change(seen: int, deadline: float | None) -> None:
    with CHANGES.condition:
        CHANGES.waiters += 1
        try:
            if CHANGES.count == seen:
                CHANGES.condition.wait(None if deadline is None else min(deadline - time.monotonic(), 3600))
        finally:
            CHANGES.waiters -= 1

"""Makes `fork` wait until no other thread is in the middle of an op, a compilation, a load or a save.

A child has only the thread that forked. Whatever another thread held would stay held: a lock of BLAS, of LLVM
or of a module being imported, or a variable that is half updated.

The fork finds out who is at work from the threads' stacks, so a run pays nothing to be known, and Ctrl-C
cannot leave a count wrong.
"""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from types import FrameType
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

FORKING: set[int] = set()
"""The threads that are about to fork. While there is one, work calls `yield_to_fork` between its steps."""

WORK_FILE = "<tfless run>"
"""The file name of generated code that counts as work. Such code starts with `yield_to_fork`."""

_FORK_TIMEOUT = 10.0
"""Seconds. The op might be a registered kernel that is waiting for the very thread that forks."""
_POLL_SECONDS = 0.0002


def delays_fork(function: Callable[P, T]) -> Callable[P, T]:
    """A decorator. A fork waits until the function returns, rests or yields to it."""

    @wraps(function)
    def work(*args: P.args, **kwargs: P.kwargs) -> T:
        if FORKING and not _is_at_work(sys._getframe().f_back):
            yield_to_fork()
        return function(*args, **kwargs)

    return work


def rest(wait: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> None:
    """Call `wait`, during which a fork is safe. Call `yield_to_fork` before going on with the work."""
    wait(*args, **kwargs)


def yield_to_fork() -> None:
    """Stand still until other threads have forked."""
    while FORKING and threading.get_ident() not in FORKING:
        rest(time.sleep, _POLL_SECONDS)


_WORK_CODE = delays_fork(print).__code__


def _is_at_work(frame: FrameType | None) -> bool:
    while frame is not None and frame.f_code is not rest.__code__:
        if frame.f_code is _WORK_CODE or frame.f_code.co_filename == WORK_FILE:
            return True
        frame = frame.f_back
    return False


def _others_are_at_work() -> bool:
    return any(_is_at_work(frame) for thread, frame in sys._current_frames().items() if thread not in FORKING)


@contextmanager
def _logging_unlocked() -> Iterator[None]:
    """If `logging` was imported after tfless, its fork handler has already taken a lock that work may need.

    Importing it here would put the handlers in order, but would add a twentieth to a small model's start.
    """
    lock = getattr(sys.modules.get("logging"), "_lock", None)
    if lock is None or not lock._is_owned():
        yield
        return
    lock.release()
    try:
        yield
    finally:
        lock.acquire()


def _wait_for_work() -> None:
    FORKING.add(threading.get_ident())
    deadline = time.monotonic() + _FORK_TIMEOUT
    with _logging_unlocked():
        while _others_are_at_work() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def _resume_work() -> None:
    FORKING.discard(threading.get_ident())


os.register_at_fork(before=_wait_for_work, after_in_parent=_resume_work, after_in_child=FORKING.clear)

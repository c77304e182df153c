"""Ends a request's run when its client no longer wants the answer."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from tfless.resources.runs import Cancellation

T = TypeVar("T")


class Caller(Protocol):
    """Whoever waits for a run: a gRPC call, an HTTP connection, or the requests in a batch."""

    @property
    def cancelled(self) -> bool: ...


class _Current(threading.local):
    caller: Caller = Cancellation()  # outside a request, as when warming up, nobody cancels


_CURRENT = _Current()


def current_caller() -> Caller:
    return _CURRENT.caller


def call_for(caller: Caller, function: Callable[..., T], *arguments: Any) -> T:
    """Call `function`. The runs that it starts on this thread end once `caller` is cancelled."""
    previous, _CURRENT.caller = _CURRENT.caller, caller
    try:
        return function(*arguments)
    finally:
        _CURRENT.caller = previous


def is_caller_cancelled() -> bool:
    """A session obeys `call_for` once this is given to its `cancel_runs_when`."""
    return _CURRENT.caller.cancelled

"""Ends a request's run when its client no longer wants the answer."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from tfless.resources.runs import Cancellation
from tfless.runtime.session import Session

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


class _SessionOrCaller(Cancellation):
    """Cancelled for all runs once the session closes, and for one run once its caller is."""

    @property
    def cancelled(self) -> bool:
        return self._is_closed or _CURRENT.caller.cancelled

    @cancelled.setter
    def cancelled(self, is_closed: bool) -> None:
        self._is_closed = is_closed


def let_callers_cancel(session: Session) -> None:
    """Make the plans that the session prepares from now on obey `call_for`."""
    session._engine.cancellation = _SessionOrCaller()

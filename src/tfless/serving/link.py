"""Calls between the supervisor and a worker, in both directions over one socket pair."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from tfless.errors import OpError, UnavailableError
from tfless.serving.reporting import as_op_error


class _Request(NamedTuple):
    number: int
    method: str
    arguments: tuple[Any, ...]


class _Reply(NamedTuple):
    number: int
    result: Any = None
    error: OpError | None = None


class Link:
    """Each incoming call gets a thread, so a long one holds up no other and may itself call back."""

    def __init__(self, connection: Connection, methods: Mapping[str, Callable[..., Any]]) -> None:
        self._connection, self._methods = connection, methods
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._sending = threading.Lock()
        self._is_closed = False

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        """The future fails with UNAVAILABLE if the other process ends first."""
        number = next(self._numbers)
        future: Future[Any] = Future()
        with self._sending:
            if self._is_closed:
                future.set_exception(_ended())
                return future
            self._waiting[number] = future
        self._send(_Request(number, method, arguments))
        return future

    def receive(self) -> None:
        """Take calls and replies until the other process ends."""
        with suppress(EOFError, OSError):
            while True:
                message = self._connection.recv()
                if isinstance(message, _Request):
                    threading.Thread(target=self._answer, args=[message], daemon=True).start()
                elif message.error:
                    self._waiting.pop(message.number).set_exception(message.error)
                else:
                    self._waiting.pop(message.number).set_result(message.result)
        with self._sending:
            self._is_closed = True
            self._connection.close()
        for future in self._waiting.values():
            future.set_exception(_ended())

    def _answer(self, request: _Request) -> None:
        try:
            reply = _Reply(request.number, self._methods[request.method](*request.arguments))
        except Exception as error:
            reply = _Reply(request.number, error=as_op_error(error))
        self._send(reply)

    def _send(self, message: _Request | _Reply) -> None:
        with self._sending, suppress(OSError):  # the other process has ended, which `receive` will see
            self._connection.send(message)


def _ended() -> OpError:
    return UnavailableError("one of the server's processes has ended")

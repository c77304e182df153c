"""The gRPC calls in progress. One whose client stalls must not keep its thread from the others."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator

import grpc

from tfless.resources.runs import Cancellation
from tfless.serving.settings import Settings


class Call:
    def __init__(self, context: grpc.ServicerContext) -> None:
        self.context = context
        self.cancellation = Cancellation()
        """Fires when the call ends, for whatever reason."""
        self.waiting_since: float | None = time.monotonic()
        """When it began to wait for the client to send the request or take the reply. None while it runs."""


class Calls:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._open: set[Call] = set()
        self._stopped = threading.Event()

    def open(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> tuple[Call, bytes]:
        """Wait for a call's one request. Read as a stream, as it is on the wire, its wait can be ended."""
        call = Call(context)

        def close() -> None:
            self._open.discard(call)
            call.cancellation.cancel()

        self._open.add(call)
        if not context.add_callback(close):
            close()
        if (data := next(requests, None)) is None:
            context.abort(grpc.StatusCode.UNIMPLEMENTED, "the method takes exactly one request message")
        call.waiting_since = None
        return call, data

    def start_watching(self) -> None:
        threading.Thread(target=self._watch, name="tfless-grpc-watcher", daemon=True).start()

    def stop_watching(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        """A slow client gets as long as a run does, unless the server is short of threads."""
        settings = self._settings
        short_limit = min(settings.grpc_stall_timeout, settings.grpc_timeout)
        while not self._stopped.wait(short_limit / 4):
            calls = self._open.copy()
            is_crowded = len(calls) > settings.max_pending_requests / 2
            limit = short_limit if is_crowded else settings.grpc_timeout
            for call in calls:
                since = call.waiting_since
                if since is not None and time.monotonic() > since + limit:
                    call.context.cancel()

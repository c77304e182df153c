"""HTTP connections, of which none can hold the server's files or memory by stalling."""

from __future__ import annotations

import asyncio
import heapq
import time
from operator import attrgetter
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tfless.resources.runs import Cancellation

CALLER = "caller"
"""The key, in an ASGI scope's state, of the `Cancellation` that fires when the connection closes."""
KEEP_ALIVE_SECONDS = 620
"""Longer than load balancers keep an idle connection, so that it never closes under their request."""

_MOST_HEADER_BYTES = 1 << 16
_GRACE_SECONDS = 1
"""Added to a request's time limit, so that its client gets the 504 before the connection closes."""
_BUSY_SECONDS = 1
_SHARE_EVICTED = 0.05
"""Finding the oldest connections means looking at all, so several go at once."""


class Connection(HttpToolsProtocol):
    """Adds time limits, a limit on connections and on headers, and the body of an offer to upgrade."""

    def __init__(self, *, timeout: float, most_connections: int, **options: Any) -> None:
        super().__init__(**options)
        self._timeout, self._most_connections = timeout + _GRACE_SECONDS, most_connections
        self._cancellation = Cancellation()
        self.app_state = {CALLER: self._cancellation}
        self.last_progress = time.monotonic()
        """When a request last began, its headers ended, or a reply moved. Trickled bytes do not count."""
        self._expects_request = True
        """Whether the first request, or the rest of one, has yet to come."""
        self._answered = self._unanswered = 0
        self._header_bytes = self._unsent_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(self._timeout / 4, self._close_if_stalled)
        if len(self.connections) > self._most_connections:
            self._evict_oldest()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._timer.cancel()
        self._cancellation.cancel()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._header_bytes += len(data)
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserError:
            self.send_400_response("Invalid HTTP request received.")
            return
        if self._header_bytes > _MOST_HEADER_BYTES:
            self.send_400_response("The request's headers are too long.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._expects_request, self.last_progress = True, time.monotonic()

    def on_headers_complete(self) -> None:
        if not self.parser.should_upgrade():
            self._header_bytes, self.last_progress = 0, time.monotonic()
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self.parser.should_upgrade():
            return
        self._expects_request = False
        self._unanswered += 1
        super().on_message_complete()
        if not self.pipeline:
            self.flow.resume_reading()  # only by reading does it learn that the client has gone

    def on_response_complete(self) -> None:
        self._unanswered -= 1
        self._answered += 1
        self.last_progress = time.monotonic()
        super().on_response_complete()

    def waits_for_client(self) -> bool:
        return self._unanswered <= 0 or self.transport.get_write_buffer_size() > 0

    def is_busy(self) -> bool:
        """Whether the client sends one request after another on this connection."""
        is_recent = self._unanswered > 0 or time.monotonic() < self.last_progress + _BUSY_SECONDS
        return self._answered > 0 and is_recent

    def _parse(self, data: bytes) -> bytes:
        """Feed the parser, and give what must be fed again.

        The parser stops after the headers of a request that offers an upgrade. The offer is declined by
        starting again without it.
        """
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as stop:
            kept = [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
            if len(kept) == len(self.headers):
                raise httptools.HttpParserError("CONNECT is not supported") from None
            version = self.parser.get_http_version().encode()
            request_line = b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)
            self.parser = httptools.HttpRequestParser(self)
            return b"\r\n".join([request_line, *kept, b"", data[stop.args[0] :]])
        return b""

    def _close_if_stalled(self) -> None:
        now, unsent_bytes = time.monotonic(), self.transport.get_write_buffer_size()
        if unsent_bytes < self._unsent_bytes:
            self.last_progress = now
        self._unsent_bytes = unsent_bytes
        limit = self._timeout if self._expects_request or unsent_bytes else KEEP_ALIVE_SECONDS
        if self.waits_for_client() and now > self.last_progress + limit:
            self._drop()
        else:
            self._timer = self.loop.call_later(self._timeout / 4, self._close_if_stalled)

    def _evict_oldest(self) -> None:
        """Drop those that have kept the server waiting longest, or this one if all others are served."""
        connections = cast("set[Connection]", self.connections)
        waiting = [x for x in connections if x is not self and x.waits_for_client()]
        count = 1 + int(len(connections) * _SHARE_EVICTED)
        for connection in heapq.nsmallest(count, waiting, key=attrgetter("last_progress")) or [self]:
            connection._drop()

    def _drop(self) -> None:
        self.connections.discard(self)
        self.transport.abort()  # `close` would wait for the client to read

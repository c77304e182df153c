"""Reads the bodies of REST requests, within limits on the memory that they take."""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeAlias

from tfless.errors import CancelledError, InvalidArgumentError, ResourceExhaustedError, UnavailableError
from tfless.serving.settings import Settings

Event: TypeAlias = Mapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Event]]

_UPLOAD_BYTES = 1 << 30
"""What unfinished uploads may hold together, unless the limits on requests imply less or need more."""

_PARSED_BYTES = {b",": 32, b":": 64, b"[": 96, b"{": 96}
"""Roughly what Python's objects take for each of these characters in JSON."""
_PARSED_BYTES_ALWAYS_ALLOWED = 64 << 20
_MOST_PARSED_TO_LIMIT = 4
_MOST_PARSED_TO_SENT = 1000
"""Past what is always allowed, a body may grow to so many times the largest request, and its own size."""


class TooLargeError(ResourceExhaustedError):
    """Sent as 413, since clients answer a 429 by trying again."""


class Uploads:
    """Receives bodies, on the event loop's thread. One that arrives in one piece never waits for room."""

    def __init__(self, settings: Settings) -> None:
        self._limit = limit = settings.max_request_bytes
        self._room = min(settings.max_pending_requests * limit, max(_UPLOAD_BYTES, 2 * limit))

    async def read(self, receive: Receive, declared_size: int) -> bytes:
        _check_size(declared_size, self._limit)
        held = bytearray()
        try:
            while True:
                event = await receive()
                if event["type"] == "http.disconnect":
                    raise CancelledError("the client went away")
                piece = event["body"]
                _check_size(len(held) + len(piece), self._limit)
                if not event["more_body"]:
                    return b"".join([held, piece]) if held else piece
                if len(piece) > self._room:
                    raise UnavailableError("the server is busy: too many uploads are in progress")
                self._room -= len(piece)
                held += piece
        finally:
            self._room += len(held)
            held.clear()  # an error's traceback would keep it


def decode(sent: bytes, is_gzip: bool, limit: int) -> bytes:
    """The body's JSON text, provided that it will fit in memory once parsed."""
    most_parsed = min(_MOST_PARSED_TO_LIMIT * limit, _MOST_PARSED_TO_SENT * len(sent))
    most_parsed = max(most_parsed, _PARSED_BYTES_ALWAYS_ALLOWED)
    text = _inflate(sent, min(limit, most_parsed)) if is_gzip else sent
    _check_size(len(text), limit)
    if len(text) * max(_PARSED_BYTES.values()) <= most_parsed:
        return text
    if len(text) > most_parsed or _parsed_size(text) > most_parsed:
        raise TooLargeError(
            f"the body would take more than {most_parsed:,} bytes once parsed; send fewer rows, send them"
            " without gzip, or use gRPC"
        )
    return text


def _parsed_size(text: bytes) -> int:
    return sum(size * text.count(character) for character, size in _PARSED_BYTES.items())


def _inflate(data: bytes, limit: int) -> bytes:
    """The inflated data, up to one byte past the limit."""
    try:
        with gzip.open(io.BytesIO(data)) as file:
            return file.read(limit + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InvalidArgumentError(f"the body is not gzip: {error}") from None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLargeError(f"the body is larger than {limit:,} bytes, which --max_request_bytes sets")

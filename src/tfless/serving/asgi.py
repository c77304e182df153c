"""HTTP: reads a request within the limits, has a worker answer it, and writes the reply."""

from __future__ import annotations

import asyncio
import time
import zlib
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

from tfless.errors import (
    CancelledError,
    DeadlineExceededError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
    ResourceExhaustedError,
    UnavailableError,
)
from tfless.serving import json_values, metrics, rest
from tfless.serving.reporting import as_op_error, message_of
from tfless.serving.repository import Repository
from tfless.serving.settings import Settings
from tfless.serving.workers import Workers

_Event: TypeAlias = Mapping[str, Any]
_Receive: TypeAlias = Callable[[], Awaitable[_Event]]

HEALTH_PATH = "/healthz"
_HTTP_STATUS = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "OUT_OF_RANGE": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "ALREADY_EXISTS": 409,
    "ABORTED": 409,
    "RESOURCE_EXHAUSTED": 429,
    "CANCELLED": 499,
    "UNIMPLEMENTED": 501,
    "UNAVAILABLE": 503,
    "DEADLINE_EXCEEDED": 504,
}
_CORS_HEADERS = [
    (b"access-control-allow-origin", b"*"),
    (b"access-control-allow-methods", b"POST, GET"),
    (b"access-control-allow-headers", b"Content-Type"),
]


class _TooLargeError(ResourceExhaustedError):
    """Sent as 413, since clients answer a 429 by trying again."""

    def __init__(self, limit: int) -> None:
        super().__init__(f"the body is larger than {limit:,} bytes, which --max_request_bytes sets")


class _Reply(NamedTuple):
    body: bytes
    status: int = 200
    code: str = "OK"
    content_type: bytes = b"application/json"


class Application:
    """An ASGI application. The API is one pattern, so a framework would add only its cost."""

    def __init__(self, repository: Repository, recorder: metrics.Metrics, settings: Settings) -> None:
        self._repository, self._metrics, self._settings = repository, recorder, settings
        self._extra_headers = _CORS_HEADERS if settings.allow_cors else []
        self.workers = Workers(settings.max_pending_requests)

    async def __call__(
        self, scope: _Event, receive: _Receive, send: Callable[[_Event], Awaitable[None]]
    ) -> None:
        try:
            body, status, _, content_type = self._own_page(scope) or await self._call_model(scope, receive)
        except OpError as error:
            body, status, _, content_type = _refusal(error)
        headers = [(b"content-type", content_type), (b"content-length", b"%d" % len(body))]
        await send(
            {"type": "http.response.start", "status": status, "headers": headers + self._extra_headers}
        )
        await send({"type": "http.response.body", "body": body})

    def _own_page(self, scope: _Event) -> _Reply | None:
        """What the server answers without a model, and so even when it is at its limit."""
        path = scope["path"]
        if path == HEALTH_PATH:
            if names := self._repository.unavailable():
                raise UnavailableError(f"these models have no version to serve: {names}")
            return _Reply(json_values.dumps({"status": "ok"}))
        if path == self._settings.metrics_path:
            return _Reply(self._metrics.page(), content_type=metrics.CONTENT_TYPE)
        if path[:4].lower() != "/v1/":
            raise NotFoundError(f"there is nothing at {path!r}; models are under /v1/models/")
        return _Reply(b"") if scope["method"] == "OPTIONS" and self._settings.allow_cors else None

    async def _call_model(self, scope: _Event, receive: _Receive) -> _Reply:
        route = rest.find_route(scope["method"], scope["raw_path"])
        start, timeout, headers = time.monotonic(), self._settings.rest_timeout, dict(scope["headers"])
        try:
            async with asyncio.timeout(timeout):
                body = await self._read_body(receive, int(headers.get(b"content-length", 0)))
                is_gzip = headers.get(b"content-encoding") == b"gzip"
                reply = await self.workers.run(self._answer, route, body, is_gzip, start + timeout)
        except TimeoutError:
            reply = _refusal(DeadlineExceededError(f"the request took longer than {timeout:g} seconds"))
        except Exception as error:
            reply = _refusal(as_op_error(error))
        self._metrics.record(route.name, route.method, "REST", reply.code, start)
        return reply

    async def _read_body(self, receive: _Receive, declared_size: int) -> bytes:
        chunks, size, limit = [], 0, self._settings.max_request_bytes
        while max(size, declared_size) <= limit:
            event = await receive()
            if event["type"] == "http.disconnect":
                raise CancelledError("the client went away")
            chunks.append(event["body"])
            size += len(event["body"])
            if size <= limit and not event["more_body"]:
                return b"".join(chunks)
        raise _TooLargeError(limit)

    def _answer(self, route: rest.Route, body: bytes, is_gzip: bool, deadline: float) -> _Reply:
        try:
            if is_gzip:
                body = _inflate(body, self._settings.max_request_bytes)
            return _Reply(json_values.dumps(rest.answer(self._repository, route, body, deadline)))
        except Exception as error:
            return _refusal(as_op_error(error))


def _inflate(data: bytes, limit: int) -> bytes:
    try:
        inflated = zlib.decompressobj(zlib.MAX_WBITS + 16).decompress(data, limit + 1)
    except zlib.error as error:
        raise InvalidArgumentError(f"the body is not gzip: {error}") from None
    if len(inflated) > limit:
        raise _TooLargeError(limit)
    return inflated


def _refusal(error: OpError) -> _Reply:
    status = 413 if isinstance(error, _TooLargeError) else _HTTP_STATUS.get(error.code, 500)
    return _Reply(json_values.dumps({"error": message_of(error)}), status, error.code)

"""HTTP: reads a request within the limits, has a thread answer it, and writes the reply."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from tfless.errors import DeadlineExceededError, NotFoundError, OpError, UnavailableError
from tfless.serving import json_values, metrics, rest
from tfless.serving.bodies import Event, Receive, TooLargeError, Uploads, decode
from tfless.serving.cancelling import call_for
from tfless.serving.connections import CALLER
from tfless.serving.reporting import as_op_error, message_of
from tfless.serving.repository import Repository
from tfless.serving.settings import Settings
from tfless.serving.thread_pool import ThreadPool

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


class _Reply(NamedTuple):
    body: bytes
    status: int = 200
    code: str = "OK"
    content_type: bytes = b"application/json"


class Application:
    """An ASGI application. The API is one pattern, so a framework would add only its cost."""

    def __init__(
        self,
        repository: Repository,
        recorder: metrics.Metrics,
        settings: Settings,
        metrics_page: Callable[[], bytes],
    ) -> None:
        self._repository, self._metrics, self._settings = repository, recorder, settings
        self._extra_headers = _CORS_HEADERS if settings.allow_cors else []
        self._uploads = Uploads(settings)
        self._metrics_page = metrics_page
        self.threads = ThreadPool(settings.max_pending_requests)
        self.connections_to_close = 0
        """So many of the next replies tell their clients to connect again."""

    async def __call__(
        self, scope: Event, receive: Receive, send: Callable[[Event], Awaitable[None]]
    ) -> None:
        try:
            if scope["path"] == self._settings.metrics_path:
                # It may have to wait for the other workers.
                reply = _Reply(await asyncio.to_thread(self._metrics_page), content_type=metrics.CONTENT_TYPE)
            else:
                reply = self._own_page(scope) or await self._call_model(scope, receive)
        except OpError as error:
            reply = _refusal(error)
        body, status, _, content_type = reply
        headers = [(b"content-type", content_type), (b"content-length", b"%d" % len(body))]
        if self.connections_to_close > 0 and status == 200:
            self.connections_to_close -= 1
            headers.append((b"connection", b"close"))
        await send(
            {"type": "http.response.start", "status": status, "headers": headers + self._extra_headers}
        )
        await send({"type": "http.response.body", "body": body})

    def _own_page(self, scope: Event) -> _Reply | None:
        """What the server answers without a model, and so even when it is at its limit."""
        path = scope["path"]
        if path == HEALTH_PATH:
            if names := self._repository.unavailable():
                raise UnavailableError(f"these models have no version to serve: {names}")
            return _Reply(json_values.dumps({"status": "ok"}))
        if path[:4].lower() != "/v1/":
            raise NotFoundError(f"there is nothing at {path!r}; models are under /v1/models/")
        return _Reply(b"") if scope["method"] == "OPTIONS" and self._settings.allow_cors else None

    async def _call_model(self, scope: Event, receive: Receive) -> _Reply:
        route = rest.find_route(scope["method"], scope["raw_path"])
        start, timeout, headers = time.monotonic(), self._settings.rest_timeout, dict(scope["headers"])
        try:
            async with asyncio.timeout(timeout):
                body = await self._uploads.read(receive, int(headers.get(b"content-length", 0)))
                is_gzip = headers.get(b"content-encoding", b"").lower() == b"gzip"
                caller = scope["state"][CALLER]
                reply = await self.threads.run(
                    call_for, caller, self._answer, route, body, is_gzip, start + timeout
                )
        except TimeoutError:
            reply = _refusal(DeadlineExceededError(f"the request took longer than {timeout:g} seconds"))
        except Exception as error:
            reply = _refusal(as_op_error(error))
        self._metrics.record(route.name, route.api, "REST", reply.code, start)
        return reply

    def _answer(self, route: rest.Route, body: bytes, is_gzip: bool, deadline: float) -> _Reply:
        try:
            text = decode(body, is_gzip, self._settings.max_request_bytes)
            return _Reply(json_values.dumps(rest.answer(self._repository, route, text, deadline)))
        except Exception as error:
            return _refusal(as_op_error(error))


def _refusal(error: OpError) -> _Reply:
    status = 413 if isinstance(error, TooLargeError) else _HTTP_STATUS.get(error.code, 500)
    return _Reply(json_values.dumps({"error": message_of(error)}), status, error.code)

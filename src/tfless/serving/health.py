"""gRPC's standard health service, grpc.health.v1.Health."""

from __future__ import annotations

import threading
from collections.abc import Iterator

import grpc
from google.protobuf.message import DecodeError
from google.protobuf.wrappers_pb2 import Int32Value, StringValue

from tfless.serving import messages
from tfless.serving.calls import Calls
from tfless.serving.repository import Repository
from tfless.serving.settings import Settings

# On the wire, the service's request is a StringValue and its response an Int32Value.
_SERVING, _NOT_SERVING, _SERVICE_UNKNOWN = (Int32Value(value=n).SerializeToString() for n in (1, 2, 3))
_WATCH_INTERVAL = 0.25
_SHARE_OF_THREADS = 0.25
"""Each watch holds one of the server's threads, so together they may have only this share."""


class Health:
    def __init__(self, repository: Repository, settings: Settings, calls: Calls) -> None:
        self._repository, self._calls = repository, calls
        self._watches = threading.Semaphore(int(settings.max_pending_requests * _SHARE_OF_THREADS))
        self._stopping = threading.Event()

    def handler(self) -> grpc.GenericRpcHandler:
        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            "Check": grpc.stream_unary_rpc_method_handler(self._check),
            "Watch": grpc.stream_stream_rpc_method_handler(self._watch),
        }
        return grpc.method_handlers_generic_handler("grpc.health.v1.Health", methods)

    def stop(self) -> None:
        """Tell those who watch, and end their calls, which would otherwise hold up the server's exit."""
        self._stopping.set()

    def _check(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
        status = self._status(self._service(requests, context))
        if status == _SERVICE_UNKNOWN:
            context.abort(grpc.StatusCode.NOT_FOUND, "there is no such service")
        return status

    def _watch(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
        service = self._service(requests, context)
        if not self._watches.acquire(blocking=False):
            context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "too many watches for --max_pending_requests")
        try:
            told = None
            while context.is_active() and not self._stopping.is_set():
                if (status := self._status(service)) != told:
                    told = status
                    yield status
                self._stopping.wait(_WATCH_INTERVAL)
            if told != _NOT_SERVING:
                yield _NOT_SERVING
        finally:
            self._watches.release()

    def _service(self, requests: Iterator[bytes], context: grpc.ServicerContext) -> str:
        _, data = self._calls.open(requests, context)
        try:
            return StringValue.FromString(data).value
        except DecodeError:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the request is not a HealthCheckRequest")

    def _status(self, service: str) -> bytes:
        name = service.removeprefix(f"{messages.PACKAGE}.")
        if name not in ("", "PredictionService", "ModelService"):
            return _SERVICE_UNKNOWN
        lacks_model = name != "ModelService" and self._repository.unavailable()
        return _NOT_SERVING if lacks_model or self._stopping.is_set() else _SERVING

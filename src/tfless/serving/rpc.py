"""gRPC: PredictionService and ModelService."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import grpc

from tfless.errors import InvalidArgumentError, OpError, PermissionDeniedError
from tfless.formats.protos import POOL, Message, parse_message
from tfless.serving import messages, prediction
from tfless.serving.calls import Calls
from tfless.serving.cancelling import call_for
from tfless.serving.metrics import Metrics
from tfless.serving.reporting import as_op_error, message_of
from tfless.serving.repository import Repository
from tfless.serving.servable import Servable
from tfless.serving.settings import ModelConfig, Settings, model_configs

_Handler: TypeAlias = Callable[[Message, float], Message]
_COUNTED = ("Predict", "Classify", "Regress", "MultiInference")
"""The methods in the metrics. As in TensorFlow Serving, a client that polls a status adds nothing to them."""


def make_server(
    handlers: list[grpc.GenericRpcHandler], settings: Settings, most_connections: int
) -> grpc.Server:
    """A server with no port yet. It has a thread for each call that it admits, so none waits for another."""
    stall_milliseconds = int(settings.grpc_stall_timeout * 1000)
    options: dict[str, Any] = {
        "grpc.max_receive_message_length": min(settings.max_request_bytes, 2**31 - 1),
        # Only workers share a port. A second server on it would quietly take half the calls.
        "grpc.so_reuseport": int(settings.workers > 1),
        "grpc.max_allowed_incoming_connections": most_connections,
        "grpc.server_handshake_timeout_ms": stall_milliseconds,
        # Clients reconnect by themselves, and lose no call.
        "grpc.max_connection_idle_ms": stall_milliseconds,
        **dict(settings.grpc_options),
    }
    return grpc.server(
        ThreadPoolExecutor(settings.max_pending_requests, "tfless-grpc"),
        handlers=handlers,
        options=list(options.items()),
        maximum_concurrent_rpcs=settings.max_pending_requests,
    )


def read_credentials(ssl_config_file: Path) -> grpc.ServerCredentials:
    try:
        config = messages.read_text("SSLConfig", ssl_config_file)
    except InvalidArgumentError:
        # The parser would quote the line, which may hold the key.
        raise InvalidArgumentError(f"{str(ssl_config_file)!r} is not an SSLConfig in text form") from None
    if not (config.server_key and config.server_cert) or (config.client_verify and not config.custom_ca):
        raise InvalidArgumentError(
            f"{str(ssl_config_file)!r} needs server_key and server_cert, and with client_verify a custom_ca"
        )
    pair = (config.server_key.encode(), config.server_cert.encode())
    return grpc.ssl_server_credentials([pair], config.custom_ca.encode() or None, config.client_verify)


class Services:
    def __init__(
        self,
        repository: Repository,
        metrics: Metrics,
        settings: Settings,
        calls: Calls,
        configure: Callable[[Sequence[ModelConfig]], OpError | None],
    ) -> None:
        self._calls, self._configure = calls, configure
        self._repository, self._metrics, self._settings = repository, metrics, settings

    def handlers(self) -> list[grpc.GenericRpcHandler]:
        methods: dict[str, _Handler] = {
            "Predict": partial(self._on_servable, prediction.predict),
            "Classify": partial(self._on_servable, prediction.classify),
            "Regress": partial(self._on_servable, prediction.regress),
            "MultiInference": partial(self._on_servable, prediction.multi_inference),
            "GetModelMetadata": partial(self._on_servable, prediction.model_metadata),
            "GetModelStatus": self._status,
            "HandleReloadConfigRequest": self._reload,
        }
        names = [f"{messages.PACKAGE}.{name}" for name in ("PredictionService", "ModelService")]
        return [
            grpc.method_handlers_generic_handler(
                name,
                {
                    x.name: grpc.stream_unary_rpc_method_handler(
                        partial(self._call, x.name, x.input_type.full_name, methods[x.name])
                    )
                    for x in POOL.FindServiceByName(name).methods
                },
            )
            for name in names
        ]

    def _call(
        self,
        method: str,
        request_type: str,
        handler: _Handler,
        requests: Iterator[bytes],
        context: grpc.ServicerContext,
    ) -> bytes:
        call, data = self._calls.open(requests, context)
        start, model, code = time.monotonic(), "", "OK"
        try:
            request = parse_message(request_type, data)
            if method in _COUNTED:
                model = prediction.model_spec_of(request).name
            timeout = min(context.time_remaining(), self._settings.grpc_timeout)
            return call_for(call.cancellation, handler, request, start + timeout).SerializeToString()
        except Exception as cause:
            error = as_op_error(cause)
            code = error.code
            context.set_code(grpc.StatusCode[code])
            context.set_details(message_of(error))
            return b""
        finally:
            call.waiting_since = time.monotonic()
            if method in _COUNTED:
                self._metrics.record(model, method, "GRPC", code, start)

    def _on_servable(
        self, method: Callable[[Servable, Message, float], Message], request: Message, deadline: float
    ) -> Message:
        with self._repository.lease(*_choice(request)) as servable:
            return method(servable, request, deadline)

    def _status(self, request: Message, deadline: float) -> Message:
        return self._repository.status(*_choice(request))

    def _reload(self, request: Message, deadline: float) -> Message:
        if not self._settings.allow_reload:
            raise PermissionDeniedError("reloading is off; start the server with --enable_reload_rpc")
        if problem := self._configure(model_configs(request.config)):
            raise type(problem)(str(problem))
        return messages.new("ReloadConfigResponse", status={})


def _choice(request: Message) -> tuple[str, int | None, str | None]:
    spec = prediction.model_spec_of(request)
    version = spec.version.value if spec.HasField("version") else None
    return spec.name, version, spec.version_label if spec.HasField("version_label") else None

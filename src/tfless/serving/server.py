"""Starts and stops the repository and the two front ends."""

from __future__ import annotations

import logging
import math
import resource
import socket
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, Self

import grpc
import uvicorn

from tfless.errors import OpError, UnavailableError
from tfless.serving import metrics, ports, rpc
from tfless.serving.asgi import Application
from tfless.serving.calls import Calls
from tfless.serving.connections import KEEP_ALIVE_SECONDS, Connection
from tfless.serving.health import Health
from tfless.serving.repository import Contents, Repository
from tfless.serving.samples import curl_line
from tfless.serving.settings import NO_TIME_LIMIT, ModelConfig, Settings

_SHARE_OF_FILES = 0.4
"""The share of the process's open files that each protocol's connections may take. Models need the rest."""


class _Rest(NamedTuple):
    server: uvicorn.Server
    thread: threading.Thread
    application: Application


def _most_connections(settings: Settings) -> int:
    """The most connections for each of the two protocols."""
    most_files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most_files == resource.RLIM_INFINITY:
        return settings.max_connections
    return min(settings.max_connections, int(most_files * _SHARE_OF_FILES))


class Server:
    """Entering it loads the models and then opens the ports. Leaving it lets requests in progress finish."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.repository = Repository(settings)
        self.metrics = metrics.Metrics(self.repository)
        self.grpc_port: int | None = None
        self.rest_port: int | None = None
        self._most_connections = _most_connections(settings)
        self._calls = Calls(settings)
        self._health = Health(self.repository, settings, self._calls)
        self._credentials: grpc.ServerCredentials | None = None
        self._grpc: grpc.Server | None = None
        self._rest: _Rest | None = None

    def __enter__(self) -> Self:
        settings = self.settings
        with ExitStack() as on_failure:
            on_failure.push(self)
            listener = None
            if settings.rest_port is not None:
                listener = on_failure.enter_context(ports.bind(settings.host, settings.rest_port))
            self.load()
            if problem := self.fatal_problem():
                raise problem
            self.listen(listener, settings.grpc_port)
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def load(self, inherited: Contents | None = None) -> None:
        if path := self.settings.ssl_config_file:
            self._credentials = rpc.read_credentials(path)
        self.repository.open(inherited)

    def listen(self, rest_socket: socket.socket | None, grpc_port: int | None) -> None:
        if rest_socket:
            self.rest_port = ports.listen(rest_socket)
        if grpc_port is not None or self.settings.grpc_socket_path:
            self._start_grpc(grpc_port)
        if rest_socket:
            self._start_rest(rest_socket)

    def close(self) -> None:
        drain_timeout = self.settings.drain_timeout
        self._health.stop()
        grpc_stopped = self._grpc.stop(drain_timeout) if self._grpc else None
        if self._rest:
            self._rest.server.should_exit = True
            self._rest.thread.join(drain_timeout)
        if grpc_stopped:
            grpc_stopped.wait()
        self._calls.stop_watching()
        # This cancels the runs that are left, and their clients are told before the connections close.
        self.repository.close()
        if self._rest:
            self._rest.thread.join()
            self._rest.application.threads.close()

    def fatal_problem(self) -> OpError | None:
        return self.repository.fatal_problem()

    def curl_lines(self, url: str) -> list[str]:
        """A request to try, for each model."""
        loaded = [versions.routes.servables for versions in self.repository.models.values()]
        return [curl_line(servables[max(servables)], url) for servables in loaded if servables]

    def metrics_page(self) -> bytes:
        return metrics.page(self.metrics.counts(), self.repository.statuses(), metrics.process_metrics())

    def configure(self, configs: Sequence[ModelConfig]) -> OpError | None:
        return self.repository.configure(configs)

    def busy_connections(self) -> int:
        """How many REST connections have a request in progress, or have just had one."""
        connections: set[Any] = self._rest.server.server_state.connections.copy() if self._rest else set()
        return sum(connection.is_busy() for connection in connections)

    def close_connections(self, count: int) -> None:
        """End so many REST connections with their next reply, which loses no request."""
        if self._rest:
            self._rest.application.connections_to_close = count

    def _start_rest(self, listener: socket.socket) -> None:
        application = Application(self.repository, self.metrics, self.settings, self.metrics_page)
        # Even where requests have no time limit, a client may not stall for ever.
        timeout = (
            KEEP_ALIVE_SECONDS if self.settings.rest_timeout == NO_TIME_LIMIT else self.settings.rest_timeout
        )
        protocol: Any = partial(Connection, timeout=timeout, most_connections=self._most_connections)
        config = uvicorn.Config(
            application,
            interface="asgi3",
            http=protocol,
            ws="none",
            lifespan="off",
            log_config=None,
            log_level=logging.WARNING,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            backlog=ports.BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=math.ceil(self.settings.drain_timeout) + 1,
        )
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="tfless-http", daemon=True)
        thread.start()
        self._rest = _Rest(server, thread, application)

    def _start_grpc(self, port: int | None) -> None:
        handlers = rpc.Services(
            self.repository, self.metrics, self.settings, self._calls, self.configure
        ).handlers()
        if self.settings.grpc_health:
            handlers.append(self._health.handler())
        server = rpc.make_server(handlers, self.settings, self._most_connections)
        credentials = self._credentials

        def listen(address: str) -> int:
            try:
                if credentials is None:
                    return server.add_insecure_port(address)
                return server.add_secure_port(address, credentials)
            except RuntimeError:
                why = "is it in use, or the key wrong?" if credentials else "is it in use?"
                raise UnavailableError(f"cannot listen on {address}; {why}") from None

        if port is not None:
            self.grpc_port = listen(ports.address(self.settings.host, port))
        if self.settings.grpc_socket_path:
            listen(f"unix:{self.settings.grpc_socket_path}")
        server.start()
        self._calls.start_watching()
        self._grpc = server

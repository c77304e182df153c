"""Starts and stops the repository and the two front ends."""

from __future__ import annotations

import logging
import math
import resource
import socket
import threading
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, Self

import grpc
import uvicorn

from tfless.errors import UnavailableError
from tfless.serving import rpc
from tfless.serving.asgi import Application
from tfless.serving.calls import Calls
from tfless.serving.connections import KEEP_ALIVE_SECONDS, Connection
from tfless.serving.metrics import Metrics
from tfless.serving.repository import Repository
from tfless.serving.settings import Settings

_BACKLOG = 2048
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
        self.metrics = Metrics(self.repository)
        self.grpc_port: int | None = None
        self.rest_port: int | None = None
        self._most_connections = _most_connections(settings)
        self._calls = Calls(settings)
        self._grpc: grpc.Server | None = None
        self._rest: _Rest | None = None

    def __enter__(self) -> Self:
        settings = self.settings
        credentials = rpc.read_credentials(settings.ssl_config_file) if settings.ssl_config_file else None
        with ExitStack() as on_failure:
            on_failure.push(self)
            self.repository.open()
            if settings.rest_port is not None:
                self._start_rest(settings.rest_port)
            if settings.grpc_port is not None or settings.grpc_socket_path:
                self._start_grpc(credentials)
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        drain_timeout = self.settings.drain_timeout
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
            self._rest.application.workers.close()

    def address(self, port: int) -> str:
        host = self.settings.host
        return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"

    def _start_rest(self, port: int) -> None:
        host = self.settings.host
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
        except OSError as error:
            raise UnavailableError(f"cannot listen on {self.address(port)}: {error.strerror}") from None
        self.rest_port = listener.getsockname()[1]
        application = Application(self.repository, self.metrics, self.settings)
        protocol: Any = partial(
            Connection, timeout=self.settings.rest_timeout, most_connections=self._most_connections
        )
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
            backlog=_BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=math.ceil(self.settings.drain_timeout) + 1,
        )
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="tfless-http", daemon=True)
        thread.start()
        self._rest = _Rest(server, thread, application)

    def _start_grpc(self, credentials: grpc.ServerCredentials | None) -> None:
        server = rpc.make_server(
            self.repository, self.metrics, self.settings, self._calls, self._most_connections
        )

        def listen(address: str) -> int:
            try:
                if credentials is None:
                    return server.add_insecure_port(address)
                return server.add_secure_port(address, credentials)
            except RuntimeError:
                why = "is it in use, or the key wrong?" if credentials else "is it in use?"
                raise UnavailableError(f"cannot listen on {address}; {why}") from None

        if self.settings.grpc_port is not None:
            self.grpc_port = listen(self.address(self.settings.grpc_port))
        if self.settings.grpc_socket_path:
            listen(f"unix:{self.settings.grpc_socket_path}")
        server.start()
        self._calls.start_watching()
        self._grpc = server

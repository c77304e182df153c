"""A worker process of `--workers`: a whole server, which the supervisor tells when to load and to listen."""

from __future__ import annotations

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import NamedTuple

from prometheus_client.core import Metric

from tfless.errors import OpError
from tfless.serving.link import Link
from tfless.serving.metrics import Counts, process_metrics
from tfless.serving.reporting import log_to_standard_error
from tfless.serving.repository import Contents
from tfless.serving.server import Server
from tfless.serving.settings import ModelConfig, Settings
from tfless.serving.statuses import Statuses

_SIGNAL_INTERVAL = 0.1


class Report(NamedTuple):
    contents: Contents
    statuses: Statuses
    fatal_problem: OpError | None
    counts: Counts
    process: list[Metric]
    busy_connections: int


def start(rest_listener: socket.socket | None) -> tuple[subprocess.Popen[bytes], Connection]:
    """A new interpreter, since gRPC does not survive a fork. Gives the process and the way to it."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        files = [x.fileno() for x in (theirs, rest_listener) if x]
        # -P keeps the working folder, which may hold strangers' files, off the path of imports.
        command = [sys.executable, "-P", "-c", f"from {__name__} import main; main(*{files})"]
        # A terminal sends Ctrl-C to every process, and only the supervisor should act on it.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=files)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return process, Connection(ours.detach())


def main(link_file: int, listener_file: int | None = None) -> None:
    """Serve until SIGTERM, or until the supervisor has gone."""
    log_to_standard_error(f"worker {os.getpid()}: ")
    connection = Connection(link_file)
    listener = None if listener_file is None else socket.socket(fileno=listener_file)
    worker = _Worker(connection.recv(), connection, listener)
    gc.freeze()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        receiver = threading.Thread(target=worker.link.receive, name="tfless-link", daemon=True)
        receiver.start()
        # A signal that lands on another thread does not wake this one, which runs the handler.
        while receiver.is_alive():
            time.sleep(_SIGNAL_INTERVAL)
    finally:
        # A service manager and the supervisor may each send one.
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        worker.close()


class _Worker(Server):
    """What concerns the whole server goes through the supervisor."""

    def __init__(self, settings: Settings, connection: Connection, listener: socket.socket | None) -> None:
        super().__init__(settings)
        self.link = Link(
            connection,
            {
                "load": self.load,
                "listen": lambda grpc_port: self.listen(listener, grpc_port),
                "configure": self.repository.configure,
                "curl_lines": self.curl_lines,
                "report": self._report,
                "close_connections": self.close_connections,
                "set_peers": self.repository.set_peers,
            },
        )

    def metrics_page(self) -> bytes:
        return self.link.call("metrics_page").result()

    def configure(self, configs: Sequence[ModelConfig]) -> OpError | None:
        return self.link.call("configure", configs).result()

    def _report(self) -> Report:
        return Report(
            self.repository.contents(),
            self.repository.statuses(),
            self.fatal_problem(),
            self.metrics.counts(),
            process_metrics(),
            self.busy_connections(),
        )

"""`--workers`: keeps several worker processes behind the same ports, and speaks for them as a whole.

Requests never pass through here. The workers accept from one REST socket, which this process keeps open, so
a connection that waits when a worker dies goes to another. gRPC cannot adopt a socket, so there each worker
listens on the port by SO_REUSEPORT.
"""

from __future__ import annotations

import math
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from typing import Any, Self

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from tfless.errors import OpError, UnavailableError
from tfless.serving import metrics, ports, worker
from tfless.serving.link import Link
from tfless.serving.reporting import as_op_error, log
from tfless.serving.repository import Contents
from tfless.serving.settings import ModelConfig, Settings
from tfless.serving.statuses import merge_models

_INTERVAL = 0.25
_REPORT_TIMEOUT = 1
"""Seconds. For a worker that is too busy to report in this time, its last report stands in."""
_EXIT_TIMEOUT = 5
"""Seconds that a worker has to exit, beyond those for finishing its requests."""
_LONGEST_RESTART_DELAY = 30


class _Child:
    """A worker, as the supervisor sees it."""

    def __init__(
        self,
        settings: Settings,
        listener: socket.socket | None,
        methods: Mapping[str, Callable[..., Any]],
        inherited: Contents | None,
    ) -> None:
        self.process, connection = worker.start(listener)
        with suppress(OSError):  # it has died already, which its link will show
            connection.send(settings)
        self.link = Link(connection, methods)
        threading.Thread(target=self.link.receive, name="tfless-link", daemon=True).start()
        self.loading = self.link.call("load", inherited)
        self.missed_configs: Sequence[ModelConfig] | None = None
        """Those of a reload that came before it took traffic."""
        self.report: worker.Report | None = None
        self.next_report: Future[worker.Report] | None = None
        self.is_serving = False
        self.lacked: set[str] = set()
        """The models that last kept it from taking traffic."""

    def take_report(self) -> None:
        if self.next_report and self.next_report.done():
            if not self.next_report.exception():
                self.report = self.next_report.result()
            self.next_report = None

    def unavailable(self) -> set[str]:
        assert self.report
        return {name for name, numbers in self.report.contents.versions.items() if not numbers}

    def check_loads(self) -> None:
        """Raise if it failed to load a model that it lacks. Its own retries would run out for good."""
        assert self.report
        for name in self.lacked:
            if any(status.code != "OK" for status in self.report.statuses[name].values()):
                raise UnavailableError(f"it failed to load {name!r}, which the others serve")

    def ending(self) -> str:
        status = self.process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"worker {self.process.pid} has ended ({cause})"


class Supervisor:
    """Used like a `Server`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.grpc_port: int | None = None
        self.rest_port: int | None = None
        self._listener: socket.socket | None = None
        self._children: Sequence[_Child] = ()
        """Replaced whole, so that any thread may read it."""
        self._configuring = threading.Lock()
        """Held for a reload, and while a worker starts or joins, so that none misses a reload."""
        self._reporting = threading.Lock()
        """Guards the reports, and the counts of ended workers."""
        self._contents: Contents | None = None
        """What the workers were last known to serve."""
        self._ended_counts = metrics.Counts()
        self._ended_cpu_time: list[Metric] = []
        self._ended = self._failed_starts = 0
        self._restart_at = 0.0
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="tfless-supervisor", daemon=True)

    def __enter__(self) -> Self:
        with ExitStack() as on_failure:
            on_failure.push(self)
            if self.settings.rest_port is not None:
                self._listener = ports.bind(self.settings.host, self.settings.rest_port)
            for _ in range(self.settings.workers):
                self._start_child()
            for child in self._children:
                self._wait_until_loaded(child)
            if problem := self.fatal_problem():
                raise problem
            self._open_ports()
            with self._configuring:
                for child in sorted(self._children, key=lambda x: len(x.unavailable())):
                    self._join(child)
            self._exchange_reports()
            self._watcher.start()
            on_failure.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        if self._watcher.is_alive():
            self._watcher.join()
        if self._listener:
            self._listener.close()
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + self.settings.drain_timeout + _EXIT_TIMEOUT
        for child in self._children:
            try:
                child.process.wait(deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                child.process.kill()
                log.warning("%s, since it did not exit in time", child.ending())

    def fatal_problem(self) -> OpError | None:
        problems = [child.report.fatal_problem for child in self._children if child.report]
        return problems[0] if problems and all(problems) else None

    def curl_lines(self, url: str) -> list[str]:
        return self._serving()[0].link.call("curl_lines", url).result()

    def metrics_page(self) -> bytes:
        self._exchange_reports()
        counts, process = metrics.Counts(), metrics.process_metrics()
        with self._reporting:
            counts.add(self._ended_counts)
            process += self._ended_cpu_time
            for report in [child.report for child in self._children if child.report]:
                counts.add(report.counts)
                process += report.process
            statuses = [child.report.statuses for child in self._serving() if child.report]
        workers = [
            GaugeMetricFamily("tfless_workers", "Workers that take requests.", len(statuses)),
            CounterMetricFamily("tfless_worker_exits", "Workers that have ended.", self._ended),
        ]
        return metrics.page(counts, merge_models(statuses), [*workers, *metrics.add_process_metrics(process)])

    def configure(self, configs: Sequence[ModelConfig]) -> OpError | None:
        """Have every worker serve these models. Gives the first problem that one of them had."""
        with self._configuring:
            calls = [child.link.call("configure", configs) for child in self._serving()]
            for child in self._children:
                if not child.is_serving:
                    child.missed_configs = configs
            wait(calls)
            self._exchange_reports()
        # A worker that died meanwhile has no say: its replacement copies the others.
        return next(filter(None, (call.result() for call in calls if not call.exception())), None)

    def _serving(self) -> list[_Child]:
        return [child for child in self._children if child.is_serving]

    def _start_child(self) -> None:
        methods: dict[str, Callable[..., Any]] = {
            "metrics_page": self.metrics_page,
            "configure": self.configure,
        }
        self._children = [*self._children, _Child(self.settings, self._listener, methods, self._contents)]

    def _wait_until_loaded(self, child: _Child) -> None:
        try:
            child.loading.result()
            child.report = child.link.call("report").result()
        except UnavailableError:
            child.process.terminate()
            raise UnavailableError(f"{child.ending()} while it was loading") from None

    def _open_ports(self) -> None:
        if self._listener:
            self.rest_port = ports.listen(self._listener)
        if self.settings.grpc_port is not None:
            # The workers would share the port even with another server, so make sure that there is none.
            with ports.bind(self.settings.host, self.settings.grpc_port) as probe:
                self.grpc_port = probe.getsockname()[1]

    def _join(self, child: _Child) -> None:
        """Give the worker traffic, unless it would answer 404 for a model that the others serve."""
        lacked = {name for x in self._serving() for name in child.unavailable() - x.unavailable()}
        if not lacked:
            child.link.call("listen", self.grpc_port).result()
            child.is_serving, self._failed_starts = True, 0
        elif lacked != child.lacked:
            log.warning(
                "worker %d takes no requests until it has loaded %s", child.process.pid, sorted(lacked)
            )
        child.lacked = lacked

    def _watch(self) -> None:
        while not self._stopping.wait(_INTERVAL):
            try:
                self._remove_ended()
                # Taken before the reports, so that the report of each is from after its loading.
                loaded = [x for x in self._children if not x.is_serving and x.loading.done()]
                self._exchange_reports()
                self._balance_connections()
                if self._configuring.acquire(blocking=False):
                    try:
                        self._replace_ended(loaded)
                    finally:
                        self._configuring.release()
            except Exception as error:
                log.warning("could not look after the workers: %s", as_op_error(error))

    def _remove_ended(self) -> None:
        for child in [x for x in self._children if x.process.poll() is not None]:
            with self._reporting:
                self._children = [x for x in self._children if x is not child]
                self._ended += 1
                if child.report:
                    self._ended_counts.add(child.report.counts)
                    cpu_time = [family for family in child.report.process if family.type == "counter"]
                    self._ended_cpu_time = metrics.add_process_metrics([*self._ended_cpu_time, *cpu_time])
            delay = 0
            if not child.is_serving:
                delay = min(2**self._failed_starts, _LONGEST_RESTART_DELAY)
                self._failed_starts += 1
            self._restart_at = time.monotonic() + delay
            log.warning("%s; starting another%s", child.ending(), f" in {delay} s" if delay else "")

    def _replace_ended(self, loaded: Sequence[_Child]) -> None:
        for child in loaded:
            try:
                child.loading.result()
                if child.missed_configs is not None:
                    child.loading = child.link.call("configure", child.missed_configs)
                    child.missed_configs = None
                elif child.report and not child.next_report:
                    self._join(child)
                    child.check_loads()
            except OpError as error:
                log.warning("worker %d could not start: %s", child.process.pid, error)
                child.process.terminate()
        while len(self._children) < self.settings.workers and time.monotonic() >= self._restart_at:
            self._start_child()

    def _exchange_reports(self) -> None:
        """Get each worker's report, and tell each the states of the others' versions."""
        with self._reporting:
            asked = []
            for child in self._children:
                child.take_report()
                if child.loading.done() and not child.next_report:
                    child.next_report = child.link.call("report")
                    asked.append(child.next_report)
            wait(asked, _REPORT_TIMEOUT)
            for child in self._children:
                child.take_report()
            reports = {child: child.report for child in self._serving() if child.report}
            told = []
            for child, report in reports.items():
                if not child.next_report:  # nothing more is sent to one that is behind
                    self._contents = report.contents
                    peers = [x.statuses for other, x in reports.items() if other is not child]
                    told.append(child.link.call("set_peers", peers))
            wait(told, _REPORT_TIMEOUT)

    def _balance_connections(self) -> None:
        """Clients keep their connections, so without this a new worker would get none of their requests."""
        counts = {x: x.report.busy_connections for x in self._serving() if x.report and not x.next_report}
        for child, count in counts.items():
            if (excess := count - math.ceil(sum(counts.values()) / len(counts))) > 0:
                child.link.call("close_connections", excess)

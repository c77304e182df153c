"""Request counts and latencies, under the names that dashboards for TensorFlow Serving know."""

from __future__ import annotations

import threading
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric, UnknownMetricFamily
from prometheus_client.registry import Collector

from tfless.serving.reporting import printable
from tfless.serving.repository import Repository

CONTENT_TYPE = b"text/plain; version=0.0.4; charset=utf-8"
_BOUNDS = [10 * 1.8**power for power in range(33)]
"""In microseconds."""


class _Histogram:
    def __init__(self) -> None:
        self.counts, self.total = [0] * (len(_BOUNDS) + 1), 0.0


class Metrics(Collector):
    """The library's own metrics would rename the counter, and cost several times as much for each request."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._lock = threading.Lock()
        self._latencies: defaultdict[tuple[str, str, str, str], _Histogram] = defaultdict(_Histogram)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def record(self, model: str, method: str, entrypoint: str, status: str, start: float) -> None:
        """`start` is on the monotonic clock. Names that clients make up get no series of their own."""
        micros = (time.monotonic() - start) * 1e6
        key = (model if model in self._repository.models else "", method, entrypoint, status)
        with self._lock:
            histogram = self._latencies[key]
            histogram.counts[bisect_left(_BOUNDS, micros)] += 1
            histogram.total += micros

    def page(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        latency = HistogramMetricFamily(
            ":tensorflow:serving:request_latency",
            "Microseconds from a request's arrival to its answer.",
            labels=["model_name", "API", "entrypoint", "status"],
        )
        totals: Counter[tuple[str, str]] = Counter()
        with self._lock:
            rows = [(key, list(accumulate(x.counts)), x.total) for key, x in self._latencies.items()]
        for (model, method, entrypoint, status), counts, total in rows:
            buckets = list(zip([*(f"{bound:g}" for bound in _BOUNDS), "+Inf"], counts))
            latency.add_metric([printable(model), method, entrypoint, status], buckets, total)
            totals[printable(model), status] += counts[-1]
        requests = UnknownMetricFamily(
            ":tensorflow:serving:request_count", "Requests answered.", labels=["model_name", "status"]
        )
        for labels, count in totals.items():
            requests.add_metric(labels, count)
        available = GaugeMetricFamily(
            "tfless_model_version_available",
            "1 for a version that takes requests, 0 for one that failed to load.",
            labels=["model_name", "version"],
        )
        for name, versions in self._repository.models.items():
            for number, (state, code, _) in versions.statuses.items():
                if state == "AVAILABLE" or code != "OK":
                    available.add_metric([printable(name), str(number)], code == "OK")
        yield from (requests, latency, available)

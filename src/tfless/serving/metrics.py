"""Request counts and latencies, with the names and labels that dashboards for TensorFlow Serving know."""

from __future__ import annotations

import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily, Metric, UnknownMetricFamily
from prometheus_client.registry import Collector

from tfless.serving.reporting import printable
from tfless.serving.repository import Repository
from tfless.serving.statuses import Statuses

CONTENT_TYPE = b"text/plain; version=0.0.4; charset=utf-8"
_BOUNDS = [10 * 1.8**power for power in range(33)]
"""In microseconds."""
_BUCKET_NAMES = [*(f"{bound:g}" for bound in _BOUNDS), "+Inf"]


@dataclass
class Counts:
    """What a process has counted. Those of several processes add up."""

    requests: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By model and status."""
    buckets: Counter[tuple[str, str, str, int]] = field(default_factory=Counter)
    """The requests that succeeded, by model, API, entry point and bucket of latency."""
    nanoseconds: Counter[tuple[str, str, str]] = field(default_factory=Counter)

    def add(self, other: Counts) -> None:
        self.requests.update(other.requests)
        self.buckets.update(other.buckets)
        self.nanoseconds.update(other.nanoseconds)


class Metrics:
    """The library's own metrics would rename the counter, and cost several times as much for each request."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._lock = threading.Lock()
        self._counts = Counts()

    def record(self, model: str, api: str, entrypoint: str, status: str, start: float) -> None:
        """`start` is on the monotonic clock. Names that clients make up get no series of their own."""
        seconds = time.monotonic() - start
        if model not in self._repository.models:
            model = ""
        with self._lock:
            self._counts.requests[model, status] += 1
            if status == "OK":
                self._counts.buckets[model, api, entrypoint, bisect_left(_BOUNDS, seconds * 1e6)] += 1
                self._counts.nanoseconds[model, api, entrypoint] += round(seconds * 1e9)

    def counts(self) -> Counts:
        copy = Counts()
        with self._lock:
            copy.add(self._counts)
        return copy


def process_metrics() -> list[Metric]:
    """This process's memory, CPU time and open files."""
    return list(ProcessCollector(registry=None).collect())


def add_process_metrics(families: Iterable[Metric]) -> list[Metric]:
    """The metrics of several processes as those of one, which began when the first did."""
    totals: dict[str, Metric] = {}
    for family in families:
        (sample,) = family.samples
        if family.name not in totals:
            totals[family.name] = Metric(family.name, family.documentation, family.type)
        else:
            values = sample.value, totals[family.name].samples[0].value
            is_time = family.name == "process_start_time_seconds"
            sample = sample._replace(value=min(values) if is_time else sum(values))
        totals[family.name].samples = [sample]
    return list(totals.values())


def page(counts: Counts, statuses: Statuses, others: Sequence[Metric]) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Fixed([_requests(counts), _latencies(counts), _available(statuses), *others]))
    return generate_latest(registry)


class _Fixed(Collector):
    def __init__(self, families: Sequence[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterator[Metric]:
        return iter(self._families)


def _requests(counts: Counts) -> Metric:
    family = UnknownMetricFamily(
        ":tensorflow:serving:request_count", "Requests answered.", labels=["model_name", "status"]
    )
    for (model, status), count in counts.requests.items():
        family.add_metric([printable(model), status], count)
    return family


def _latencies(counts: Counts) -> Metric:
    family = HistogramMetricFamily(
        ":tensorflow:serving:request_latency",
        "Microseconds from a successful request's arrival to its answer.",
        labels=["model_name", "API", "entrypoint"],
    )
    for (model, api, entrypoint), nanoseconds in counts.nanoseconds.items():
        sizes = [counts.buckets[model, api, entrypoint, bucket] for bucket in range(len(_BUCKET_NAMES))]
        buckets = list(zip(_BUCKET_NAMES, accumulate(sizes)))
        family.add_metric([printable(model), api, entrypoint], buckets, nanoseconds / 1e3)
    return family


def _available(statuses: Statuses) -> Metric:
    family = GaugeMetricFamily(
        "tfless_model_version_available",
        "1 for a version that takes requests, 0 for one that failed to load.",
        labels=["model_name", "version"],
    )
    for name, versions in statuses.items():
        for number, (state, code, _) in versions.items():
            if state == "AVAILABLE" or code != "OK":
                family.add_metric([printable(name), str(number)], code == "OK")
    return family

"""Runs a version before it takes traffic. A signature that changes state is never run."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from tfless import limits
from tfless.errors import OpError, UnimplementedError
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.protos import Message
from tfless.formats.tfrecord import read_records
from tfless.ir.signatures import DEFAULT_KEY
from tfless.serving import messages, prediction
from tfless.serving.reporting import log
from tfless.serving.samples import sample_inputs
from tfless.serving.servable import Servable

WARMUP_FILE = "assets.extra/tf_serving_warmup_requests"
_MOST_RECORDS = 1000
_METHODS: dict[str, Callable[[Servable, Message, float], Message]] = {
    "predict_log": prediction.predict,
    "classify_log": prediction.classify,
    "regress_log": prediction.regress,
    "multi_inference_log": prediction.multi_inference,
}
_MADE_UP_TIMEOUT = 1.0


def warm_up(servable: Servable) -> None:
    if (requests := servable.own_file(WARMUP_FILE)).exists():
        _replay(servable, requests)
        return
    for key, endpoint in servable.endpoints.items():
        if not endpoint.changes_state and (inputs := sample_inputs(endpoint)) is not None:
            run = partial(endpoint.run_alone, inputs)
            # A model is within its rights to refuse these.
            with suppress(OpError):
                _repeat(
                    [run], 1, servable.settings.warmup_time if key == DEFAULT_KEY else 0, _MADE_UP_TIMEOUT
                )


def _replay(servable: Servable, requests: Path) -> None:
    with file_errors(), open_regular(requests) as file:
        records = list(islice(read_records(file), _MOST_RECORDS + 1))
    limits.check(len(records), _MOST_RECORDS, "warm-up records")
    calls: list[Callable[[float], object]] = []
    for record in records:
        entry = messages.parse("PredictionLog", record)
        if (kind := entry.WhichOneof("log_type")) not in _METHODS:
            raise UnimplementedError(f"a warm-up record must be one of {list(_METHODS)}, not {kind}")
        request = getattr(entry, kind).request
        holders = getattr(request, "tasks", [request])
        if not any(servable.endpoint(x.model_spec.signature_name).changes_state for x in holders):
            calls.append(partial(_METHODS[kind], servable, request))
    if skipped := len(records) - len(calls):
        log.info("skipped %d warm-up requests of %r that would change its state", skipped, servable.name)
    settings = servable.settings
    _repeat(calls, settings.warmup_iterations, settings.warmup_time, settings.grpc_timeout)


def _repeat(calls: Sequence[Callable[[float], object]], least: int, seconds: float, timeout: float) -> None:
    """Repeat the calls at least `least` times and for `seconds`. Each call is given its deadline."""
    rounds, until = 0, time.monotonic() + seconds
    while calls and (rounds < least or time.monotonic() < until):
        for call in calls:
            call(time.monotonic() + timeout)
        rounds += 1

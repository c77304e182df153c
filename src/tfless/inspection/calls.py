"""Calls of a signature in terms of the graph's tensors, and their warm times."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tfless.batch.choosing import signature_to_run, with_choice
from tfless.batch.endpoints import likely_outputs
from tfless.formats.signature_def import find_tensor
from tfless.inspection.reach import fetch_names
from tfless.ir.signatures import SignatureDef, components, decompose
from tfless.runtime.explanation import state_of, taker_of
from tfless.runtime.feeds import Feed
from tfless.runtime.model import Model
from tfless.runtime.plans import Plan
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature

_WARMING_SECONDS, _MOST_WARMING_ROUNDS = 0.3, 6
_TIMING_SECONDS, _FEWEST_TIMED, _MOST_TIMED = 0.3, 3, 2000


class Call(NamedTuple):
    feeds: dict[str, Any]
    """Tensors of the right dtypes, by name."""
    fetches: tuple[str, ...]
    timeout: float

    @classmethod
    def of(cls, signature: Signature, inputs: Mapping[str, Any], timeout: float) -> Call:
        feeds = {}
        for key, value in {**signature.definition.defaults, **inputs}.items():
            names = signature.inputs[key].name
            for name, part in zip(components(names), decompose(names, value)):
                feeds[name] = Feed.of(find_tensor(signature.session.graph.ir, name)).convert(part)
        return cls(feeds, fetch_names(signature.definition), timeout)

    def plan(self, session: Session) -> Plan:
        return session.prepare(tuple(self.feeds), self.fetches)

    def run(self, session: Session) -> list[Any]:
        return self.plan(session).run(self.timeout, *self.feeds.values())


def signature_to_inspect(
    model: Model, key: str | None, inputs: Sequence[str], outputs: Sequence[str], callable: str | None = None
) -> Signature:
    """The signature that a run would choose, or all the likely outputs of a graph that has none."""
    model = with_choice(model, callable, key, inputs, outputs)
    if key is None and not outputs and (inputs or not model.signatures):
        outputs = likely_outputs(model.graph.ir)
    return signature_to_run(model, key, inputs, outputs)


def output_labels(signature: SignatureDef) -> list[str]:
    """One for each tensor that a call fetches."""
    return [label for key, spec in signature.outputs.items() for label in _labels(key, spec.name)]


def _labels(key: str, names: Any) -> Iterator[str]:
    if not isinstance(names, tuple):
        yield key
        return
    for field, part in zip(getattr(names, "_fields", range(len(names))), names):
        yield from _labels(f"{key}.{field}", part)


def warm_up(call: Call, session: Session) -> Plan:
    """Repeat the call until the back ends have compiled what they are going to."""
    plan = call.plan(session)
    call.run(session)
    for _ in range(_MOST_WARMING_ROUNDS if _states(plan) else 0):
        before, end = _states(plan), time.perf_counter() + _WARMING_SECONDS
        while time.perf_counter() < end:
            call.run(session)
        if _states(plan) == before:
            break
    return plan


def _states(plan: Plan) -> list[str]:
    nodes = plan.compilation.block.walk() if plan.compilation else ()
    return [state_of(node) for node in nodes if taker_of(node)]


def times_of(work: Callable[[], object]) -> list[float]:
    """The seconds of each of a fair number of calls."""
    times: list[float] = []
    end = time.perf_counter() + _TIMING_SECONDS
    while len(times) < _FEWEST_TIMED or (len(times) < _MOST_TIMED and time.perf_counter() < end):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return times


def median_time(work: Callable[[], object]) -> float:
    return statistics.median(times_of(work))

"""Compares a model's answers and speed in tfless and in TensorFlow."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from typing import Any

from tfless.batch.interface import find_state_change
from tfless.errors import FailedPreconditionError, InvalidArgumentError, OpError
from tfless.inspection.calls import median_time, warm_up
from tfless.inspection.culprits import Culprit, find_culprit
from tfless.inspection.differences import Failure, Outcome, Spread, Tolerance, as_array, difference
from tfless.inspection.handover import needed_graph
from tfless.inspection.trials import Trial
from tfless.ir.dtypes import Array
from tfless.ir.facts import Fact, relax


@dataclass
class OutputVerdict:
    label: str
    fact: Fact | None = None
    largest: float = 0.0
    fault: str | None = None
    first_bad_call: int | None = None
    their_largest: float | None = None
    """If it is ill-conditioned: how far it moves in TensorFlow itself when only the rounding changes."""
    is_random: bool = False
    """TensorFlow gives other values each time, so only the dtype is compared."""


@dataclass
class Verdict:
    outputs: list[OutputVerdict]
    version: str
    """TensorFlow's."""
    our_seconds: float | None = None
    their_seconds: float | None = None
    refused: int = 0
    """How many calls failed with the same code on both sides."""
    failure: str | None = None
    """The first call that failed on one side only, or with another code."""
    culprit: Culprit | None = None
    only_when_compiled: bool = False
    """The first calls agreed, and the difference came once a compiled region or loop had taken over."""

    @property
    def agrees(self) -> bool:
        return not self.failure and not any(output.fault for output in self.outputs)


def require_tensorflow() -> None:
    if find_spec("tensorflow") is None:
        raise FailedPreconditionError(
            "verify needs TensorFlow, which is not installed: pip install tensorflow"
        )


def verify(trial: Trial, labels: Sequence[str]) -> Verdict:
    """tfless goes first. If it refuses the model a file or an op, TensorFlow never gets the model."""
    proto = needed_graph(trial.stored, trial.reach)
    with trial.ours() as session:
        ours = trial.our_outcomes(session)
        with trial.theirs(proto, session.files) as reference:
            theirs = trial.their_outcomes(reference)
            verdict = Verdict([OutputVerdict(label) for label in labels], reference.version)
            for place in trial.unrepeatable(proto, session.files, theirs) & set(range(len(labels))):
                verdict.outputs[place].is_random = True
            own_spreads = cache(lambda: list(trial.own_spreads(proto, session.files, theirs)))
            _compare(trial, ours, theirs, own_spreads, verdict)
            good = [x for x, *both in zip(trial.calls, ours, theirs) if Failure not in map(type, both)]
            if not good and isinstance(ours[0], Failure) and verdict.agrees:
                raise InvalidArgumentError(
                    f"TensorFlow refuses these inputs too, so name others with --data: {ours[0].message}"
                )
            if good:
                call = good[0]
                # A model with state may come to refuse the call, as a counter does at its limit.
                with suppress(OpError):
                    plan = warm_up(call, session)
                    verdict.our_seconds = median_time(lambda: plan.run(call.timeout, *call.feeds.values()))
                    verdict.their_seconds = median_time(lambda: reference.run(call.fetches, call.feeds))
        if verdict.agrees and trial.calls[0].plan(session).mode == "auto":
            # So far only first calls were compared, and those run in Python.
            is_repeatable = not trial.is_random and not find_state_change(
                trial.reach.all_nodes(), trial.stored.graph
            )
            trial = replace(trial, options=trial.options | {"compile": "always"})
            with nullcontext(session) if is_repeatable else trial.ours() as compiled:
                _compare(trial, trial.our_outcomes(compiled), theirs, own_spreads, verdict)
            verdict.only_when_compiled = not verdict.agrees
    if bad_calls := [x.first_bad_call for x in verdict.outputs if x.first_bad_call is not None]:
        # The nodes of an ill-conditioned output differ too, and are not at fault.
        excused = {
            place for place, x in enumerate(verdict.outputs) if x.their_largest is not None and not x.fault
        }
        fetches = tuple(x for place, x in enumerate(trial.calls[0].fetches) if place not in excused)
        calls = [call._replace(fetches=fetches) for call in trial.calls[: min(bad_calls) + 1]]
        verdict.culprit = find_culprit(replace(trial, calls=calls))
    return verdict


def _compare(
    trial: Trial,
    ours: Sequence[Outcome],
    theirs: Sequence[Outcome],
    own_spreads: Callable[[], list[list[Spread]]],
    verdict: Verdict,
) -> None:
    """Add to the verdict. `own_spreads` is called only if an output differs, since it replays the calls."""
    verdict.refused = 0
    results: dict[int, tuple[list[Any], list[Any]]] = {}
    for number, (got, want) in enumerate(zip(ours, theirs)):
        if not isinstance(got, Failure) and not isinstance(want, Failure):
            results[number] = got, want
        elif isinstance(got, Failure) and isinstance(want, Failure) and got.code == want.code:
            verdict.refused += 1
        elif verdict.failure is None:
            verdict.failure = f"in call {number + 1}, tfless {_told(got)}, but TensorFlow {_told(want)}"
    for place, output in enumerate(verdict.outputs):
        pairs = {number: (as_array(x[place]), as_array(y[place])) for number, (x, y) in results.items()}
        spread = _compare_output(output, pairs, trial.tolerance)
        if output.fault and all(x.dtype == y.dtype and x.shape == y.shape for x, y in pairs.values()):
            as_wide = [replay[place] for replay in own_spreads() if replay[place].accounts_for(spread)]
            if as_wide:
                output.their_largest = max(own.largest for own in as_wide)
                output.fault = output.first_bad_call = None


def _compare_output(
    output: OutputVerdict, pairs: Mapping[int, tuple[Array, Array]], tolerance: Tolerance
) -> Spread:
    """`pairs` has our value and TensorFlow's, by the number of the call."""
    spread = Spread()
    for number, (got, want) in pairs.items():
        output.fact = Fact(want.dtype, relax(output.fact.shape, want.shape) if output.fact else want.shape)
        if output.is_random and got.dtype == want.dtype:
            continue
        found = difference(got, want, tolerance)
        spread = spread.plus(found)
        if found.fault and not output.fault:
            output.fault, output.first_bad_call = f"in call {number + 1}, {found.fault}", number
    output.largest = max(output.largest, spread.largest)
    return spread


def _told(outcome: Outcome) -> str:
    return f"fails with {outcome.code} ({outcome.message})" if isinstance(outcome, Failure) else "succeeds"

"""Compares a model's answers and speed in tfless and in TensorFlow."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec

from tfless.batch.interface import find_state_change
from tfless.errors import FailedPreconditionError, InvalidArgumentError, OpError
from tfless.inspection.calls import median_time, warm_up
from tfless.inspection.culprits import Culprit, find_culprit
from tfless.inspection.differences import Failure, Outcome, as_array, difference
from tfless.inspection.handover import needed_graph
from tfless.inspection.trials import Trial
from tfless.ir.facts import Fact, relax


@dataclass
class OutputVerdict:
    label: str
    fact: Fact | None = None
    largest: float = 0.0
    fault: str | None = None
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
            first_bad = _compare(trial, ours, theirs, verdict)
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
        if first_bad is None and trial.calls[0].plan(session).mode == "auto":
            # So far only first calls were compared, and those run in Python.
            is_repeatable = not trial.is_random and not find_state_change(
                trial.reach.all_nodes(), trial.stored.graph
            )
            trial = replace(trial, options=trial.options | {"compile": "always"})
            with nullcontext(session) if is_repeatable else trial.ours() as compiled:
                first_bad = _compare(trial, trial.our_outcomes(compiled), theirs, verdict)
            verdict.only_when_compiled = first_bad is not None
    if first_bad is not None and any(output.fault for output in verdict.outputs):
        verdict.culprit = find_culprit(replace(trial, calls=trial.calls[: first_bad + 1]))
    return verdict


def _compare(
    trial: Trial, ours: Sequence[Outcome], theirs: Sequence[Outcome], verdict: Verdict
) -> int | None:
    """Add to the verdict. Gives the first call that differs."""
    first_bad, verdict.refused = None, 0
    for number, (got, want) in enumerate(zip(ours, theirs)):
        if isinstance(got, Failure) or isinstance(want, Failure):
            if isinstance(got, Failure) and isinstance(want, Failure) and got.code == want.code:
                verdict.refused += 1
            elif verdict.failure is None:
                verdict.failure = f"in call {number + 1}, tfless {_told(got)}, but TensorFlow {_told(want)}"
        else:
            for output, x, y in zip(verdict.outputs, map(as_array, got), map(as_array, want)):
                output.fact = Fact(y.dtype, relax(output.fact.shape, y.shape) if output.fact else y.shape)
                if output.is_random and x.dtype == y.dtype:
                    continue
                largest, fault = difference(x, y, trial.tolerance)
                output.largest = max(output.largest, largest)
                output.fault = output.fault or (fault and f"in call {number + 1}, {fault}")
        if first_bad is None and not verdict.agrees:
            first_bad = number
    return first_bad


def _told(outcome: Outcome) -> str:
    return f"fails with {outcome.code} ({outcome.message})" if isinstance(outcome, Failure) else "succeeds"

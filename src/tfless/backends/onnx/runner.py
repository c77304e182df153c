"""Running a lowered block: its stages in turn, each in ONNX Runtime, from a tape or natively."""

from __future__ import annotations

import ctypes
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from tfless.backends.onnx.convnets import extract_convnet
from tfless.backends.onnx.fusion import fuse, spell_out
from tfless.backends.onnx.lowering import Lowered
from tfless.backends.onnx.stages import Stage, cut_into_stages
from tfless.backends.onnx.tapes import Taping
from tfless.backends.onnx.terms import HandBack, Term, in_order
from tfless.backends.promotion import ONNX, Compiled
from tfless.backends.strictness import raise_if_strict
from tfless.resources.runs import current_run

_TAPE = "a tape"
_PATIENCE = 16
_TRIM_BYTES = 8 << 20


class Runner:
    """Whatever ONNX Runtime fails on, or a check rejects, goes to `fallback`, which knows the right error."""

    def __init__(self, lowered: Lowered, threads: int, fallback: Compiled) -> None:
        outputs = spell_out(extract_convnet(fuse([*lowered.outputs, *lowered.kept, *lowered.checks])))
        count = len(outputs) - len(lowered.checks)
        checks = [check for check in outputs[count:] if not check.value]
        outputs[count:] = [reduce(operator.and_, checks)] if checks else []
        self.fallback, self.count, self.checked = fallback, len(lowered.outputs), bool(checks)
        stages = list(cut_into_stages(lowered.inputs, outputs))
        terms = in_order(outputs)
        functions, engines = zip(*(_function(stage, threads) for stage in stages))
        self.summary = _summary(terms, [name for name in dict.fromkeys(engines) if name])
        constants = [x for stage in stages for x in stage.inputs if x.value is not None]
        places = {term: place for place, term in enumerate([*lowered.inputs, *constants])}
        self.constants = [term.value for term in constants]
        self.steps: list[tuple[Compiled, Callable[[Any], Any]]] = []
        """Each function, and what picks its inputs from the arguments, constants and results so far."""
        made = len(lowered.inputs) + len(self.constants)
        for stage, function in zip(stages, functions):
            self.steps.append((function, _picker([places[x] for x in stage.inputs])))
            places.update((term, place) for place, term in enumerate(stage.outputs, made))
            made += len(stage.outputs)
        if sum(term.value.nbytes for term in terms if term.value is not None) > _TRIM_BYTES:
            _trim_heap()
        self.handed_back = 0
        self.credit = _PATIENCE
        """Falls with each run that is handed back. Inputs that are mostly handed back skip the attempt."""

    def run(self, *args: Any) -> Sequence[Any]:
        crash = None
        if self.credit > 0:
            values = [*map(np.asarray, args), *self.constants]
            try:
                for function, pick in self.steps:
                    values += (results := function(*pick(values)))
            except HandBack:
                pass
            except Exception as error:
                current_run().check()
                crash = error
            else:
                if not self.checked or results[-1]:
                    self.credit = _PATIENCE
                    return results[: self.count]
        self.credit = self.credit - 1 if self.credit > -_PATIENCE else 1
        self.handed_back += 1
        try:
            results = self.fallback(*args)
            if crash is not None:
                raise_if_strict(crash)
        finally:
            del crash  # its traceback holds this frame, and so the weights
        return results

    def __str__(self) -> str:
        return self.summary + f", with {self.handed_back} runs handed back" * bool(self.handed_back)


def _summary(terms: Sequence[Term], engines: Sequence[str]) -> str:
    """With the ops that are left once the constants are folded."""

    def counted(names: Iterable[str]) -> str:
        return ", ".join(f"{count} {name}" for name, count in Counter(names).most_common())

    live = {term for term in terms if term.op == "Input"}
    for term in terms:
        if not live.isdisjoint(term.inputs):
            live.add(term)
    parts = []
    if layers := counted(kind for term in terms for kind in term.attrs.get("layers", ())):
        parts.append(f"in native layers ({layers})")
    if engines or not layers:
        ops = counted(x.op for x in terms if x.inputs and x in live) or "a copy"
        parts.append(f"on {' and '.join(engines)} as {ops}" if engines else f"natively as {ops}")
    return " and ".join(parts)


def _trim_heap() -> None:
    """Rearranging weights leaves twice their size in free blocks, which glibc alone would keep."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _function(stage: Stage, threads: int) -> tuple[Compiled, str]:
    """With the name of what runs the stage's ONNX ops, if it has any."""
    if stage.call:
        function, pick = stage.call.attrs["make"](threads), _picker([x.attrs["port"] for x in stage.outputs])
        return lambda *args: pick(function(*args)), ""
    if set(stage.inputs).issuperset(stage.outputs):
        pick = _picker(list(map(stage.inputs.index, stage.outputs)))
        return lambda *args: pick(args), ""
    taping = Taping(stage)
    if taping.is_possible and taping.is_static and (tape := taping.only_tape()) is not None:
        return tape, _TAPE
    from tfless.backends.onnx.session import OnnxSession

    model = OnnxSession(stage, threads).run
    if taping.is_possible and not taping.is_static:
        return taping.before(model), f"{ONNX} or {_TAPE}"
    return model, ONNX


def _picker(places: Sequence[int]) -> Callable[[Any], Any]:
    """Gives a sequence of the items at these places."""
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))

"""Running a stage of small tensors from a tape, in place of an ONNX model.

ONNX Runtime spends ten microseconds on a call and one on each op, however little they do. A tape is recorded
for exact shapes: every tensor has its own memory, loops are unrolled, and a step costs tens of nanoseconds.
`recorder` makes the steps, and `arithmetic` and `arranging` spell ONNX's ops with them.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tfless.backends.onnx.stages import Stage
from tfless.backends.onnx.tapes import arithmetic, arranging
from tfless.backends.onnx.tapes.recorder import MOST_ENTRIES, Recorder
from tfless.backends.onnx.terms import Term, Unsupported, in_order, scan_parts
from tfless.backends.promotion import Compiled
from tfless.ir.dtypes import Array
from tfless.native.dispatch import Dispatcher

OPS = arithmetic.OPS | arranging.OPS
_STRUCTURE = {"Constant", "Output", "Scan", "State", "Step"}
_MOST_TAPES = 16
_SMALL = 16
"""The most entries of an input for whose value a tape is recorded."""
_MOST_STEPS = 4096

# Rough nanoseconds: what ONNX Runtime would take, and the longest that a replay may hold the GIL.
_MODEL_CALL, _MODEL_OP, _MODEL_ENTRY = 10_000, 800, 0.4
_LONGEST = 500_000


class Taping:
    """What can be known of a stage's tapes before its inputs are."""

    def __init__(self, stage: Stage) -> None:
        self._stage, given = stage, set(stage.inputs)
        self._terms = in_order(stage.outputs, lambda term: term not in given)
        self.is_possible = all(term.op in OPS or term.op in _STRUCTURE for term in self._terms) and all(
            (term.count or 0) <= MOST_ENTRIES for term in self._terms if term.value is None
        )
        shaping: set[Term] = set()
        for term in reversed(self._terms):
            if term in shaping and term.op != "Shape":
                shaping.update(term.inputs)
            elif term.op in arranging.SHAPING_INPUTS:
                shaping.update(term.inputs[arranging.SHAPING_INPUTS[term.op] :])
        self._deciding = [i for i, x in enumerate(stage.inputs) if x in shaping and x.dtype.kind in "bi"]
        self.is_static = not self._deciding and all(x.count is not None for x in stage.inputs)

    def only_tape(self) -> Compiled | None:
        """For a static stage."""
        shapes = [[size or 0 for size in x.shape] for x in self._stage.inputs]
        return self._record([np.broadcast_to(False, shape) for shape in shapes])

    def before(self, model: Compiled) -> Compiled:
        """The first few shapes get tapes. No shape ever changes sides, which would change its last bits."""
        ready: dict[Hashable, Compiled] = {}

        def miss(key: Hashable, args: Sequence[Any]) -> Sequence[Any]:
            if len(ready) >= _MOST_TAPES:
                return model(*args)
            return ready.setdefault(key, model if (tape := self._record(args)) is None else tape)(*args)

        return Dispatcher(ready, self._deciding, _SMALL, miss)

    def _record(self, args: Sequence[Array]) -> Compiled | None:
        """None if ONNX Runtime would be faster, or if the inputs are ones that it should fail on."""
        recording = _Recording()
        try:
            with np.errstate(all="ignore"):
                buffers = [recording.variable(arg.shape, x.dtype) for x, arg in zip(self._stage.inputs, args)]
                values: dict[Term, Any] = dict(zip(self._stage.inputs, buffers))
                for place in self._deciding:
                    if args[place].size <= _SMALL:
                        values[self._stage.inputs[place]] = np.array(args[place])
                recording.evaluate([term for term in self._terms if not term.varying], values)
                recording.tape.connect(buffers, [recording.packed(values[x]) for x in self._stage.outputs])
        except (Unsupported, ValueError, IndexError, OverflowError):
            return None
        return recording.tape if recording.cost <= recording.model_cost else None


class _Recording(Recorder):
    def __init__(self) -> None:
        super().__init__()
        self.model_cost = float(_MODEL_CALL)

    def evaluate(self, terms: Sequence[Term], values: dict[Term, Any]) -> None:
        for term in terms:
            if term.value is not None:
                values[term] = term.value
            elif term.op == "Scan":
                values[term] = self._unrolled(term, values)
            elif term.op == "Output":
                values[term] = values[term.inputs[0]][term.attrs["port"]]
            else:
                y = values[term] = OPS[term.op](self, *(values[x] for x in term.inputs), **term.attrs)
                if y is not None and y.size > MOST_ENTRIES:
                    raise Unsupported("a tensor is large")
                if y is not None and self.is_live(y):
                    self.model_cost += _MODEL_OP + _MODEL_ENTRY * y.size
            if len(self.tape) > _MOST_STEPS or self.cost + self.product_cost > _LONGEST:
                raise Unsupported("the work is not small")

    def _unrolled(self, scan: Term, values: dict[Term, Any]) -> list[Array]:
        clock, states, results = scan_parts(scan)
        count = len(states)
        body = in_order(results, lambda x: x.varying)
        steps = [x for x in body if x.op == "Step"] or [clock]
        work = [x for x in body if x.op not in ("State", "Step")]
        sequences = [values[x.inputs[0]] for x in steps]
        if len(set(map(len, sequences))) > 1 or not 0 < len(sequences[0]) * max(len(work), 1) <= _MOST_STEPS:
            raise Unsupported("the loop is not short")
        carried, trips = [values[x.inputs[0]] for x in states], []
        for trip in range(len(sequences[0])):
            values.update(zip([*states, *steps], [*carried, *(rows[trip, ...] for rows in sequences)]))
            self.evaluate(work, values)
            carried = [values[x] for x in results[:count]]
            trips.append([values[x][None] for x in results[count:]])
        return [*carried, *(arranging.concat(self, *rows, axis=0) for rows in zip(*trips))]

"""Taking out of a loop its recurrent cells, and all that depends on no state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from tfless.backends.onnx.cells import recurrence
from tfless.backends.onnx.fusion.cells import Cell, find_cells
from tfless.backends.onnx.fusion.driver import rewrite
from tfless.backends.onnx.terms import (
    Term,
    concat,
    elementwise,
    in_order,
    is_elementwise,
    matmul,
    output,
    reshape,
    scan_parts,
    squeeze,
    take,
    unsqueeze,
    view,
)
from tfless.ir.dtypes import INT64


def _body(results: Iterable[Term], cut: Term | None = None) -> list[Term]:
    return in_order(results, lambda term: term.varying and term is not cut)


def _step(rows: Term) -> Term:
    return Term("Step", [rows], rows.dtype, rows.shape[1:])


def _all_trips(term: Term, sequences: dict[Term, Term]) -> Term | None:
    """The term's value in every trip, time first, given that of its varying inputs."""
    if term.op == "Step":
        return term.inputs[0]
    if term.op == "State" or any(x.varying and x not in sequences for x in term.inputs):
        return None
    if is_elementwise(term):
        aligned = (
            unsqueeze(sequences[x], range(1, 1 + term.rank - x.rank)) if x.varying else x for x in term.inputs
        )
        return elementwise(term.op, *aligned, **term.attrs)
    if term.op == "Concat" and all(x.varying for x in term.inputs):
        return concat([sequences[x] for x in term.inputs], term.attrs["axis"] + 1)
    if term.op == "Gather" and not term.inputs[0].varying and term.attrs["axis"] == 0:
        return take(term.inputs[0], sequences[term.inputs[1]])
    if any(x.varying for x in term.inputs[1:]):
        return None
    rows = sequences[term.inputs[0]]
    match term.op:
        case "MatMul" if term.inputs[1].rank == 2:
            return matmul(rows, term.inputs[1])
        case "View":
            return view(rows, [0, *(axis + 1 for axis in term.attrs["axes"])])
        case "Unsqueeze":
            return unsqueeze(rows, (term.inputs[1].value + 1).tolist())
        case "Slice":
            windows = {axis + 1: span for axis, span in term.attrs["windows"].items()}
            return Term("Slice", [rows], term.dtype, [rows.shape[0], *term.shape], windows=windows)
        case "Reshape" if term.count is not None and term.inputs[0].count is not None:
            return reshape(rows, [-1, *term.shape])
    return None


class _Loop:
    def __init__(self, scan: Term, ports: Iterable[int]) -> None:
        self.clock, self.states, body = scan_parts(scan)
        count = len(self.states)
        self.updates = dict(zip(self.states, body))
        self.finals = {port: self.states[port] for port in ports if port < count}
        self.stacked = {port: body[port] for port in ports if port >= count}
        self.solved: dict[int, Term] = {}
        """The results that no longer come from the loop."""

    def sequences(self) -> dict[Term, Term]:
        found: dict[Term, Term] = {}
        for term in _body([*self.updates.values(), *self.stacked.values()]):
            if (rows := _all_trips(term, found)) is not None:
                found[term] = rows
        return found

    def needed(self, finals: Iterable[Term], cut: Term | None = None) -> set[Term]:
        """The body, as far as these final states and the stacked results need it."""
        found: set[Term] = set()
        pending = [*finals, *self.stacked.values()]
        while pending:
            if (term := pending.pop()).varying and term not in found:
                found.add(term)
                if term is not cut:
                    pending += [self.updates[term]] if term.op == "State" else term.inputs
        return found

    def prune(self) -> None:
        needed = self.needed(self.finals.values())
        self.updates = {state: update for state, update in self.updates.items() if state in needed}

    def substitute(self, better: Callable[[Term], Term]) -> None:
        for term in _body([*self.updates.values(), *self.stacked.values()]):
            term.inputs = [better(x) for x in term.inputs]
        self.updates = {state: better(update) for state, update in self.updates.items()}
        self.stacked = {port: better(item) for port, item in self.stacked.items()}

    def extract(self, cell: Cell) -> bool:
        """Run the cell ahead of the loop, which then reads its results by rows."""
        sequences, h, c = self.sequences(), cell.h, cell.c or cell.h
        sources = list(cell.gates[0].matrices)
        given = [*sources, *(cell.mask[:1] if cell.mask else ())]
        needed = self.needed((state for state in self.finals.values() if state not in (h, c)), cell.next_h)
        if not sources or any(x not in sequences for x in given) or cell.c in needed:
            return False
        weights = (
            [np.concatenate([gate.matrices[x] for x in sources]) for gate in cell.gates],
            [gate.bias for gate in cell.gates],
            [matrix for gate in cell.recurrent for matrix in gate.matrices.values()],
            [gate.bias for gate in cell.recurrent],
        )
        rows = concat([sequences[x] for x in sources], 2)
        inputs, x_axes = [rows, h.inputs[0], c.inputs[0]], (0, 1, 2)
        if rows.op == "View" and rows.inputs[0].rank == 3:  # often all that would run before the cell
            inputs[0], x_axes = rows.inputs[0], rows.attrs["axes"]
        if cell.mask:
            mask = squeeze(sequences[cell.mask.condition], [2])
            inputs.append(mask if cell.mask.advances_if else ~mask)
        make = partial(recurrence, cell.kind, weights, x_axes, cell.next_h in needed)
        call = Term("Call", inputs, INT64, (), make=make)
        for port, state in list(self.finals.items()):
            if state in (h, c):
                self.solved[port] = output(call, int(state is not h), state.dtype, state.shape)
                del self.finals[port]
        step = _step(output(call, 2, h.dtype, [rows.shape[0], *h.shape]))
        self.substitute(lambda term: step if term is cell.next_h else term)
        self.prune()
        return True

    def hoist(self) -> None:
        sequences = self.sequences()
        for port, item in list(self.stacked.items()):
            if item in sequences:
                self.solved[port] = sequences[item]
                del self.stacked[port]
        steps = {term: _step(rows) for term, rows in sequences.items() if term.op != "Step"}
        self.substitute(lambda term: steps.get(term, term))
        self.prune()

    def results(self) -> dict[int, Term]:
        states, stacked = list(self.updates), list(self.stacked.values())
        inputs = [self.clock, *states, *self.updates.values(), *stacked]
        scan = Term("Scan", inputs, INT64, (), states=len(states), outputs=len(states) + len(stacked))
        results = dict(self.solved)
        for port, state in self.finals.items():
            results[port] = output(scan, states.index(state), state.dtype, state.shape)
        for place, (port, item) in enumerate(self.stacked.items(), len(states)):
            results[port] = output(scan, place, item.dtype, [None, *item.shape])
        return results


def distribute_loops(outputs: Sequence[Term]) -> list[Term]:
    ports: dict[Term, set[int]] = {}
    for term in in_order(outputs):
        if term.op == "Output":
            ports.setdefault(term.inputs[0], set()).add(term.attrs["port"])
    results: dict[Term, dict[int, Term]] = {}

    def distribute(scan: Term) -> None:
        loop = _Loop(scan, sorted(ports[scan]))
        while any(loop.extract(cell) for cell in list(find_cells(loop.updates))):
            pass
        loop.hoist()
        results[scan] = loop.results()

    def select(term: Term) -> Term | None:
        return results[term.inputs[0]][term.attrs["port"]] if term.inputs[0] in results else None

    return rewrite(outputs, {"Scan": [distribute], "Output": [select]})

"""Recognising LSTM and GRU cells by their algebra, however the gates' products are split or joined."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tfless.backends.onnx.fusion.driver import along, either_way, scalar
from tfless.backends.onnx.terms import Term
from tfless.ir.dtypes import FLOAT32, Array

_DEEPEST = 8


class Affine(NamedTuple):
    """The sum of `bias` and of each source times its matrix."""

    matrices: dict[Term, Array]
    bias: Array

    def mapped(self, function: Callable[[Array], Array]) -> Affine:
        return Affine({x: function(matrix) for x, matrix in self.matrices.items()}, function(self.bias))


class Mask(NamedTuple):
    condition: Term
    advances_if: bool


class Cell(NamedTuple):
    kind: str
    h: Term
    c: Term | None
    next_h: Term
    mask: Mask | None
    gates: Sequence[Affine]
    """Without the share of `h`."""
    recurrent: Sequence[Affine]
    """That share, with one source each."""


def _columns(term: Term) -> slice | None:
    is_last = term.op == "Slice" and list(term.attrs["windows"]) == [1]
    return slice(*term.attrs["windows"][1]) if is_last and term.attrs["windows"][1][2] == 1 else None


def _affine(term: Term, depth: int = 0) -> Affine | None:
    width = term.shape[-1] if term.rank == 2 else None
    if width is None or depth > _DEEPEST:
        return None
    if (columns := _columns(term)) and (whole := _affine(term.inputs[0], depth + 1)):
        return whole.mapped(lambda x: x[..., columns])
    if term.op == "MatMul" and (weights := term.inputs[1].value) is not None:
        source = term.inputs[0]
        parts = source.inputs if source.op == "Concat" and source.attrs["axis"] == 1 else [source]
        sizes = [part.shape[1] or 0 for part in parts]
        if sum(sizes) != len(weights) or len(set(parts)) < len(parts):
            return None
        return Affine(dict(zip(parts, np.split(weights, np.cumsum(sizes)[:-1]))), np.zeros(width, FLOAT32))
    for a, b in either_way(term, "Add"):
        if (shift := along(b, term, -1)) is not None:
            rest = _affine(a, depth + 1) if a.shape[-1:] == (width,) else None
            return rest and Affine(rest.matrices, rest.bias + shift)
    if term.op == "Add" and all(x.shape[-1:] == (width,) for x in term.inputs):
        left, right = (_affine(x, depth + 1) for x in term.inputs)
        if left and right and left.matrices.keys().isdisjoint(right.matrices):
            return Affine(left.matrices | right.matrices, left.bias + right.bias)
    return None


def _gate(term: Term, op: str) -> Affine | None:
    if term.op == op:
        return _affine(term.inputs[0])
    if (
        (columns := _columns(term))
        and term.inputs[0].op == op
        and (whole := _affine(term.inputs[0].inputs[0]))
    ):
        return whole.mapped(lambda x: x[..., columns])
    return None


def _separate(gate: Affine, source: Term) -> tuple[Affine, Affine] | None:
    """The rest of a gate, and the share of one source."""
    if source not in gate.matrices:
        return None
    rest = {x: matrix for x, matrix in gate.matrices.items() if x is not source}
    return Affine(rest, gate.bias), Affine({source: gate.matrices[source]}, np.zeros_like(gate.bias))


def _unmasked(state: Term, update: Term) -> tuple[Term, Mask | None]:
    if update.op == "Where" and state in update.inputs[1:]:
        condition, if_true, if_false = update.inputs
        while condition.op == "Expand" and condition.inputs[0].rank == 2:
            condition = condition.inputs[0]
        return (if_true, Mask(condition, True)) if if_false is state else (if_false, Mask(condition, False))
    return update, None


def _lstm(h: Term, updates: Mapping[Term, Term]) -> Iterator[Cell]:
    """c = forget * c + input * candidate; h = output * tanh(c)."""
    next_h, mask = _unmasked(h, updates[h])
    for output, squashed in either_way(next_h, "Mul"):
        next_c = squashed.inputs[0] if squashed.op == "Tanh" else squashed
        for kept, added in either_way(next_c, "Add") if squashed.op == "Tanh" else ():
            for forget, c in either_way(kept, "Mul"):
                if c not in updates or c is h or _unmasked(c, updates[c]) != (next_c, mask):
                    continue
                for entry, candidate in either_way(added, "Mul"):
                    gates = zip((entry, forget, candidate, output), ("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"))
                    pairs = [(gate := _gate(*pair)) and _separate(gate, h) for pair in gates]
                    if all(pairs):
                        yield Cell("lstm", h, c, next_h, mask, *zip(*filter(None, pairs)))


def _gru(h: Term, updates: Mapping[Term, Term]) -> Iterator[Cell]:
    """h = update * h + (1 - update) * candidate."""
    next_h, mask = _unmasked(h, updates[h])
    for kept, added in either_way(next_h, "Add"):
        for update in (a for a, b in either_way(kept, "Mul") if b is h):
            for rest, candidate in either_way(added, "Mul"):
                is_rest = rest.op == "Sub" and scalar(rest.inputs[0]) == 1 and rest.inputs[1] is update
                if not is_rest or candidate.op != "Tanh":
                    continue
                for kind, reset, last in _candidates(candidate.inputs[0], h):
                    pairs = [(gate := _gate(x, "Sigmoid")) and _separate(gate, h) for x in (update, reset)]
                    if all(pairs) and last:
                        yield Cell(kind, h, None, next_h, mask, *zip(*filter(None, pairs), last))


def _candidates(term: Term, h: Term) -> Iterator[tuple[str, Term, tuple[Affine, Affine] | None]]:
    """The reset gate scales either `h` or its product with the weights."""
    if whole := _affine(term):
        for source in whole.matrices:
            for reset in (a for a, b in either_way(source, "Mul") if b is h):
                yield "gru_reset_before", reset, _separate(whole, source)
    for given, scaled in either_way(term, "Add"):
        for reset, product in either_way(scaled, "Mul"):
            gate, recurrent = _affine(given), _affine(product)
            if gate and recurrent and list(recurrent.matrices) == [h]:
                yield "gru_reset_after", reset, (gate, recurrent)


def find_cells(updates: Mapping[Term, Term]) -> Iterator[Cell]:
    """`updates` gives the next value of each state of a loop."""
    for h in updates:
        if h.rank == 2 and h.dtype == FLOAT32:
            for cell in (*_lstm(h, updates), *_gru(h, updates)):
                widths = {len(gate.bias) for gate in (*cell.gates, *cell.recurrent)}
                sources = {frozenset(gate.matrices) for gate in cell.gates}
                is_plain = cell.mask is None or cell.mask.condition.shape[1:] == (1,)
                if (
                    widths == {h.shape[1], (cell.c or h).shape[1]}
                    and len(widths) == len(sources) == 1
                    and is_plain
                ):
                    yield cell

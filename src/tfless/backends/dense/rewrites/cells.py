"""Recognising LSTM and GRU cells by their algebra, however the gates' products are split or joined."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tfless.backends.dense.ir.arithmetic import without_repeats
from tfless.backends.dense.ir.reference import array_of
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import FLOAT32, Array
from tfless.ir.sizes import is_symbolic, same

_DEEPEST = 8
"""How many ops a gate's sum may be nested."""


class Affine(NamedTuple):
    """The sum of `bias` and of each source times its matrix."""

    matrices: dict[Tensor, Array]
    bias: Array

    def mapped(self, function: Callable[[Array], Array]) -> Affine:
        return Affine({x: function(matrix) for x, matrix in self.matrices.items()}, function(self.bias))


class Gate(NamedTuple):
    fed: Affine
    """The share of the inputs."""
    fed_back: Affine
    """The share of the state, which is its one source."""


class Mask(NamedTuple):
    condition: Tensor
    advances_if: bool


class Match(NamedTuple):
    kind: str
    h: Tensor
    c: Tensor | None
    next_h: Tensor
    """Before the mask."""
    mask: Mask | None
    gates: Sequence[Gate]


class Cell(NamedTuple):
    """The attribute of the op `recurrent`. Each list has an array for each gate."""

    kind: str
    kernels: list[Array]
    biases: list[Array]
    recurrent_kernels: list[Array]
    recurrent_biases: list[Array]


def find_cells(updates: Mapping[Tensor, Tensor]) -> Iterator[Match]:
    """`updates` gives the next value of each state of a loop."""
    for h in updates:
        if h.rank == 2 and h.dtype == FLOAT32:
            yield from filter(_is_regular, (*_lstms(h, updates), *_grus(h, updates)))


def _is_regular(match: Match) -> bool:
    """Nothing is broadcast but the mask, and every gate has the same inputs."""
    batch, units = match.h.shape
    shares = [share for gate in match.gates for share in gate]
    sources = [x for share in shares for x in share.matrices]
    if any(set(gate.fed.matrices) != set(match.gates[0].fed.matrices) for gate in match.gates):
        return False
    if match.mask is not None and not _has_shape(match.mask.condition, (batch, 1)):
        return False
    return (
        all(same(len(share.bias), units) for share in shares)
        and all(same(x.shape[0], batch) for x in sources)
        and _has_shape(match.c or match.h, (batch, units))
    )


def _has_shape(x: Tensor, shape: Sequence[int]) -> bool:
    return x.rank == len(shape) and all(map(same, x.shape, shape))


def _either_way(x: Tensor, function: str) -> list[tuple[Tensor, Tensor]]:
    """The operands of a commutative function, in both orders."""
    if not x.is_map(function):
        return []
    a, b = x.inputs
    return [(a, b), (b, a)]


def _columns(x: Tensor) -> slice | None:
    """Which adjacent columns of its base, a matrix, a view has."""
    if x.op != "view" or x.base.rank != 2 or x.rank != 2 or x.layout.per_trip is not None:
        return None
    (rows, width), start, count = x.base.shape, x.layout.offset, x.shape[1]
    row_stride, column_stride = x.layout.strides
    if is_symbolic([width, start, count]) or start + count > width or not same(x.shape[0], rows):
        return None
    has_its_rows = same(rows, 1) or same(row_stride, width)
    return slice(start, start + count) if has_its_rows and (count == 1 or same(column_stride, 1)) else None


def _bias(x: Tensor, width: int) -> Array | None:
    """A constant that is the same in every row."""
    if not x.is_constant or x.rank > 2 or (x.rank == 2 and x.shape[0] != 1):
        return None
    return np.broadcast_to(array_of(x).reshape(-1).astype(FLOAT32), width)


def _product(x: Tensor) -> Affine | None:
    source, weights = x.inputs
    is_joined = source.op == "assemble" and source.attrs.get("axis") == 1
    parts = source.inputs if is_joined else [source]
    widths = [part.shape[1] for part in parts]
    if not weights.is_constant or is_symbolic(widths) or len(set(parts)) < len(parts):
        return None
    matrices = np.split(array_of(weights).astype(FLOAT32, copy=False), np.cumsum(widths)[:-1])
    return Affine(dict(zip(parts, matrices)), np.zeros(x.shape[1], FLOAT32))


def _affine(x: Tensor, depth: int = 0) -> Affine | None:
    if x.rank != 2 or is_symbolic(x.shape[1:]) or depth > _DEEPEST:
        return None
    width = x.shape[1]
    if (columns := _columns(x)) and (whole := _affine(x.base, depth + 1)):
        return whole.mapped(lambda array: array[..., columns])
    if x.op == "product":
        return _product(x)
    for a, b in _either_way(x, "add"):
        if (shift := _bias(b, width)) is not None:
            rest = _affine(a, depth + 1) if _has_shape(a, x.shape) else None
            return rest and Affine(rest.matrices, rest.bias + shift)
    if x.is_map("add") and all(_has_shape(operand, x.shape) for operand in x.inputs):
        left, right = (_affine(operand, depth + 1) for operand in x.inputs)
        if left and right and left.matrices.keys().isdisjoint(right.matrices):
            return Affine(left.matrices | right.matrices, left.bias + right.bias)
    return None


def _separate(total: Affine | None, source: Tensor) -> Gate | None:
    if total is None or source not in total.matrices:
        return None
    others = {x: matrix for x, matrix in total.matrices.items() if x is not source}
    return Gate(
        Affine(others, total.bias), Affine({source: total.matrices[source]}, np.zeros_like(total.bias))
    )


def _gate(x: Tensor, activation: str, h: Tensor) -> Gate | None:
    """The activation may come before or after the gates are split."""
    if x.is_map(activation):
        return _separate(_affine(x.inputs[0]), h)
    if (columns := _columns(x)) and x.base.is_map(activation) and (whole := _affine(x.base.inputs[0])):
        return _separate(whole.mapped(lambda array: array[..., columns]), h)
    return None


def _unmasked(state: Tensor, update: Tensor) -> tuple[Tensor, Mask | None]:
    if not update.is_map("select") or state not in update.inputs[1:]:
        return update, None
    condition, if_true, if_false = update.inputs
    if if_false is state:
        return if_true, Mask(without_repeats(condition), True)
    return if_false, Mask(without_repeats(condition), False)


def _is_same_mask(a: Mask | None, b: Mask | None) -> bool:
    """Each state may have its own view of the mask."""
    if a is None or b is None:
        return a is b
    x, y = a.condition, b.condition
    if a.advances_if != b.advances_if or x.base is not y.base or not _has_shape(x, y.shape):
        return False
    first, second = (
        [layout.offset, layout.per_trip or 0, *(number for run in layout.runs() for number in run)]
        for layout in (x.layout, y.layout)
    )
    return len(first) == len(second) and all(map(same, first, second))


def _lstms(h: Tensor, updates: Mapping[Tensor, Tensor]) -> Iterator[Match]:
    """c = forget * c + input * candidate, and h = output * tanh(c)."""
    next_h, mask = _unmasked(h, updates[h])
    for output, squashed in _either_way(next_h, "multiply"):
        if not squashed.is_map("tanh"):
            continue
        for kept, added in _either_way(squashed.inputs[0], "add"):
            for forget, c in _either_way(kept, "multiply"):
                if c not in updates or c is h:
                    continue
                next_c, mask_of_c = _unmasked(c, updates[c])
                if next_c is not squashed.inputs[0] or not _is_same_mask(mask, mask_of_c):
                    continue
                for entry, candidate in _either_way(added, "multiply"):
                    parts = (entry, "sigmoid"), (forget, "sigmoid"), (candidate, "tanh"), (output, "sigmoid")
                    gates = [gate for x, activation in parts if (gate := _gate(x, activation, h))]
                    if len(gates) == len(parts):
                        yield Match("lstm", h, c, next_h, mask, gates)


def _grus(h: Tensor, updates: Mapping[Tensor, Tensor]) -> Iterator[Match]:
    """h = update * h + (1 - update) * candidate."""
    next_h, mask = _unmasked(h, updates[h])
    for kept, added in _either_way(next_h, "add"):
        for update in (a for a, b in _either_way(kept, "multiply") if b is h):
            for rest, candidate in _either_way(added, "multiply"):
                is_rest = rest.is_map("subtract") and rest.inputs[0].scalar == 1 and rest.inputs[1] is update
                if not is_rest or not candidate.is_map("tanh"):
                    continue
                for kind, reset, last in _candidates(candidate.inputs[0], h):
                    first, second = _gate(update, "sigmoid", h), _gate(reset, "sigmoid", h)
                    if first and second and last:
                        yield Match(kind, h, None, next_h, mask, [first, second, last])


def _candidates(total: Tensor, h: Tensor) -> Iterator[tuple[str, Tensor, Gate | None]]:
    """The reset gate scales either h or its product with the weights."""
    if whole := _affine(total):
        for source in whole.matrices:
            for reset in (a for a, b in _either_way(source, "multiply") if b is h):
                yield "gru_reset_before", reset, _separate(whole, source)
    for given, scaled in _either_way(total, "add"):
        for reset, product in _either_way(scaled, "multiply"):
            fed, fed_back = _affine(given), _affine(product)
            if fed and fed_back and list(fed_back.matrices) == [h]:
                yield "gru_reset_after", reset, Gate(fed, fed_back)

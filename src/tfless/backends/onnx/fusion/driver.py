"""Applying rules to terms, and the little that rules need to match them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from tfless.backends.onnx.terms import Term, in_order

Rule: TypeAlias = Callable[[Term], Term | None]
Rules: TypeAlias = Mapping[str, Sequence[Rule]]
"""By the op of the term that they replace."""


def count_uses(outputs: Sequence[Term]) -> list[Term]:
    order = in_order(outputs)
    for term in order:
        term.uses = 0
        for operand in term.inputs:
            operand.uses += 1
    for term in outputs:
        term.uses += 1
    return order


def rewrite(outputs: Sequence[Term], rules: Rules) -> list[Term]:
    """Show each term, after its inputs, to the rules for its op, until one replaces it."""
    replaced: dict[Term, Term] = {}
    for term in count_uses(outputs):
        term.inputs = [replaced.get(operand, operand) for operand in term.inputs]
        for rule in rules.get(term.op, ()):
            if (better := rule(term)) is not None:
                better.learn(term.shape)
                better.uses += term.uses - (better in term.inputs)
                replaced[term] = better
                break
    return [replaced.get(term, term) for term in outputs]


def either_way(term: Term, op: str) -> Iterator[tuple[Term, Term]]:
    """The operands of a commutative op in both orders, or nothing if `term` is another op."""
    if term.op == op:
        a, b = term.inputs
        yield a, b
        yield b, a


def scalar(term: Term) -> float | None:
    """A constant that broadcasts as a plain number would."""
    return float(term.value.item()) if term.value is not None and term.rank == 0 else None


def is_near(term: Term | float | None, number: float) -> bool:
    value = scalar(term) if isinstance(term, Term) else term
    return value is not None and abs(value - number) <= 1e-6 * abs(number)


def along(term: Term, like: Term, axis: int) -> np.ndarray | None:
    """A finite constant that varies only along one axis of `like`, as a vector of that axis's size."""
    size = like.shape[axis]
    if term.value is None or size is None or term.rank > like.rank or not np.isfinite(term.value).all():
        return None
    shape = (1,) * (like.rank - term.rank) + term.shape
    if term.count != shape[axis] or shape[axis] not in (1, size):
        return None
    return np.broadcast_to(term.value.reshape(-1), size)


def factors(term: Term) -> tuple[float, list[Term]]:
    """A product as a number and its other factors."""
    if (number := scalar(term)) is not None:
        return number, []
    coefficient, found, pending = 1.0, [], [term]
    for _ in range(16):
        if not pending:
            break
        x = pending.pop()
        if (number := scalar(x)) is not None:
            coefficient *= number
        elif x.op == "Mul":
            pending += x.inputs
        elif x.op == "Neg":
            coefficient = -coefficient
            pending += x.inputs
        elif x.op == "Div" and (number := scalar(x.inputs[1])):
            coefficient /= number
            pending.append(x.inputs[0])
        else:
            found.append(x)
    return coefficient, found + pending

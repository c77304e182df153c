"""Gradients, dense or sparse, and their sum over a tensor's uses."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from tfless.ir.dtypes import INT64, VARIANT
from tfless.ir.graph import Node, Value
from tfless.passes.gradients.terms import Term, apply, fill, join, origin, shape_of, zeros_like


class Rows(NamedTuple):
    """A gradient that is zero but for some rows of a tensor or variable, or items of a list made from one."""

    indices: Term
    """An int64 vector. The values of equal indices add up."""
    values: Term


Gradient: TypeAlias = Term | Rows


def source_tensor(items: Term) -> Term | None:
    """The tensor whose rows a list's items are, if that is known."""
    maker = origin(items.value).node
    return Term(maker.inputs[0]) if maker.op == "TensorListFromTensor" else None


def whole_shape(x: Term) -> Term:
    """The shape of which `Rows` for `x` are part."""
    return shape_of(source_tensor(x) or x)


def no_rows(x: Term, like: Rows) -> Rows:
    return Rows(fill([0], 0, INT64), fill(join([0], whole_shape(x)[1:]), 0, like.values.dtype))


def dense(gradient: Gradient | None, x: Term) -> Term:
    """The whole gradient of `x`."""
    if not isinstance(gradient, Rows):
        return gradient or zeros_like(x)
    whole = gradient.values("UnsortedSegmentSum", gradient.indices, whole_shape(x)[0])
    return whole("TensorListFromTensor", -1) if x.dtype == VARIANT else whole


class Shares:
    """For each forward tensor, what its uses have added to its gradient so far."""

    def __init__(self) -> None:
        self._shares: dict[Value, list[Gradient]] = {}
        self._nodes: set[Node] = set()

    def add(self, value: Value, gradient: Gradient | None) -> None:
        if gradient is not None:
            self._shares.setdefault(value, []).append(gradient)
            self._nodes.add(value.node)

    def has(self, value: Value) -> bool:
        return value in self._shares

    def has_any_of(self, node: Node) -> bool:
        return node in self._nodes

    def total(self, value: Value) -> Gradient | None:
        """It is sparse if every share is."""
        shares = self._shares.get(value)
        if shares is None:
            return None
        rows = [share for share in shares if isinstance(share, Rows)]
        terms = [share for share in shares if isinstance(share, Term)]
        if len(rows) > 1:
            rows = [Rows(*(apply("ConcatV2", parts, 0) for parts in zip(*rows)))]
        if terms:
            terms += [dense(sparse, Term(value)) for sparse in rows]
            shares[:] = terms if len(terms) == 1 else [apply("AddN", terms)]
        else:
            shares[:] = rows
        return shares[0]

    def dense(self, value: Value) -> Term:
        return dense(self.total(value), Term(value))

    def tensors(self) -> list[Value]:
        return list(self._shares)

"""Where forward tensors live, and how the gradient gets at them.

A gradient reads the very tensors that the forward pass computed, since computing them again would draw other
random numbers. So calls and branches gain outputs, and loops gain variables, for the tensors that it needs.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from tfless.ir.dtypes import INT32, VARIANT
from tfless.ir.facts import Fact
from tfless.ir.graph import Node, Value
from tfless.passes.gradients.terms import Draft, Term, apply, constant, drafts_behind, passed_on, shape_of

Step: TypeAlias = "Node | Branching | Loop"
AddNode: TypeAlias = Callable[[str, Sequence[Value], Mapping[str, Any]], Node]


class Place(ABC):
    """A graph, function, arm of a branch or body of a loop."""

    def __init__(self, parent: Place | None) -> None:
        self.parent = parent
        self.owners: dict[Node, Place] = parent.owners if parent else {}
        """The place of each forward node that has been seen; shared by all the places."""
        self.steps: Sequence[Step] = ()
        """What runs here, in order."""

    @abstractmethod
    def add(self, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
        """Add a node that runs whenever this place does."""

    def own(self, nodes: Iterable[Node]) -> None:
        self.owners.update(dict.fromkeys(nodes, self))

    def contains(self, value: Value) -> bool:
        owner = self.owners.get(value.node)
        while owner is not None and owner is not self:
            owner = owner.parent
        return owner is self

    def realize(self, term: Term) -> Value:
        """Add the drafts behind a term that reads only this place's tensors."""
        return Realizer(self.add, lambda value, reader: value)(term.value)

    def find(self, function: str, name: str) -> Value | None:
        """The tensor of that name in the function, if this place is or lies in a copy of it."""
        return self.parent.find(function, name) if self.parent else None

    def nearest(self, value: Value) -> Value:
        """The same tensor as a value of this place, of the one around it that made it, or as a draft."""
        while True:
            owner = self.owners.get(value.node)
            if isinstance(owner, Nested) and value.node.op == "Const":
                return constant(value.node.attrs["value"], value.dtype).value
            if isinstance(owner, Nested) and value.node.op == "Identity":
                value = value.node.inputs[0]
            elif outer := passed_on(value):
                value = outer
            elif isinstance(owner, Arm) and owner is not self and self.contains(value):
                value = owner.export(value)
            else:
                return value


class Realizer:
    """Adds drafts to a graph or function, each once."""

    def __init__(self, add: AddNode, translate: Callable[[Value, Node | None], Value]) -> None:
        """`translate` is given each tensor that is no draft, and its reader. It may answer with a draft."""
        self._add, self._translate = add, translate
        self._added: dict[Node, Node] = {}

    def __call__(self, value: Value, reader: Node | None = None) -> Value:
        if not isinstance(value.node, Draft):
            value = self._translate(value, reader)
        for draft in drafts_behind([value], self._added):
            self._added[draft] = self._add(draft.op, [self(x, draft) for x in draft.inputs], draft.attrs)
        return Value(self._added.get(value.node, value.node), value.port)


class Nested(Place):
    parent: Place


class Arm(Nested):
    """A place that runs at most once when its parent does: a called function, or one arm of a branch."""

    results: Sequence[Value]

    def __init__(self, parent: Place) -> None:
        super().__init__(parent)
        self._exported: dict[Value, Value] = {}

    def export(self, value: Value) -> Value:
        """The parent's tensor that equals `value` if this place ran."""
        if value not in self._exported:
            self._exported[value] = self._add_output(value)
        return self._exported[value]

    @abstractmethod
    def _add_output(self, value: Value) -> Value: ...


def placeholder_for(value: Value) -> Term:
    """What an arm gives in place of a tensor that only another arm computes."""
    return apply("FakeParam", dtype=value.dtype, shape=())


@dataclass(eq=False)
class Branching:
    """Each arm has a result for each output."""

    selector: Value
    """An If's condition, for which the false arm comes first, or a Case's index."""
    is_case: bool
    arms: Sequence[Arm]
    outputs: Sequence[Value]


class Carried(NamedTuple):
    """A loop variable: before the loop, at the start and at the end of a trip, and after the loop."""

    initial: Value
    current: Value
    following: Value
    final: Value


class Loop(Nested):
    """A loop, as the place of its body."""

    variables: Sequence[Carried]

    @abstractmethod
    def _add_variable(self, initial: Value, fact: Fact, advance: Callable[[Term], Term]) -> Value:
        """Gives the variable's final value."""

    def count_trips(self) -> Term:
        zero = self.parent.realize(constant(0, INT32))
        return Term(self._add_variable(zero, Fact(INT32, ()), lambda count: count + 1))

    def record(self, item: Term) -> Term:
        """The parent's list that holds `item` for each trip."""
        empty = self.parent.realize(empty_list(item))
        fact = Fact(VARIANT, (), content=(Fact(item.dtype),))
        return Term(self._add_variable(empty, fact, lambda items: items("TensorListPushBack", item)))


def empty_list(item: Term) -> Term:
    return apply("TensorListReserve", -1, 0, element_dtype=item.dtype)


def shape_witness(x: Term) -> Term:
    """A tensor of that shape that takes no memory. A compiler can follow it where it cannot a vector."""
    return constant(0, x.dtype)("BroadcastTo", shape_of(x))

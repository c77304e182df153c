"""What the gradients of branches and of loops share: the functions that their backward node calls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from tfless.ir.facts import Fact
from tfless.ir.graph import Body, Node, Value
from tfless.passes.declared import fact_of
from tfless.passes.gradients.functions import add_node, add_parameter
from tfless.passes.gradients.places import Place, Realizer
from tfless.passes.gradients.shares import Shares
from tfless.passes.gradients.terms import Draft, Term

Propagate: TypeAlias = Callable[[Place, Shares], None]
"""Takes gradients backward through a place's steps."""


class BackwardFunctions:
    """Functions with the same parameters, and the `arguments` that their node passes for those."""

    def __init__(self) -> None:
        self._header = Body([], {}, [])
        self.params = self._header.params
        self.arguments: list[Term] = []
        self._captured: dict[Value, Term] = {}

    def parameter(self, argument: Term, like: Value | None = None) -> Term:
        """`like` is the tensor whose static shape the parameter has, if that is not the argument."""
        known = fact_of(like or argument.value)
        shape = known.shape if known.dtype == argument.dtype else None
        self.arguments.append(argument)
        parameter = add_parameter(self._header, Fact(argument.dtype, shape, content=known.content))
        return Term(Value(parameter, 0))

    def capture(self, outer: Term) -> Term:
        if outer.value not in self._captured:
            self._captured[outer.value] = self.parameter(outer)
        return self._captured[outer.value]

    def new_body(self, place: Place, fetch: Callable[[Value, Node | None], Term]) -> tuple[Body, Realizer]:
        """A function for the gradient of `place`. `fetch` brings in a tensor of that place for its reader."""
        body = Body(self.params, {}, [])

        def translate(value: Value, reader: Node | None) -> Value:
            value = place.nearest(value)
            if isinstance(value.node, Draft) or value.node in self.params:
                return value
            return (fetch(value, reader) if place.contains(value) else self.capture(Term(value))).value

        return body, Realizer(partial(add_node, body), translate)


def outside(place: Place, shares: Shares) -> list[Value]:
    """The tensors around a place to which its steps have passed a gradient."""
    return [value for value in shares.tensors() if not place.contains(value)]

"""Derives the function that a SymbolicGradient node calls: inputs and output gradients to input gradients."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from tfless.ir.facts import Fact
from tfless.ir.graph import Body, Library, Node, Value
from tfless.passes.gradients.functions import add_node, add_parameter, copy_body
from tfless.passes.gradients.places import Place, Realizer
from tfless.passes.gradients.shares import Shares
from tfless.passes.gradients.sweep import Sweep
from tfless.passes.gradients.terms import Term


class _Function(Place):
    def __init__(self, body: Body) -> None:
        super().__init__(None)
        self._body = body

    def add(self, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
        node = add_node(self._body, op, inputs, attrs)
        self.own([node])
        return node


def gradient_body(forward: Body, library: Library, name: str) -> Body:
    body = copy_body(forward, [Fact(param.output_dtypes[0]) for param in forward.params])
    params = [Value(param, 0) for param in body.params]
    place, sweep, shares = _Function(body), Sweep(library, name), Shares()
    sweep.activity.activate(body.results, params, {})
    for result in body.results:
        seed = add_parameter(body, Fact(result.dtype))
        if result in sweep.activity.active:
            shares.add(result, Term(Value(seed, 0)))
    sweep.start(place, body.results, shares)
    realize = Realizer(place.add, lambda value, reader: place.nearest(value))
    body.results = [realize(shares.dense(param).value) for param in params]
    body.control_results = []
    return body

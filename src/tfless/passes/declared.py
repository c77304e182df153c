"""Static dtypes and shapes for building ops, which unlike compiling believes what a graph declares."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.errors import OpError
from tfless.ir.control_flow import NEXT_ITERATIONS
from tfless.ir.facts import Fact, compatible, refine
from tfless.ir.graph import Node, Value
from tfless.passes.inference import infer


def fact_of(value: Value) -> Fact:
    if not value.node.facts:
        _infer_upstream(value.node)
    return value.node.facts[value.port]


def infer_new(node: Node) -> None:
    """Raises if the node is sure to fail."""
    node.facts = _as_declared(
        node, infer(node, [fact_of(value) for value in node.inputs], trust_declared=True)
    )


def _infer_upstream(last: Node) -> None:
    """Infer the missing facts upstream. A loaded graph's nodes have none until they are asked for."""
    pending, started = [last], set()
    while pending:
        node = pending[-1]
        if node not in started:
            started.add(node)
            sources = [x.node for x in node.inputs if x.node.op not in NEXT_ITERATIONS and x.node.definition]
            pending += [source for source in sources if not source.facts and source not in started]
        elif not pending.pop().facts:
            node.facts = _as_declared(node, _infer_leniently(node))


def _infer_leniently(node: Node) -> Sequence[Fact]:
    try:
        inputs = [x.fact if x.node.facts else Fact(x.dtype) for x in node.inputs]
        return infer(node, inputs, trust_declared=True)
    except (OpError, ValueError, IndexError, KeyError, TypeError):
        return [Fact(dtype) for dtype in node.output_dtypes]


def _as_declared(node: Node, facts: Sequence[Fact]) -> Sequence[Fact]:
    shapes = node.attrs.get("_output_shapes")
    if shapes is None and node.definition and node.definition.has_list_output:
        shapes = node.attrs.get("output_shapes")
    if shapes is None or len(shapes) != len(facts):
        return facts
    return [
        fact._replace(shape=refine(fact.shape, shape)) if compatible(fact.shape, shape) else fact
        for fact, shape in zip(facts, shapes)
    ]

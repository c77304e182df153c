"""Recognising loops whose number of trips is known on entry."""

from __future__ import annotations

from dataclasses import dataclass

from tfless.ir.blocks import operands
from tfless.ir.dtypes import INT32, INT64
from tfless.ir.graph import Node, Value


@dataclass
class Counting:
    """How a loop counts. Carried values are named by their position."""

    counters: set[int]
    """Those that rise by one in each trip."""
    unchanged: set[int]
    limits: list[tuple[int, Value]]
    """The loop runs while each of these counters is below its limit."""
    setup: list[Node]
    """The nodes of the head that compute the limits."""


def counting(loop: Node) -> Counting | None:
    head, body = loop.blocks
    pairs = list(enumerate(zip(head.params, body.results)))
    counters = {param: i for i, (param, result) in pairs if _is_successor(result, param)}
    unchanged = {i for i, (param, result) in pairs if param == result}
    tests: set[Node] = set()
    limits, pending = [], [head.results[0]]
    while pending:
        test = pending.pop().node
        if test.op == "LogicalAnd":
            pending += test.inputs if test not in tests else ()
        elif test.op == "Less" and test.inputs[0] in counters:
            limits.append((counters[test.inputs[0]], test.inputs[1]))
        else:
            return None
        tests.add(test)
    setup = [node for node in head.nodes if node not in tests]
    changing = tests | {param.node for i, param in enumerate(head.params) if i not in unchanged}
    read = [limit for _, limit in limits] + [value for node in setup for value in operands(node)]
    if any(value.node in changing for value in read):
        return None
    read_by_body = body.results + [value for node in body.nodes for value in operands(node)]
    if any(value.node in tests for value in read_by_body):
        return None
    return Counting(set(counters.values()), unchanged, limits, setup)


def _is_successor(result: Value, param: Value) -> bool:
    if (
        result.node.op not in ("Add", "AddV2")
        or param.dtype not in (INT32, INT64)
        or param not in result.node.inputs
    ):
        return False
    left, right = result.node.inputs
    step = (right if left == param else left).constant
    return step is not None and step.shape == () and step == 1

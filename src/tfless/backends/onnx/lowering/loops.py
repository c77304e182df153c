"""Loops whose number of trips is known on entry, as a Scan."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce as fold
from typing import Any

from tfless.backends.onnx.lowering.arithmetic import minimum
from tfless.backends.onnx.lowering.array import count_up
from tfless.backends.onnx.lowering.sequences import Container, conform, trips_counted_by
from tfless.backends.onnx.lowering.table import INTEGERS
from tfless.backends.onnx.terms import (
    Require,
    Term,
    Unsupported,
    all_of,
    cast,
    equal,
    int64s,
    output,
    take,
    unsqueeze,
    vector,
)
from tfless.ir.blocks import operands
from tfless.ir.dtypes import INT64
from tfless.ir.facts import compatible
from tfless.ir.graph import Node, Value

_MOST_TRIPS = 1 << 20


@dataclass
class Counting:
    """How a loop counts. Carried values are named by their place."""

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
    if any(value.node in tests for value in (*body.results, *(v for n in body.nodes for v in operands(n)))):
        return None
    return Counting(set(counters.values()), unchanged, limits, setup)


def _is_successor(result: Value, param: Value) -> bool:
    if (
        result.node.op not in ("Add", "AddV2")
        or param.dtype not in INTEGERS
        or param not in result.node.inputs
    ):
        return False
    step = result.node.inputs[result.node.inputs[0] == param].constant
    return step is not None and step.shape == () and step == 1


def lower_loop(
    loop: Node,
    terms: dict[Value, Any],
    read: Callable[[Value], Any],
    run: Callable[[Sequence[Node], Require], None],
    require: Require,
) -> list[Any]:
    """`read` gives the term or container for a value, and `run` lowers nodes into `terms`."""
    head, body = loop.blocks
    if (plan := counting(loop)) is None:
        raise Unsupported("the number of trips is not known on entry")
    initial = [read(value) for value in loop.inputs]
    terms.update(zip(head.params, initial))
    run(plan.setup, require)
    trips = _count_trips(plan, initial, read, require)
    clock = Term("Step", [count_up(trips)], INT64, (), trips=trips)
    for i, (param, first) in enumerate(zip(head.params, initial)):
        if i in plan.counters:
            time = cast(clock, first.dtype)
            terms[param] = time if first.rank == 0 and first.value == 0 else time + first
        elif i not in plan.unchanged:
            is_tensor = isinstance(first, Term)
            terms[param] = (
                Term("State", [first], first.dtype, first.shape) if is_tensor else replace(first, carried=i)
            )

    checks: list[Term] = []

    def require_each_trip(condition: Term) -> None:
        if condition.varying:
            checks.append(all_of(condition))
        else:
            require(condition)

    run(body.nodes, require_each_trip)
    changed = {
        i: read(value) for i, value in enumerate(body.results) if i not in plan.counters | plan.unchanged
    }
    states = {i: terms[head.params[i]] for i in changed if isinstance(initial[i], Term)}
    writes = {i: _write_of(changed[i], i) for i in changed if i not in states}
    for i, state in states.items():
        if not isinstance(changed[i], Term) or not compatible(state.shape, changed[i].shape):
            raise Unsupported("a carried tensor changes its shape")
    for i, (_, item) in writes.items():
        conform(item, initial[i].element_shape, require_each_trip)
    updates = [changed[i] for i in states]
    stacked = [item for index, item in writes.values() if index.varying or item not in updates] + checks
    inputs = [clock, *states.values(), *updates, *stacked]
    scan = Term("Scan", inputs, INT64, (), states=len(states), outputs=len(updates) + len(stacked))

    def every(item: Term) -> Term:
        return output(
            scan, len(states) + stacked.index(item), item.dtype, [*clock.inputs[0].shape, *item.shape]
        )

    finals = [
        first + cast(trips, first.dtype) if i in plan.counters else first for i, first in enumerate(initial)
    ]
    for port, (i, state) in enumerate(states.items()):
        finals[i] = output(scan, port, state.dtype, state.shape)
    for i, (index, item) in writes.items():
        if trips_counted_by(index) is not None:
            rows = _filled_up(every(item), trips, initial[i], require)
        elif index.value == 0:
            require(equal(initial[i].length, 1))
            last = (
                finals[list(states)[updates.index(item)]]
                if item in updates
                else take(every(item), int64s(-1))
            )
            rows = unsqueeze(last, [0])
        else:
            raise Unsupported("a container is not written in order")
        finals[i] = replace(initial[i], rows=rows)
    for check in checks:
        require(every(check))
    return finals


def _count_trips(
    plan: Counting, initial: Sequence[Term], read: Callable[[Value], Term], require: Require
) -> Term:
    spans = []
    for i, limit in plan.limits:
        if initial[i].value is None or initial[i].rank or not 0 <= initial[i].value < _MOST_TRIPS:
            raise Unsupported("a counter does not start at a small constant")
        bound = cast(read(limit), INT64)
        require(bound > cast(initial[i], INT64))
        spans.append(bound - cast(initial[i], INT64))
    trips = fold(minimum, spans)
    require(trips <= _MOST_TRIPS)
    # A run goes on after a requirement fails, so it must still be of a sane length.
    return minimum(trips, int64s(_MOST_TRIPS))


def _write_of(container: Any, place: int) -> tuple[Term, Term]:
    if not isinstance(container, Container) or container.carried != place or container.write is None:
        raise Unsupported("a container is written other than once in each trip of a loop")
    if container.rows is not None:
        raise Unsupported("a full container is overwritten")
    return container.write


def _filled_up(rows: Term, trips: Term, container: Container, require: Require) -> Term:
    """A loop may stop before its container is full, as TensorFlow 1's do after the longest sequence."""
    missing = container.length - trips
    require(missing >= 0 if container.fills_gaps else equal(missing, 0))
    if missing.value == 0 or not container.fills_gaps:
        return rows
    pads = vector([*[0] * rows.rank, missing, *[0] * (rows.rank - 1)])
    length = vector([container.length]).fact.integers() or ()
    return Term("Pad", [rows, pads], rows.dtype, [*length, *rows.shape[1:]])

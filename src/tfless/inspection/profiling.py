"""Where a warm call's time goes. Only a profiled call runs any of the measuring."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from tfless.backends.dataflow.steps import Action
from tfless.backends.python import Code
from tfless.backends.python.printer import Line
from tfless.inspection.calls import Call, median_time, times_of
from tfless.ir.blocks import LOOP, REGION
from tfless.ir.graph import Node
from tfless.runtime.plans import Plan


class Cost(NamedTuple):
    """For one call, on average."""

    node: Node
    seconds: float
    runs: float


class Profile(NamedTuple):
    seconds: float
    """The median time of a call, with nothing measured inside it."""
    measured: float
    """The mean time of a call while it was measured, of which the costs are shares."""
    costs: list[Cost]
    """Of ops, regions and native loops, the dearest first. They do not overlap."""
    loops: list[Cost]
    """Of each loop, with all that is in it."""


class _Stopwatch:
    """Charges the time between two marks to the node of the first."""

    def __init__(self) -> None:
        self.seconds: defaultdict[Node | None, float] = defaultdict(float)
        self.runs: defaultdict[Node | None, int] = defaultdict(int)
        self._node: Node | None = None
        self._since = perf_counter()

    def mark(self, node: Node | None) -> None:
        self.seconds[self._node] += perf_counter() - self._since
        self.runs[node] += 1
        self._node = node
        self._since = perf_counter()

    def watch(self, node: Node, action: Action) -> Action:
        def timed(inputs: list[Any]) -> Any:
            self.mark(node)
            outputs = action.call(inputs)
            self.mark(None)
            return outputs

        return action if action.waits else Action(timed, waits=False)


def profile(call: Call, plan: Plan) -> Profile:
    """`plan` is the call's, and warm."""
    stopwatch = _Stopwatch()
    seconds = median_time(lambda: plan.run(call.timeout, *call.feeds.values()))
    run: Callable[..., object]
    if plan.compilation is None:
        run = plan.watched(stopwatch.watch)
        run(call.timeout, *call.feeds.values())
        stopwatch.seconds.clear()
        stopwatch.runs.clear()
        times, loops = times_of(lambda: run(call.timeout, *call.feeds.values())), []
    else:
        code = plan.compilation.code
        with _marking(code, stopwatch):
            times = times_of(lambda: plan.run(call.timeout, *call.feeds.values()))
        loops = [node for node in code.block.walk() if node.op == LOOP]

    def cost(node: Node, parts: list[Node]) -> Cost:
        spent = sum(stopwatch.seconds.get(part, 0.0) for part in parts)
        return Cost(node, spent / len(times), stopwatch.runs.get(node, 0) / len(times))

    costs = [cost(node, [node]) for node in stopwatch.runs if node is not None]
    whole_loops = [cost(node, [node, *_printed_inside(node)]) for node in loops]
    return Profile(seconds, sum(times) / len(times), _dearest_first(costs), _dearest_first(whole_loops))


def _dearest_first(costs: list[Cost]) -> list[Cost]:
    return sorted((cost for cost in costs if cost.seconds), key=lambda cost: -cost.seconds)


def _printed_inside(node: Node) -> Iterator[Node]:
    for inner in (inner for block in node.blocks for inner in block.nodes):
        yield inner
        if inner.op != REGION:
            yield from _printed_inside(inner)


@contextmanager
def _marking(code: Code, stopwatch: _Stopwatch) -> Iterator[None]:
    """Meanwhile the plan runs a copy of its source that has a mark before each node, on the same line."""
    function = code.function
    assert isinstance(function, FunctionType)
    source = "\n".join(_marked(number, line) for number, line in enumerate(code.lines))
    (marked,) = (x for x in compile(source, "<tfless profile>", "exec").co_consts if isinstance(x, CodeType))
    function.__globals__.update(mark=stopwatch.mark, marked_nodes=[line.node for line in code.lines])
    plain, function.__code__ = function.__code__, marked
    try:
        yield
    finally:
        function.__code__ = plain


def _marked(number: int, line: Line) -> str:
    statement = line.text.lstrip()
    indent, mark = line.text.removesuffix(statement), f"mark(marked_nodes[{number}])"
    if line.node is None and not statement.startswith("return "):
        return line.text
    if statement.startswith("if "):
        return f"{indent}if {mark} or {statement.removeprefix('if ')}"
    return f"{indent}{mark}; {statement}"

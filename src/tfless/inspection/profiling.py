"""Where a warm call's time goes. Only a profiled call runs any of the measuring."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median
from time import perf_counter
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from tfless.backends.dataflow.steps import Action
from tfless.backends.promotion import StepCost
from tfless.backends.python import Code
from tfless.backends.python.printer import Line
from tfless.inspection.calls import Call, median_time, times_of
from tfless.ir.blocks import LOOP, REGION
from tfless.ir.graph import Block, Node
from tfless.runtime.plans import Plan


class Cost(NamedTuple):
    """The average cost of one call."""

    node: Node
    seconds: float
    runs: float


class Profile(NamedTuple):
    seconds: float
    """The median time of a call, with nothing measured inside it."""
    measured: float
    """The time of a measured call, less the marks themselves. The costs are shares of it."""
    costs: list[Cost]
    """Of ops, regions and native loops, the dearest first. They do not overlap."""
    loops: list[Cost]
    """Of each loop, with all that is in it."""
    steps: list[tuple[StepCost, float]]
    """The steps inside the regions, each with its seconds in one call, the dearest first."""


class _Lap(NamedTuple):
    """What one call spent on each node, and how often each ran."""

    seconds: defaultdict[Node | None, float]
    runs: defaultdict[Node | None, int]


class _Stopwatch:
    """Charges the time between two marks to the node of the first."""

    def __init__(self) -> None:
        self.laps: list[_Lap] = []
        self._node: Node | None = None
        self._since = 0.0

    def time(self, run: Callable[..., object], call: Call) -> None:
        self.laps.append(_Lap(defaultdict(float), defaultdict(int)))
        self._since = perf_counter()
        run(call.timeout, *call.feeds.values())
        self.mark(None)

    def mark(self, node: Node | None) -> None:
        now = perf_counter()
        seconds, runs = self.laps[-1]
        seconds[self._node] += now - self._since
        runs[node] += 1
        self._node, self._since = node, perf_counter()

    def watch(self, node: Node, action: Action) -> Action:
        def timed(inputs: list[Any]) -> Any:
            self.mark(node)
            outputs = action.call(inputs)
            self.mark(None)
            return outputs

        return action if action.waits else Action(timed, waits=False)


def profile(call: Call, plan: Plan) -> Profile:
    """`plan` is the call's, and warm."""
    seconds, stopwatch = median_time(lambda: plan.run(call.timeout, *call.feeds.values())), _Stopwatch()
    if plan.compilation is None:
        times_of(partial(stopwatch.time, plan.watched(stopwatch.watch), call))
        loops = []
    else:
        with _marking(plan.compilation.code, stopwatch):
            times_of(partial(stopwatch.time, plan.run, call))
        loops = [node for node in plan.compilation.code.block.walk() if node.op == LOOP]
    # The slower half of the calls holds the first one, and those that another process interrupted.
    laps = sorted(stopwatch.laps, key=lambda lap: sum(lap.seconds.values()))[: len(stopwatch.laps) // 2]
    spent: defaultdict[Node | None, float] = defaultdict(float)
    runs: defaultdict[Node | None, float] = defaultdict(float)
    for lap in laps:
        for node, time in lap.seconds.items():
            spent[node] += time / len(laps)
            runs[node] += lap.runs[node] / len(laps)
    costs = [Cost(node, time, runs[node]) for node, time in spent.items() if node is not None]
    wholes = [Cost(x, sum(spent[part] for part in (x, *_printed_inside(x))), runs[x]) for x in loops]
    steps = [] if plan.compilation is None else _steps(call, plan, plan.compilation.code.block)
    return Profile(seconds, sum(spent.values()), _dearest_first(costs), _dearest_first(wholes), steps)


def _steps(call: Call, plan: Plan, block: Block) -> list[tuple[StepCost, float]]:
    regions = [node.attrs["region"] for node in block.walk() if node.op == REGION]
    if not regions:
        return []
    costs: list[StepCost] = []
    for region in regions:
        region.time_steps(costs)
    try:
        calls = len(times_of(lambda: plan.run(call.timeout, *call.feeds.values())))
    finally:
        for region in regions:
            region.time_steps(None)
    steps = [(cost, median(cost.laps) * len(cost.laps) / calls) for cost in costs if any(cost.laps)]
    return sorted(steps, key=lambda step: -step[1])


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

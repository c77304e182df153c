"""A body, wired for the executor: each node knows its consumers and has its kernel bound."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from tfless.ir.back_edges import clear_after
from tfless.ir.control_flow import ENTERS, EXITS, MERGES, NEXT_ITERATIONS, SWITCHES
from tfless.ir.graph import Body, Node
from tfless.passes.frames import Frame, assign_frames, breadth_first

CONTROL = -1
"""The slot of a control input."""


class Kind(enum.Enum):
    KERNEL = enum.auto()
    WAITING = enum.auto()
    SWITCH = enum.auto()
    MERGE = enum.auto()
    ENTER = enum.auto()
    EXIT = enum.auto()
    NEXT_ITERATION = enum.auto()
    TRIGGER = enum.auto()


_KINDS = {
    **dict.fromkeys(SWITCHES, Kind.SWITCH),
    **dict.fromkeys(MERGES, Kind.MERGE),
    **dict.fromkeys(ENTERS, Kind.ENTER),
    **dict.fromkeys(EXITS, Kind.EXIT),
    **dict.fromkeys(NEXT_ITERATIONS, Kind.NEXT_ITERATION),
    "ControlTrigger": Kind.TRIGGER,
}


class Action(NamedTuple):
    """`call` takes the list of inputs and gives the outputs, or with `waits` a generator that does."""

    call: Callable[[list[Any]], Any]
    waits: bool


Binder: TypeAlias = Callable[[Node], Action]
Watch: TypeAlias = Callable[[Node, Action], Action]
"""Gives the action to take in place of a kernel's own, so that a tool can time or check it."""


class Step:
    __slots__ = ("arrivals", "call", "edges", "frame", "kind", "node", "result_ports")

    def __init__(self, node: Node, frame: Frame, bind: Binder | None) -> None:
        self.node = node
        self.frame = frame
        """The frame of the outputs."""
        self.kind = _KINDS.get(node.op, Kind.KERNEL)
        if self.kind is Kind.KERNEL and bind is not None:
            self.call, waits = bind(node)
            self.kind = Kind.WAITING if waits else Kind.KERNEL
        self.arrivals = len(node.controls) + (1 if self.kind is Kind.MERGE else len(node.inputs))
        """How many inputs make the node ready. All of a Merge's data inputs count as one."""
        self.edges: list[tuple[int, Step, int]] = []
        """(port, consumer, slot) for each use of an output."""
        self.result_ports: list[tuple[int, int]] = []
        """(port, position among the body's results)."""


class Program:
    def __init__(self, body: Body, bind: Binder) -> None:
        order = breadth_first(body)
        frames = assign_frames(body, order)
        steps = {param: Step(param, frames[param], None) for param in body.params}
        self.params: Sequence[Step] = list(steps.values())
        steps |= {node: Step(node, frames[node], bind) for node in order}
        for node in body.nodes.values():
            for slot, (source, port) in enumerate(node.inputs):
                steps[source].edges.append((port, steps[node], slot))
            for source in node.controls:
                steps[source].edges.append((CONTROL, steps[node], CONTROL))
        for position, (source, port) in enumerate(body.results):
            steps[source].result_ports.append((port, position))
        self.steps = steps
        self.roots = [steps[node] for node in order if not node.inputs and not node.controls]
        self.results = body.results
        self._body = body
        """Its loops are cut once it is freed."""
        clear_after(self, [step.edges for step in steps.values() if step.kind is Kind.NEXT_ITERATION])

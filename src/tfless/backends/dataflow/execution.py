"""One execution of a program: tokens flow along edges, in frames and iterations, live or dead.

A dead value is None, and so is the list of outputs of a dead node.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.backends.dataflow.steps import CONTROL, Kind, Program, Step
from tfless.errors import InvalidArgumentError
from tfless.kernels.calling import failure
from tfless.kernels.core.control import switch_predicate
from tfless.passes.frames import Frame
from tfless.resources.runs import Waiting, current_run

_STEPS_IN_A_TURN = 256
"""After this many, suspended ops and other parts of the run get their turn."""


class _Inbox:
    """What has reached one node in one iteration."""

    __slots__ = ("dead", "inputs", "missing")

    def __init__(self, step: Step) -> None:
        self.inputs: list[Any] = [None] * len(step.node.inputs)
        self.missing = step.arrivals
        self.dead = 0


class _Iteration:
    __slots__ = ("busy", "inboxes", "loop", "loops", "number")

    def __init__(self, loop: _Loop | None, number: int) -> None:
        self.loop, self.number = loop, number
        self.inboxes: dict[Step, _Inbox] = {}
        self.loops: dict[Frame, _Loop] = {}
        self.busy = 0
        """Nodes that are ready or suspended, and inner loops that have not ended."""


class _Loop:
    """One instance of a frame."""

    __slots__ = ("constants", "deferred", "exited", "frame", "iterations", "missing_enters", "parent")

    def __init__(self, frame: Frame, parent: _Iteration) -> None:
        self.frame, self.parent = frame, parent
        self.iterations = deque([_Iteration(self, 0)])
        self.missing_enters = len(frame.enters)
        self.constants: list[tuple[Step, Sequence[Any] | None]] = []
        self.deferred: list[tuple[Step, Sequence[Any]]] = []
        """Values for an iteration that `parallel_iterations` does not let start yet."""
        self.exited: set[Step] = set()


class Execution:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.ready: deque[tuple[Step, _Iteration, list[Any] | None]] = deque()
        self.suspended: list[tuple[Step, _Iteration, list[Any], Waiting[Any]]] = []
        self.results: list[Any] = [None] * len(program.results)

    def run(self, arguments: Sequence[Any]) -> Waiting[list[Any]]:
        root, ready, check = _Iteration(None, 0), self.ready, current_run().check
        for step in self.program.roots:
            self._make_ready(step, root, [])
        for step, argument in zip(self.program.params, arguments):
            self._send(step, (argument,), root)
        try:
            while True:
                for _ in range(_STEPS_IN_A_TURN):
                    if not ready:
                        break
                    self._execute(*ready.popleft())
                    check()
                if not ready and not self.suspended:
                    break
                can_go_on = self._resume_suspended()
                if ready or self.suspended:
                    yield can_go_on or bool(ready)
        finally:
            for *_, work in self.suspended:
                work.close()
        for value, result in zip(self.program.results, self.results):
            if result is None:
                raise InvalidArgumentError(f"{value.name!r} has no value: its branch was not taken")
        return self.results

    def _execute(self, step: Step, iteration: _Iteration, inputs: list[Any] | None) -> None:
        kind = step.kind
        outputs: Sequence[Any] | None = inputs
        if inputs is not None:
            try:
                if kind is Kind.KERNEL:
                    outputs = step.call(inputs)
                elif kind is Kind.SWITCH:
                    outputs = (None, inputs[0]) if switch_predicate(inputs[1]) else (inputs[0], None)
                elif kind is Kind.WAITING:
                    work = step.call(inputs)
                    next(work)
                    self.suspended.append((step, iteration, inputs, work))
                    return
            except StopIteration as stop:
                outputs = stop.value
            except Exception as error:
                raise failure(error, step.node, inputs)  # noqa: B904
        if kind is Kind.ENTER:
            self._enter(step, outputs, iteration)
        elif kind is Kind.EXIT:
            self._exit(step, outputs, iteration)
        elif kind is Kind.NEXT_ITERATION:
            self._next_iteration(step, outputs, iteration)
        else:
            self._send(step, outputs, iteration)
        self._release(iteration)

    def _resume_suspended(self) -> bool:
        """Give each suspended op a turn, oldest first. True if one of them ended or can go on."""
        can_go_on, still_suspended = False, []
        for entry in self.suspended:
            step, iteration, inputs, work = entry
            try:
                can_go_on |= bool(next(work))
                still_suspended.append(entry)
            except StopIteration as stop:
                can_go_on = True
                self._send(step, stop.value, iteration)
                self._release(iteration)
            except Exception as error:
                raise failure(error, step.node, inputs)  # noqa: B904
        self.suspended = still_suspended
        return can_go_on

    def _make_ready(self, step: Step, iteration: _Iteration, inputs: list[Any] | None) -> None:
        iteration.busy += 1
        self.ready.append((step, iteration, inputs))

    def _send(self, step: Step, outputs: Sequence[Any] | None, iteration: _Iteration) -> None:
        inboxes = iteration.inboxes
        for port, consumer, slot in step.edges:
            value = None if outputs is None else True if port == CONTROL else outputs[port]
            if (inbox := inboxes.get(consumer)) is None:
                inbox = inboxes[consumer] = _Inbox(consumer)
            if consumer.kind is Kind.MERGE:
                self._reach_merge(consumer, inbox, slot, value, step, iteration)
                continue
            if value is None:
                inbox.dead += 1
            elif slot != CONTROL:
                inbox.inputs[slot] = value
            inbox.missing -= 1
            if not inbox.missing:
                del inboxes[consumer]
                is_live = not inbox.dead or consumer.kind is Kind.TRIGGER
                self._make_ready(consumer, iteration, inbox.inputs if is_live else None)
        if outputs is not None:
            for port, position in step.result_ports:
                self.results[position] = outputs[port]

    def _reach_merge(
        self, merge: Step, inbox: _Inbox, slot: int, value: Any, source: Step, iteration: _Iteration
    ) -> None:
        """A Merge's inbox holds its outputs, and `dead` is -1 once they are decided."""
        if slot != CONTROL:
            if inbox.dead < 0:
                return
            if value is None:
                inbox.dead += 1
                if inbox.dead < len(merge.node.inputs) and source.kind is not Kind.ENTER:
                    return
            inbox.inputs, inbox.dead = [value, np.int32(slot)], -1
        inbox.missing -= 1
        if not inbox.missing:
            outputs, inbox.inputs = inbox.inputs, []
            self._make_ready(merge, iteration, None if outputs[0] is None else outputs)

    def _enter(self, step: Step, outputs: Sequence[Any] | None, parent: _Iteration) -> None:
        if (loop := parent.loops.get(step.frame)) is None:
            loop = parent.loops[step.frame] = _Loop(step.frame, parent)
            parent.busy += 1
        if step.node.attrs["is_constant"]:
            loop.constants.append((step, outputs))
            for iteration in loop.iterations:
                self._send(step, outputs, iteration)
        else:
            self._send(step, outputs, loop.iterations[0])
        loop.missing_enters -= 1
        self._retire(loop)

    def _exit(self, step: Step, outputs: Sequence[Any] | None, iteration: _Iteration) -> None:
        loop = iteration.loop
        assert loop is not None
        if outputs is not None and step not in loop.exited:
            loop.exited.add(step)
            self._send(step, outputs, loop.parent)

    def _next_iteration(self, step: Step, outputs: Sequence[Any] | None, iteration: _Iteration) -> None:
        loop = iteration.loop
        assert loop is not None
        if outputs is None:
            return
        position = iteration.number + 1 - loop.iterations[0].number
        if position >= loop.frame.parallel_iterations:
            loop.deferred.append((step, outputs))
            return
        if position == len(loop.iterations):
            self._start_iteration(loop, iteration.number + 1)
        self._send(step, outputs, loop.iterations[position])

    def _start_iteration(self, loop: _Loop, number: int) -> _Iteration:
        loop.iterations.append(iteration := _Iteration(loop, number))
        for step, outputs in loop.constants:
            self._send(step, outputs, iteration)
        return iteration

    def _release(self, iteration: _Iteration) -> None:
        iteration.busy -= 1
        if not iteration.busy and iteration.loop is not None:
            self._retire(iteration.loop)

    def _retire(self, loop: _Loop) -> None:
        """Drop the oldest iterations while they are finished, and end the loop when none is left."""
        iterations = loop.iterations
        if loop.missing_enters:
            return
        while iterations and not iterations[0].busy:
            next_number = iterations[-1].number + 1
            iterations.popleft()
            if loop.deferred:
                iteration = self._start_iteration(loop, next_number)
                for step, outputs in loop.deferred:
                    self._send(step, outputs, iteration)
                loop.deferred.clear()
        if not iterations:
            for node in loop.frame.exits:
                if (step := self.program.steps[node]) not in loop.exited:
                    self._send(step, None, loop.parent)
            del loop.parent.loops[loop.frame]
            self._release(loop.parent)

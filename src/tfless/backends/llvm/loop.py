"""When a loop is compiled, and its run from then on."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from tfless.backends.llvm.program import Program, Status
from tfless.backends.llvm.turns import Turns
from tfless.kernels.context import Host
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

# Rough times, in seconds.
_COMPILING = 0.03
_COMPILING_AN_OP = 3e-4
_RUNNING_AN_OP = 1e-7
_LONGEST_GAP = 0.1
"""A longer time between two offers was hardly spent computing."""
_BETWEEN_TURNS = 5e-5
"""Locks are not fair, so a thread that waits for one needs this long to take it."""

_LEAST_FUEL = 40
"""A loop that does less work than this is over, in Python, sooner than it could be handed over."""


class LlvmLoop(Lockable):
    """A `NativeLoop`. The figures that steer it are shared by all threads, and need not be exact."""

    def __init__(self, program: Program, host: Host | None, at_once: bool, outer: LlvmLoop | None) -> None:
        super().__init__()
        self._program, self._turns = program, Turns(program, host)
        self._at_once, self._outer = at_once, outer
        # An inner loop waits longer: compiling the outer one will usually make it needless.
        self._price = (_COMPILING + _COMPILING_AN_OP * program.ops) * (1 if outer is None else 2)
        self._spent = self._last_offer = 0.0
        self._is_brief = False
        self._function: Callable[[Any], int] | None = None

    def resume(self, trips: int, carried: Sequence[Any], captured: Sequence[Any]) -> tuple[bool, Any] | None:
        if self._is_brief and not trips:
            return None
        if self._function is None and not self._has_paid(trips):
            return None
        arguments = [*carried, *captured, *self._program.constants]
        function = self._function or self._compile(arguments)
        while function is not None and (outcome := self._turns.take(function, arguments)):
            status, fuel = outcome
            if status == Status.FINISHED:
                self._is_brief = not trips and fuel < _LEAST_FUEL and not self._at_once
                return True, arguments[: len(carried)]
            current_run().check()
            if status == Status.ABANDONED:
                break
            trips += 1
            if self._turns.shares_state:
                time.sleep(_BETWEEN_TURNS)
        return False, arguments[: len(carried)]

    def describe(self) -> str:
        state = "not compiled yet" if self._function is None else "compiled"
        return f"LLVM loop of {self._program.ops} ops, {state}"

    def _has_paid(self, trips: int) -> bool:
        now, before = time.perf_counter(), self._last_offer
        self._last_offer = now
        if trips:
            self._spent += min(now - before, _LONGEST_GAP)
        else:
            # A loop that ends before its second offer cannot be timed.
            loop: LlvmLoop | None = self
            while loop is not None:
                loop._spent += 8 * _RUNNING_AN_OP * self._program.ops
                loop = loop._outer
        return self._at_once or self._spent >= self._price

    def _compile(self, arguments: Sequence[Any]) -> Callable[[Any], int] | None:
        if not self._turns.fits(arguments):
            self._spent *= 0.9
            return None
        from tfless.backends.llvm.machine import compile_function

        with self.lock:
            if self._function is None:
                calls_python = bool(self._program.tables or self._program.maps)
                self._function = compile_function(self._program.text, holds_gil=calls_python)
            return self._function

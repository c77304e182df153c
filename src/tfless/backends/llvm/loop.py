"""When a loop is compiled, and its run from then on."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tfless.backends.llvm.program import FINISHED, FUEL, PAUSED, Program
from tfless.backends.llvm.turns import Turns
from tfless.kernels.context import Host
from tfless.native.frames import FrameLayout
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

if TYPE_CHECKING:
    from tfless.backends.llvm.machine import MachineCode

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
        self._layout = FrameLayout(program.inputs, program.outputs)
        self._calls_python = bool(program.tables or program.maps)
        self._has_only_scalars = not (self._calls_python or program.variables or program.vectors)
        self._code: MachineCode | None = None

    def resume(self, trips: int, carried: Sequence[Any], captured: Sequence[Any]) -> tuple[bool, Any] | None:
        if self._is_brief and not trips:
            return None
        if self._code is None and not self._has_paid(trips):
            return None
        words = [*carried, *captured, *self._program.extras]
        if self._code is None and not self._compile(words):
            return None
        while True:
            status = self._run(words) if self._has_only_scalars else self._turns.take(self._run, words)
            if status == FINISHED:
                if not self._at_once:
                    self._is_brief = not trips and words[self._program.fuel_left] > 2 * FUEL - _LEAST_FUEL
                return True, words[: len(carried)]
            current_run().check()
            if status != PAUSED:
                return False, words[: len(carried)]
            trips += 1
            if self._turns.locked and threading.active_count() > 1:
                time.sleep(_BETWEEN_TURNS)

    def describe(self) -> str:
        return f"LLVM loop of {self._program.ops} ops, {'compiled' if self._code else 'not compiled yet'}"

    def _run(self, words: list[Any]) -> int | None:
        assert self._code is not None
        return self._layout.call(self._code.address, words, self._calls_python)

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

    def _compile(self, words: list[Any]) -> bool:
        """Compile, unless the loop could not be handed over as things stand."""
        if not self._turns.take(self._layout.fits, words):
            self._spent *= 0.9
            return False
        from tfless.backends.llvm.machine import MachineCode

        with self.lock:
            self._code = self._code or MachineCode(self._program.text)
        return True

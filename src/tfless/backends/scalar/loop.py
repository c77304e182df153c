"""When a loop is compiled, and its run from then on."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

from tfless.backends.promotion import BYTECODE, LLVM
from tfless.backends.scalar.assembly import assemble
from tfless.backends.scalar.program import FINISHED, FUEL, PAUSED, Program
from tfless.backends.scalar.turns import Turns
from tfless.kernels.context import Host
from tfless.native.scalar.frames import Code, FrameLayout
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

# Rough times, in seconds.
_COMPILING = 0.03
_COMPILING_AN_OP = 3e-4
_BETWEEN_TURNS = 5e-5
"""Locks are not fair, so a thread that waits for one needs this long to take it."""

_LEAST_FUEL = 40
"""Below this much work, running a loop in Python costs less than entering native code."""
_REMEASURE_AFTER = 32
"""Entries after which a short loop runs natively again, since only a native run measures its work."""


class ScalarLoop(Lockable):
    """A `NativeLoop`. The figures that steer it are shared by all threads, and need not be exact."""

    def __init__(self, program: Program, host: Host | None, at_once: bool, outer: ScalarLoop | None) -> None:
        super().__init__()
        self.backend = LLVM if find_spec("llvmlite") else BYTECODE
        self._program, self._turns, self._at_once = program, Turns(program, host), at_once
        # An inner loop waits longer: compiling the outer one will usually make it needless.
        price = (_COMPILING + _COMPILING_AN_OP * program.ops) * (1 if outer is None else 2)
        self._unpaid = None if self.backend == BYTECODE else 0.0 if at_once else price
        """The time yet to be spent in bytecode before LLVM compiles the loop, if it still may."""
        self._brief_runs_in_a_row = self._entries_to_stay = 0
        self._layout = FrameLayout(program.inputs, program.outputs)
        self._calls_python = bool(program.tables or program.maps)
        self._has_only_scalars = not (self._calls_python or program.variables or program.vectors)
        self._code: Code | None = None

    def resume(self, trips: int, carried: Sequence[Any], captured: Sequence[Any]) -> tuple[bool, Any] | None:
        if self._entries_to_stay > 0 and not trips:
            self._entries_to_stay -= 1
            return None
        words = [*carried, *captured, *self._program.extras]
        while True:
            status = self._take_turn(words) if self._unpaid is None and self._code else self._warm_up(words)
            if status == FINISHED:
                if not self._at_once:
                    if trips or words[self._program.fuel_left] <= 2 * FUEL - _LEAST_FUEL:
                        self._brief_runs_in_a_row = self._entries_to_stay = 0
                    else:
                        self._entries_to_stay = min(self._brief_runs_in_a_row, _REMEASURE_AFTER)
                        self._brief_runs_in_a_row += 1
                return True, words[: len(carried)]
            current_run().check()
            if status != PAUSED:
                return False, words[: len(carried)]
            trips += 1
            if self._turns.locked and threading.active_count() > 1:
                time.sleep(_BETWEEN_TURNS)

    def describe(self) -> str:
        if self.backend == BYTECODE:
            return f"bytecode for {self._program.ops} ops, which the `jit` extra would compile"
        state = "compiled" if self._unpaid is None else "bytecode until compiling it would pay"
        return f"LLVM loop of {self._program.ops} ops, {state}"

    def _take_turn(self, words: list[Any]) -> int | None:
        return self._run(words) if self._has_only_scalars else self._turns.take(self._run, words)

    def _run(self, words: list[Any]) -> int | None:
        assert self._code is not None
        return self._layout.call(self._code, words, self._calls_python)

    def _warm_up(self, words: list[Any]) -> int | None:
        """Take a turn with the best code that has been paid for."""
        if not self._turns.take(self._layout.fits, words):
            return None
        with self.lock:
            if self._unpaid is not None and self._unpaid <= 0:
                from tfless.backends.scalar.machine import MachineCode
                from tfless.backends.scalar.text import module_text

                self._code, self._unpaid = MachineCode(module_text(self._program.instructions)), None
            self._code = self._code or assemble(self._program.instructions)
        start = time.perf_counter()
        status = self._take_turn(words)
        with self.lock:
            if self._unpaid is not None:
                self._unpaid -= time.perf_counter() - start
        return status

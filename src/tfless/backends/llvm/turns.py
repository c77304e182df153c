"""Running a compiled loop for one turn: checking what it is handed, locking, and writing state back."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfless.backends.llvm.program import FUEL, FUEL_LEFT, Program, Status, TableSlot
from tfless.errors import OpError
from tfless.ir.dtypes import INT64, DType
from tfless.kernels.context import Host
from tfless.kernels.state.tables import table_handle
from tfless.resources.manager import Handle, Resource
from tfless.resources.runs import announce_change
from tfless.resources.tables import HashTable, MutableHashTable
from tfless.resources.variables import Variable

_LOCK_PATIENCE = 0.05
"""Seconds. Giving up a turn is always safe, and rules out a deadlock with whoever holds the lock."""

_NO_TRIP = -1


class Turns:
    """`arguments` are the loop's carried tensors, its captured ones, and the program's constants."""

    def __init__(self, program: Program, host: Host | None) -> None:
        self._program, self._host = program, host
        self.shares_state = bool(program.tables or program.maps) or any(x.written for x in program.variables)
        dtypes = [INT64] * program.words
        for slot in (*program.scalars, *program.variables):
            dtypes[slot.word] = slot.dtype
        self._layout = struct.Struct("".join(map(_word_format, dtypes)))
        self._frame_type = ctypes.c_int64 * program.words

    def fits(self, arguments: Sequence[Any]) -> bool:
        """Whether a turn could be taken now."""
        resources = self._find_resources(arguments)
        return resources is not None and self._fill(arguments, resources, []) is not None

    def take(self, function: Callable[[Any], int], arguments: list[Any]) -> tuple[int, int] | None:
        """The status and the fuel used, or None if nothing ran. Updates the carried ones of `arguments`."""
        resources = self._find_resources(arguments)
        if resources is None:
            return None
        if not self.shares_state:
            return self._run(function, arguments, resources)
        held = []
        try:
            for resource in self._to_lock(resources):
                if not resource.lock.acquire(timeout=_LOCK_PATIENCE):
                    return None
                held.append(resource.lock)
            return self._run(function, arguments, resources)
        finally:
            for lock in held:
                lock.release()

    def _find_resources(self, arguments: Sequence[Any]) -> dict[int, Any] | None:
        """The resource of each variable, table and map, by word."""
        program, found = self._program, {}
        for variable in program.variables:
            resource = found[variable.word] = getattr(arguments[variable.argument], "resource", None)
            if not isinstance(resource, Variable):
                return None
        # Two handles of one variable would each get a local of their own.
        if len(found) > 1 and len(set(found.values())) < len(found):
            return None
        for table in program.tables:
            found[table.word] = self._find_table(table, arguments[table.argument])
        for area in program.maps:
            found[area.word] = arguments[area.argument].resource
        return None if None in found.values() else found

    def _find_table(self, slot: TableSlot, handle: Handle) -> Resource | None:
        try:
            table = None if self._host is None else table_handle(handle, self._host.resources).resource
        except OpError:
            return None
        if not isinstance(table, MutableHashTable if slot.written else (MutableHashTable, HashTable)):
            return None
        if slot.keys is not None and slot.keys != table.key_dtype:
            return None
        if slot.values is not None and (slot.values != table.value_dtype or table.value_shape):
            return None
        return table

    def _to_lock(self, resources: dict[int, Any]) -> list[Resource]:
        """A variable that is only read needs no lock: each turn sees its latest value."""
        unlocked = {slot.word for slot in self._program.variables if not slot.written}
        locked = [x for word, x in resources.items() if word not in unlocked and not isinstance(x, HashTable)]
        return sorted(locked, key=id)

    def _fill(
        self, arguments: Sequence[Any], resources: dict[int, Any], alive: list[Any]
    ) -> list[Any] | None:
        """The frame's words, or None if the code assumes otherwise. `alive` gets what they point to."""
        program = self._program
        words: list[Any] = [0] * program.words
        for word, argument, _ in program.scalars:
            tensor = words[word] = arguments[argument]
            if tensor.ndim:
                return None
        for variable in program.variables:
            value = words[variable.word] = resources[variable.word].read()
            if value is None or value.ndim or value.dtype != variable.dtype:
                return None
        for word, argument, dtype in program.vectors:
            tensor = arguments[argument]
            if tensor.ndim != 1 or tensor.dtype != dtype:
                return None
            alive.append(tensor := np.require(tensor, requirements="CA"))
            words[word : word + 2] = tensor.ctypes.data, len(tensor)
        for table in program.tables:
            if (pairs := resources[table.word].pairs) is None:
                return None
            alive.append(pairs.map)
            words[table.word] = id(pairs.map)
        for word, _, _ in program.maps:
            words[word] = id(resources[word].stores)
        return words

    def _run(
        self, function: Callable[[Any], int], arguments: list[Any], resources: dict[int, Any]
    ) -> tuple[int, int] | None:
        alive: list[Any] = []
        words = self._fill(arguments, resources, alive)
        if words is None:
            return None
        frame = self._frame_type()
        self._layout.pack_into(frame, 0, *words)
        status: int = Status.PAUSED
        try:
            status = function(frame)
        finally:
            # Ctrl-C is raised just as the call returns, and must not lose what the turn did.
            results = self._layout.unpack_from(frame)
            if self.shares_state:
                self._write_back(results, resources, status)
        for word, argument, dtype in self._program.carried:
            arguments[argument] = dtype.type(results[word])
        return status, 2 * FUEL - results[FUEL_LEFT]

    def _write_back(self, results: Sequence[Any], resources: dict[int, Any], status: int) -> None:
        program = self._program
        abandoned = _NO_TRIP if status == Status.FINISHED else results[FUEL_LEFT]
        for variable in program.variables:
            if variable.written:
                resources[variable.word].assign(variable.dtype.type(results[variable.word]))
        for table in program.tables:
            if table.written:
                resources[table.word].pairs.map.settle(abandoned)
        for area in program.maps:
            resources[area.word].stores.settle(abandoned)
        if program.maps:
            announce_change()


def _word_format(dtype: DType) -> str:
    return f"{dtype.char}{8 - dtype.itemsize}x"

"""One turn of a compiled loop that uses more than scalars: finding state, locking it and writing it back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.backends.scalar.program import FINISHED, Program, Slot
from tfless.errors import OpError
from tfless.kernels.context import Host
from tfless.kernels.state.tables import table_handle
from tfless.resources.manager import Handle, Resource
from tfless.resources.runs import announce_change
from tfless.resources.tables import HashTable, MutableHashTable
from tfless.resources.variables import Variable

_LOCK_TIMEOUT = 0.05
"""Seconds. Giving up a turn is always safe, and rules out a deadlock with whoever holds the lock."""

_NO_TRIP = -1


class Turns:
    def __init__(self, program: Program, host: Host | None) -> None:
        self._program, self._host = program, host
        # A variable that is only read needs no lock: each turn sees its latest value.
        self._written = [slot for slot in program.variables if slot.written]
        self.locked = [*self._written, *program.tables, *program.maps]

    def take(self, run: Callable[[list[Any]], int | None], words: list[Any]) -> int | None:
        """Fill in `words` and give the status from `run`; or None if something is not as the code assumes."""
        resources = self._find_resources(words)
        if resources is None:
            return None
        held, status = [], None
        try:
            for slot in self.locked:
                resource = resources[slot.word]
                if type(resource) is not HashTable:
                    if not resource.lock.acquire(True, _LOCK_TIMEOUT):
                        return None
                    held.append(resource.lock)
            words[self._program.fuel_left] = None
            if not self._fill(words, resources):
                return None
            try:
                status = run(words)
            finally:
                # Ctrl-C is raised just as the call returns, and must not lose what the turn did.
                if words[self._program.fuel_left] is not None:
                    self._write_back(words, resources, status)
            return status
        finally:
            for lock in held:
                lock.release()

    def _find_resources(self, words: list[Any]) -> dict[int, Any] | None:
        """The resource of each variable, table and map, by word."""
        program = self._program
        found: dict[int, Any] = {}
        for slot in program.variables:
            found[slot.word] = getattr(words[slot.source], "resource", None)
            if not isinstance(found[slot.word], Variable):
                return None
        # Two handles of one variable would each get a word of their own.
        if self._written and len(found) > 1 and len(set(found.values())) < len(found):
            return None
        for slot in program.tables:
            found[slot.word] = self._find_table(slot, words[slot.source])
        for slot in program.maps:
            found[slot.word] = words[slot.source].resource
        return None if None in found.values() else found

    def _find_table(self, slot: Slot, handle: Handle) -> Resource | None:
        try:
            table = None if self._host is None else table_handle(handle, self._host.resources).resource
        except OpError:
            return None
        if not isinstance(table, MutableHashTable | HashTable):
            return None
        if slot.written and isinstance(table, HashTable):
            return None
        if slot.key_dtype is not None and slot.key_dtype != table.key_dtype:
            return None
        if slot.dtype is not None and (slot.dtype != table.value_dtype or table.value_shape):
            return None
        return table

    def _fill(self, words: list[Any], resources: dict[int, Any]) -> bool:
        program = self._program
        for slot in program.variables:
            words[slot.word] = resources[slot.word].read()
        for slot in program.vectors:
            tensor = words[slot.source]
            if tensor.ndim != 1 or tensor.dtype != slot.dtype:
                return False
            layout = tensor.ctypes.data, len(tensor), tensor.strides[0]
            words[slot.word : slot.word + 3] = map(np.int64, layout)
        for slot in program.tables:
            if (pairs := resources[slot.word].pairs) is None:
                return False
            words[slot.word] = np.int64(id(pairs.map))
        for slot in program.maps:
            words[slot.word] = np.int64(id(resources[slot.word].stores))
        return True

    def _write_back(self, words: list[Any], resources: dict[int, Any], status: int | None) -> None:
        program = self._program
        abandoned = _NO_TRIP if status == FINISHED else words[program.fuel_left]
        for slot in self._written:
            resources[slot.word].assign(words[slot.word])
        for slot in program.tables:
            if slot.written:
                resources[slot.word].pairs.map.settle(abandoned)
        for slot in program.maps:
            resources[slot.word].stores.settle(abandoned)
        if program.maps:
            announce_change()

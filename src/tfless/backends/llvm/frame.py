"""What ops see while they are lowered: operands, and the frame through which the outside comes in."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfless.backends.llvm.program import Program, Slot, TableSlot, VariableSlot
from tfless.backends.llvm.writer import Cell, Declined, Scalar, Writer, literal
from tfless.ir.dtypes import INT64, RESOURCE, DType, Opaque
from tfless.ir.facts import Fact, compatible
from tfless.kernels.context import Host
from tfless.resources.manager import Handle


class Outside(NamedTuple):
    """A tensor that the loop never changes. Its use tells what it must be, which hand-over then checks."""

    fact: Fact
    argument: int | None = None
    """None for a constant."""


class Packed(NamedTuple):
    """A short vector, such as a shape or the start of a slice."""

    items: tuple[Scalar, ...]


Operand: TypeAlias = Scalar | Packed | Outside


class Frame:
    def __init__(self, argument_count: int, host: Host | None) -> None:
        self.writer, self.program, self.host = Writer(), Program(), host
        self.variable_cells: dict[int, Cell] = {}
        """By argument. A variable lives in a local during a turn."""
        self.trip: Scalar = literal(0)
        """Tells tables and maps which of their changes belong together."""
        self._argument_count = argument_count
        self._constant_arguments: dict[int, int] = {}

    def scalar(self, operand: Operand) -> Scalar:
        if isinstance(operand, Scalar):
            return operand
        if isinstance(operand, Packed):
            raise Declined("it computes with a vector")
        fact = operand.fact
        if not compatible(fact.shape, ()) or isinstance(fact.value, Opaque):
            raise Declined(f"it computes with a {fact}")
        if fact.value is not None:
            return literal(fact.value, fact.dtype)
        slot = self.slot(self.program.scalars, self._argument(operand), fact.dtype)
        return self.writer.load(self.writer.word(slot.word, fact.dtype))

    def packed(self, operand: Operand) -> tuple[Scalar, ...]:
        if isinstance(operand, Packed):
            return operand.items
        vector = self.known(operand, rank=1)
        return tuple(literal(x, vector.dtype) for x in vector)

    def known(self, operand: Operand, rank: int) -> Any:
        """A small constant."""
        tensor = operand.fact.value if isinstance(operand, Outside) else None
        if not isinstance(tensor, np.ndarray | np.generic) or tensor.ndim != rank or tensor.size > 64:
            raise Declined("a shape, an axis or a list of indices is not a small constant")
        return tensor

    def vector(self, operand: Operand) -> tuple[DType, str, Scalar]:
        """The dtype, address and length of a vector from outside."""
        if not isinstance(operand, Outside) or not compatible(operand.fact.shape, (None,)):
            raise Declined("it indexes something other than a vector that stays the same")
        slot = self.slot(self.program.vectors, self._argument(operand), operand.fact.dtype, words=2)
        return slot.dtype, self._pointer(slot.word), self.writer.load(self.writer.word(slot.word + 1, INT64))

    def variable(self, handle: Operand, dtype: DType, *, writes: bool) -> Cell:
        argument = self._argument(handle)
        slot = next((x for x in self.program.variables if x.argument == argument), None)
        if slot is None:
            self.program.variables.append(slot := VariableSlot(self.program.reserve(), argument, dtype))
            self.variable_cells[argument] = self.writer.cell(dtype)
        if slot.dtype != dtype:
            raise Declined("it takes one variable for two dtypes")
        slot.written |= writes
        return self.variable_cells[argument]

    def table(self, handle: Operand) -> tuple[TableSlot, str]:
        argument = self._argument(handle)
        slot = next((x for x in self.program.tables if x.argument == argument), None)
        if slot is None:
            self.program.tables.append(slot := TableSlot(self.program.reserve(), argument))
        return slot, self._pointer(slot.word)

    def map(self, handle: Handle) -> str:
        return self._pointer(self.slot(self.program.maps, self._constant(handle), RESOURCE).word)

    def object(self, item: Any) -> str:
        """A pointer to a Python object, which the program keeps alive."""
        self.program.objects.append(item)
        return f"inttoptr (i64 {id(item)} to ptr)"

    def slot(self, slots: list[Slot], argument: int, dtype: DType, words: int = 1) -> Slot:
        slot = next((x for x in slots if x.argument == argument), None)
        if slot is None:
            slots.append(slot := Slot(self.program.reserve(words), argument, dtype))
        return slot

    def _pointer(self, word: int) -> str:
        return self.writer.register(f"load ptr, ptr {self.writer.word(word, INT64).address}", at_entry=True)

    def _argument(self, operand: Operand) -> int:
        if not isinstance(operand, Outside):
            raise Declined("one of its handles changes from trip to trip")
        return self._constant(operand.fact.value) if operand.argument is None else operand.argument

    def _constant(self, tensor: Any) -> int:
        if id(tensor) not in self._constant_arguments:
            self._constant_arguments[id(tensor)] = self._argument_count + len(self.program.constants)
            self.program.constants.append(tensor)
        return self._constant_arguments[id(tensor)]

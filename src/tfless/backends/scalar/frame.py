"""What ops see while they are lowered: operands, and the frame through which the outside comes in."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfless.backends.scalar.program import Program, Slot
from tfless.backends.scalar.writer import POINTER, Cell, Declined, Scalar, Writer, literal, pointer_to
from tfless.ir.dtypes import INT64, DType, Opaque
from tfless.ir.facts import Fact, compatible
from tfless.kernels.context import Host
from tfless.resources.manager import Handle


class Outside(NamedTuple):
    """A tensor that the loop never changes. Its use tells what it must be, which hand-over then checks."""

    fact: Fact
    word: int | None = None
    """None for a constant."""


class Packed(NamedTuple):
    """A short vector, such as a shape or the start of a slice."""

    items: tuple[Scalar, ...]


Operand: TypeAlias = Scalar | Packed | Outside


class Vector(NamedTuple):
    dtype: DType
    address: Scalar
    length: Scalar
    stride: Scalar


class Frame:
    def __init__(self, given: int, host: Host | None) -> None:
        self.writer, self.program, self.host = Writer(), Program(given), host
        self.cells: dict[int, Cell] = {}
        """By word: the locals in which carried values and variables live during a turn."""
        self.trip: Scalar = literal(0)
        """Tells tables and maps which of their changes belong together."""
        self._constant_words: dict[int, int] = {}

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
        return self.read(self._word(operand), fact.dtype)

    def read(self, word: int, dtype: DType) -> Scalar:
        self.program.inputs[word] = dtype
        return self.writer.load(self.writer.word(word, dtype))

    def write(self, word: int, x: Scalar) -> None:
        self.program.outputs[word] = x.dtype
        self.writer.store(self.writer.word(word, x.dtype), x)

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

    def vector(self, operand: Operand) -> Vector:
        if not isinstance(operand, Outside) or not compatible(operand.fact.shape, (None,)):
            raise Declined("it indexes something other than a vector that stays the same")
        slot = self._slot(self.program.vectors, self._word(operand), words=3)
        slot.dtype = operand.fact.dtype
        length, stride = (self.read(slot.word + offset, INT64) for offset in (1, 2))
        return Vector(slot.dtype, self._pointer(slot), length, stride)

    def variable(self, handle: Operand, dtype: DType, *, writes: bool) -> Cell:
        slot = self._slot(self.program.variables, self._word(handle))
        slot.written |= writes
        if slot.word not in self.cells:
            self.cells[slot.word] = self.writer.cell(dtype)
        if self.cells[slot.word].dtype != dtype:
            raise Declined("it takes one variable for two dtypes")
        return self.cells[slot.word]

    def table(self, handle: Operand) -> tuple[Slot, Scalar]:
        slot = self._slot(self.program.tables, self._word(handle))
        return slot, self._pointer(slot)

    def map(self, handle: Handle) -> Scalar:
        return self._pointer(self._slot(self.program.maps, self._constant_word(handle)))

    def object(self, item: Any) -> Scalar:
        """A pointer to a Python object, which the program keeps alive."""
        self.program.objects.append(item)
        return pointer_to(id(item))

    def _slot(self, slots: list[Slot], source: int, words: int = 1) -> Slot:
        slot = next((x for x in slots if x.source == source), None)
        if slot is None:
            first, *_ = (self.program.add_word() for _ in range(words))
            slots.append(slot := Slot(first, source))
        return slot

    def _pointer(self, slot: Slot) -> Scalar:
        return self.writer.value("convert", POINTER, self.read(slot.word, INT64))

    def _word(self, operand: Operand) -> int:
        if not isinstance(operand, Outside):
            raise Declined("one of its handles changes from trip to trip")
        return self._constant_word(operand.fact.value) if operand.word is None else operand.word

    def _constant_word(self, tensor: Any) -> int:
        if id(tensor) not in self._constant_words:
            self._constant_words[id(tensor)] = self.program.add_word(tensor)
        return self._constant_words[id(tensor)]

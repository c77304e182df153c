"""A lowered loop: its instructions, and the meaning of each word of the frame that it is called with.

The words stand for the loop's carried tensors, then its captured ones, then the program's `extras`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from tfless.backends.scalar.writer import Instruction
from tfless.ir.dtypes import DType

# Whatever the status, the frame's carried values and variables are as they were between two trips.
FINISHED = 0
PAUSED = 1
"""The turn's fuel is spent."""
ABANDONED = 2
"""The last trip met something that only the kernels can do, and must be undone and run by them."""

FUEL = 1 << 23
"""The work in one turn, counted in scalar ops: milliseconds of machine code. One trip may take double."""


@dataclass(slots=True)
class Slot:
    """Something that is reached through a tensor: the word that gets it, and the tensor's word."""

    word: int
    source: int
    written: bool = False
    dtype: DType | None = None
    """Of a vector's elements or a table's values, if the loop uses them."""
    key_dtype: DType | None = None


@dataclass
class Program:
    given: int
    """How many tensors the loop carries and captures."""
    extras: list[Any] = field(default_factory=list)
    """Constants, and None for the words that each turn fills in."""
    inputs: dict[int, DType] = field(default_factory=dict)
    outputs: dict[int, DType] = field(default_factory=dict)
    fuel_left: int = 0
    """The word that gets the fuel left after the last whole trip. That number names the next trip."""
    variables: list[Slot] = field(default_factory=list)
    """Each word holds the variable's value."""
    vectors: list[Slot] = field(default_factory=list)
    """Each has three words: an address, a length and a stride in bytes."""
    tables: list[Slot] = field(default_factory=list)
    maps: list[Slot] = field(default_factory=list)
    """Each word holds the address of a native object, here and for tables."""
    objects: list[Any] = field(default_factory=list)
    """Python objects whose addresses are in the instructions."""
    instructions: list[Instruction] = field(default_factory=list)
    ops: int = 0

    def add_word(self, constant: Any = None) -> int:
        self.extras.append(constant)
        return self.given + len(self.extras) - 1

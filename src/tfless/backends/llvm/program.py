"""A lowered loop: its LLVM text, and what goes in each word of the frame that it is called with."""

from __future__ import annotations

import enum
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tfless.ir.dtypes import DType


class Status(enum.IntEnum):
    """Whatever the status, the frame's carried values and variables are as they were between two trips."""

    FINISHED = 0
    PAUSED = 1
    """The turn's fuel is spent."""
    ABANDONED = 2
    """The last trip met something that only the kernels can do, and must be undone and run by them."""


FUEL = 1 << 23
"""The work in one turn, counted in scalar ops: a few milliseconds. One trip may take twice as much."""

FUEL_LEFT = 0
"""The word that gives the fuel left after the last whole trip. It also names the trip that follows."""


class Slot(NamedTuple):
    """Arguments are numbered through the loop's carried tensors, its captured ones, and `constants`."""

    word: int
    argument: int
    dtype: DType


@dataclass
class VariableSlot:
    word: int
    argument: int
    dtype: DType
    written: bool = False


@dataclass
class TableSlot:
    word: int
    argument: int
    keys: DType | None = None
    values: DType | None = None
    """The dtypes, as far as the loop's ops state them."""
    written: bool = False


@dataclass
class Program:
    text: str = ""
    words: int = FUEL_LEFT + 1
    ops: int = 0
    constants: list[Any] = field(default_factory=list)
    scalars: list[Slot] = field(default_factory=list)
    carried: list[Slot] = field(default_factory=list)
    """Those of the scalars that the loop changes."""
    vectors: list[Slot] = field(default_factory=list)
    """Each has two words: an address and a length."""
    variables: list[VariableSlot] = field(default_factory=list)
    tables: list[TableSlot] = field(default_factory=list)
    maps: list[Slot] = field(default_factory=list)
    objects: list[Any] = field(default_factory=list)
    """Python objects whose addresses are in the text."""

    def reserve(self, count: int = 1) -> int:
        self.words += count
        return self.words - count

"""Writes one function as instructions: the few of LLVM's that a loop needs, with NumPy's dtypes as types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless.ir.dtypes import BOOL, FLOAT32, FLOAT64, INT64, DType, name_of

POINTER = np.dtype("V8")
_NUMBERS = {BOOL, FLOAT32, FLOAT64, *(np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8))}


class Declined(Exception):
    """The loop cannot be compiled. The message says why."""


def supported(dtype: DType) -> DType:
    if dtype not in _NUMBERS:
        raise Declined(f"it works on {name_of(dtype)}")
    return dtype


class Scalar(NamedTuple):
    """A register, which is assigned once, or a literal."""

    dtype: DType
    register: int | None
    known: Any = None
    """The Python value of a literal."""


FRAME = Scalar(POINTER, 0)
"""The function's argument: an array of 64-bit words."""


class Cell(NamedTuple):
    """A place that may be assigned many times."""

    dtype: DType
    address: Scalar


class Instruction(NamedTuple):
    op: str
    result: Scalar | None
    operands: Sequence[Scalar] = ()
    detail: Any = None
    """The labels of a label, jump or branch; a cell's dtype; or the name of a relation or function."""


def literal(value: Any, dtype: DType = INT64) -> Scalar:
    return Scalar(dtype, None, supported(dtype).type(value).item())


def pointer_to(address: int) -> Scalar:
    return Scalar(POINTER, None, address)


class Writer:
    """The function takes `FRAME` and returns a status."""

    ABANDON = 0
    """The label to jump to where only a kernel can go on."""

    def __init__(self) -> None:
        self._entry: list[Instruction] = []
        self._body: list[Instruction] = []
        self._count = 0

    def instructions(self) -> list[Instruction]:
        return self._entry + self._body

    def fresh(self) -> int:
        """A number for a register or a label."""
        self._count += 1
        return self._count

    def value(
        self, op: str, dtype: DType, *operands: Scalar, detail: Any = None, at_entry: bool = False
    ) -> Scalar:
        result = Scalar(dtype, self.fresh())
        (self._entry if at_entry else self._body).append(Instruction(op, result, operands, detail))
        return result

    def start(self, label: int) -> None:
        self._body.append(Instruction("label", None, (), [label]))

    def jump(self, label: int) -> None:
        self._body.append(Instruction("jump", None, (), [label]))

    def fork(self, condition: Scalar, if_true: int, if_false: int) -> None:
        """A branch that the data decide, which a processor cannot predict."""
        self._body.append(Instruction("fork", None, [condition], [if_true, if_false]))

    def leave_if(self, condition: Scalar, label: int = ABANDON) -> None:
        self._body.append(Instruction("branch", None, [condition], [label, onward := self.fresh()]))
        self.start(onward)

    def leave_unless(self, condition: Scalar, label: int = ABANDON) -> None:
        self._body.append(Instruction("branch", None, [condition], [onward := self.fresh(), label]))
        self.start(onward)

    def finish(self, status: int) -> None:
        self._body.append(Instruction("ret", None, [literal(status)]))

    def cell(self, dtype: DType) -> Cell:
        """A local, whose address is only for `load` and `store`."""
        return Cell(dtype, self.value("cell", POINTER, detail=supported(dtype), at_entry=True))

    def scratch(self, words: int) -> Scalar:
        """Memory to share with a native function."""
        return self.value("scratch", POINTER, literal(words), at_entry=True)

    def word(self, index: int, dtype: DType, words: Scalar = FRAME) -> Cell:
        """A scalar at the start of a word."""
        return Cell(supported(dtype), self.value("offset", POINTER, words, literal(8 * index), at_entry=True))

    def load(self, cell: Cell) -> Scalar:
        return self.value("load", supported(cell.dtype), cell.address)

    def store(self, cell: Cell, x: Scalar) -> None:
        if x.dtype != cell.dtype:
            raise Declined(f"one of its values is both {name_of(x.dtype)} and {name_of(cell.dtype)}")
        self._body.append(Instruction("store", None, [x, cell.address]))

    def binary(self, op: str, x: Scalar, y: Any) -> Scalar:
        """`y` may be a number, here and below."""
        return self.value(op, x.dtype, x, _beside(x, y))

    def compare(self, relation: str, x: Scalar, y: Any) -> Scalar:
        """`relation` is eq, ne, lt, le, gt or ge. With a NaN, only ne holds."""
        return self.value("compare", BOOL, x, _beside(x, y), detail=relation)

    def select(self, condition: Scalar, x: Scalar, y: Any) -> Scalar:
        return self.value("select", x.dtype, condition, x, _beside(x, y))

    def math(self, name: str, *args: Scalar) -> Scalar:
        """A function of the C library, on floats."""
        return self.value("math", args[0].dtype, *args, detail=name)

    def call(self, address: int, *args: Scalar) -> Scalar:
        """A function of `tfless.native`, which takes int64s and pointers and gives an int64."""
        return self.value("call", INT64, pointer_to(address), *args)


def _beside(x: Scalar, y: Any) -> Scalar:
    if not isinstance(y, Scalar):
        return literal(y, x.dtype)
    if y.dtype != x.dtype:
        raise Declined(f"it mixes {name_of(x.dtype)} and {name_of(y.dtype)}")
    return y

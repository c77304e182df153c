"""Writes one LLVM function as text. Only numbers and made-up names get into it."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

import numpy as np

from tfless.ir.dtypes import BOOL, INT64, DType, name_of

_TYPES: dict[DType, str] = {
    BOOL: "i1",
    np.dtype(np.float32): "float",
    np.dtype(np.float64): "double",
    **{np.dtype(f"{sign}int{bits}"): f"i{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


class Declined(Exception):
    """The loop cannot be compiled. The message says why."""


def type_of(dtype: DType) -> str:
    if dtype not in _TYPES:
        raise Declined(f"it works on {name_of(dtype)}")
    return _TYPES[dtype]


class Scalar(NamedTuple):
    """A register or a literal. It prints with its type, as an operand does."""

    dtype: DType
    text: str
    known: Any = None
    """The Python value of a literal."""

    def __str__(self) -> str:
        return f"{type_of(self.dtype)} {self.text}"


class Cell(NamedTuple):
    """A local that may be assigned many times."""

    dtype: DType
    address: str


def literal(value: Any, dtype: DType = INT64) -> Scalar:
    type_of(dtype)
    number = dtype.type(value).item()
    text = "0x" + struct.pack(">d", number).hex() if dtype.kind == "f" else str(int(number))
    return Scalar(dtype, text, number)


class Writer:
    """The function takes `%frame`, an array of 64-bit words, and returns a status."""

    ABANDON = "abandon"
    """The block to jump to where only a kernel can go on."""

    def __init__(self) -> None:
        self.declarations: dict[str, None] = {}
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._count = 0

    def module(self) -> str:
        header = [*self.declarations, "define i64 @run(ptr noalias %frame) nounwind {"]
        return "\n".join([*header, *self._entry, *self._lines, "}", "!0 = !{}", ""])

    def fresh(self) -> str:
        self._count += 1
        return f"n{self._count}"

    def line(self, text: str) -> None:
        self._lines.append(f"  {text}")

    def register(self, instruction: str, *, at_entry: bool = False) -> str:
        name = f"%{self.fresh()}"
        (self._entry if at_entry else self._lines).append(f"  {name} = {instruction}")
        return name

    def value(self, dtype: DType, instruction: str) -> Scalar:
        return Scalar(dtype, self.register(instruction))

    def start(self, label: str) -> None:
        self._lines.append(f"{label}:")

    def jump(self, label: str) -> None:
        self.line(f"br label %{label}")

    def leave_if(self, condition: Scalar, label: str = ABANDON) -> None:
        onward = self.fresh()
        self.line(f"br {condition}, label %{label}, label %{onward}")
        self.start(onward)

    def leave_unless(self, condition: Scalar, label: str = ABANDON) -> None:
        self.leave_if(self.binary("xor", condition, True), label)

    def cell(self, dtype: DType) -> Cell:
        return Cell(
            dtype, self.register(f"alloca {'i8' if dtype == BOOL else type_of(dtype)}", at_entry=True)
        )

    def load(self, cell: Cell) -> Scalar:
        if cell.dtype == BOOL:
            byte = self.value(np.dtype(np.uint8), f"load i8, ptr {cell.address}")
            return self.compare("ne", byte, 0)
        return self.value(cell.dtype, f"load {type_of(cell.dtype)}, ptr {cell.address}, align 1")

    def store(self, cell: Cell, x: Scalar) -> None:
        if x.dtype != cell.dtype:
            raise Declined(f"one of its values is both {name_of(x.dtype)} and {name_of(cell.dtype)}")
        if x.dtype == BOOL:
            x = self.value(np.dtype(np.uint8), f"zext {x} to i8")
        self.line(f"store {x}, ptr {cell.address}")

    def word(self, index: int, dtype: DType, words: str = "%frame") -> Cell:
        """A scalar at the start of a word."""
        type_of(dtype)
        return Cell(dtype, self.register(f"getelementptr i64, ptr {words}, i64 {index}", at_entry=True))

    def binary(self, instruction: str, x: Scalar, y: Any) -> Scalar:
        """`y` may be a number, here and below."""
        return self.value(x.dtype, f"{instruction} {x}, {_beside(x, y).text}")

    def compare(self, relation: str, x: Scalar, y: Any) -> Scalar:
        """`relation` is eq, ne, lt, le, gt or ge. With a NaN, only ne holds."""
        if x.dtype.kind == "f":
            test = "fcmp une" if relation == "ne" else f"fcmp o{relation}"
        else:
            sign = "" if relation in ("eq", "ne") else "s" if x.dtype.kind == "i" else "u"
            test = f"icmp {sign}{relation}"
        return self.value(BOOL, f"{test} {x}, {_beside(x, y).text}")

    def select(self, condition: Scalar, x: Scalar, y: Any) -> Scalar:
        return self.value(x.dtype, f"select {condition}, {x}, {_beside(x, y)}, !unpredictable !0")

    def call(self, name: str, *args: Scalar) -> Scalar:
        """An intrinsic or a function of the C library, whose result has its first argument's type."""
        result = type_of(args[0].dtype)
        types = ", ".join(type_of(x.dtype) for x in args)
        self.declarations[f"declare {result} @{name}({types}) nounwind willreturn memory(none)"] = None
        return self.value(args[0].dtype, f"call {result} @{name}({', '.join(map(str, args))})")

    def call_address(self, address: int, *args: Scalar | str) -> Scalar:
        """A function of `tfless.native`, which gives an int64. A `str` argument is a pointer."""
        listed = ", ".join(f"ptr {x}" if isinstance(x, str) else str(x) for x in args)
        return self.value(INT64, f"call i64 inttoptr (i64 {address} to ptr)({listed})")


def _beside(x: Scalar, y: Any) -> Scalar:
    if not isinstance(y, Scalar):
        return literal(y, x.dtype)
    if y.dtype != x.dtype:
        raise Declined(f"it mixes {name_of(x.dtype)} and {name_of(y.dtype)}")
    return y

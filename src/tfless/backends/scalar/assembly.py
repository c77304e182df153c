"""Instructions as bytecode, which needs no LLVM and is ready at once.

A register has 64 bits. It holds an integer extended by its sign, and any float as a double, so an op on a
narrower dtype is the wide one and then a step that narrows the result.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence

from tfless.backends.scalar.writer import FRAME, Instruction, Scalar
from tfless.ir.dtypes import BOOL, FLOAT32, DType
from tfless.native.scalar.bytecode import CALL_ARGUMENTS, FUNCTIONS, OPCODES, Bytecode

_STAYS_IN_RANGE = {"and", "or", "xor", "ashr", "lshr", "sdiv", "srem", "udiv", "urem", "fneg", "frem"}
_LEAST_NORMAL_FLOAT32 = 2.0**-126


def assemble(instructions: Sequence[Instruction]) -> Bytecode:
    assembler = _Assembler()
    for instruction in instructions:
        assembler.add(instruction)
    return assembler.finish()


class _Assembler:
    def __init__(self) -> None:
        self._steps: list[tuple[str, int, int, int, int]] = []
        """An op, the register that it writes and those that it reads; or, in a jump, labels."""
        self._initial = [0]
        self._registers = {FRAME.register: 0}
        self._cells: set[int | None] = set()
        self._labels: dict[int, int] = {}

    def finish(self) -> Bytecode:
        steps = [
            (OPCODES[op], r, a, *((self._labels[b], self._labels[c]) if op == "branch" else (b, c)))
            for op, r, a, b, c in self._steps
        ]
        return Bytecode(steps, self._initial)

    def _reserve(self, *words: int) -> int:
        self._initial += words
        return len(self._initial) - len(words)

    def _register(self, x: Scalar) -> int:
        if x.register is None:
            bits = struct.unpack("Q", struct.pack("d", _as_double(x)))[0] if x.dtype.kind == "f" else x.known
            return self._reserve(bits % 2**64)
        if x.register not in self._registers:
            self._registers[x.register] = self._reserve(0)
        return self._registers[x.register]

    def _step(self, op: str, r: int, a: int, b: int = 0, c: int = 0) -> None:
        self._steps.append((op, r, a, b, c))

    def add(self, instruction: Instruction) -> None:
        op, result, operands, detail = instruction
        args = list(map(self._register, operands))
        if result is not None:
            self._compute(instruction, result, args)
        elif op == "label":
            self._labels[detail[0]] = len(self._steps)
        elif op == "ret":
            self._step("ret", 0, *args)
        elif op == "store" and operands[1].register in self._cells:
            self._step("move", args[1], args[0])
        elif op == "store":
            dtype = operands[0].dtype
            self._step("store_float" if dtype == FLOAT32 else f"store{dtype.itemsize}", 0, *args)
        else:
            self._step("branch", 0, args[0] if args else 0, detail[0], detail[-1])

    def _compute(self, instruction: Instruction, result: Scalar, args: list[int]) -> None:
        op, _, operands, detail = instruction
        r, dtype = self._register(result), result.dtype
        match op.removesuffix(" nsw"):
            case "cell":
                self._cells.add(result.register)
            case "scratch":
                self._step("address", r, self._reserve(*[0] * operands[0].known))
            case "offset":
                self._step("add", r, *args)
            case "load" if operands[0].register in self._cells:
                self._step("move", r, *args)
            case "load":
                self._step("load_float" if dtype == FLOAT32 else f"load{dtype.itemsize}", r, *args)
                self._narrow(r, dtype)
            case "select":
                self._step("select", r, *args)
            case "compare":
                self._compare(detail, operands[0].dtype, r, *args)
            case "convert":
                self._step(_conversion(operands[0].dtype, dtype), r, *args)
                self._narrow(r, dtype)
            case "math":
                self._step(f"math{len(args)}", r, args[0], args[-1], self._reserve(FUNCTIONS[detail]))
                self._narrow(r, dtype)
            case "call":
                first = self._reserve(*[0] * CALL_ARGUMENTS)
                for place, argument in zip(range(first, first + CALL_ARGUMENTS), args[1:]):
                    self._step("move", place, argument)
                self._step("call", r, args[0], first)
            case plain:
                self._step(plain, r, *args)
                if plain not in _STAYS_IN_RANGE:
                    self._narrow(r, dtype)

    def _compare(self, relation: str, dtype: DType, r: int, a: int, b: int) -> None:
        if relation in ("gt", "ge"):
            relation, a, b = relation.replace("g", "l"), b, a
        is_unsigned = dtype.kind == "u" and relation in ("lt", "le")
        self._step(("f" if dtype.kind == "f" else "u" if is_unsigned else "") + relation, r, a, b)

    def _narrow(self, r: int, dtype: DType) -> None:
        if dtype == BOOL:
            self._step("ne", r, r, self._reserve(0))
        elif dtype == FLOAT32:
            self._step("to_float", r, r)
        elif dtype.itemsize < 8 and dtype.kind == "i":
            self._step("extend", r, r, self._reserve(64 - 8 * dtype.itemsize))
        elif dtype.itemsize < 8:
            self._step("and", r, r, self._reserve(256**dtype.itemsize - 1))


def _as_double(x: Scalar) -> float:
    """A float32 denormal counts as zero, but as a double it would be an ordinary number."""
    is_denormal = x.dtype == FLOAT32 and abs(x.known) < _LEAST_NORMAL_FLOAT32
    return math.copysign(0.0, x.known) if is_denormal else x.known


def _conversion(source: DType, target: DType) -> str:
    if (source.kind == "f") == (target.kind == "f"):
        return "move"
    if source.kind == "f":
        return "fptosi" if target.kind == "i" else "fptoui"
    # By way of a double, a large integer would be rounded twice.
    return ("sito" if source.kind == "i" else "uito") + ("float" if target == FLOAT32 else "double")

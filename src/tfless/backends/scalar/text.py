"""Instructions as LLVM's text. Only numbers and made-up names get into it."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence

from tfless.backends.scalar.writer import FRAME, POINTER, Instruction, Scalar
from tfless.ir.dtypes import BOOL, FLOAT32, FLOAT64, DType

_TYPES = {BOOL: "i1", FLOAT32: "float", FLOAT64: "double", POINTER: "ptr"}
_INTRINSICS = {"fabs", "sqrt", "floor", "ceil", "rint", "trunc"}
_FLUSHES_DENORMALS = '"denormal-fp-math"="preserve-sign,preserve-sign"'
"""The code runs so, and LLVM must know when it folds constants."""


def module_text(instructions: Sequence[Instruction]) -> str:
    """A module with the function `run`."""
    declarations = dict.fromkeys(
        f"declare {_function(x)}({', '.join(_type(arg.dtype) for arg in x.operands)})"
        " nounwind willreturn memory(none)"
        for x in instructions
        if x.op == "math"
    )
    header = f"define i64 @run(ptr noalias {_name(FRAME)}) nounwind {_FLUSHES_DENORMALS} {{"
    lines = (line for number, x in enumerate(instructions) for line in _lines(x, f"%byte{number}"))
    return "\n".join([*declarations, header, *lines, "}", "!0 = !{}", ""])


def _type(dtype: DType) -> str:
    return _TYPES.get(dtype) or f"i{8 * dtype.itemsize}"


def _name(x: Scalar) -> str:
    if x.register is not None:
        return f"%n{x.register}"
    if x.dtype == POINTER:
        return f"inttoptr (i64 {x.known} to ptr)"
    return "0x" + struct.pack(">d", x.known).hex() if x.dtype.kind == "f" else str(int(x.known))


def _typed(*operands: Scalar) -> str:
    return ", ".join(f"{_type(x.dtype)} {_name(x)}" for x in operands)


def _function(instruction: Instruction) -> str:
    name, dtype = instruction.detail, instruction.operands[0].dtype
    if name in _INTRINSICS:
        return f"{_type(dtype)} @llvm.{name}.f{8 * dtype.itemsize}"
    suffix = "f" if dtype == FLOAT32 else ""
    return f"{_type(dtype)} @{name}{suffix}"


def _lines(instruction: Instruction, byte: str) -> Iterator[str]:
    """The LLVM text of one instruction. In memory, a bool is a byte."""
    op, result, operands, detail = instruction
    if result is not None and op == "load" and result.dtype == BOOL:
        yield f"{byte} = load i8, {_typed(*operands)}"
        yield f"{_name(result)} = icmp ne i8 {byte}, 0"
    elif result is not None:
        yield f"{_name(result)} = {_expression(instruction, result.dtype)}"
    elif op == "store" and operands[0].dtype == BOOL:
        yield f"{byte} = zext {_typed(operands[0])} to i8"
        yield f"store i8 {byte}, {_typed(operands[1])}"
    elif op in ("store", "ret"):
        yield f"{op} {_typed(*operands)}"
    elif op == "label":
        yield f"b{detail[0]}:"
    else:
        parts = [*map(_typed, operands), *(f"label %b{label}" for label in detail)]
        if op == "fork":
            parts.append("!unpredictable !0")
        yield f"br {', '.join(parts)}"


def _expression(instruction: Instruction, dtype: DType) -> str:
    op, _, operands, detail = instruction
    match op:
        case "cell":
            return f"alloca {'i8' if detail == BOOL else _type(detail)}"
        case "scratch":
            return f"alloca i64, {_typed(*operands)}"
        case "offset":
            return f"getelementptr i8, {_typed(*operands)}"
        case "load":
            return f"load {_type(dtype)}, {_typed(*operands)}, align 1"
        case "select":
            return f"select {_typed(*operands)}, !unpredictable !0"
        case "math":
            return f"call {_function(instruction)}({_typed(*operands)})"
        case "call":
            return f"call i64 {_name(operands[0])}({_typed(*operands[1:])})"
        case "convert":
            return f"{_conversion(operands[0].dtype, dtype)} {_typed(*operands)} to {_type(dtype)}"
        case "compare":
            op = _comparison(detail, operands[0].dtype)
    return ", ".join([f"{op} {_typed(operands[0])}", *map(_name, operands[1:])])


def _comparison(relation: str, dtype: DType) -> str:
    if dtype.kind == "f":
        return "fcmp une" if relation == "ne" else f"fcmp o{relation}"
    return f"icmp {'' if relation in ('eq', 'ne') else 's' if dtype.kind == 'i' else 'u'}{relation}"


def _conversion(source: DType, target: DType) -> str:
    widens = target.itemsize > source.itemsize or source == BOOL
    if target == POINTER:
        return "inttoptr"
    if _type(source) == _type(target):
        return "bitcast"
    if source.kind == "f":
        return {"i": "fptosi", "u": "fptoui", "f": "fpext" if widens else "fptrunc"}[target.kind]
    if target.kind == "f":
        return "sitofp" if source.kind == "i" else "uitofp"
    return "trunc" if not widens else "sext" if source.kind == "i" else "zext"

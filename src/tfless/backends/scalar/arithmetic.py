"""Element-wise ops on scalars.

Where a kernel raises, or its answer depends on the processor, the trip is abandoned to the kernels.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, TypeAlias

import numpy as np

from tfless.backends.scalar.writer import Scalar, Writer, literal, supported
from tfless.ir.dtypes import BOOL, FLOAT64, DType

Rule: TypeAlias = Callable[..., Scalar]
"""Takes the writer and a `Scalar` for each input."""

RULES: dict[tuple[str, str], Rule] = {}
"""By op and by the NumPy kind of the last input."""

LIBRARY_OPS = (
    "Exp", "Expm1", "Log", "Log1p", "Sin", "Cos", "Tan", "Asin", "Acos", "Atan", "Atan2", "Sinh", "Cosh",
    "Tanh", "Pow",
)  # fmt: skip
"""On floats, these call the C function of the same name."""

_ANY, _NUMBERS, _INTEGERS, _FLOATS = "biuf", "iuf", "iu", "f"


def _define(ops: str, kinds: str, rule: Rule) -> None:
    RULES.update({(op, kind): rule for op in ops.split() for kind in kinds})


def _instruction(name: str, w: Writer, x: Scalar, y: Any) -> Scalar:
    return w.binary(f"f{name}" if x.dtype.kind == "f" else name, x, y)


add, subtract, multiply = (partial(_instruction, name) for name in ("add", "sub", "mul"))


def _math(name: str, w: Writer, *args: Scalar) -> Scalar:
    return w.math(name, *args)


def _negate(w: Writer, x: Scalar) -> Scalar:
    return w.value("fneg", x.dtype, x) if x.dtype.kind == "f" else w.binary("sub", literal(0, x.dtype), x)


def _is_nan(w: Writer, x: Scalar) -> Scalar:
    return w.compare("ne", x, x)


def _extreme(relation: str, w: Writer, x: Scalar, y: Any) -> Scalar:
    keeps_x = w.compare(relation, x, y)
    return w.select(w.binary("or", keeps_x, _is_nan(w, x)), x, y)


maximum, minimum = partial(_extreme, "gt"), partial(_extreme, "lt")


def _sign(w: Writer, x: Scalar) -> Scalar:
    sign = w.select(_is_nan(w, x), x, 0)
    if x.dtype.kind != "u":
        sign = w.select(w.compare("lt", x, 0), literal(-1, x.dtype), sign)
    return w.select(w.compare("gt", x, 0), literal(1, x.dtype), sign)


def _truncating(operation: str, w: Writer, x: Scalar, y: Scalar) -> Scalar:
    if not _is_positive(y):
        w.leave_if(w.compare("eq", y, 0))
        if x.dtype.kind == "i":
            w.leave_if(w.binary("and", w.compare("eq", y, -1), w.compare("eq", x, np.iinfo(x.dtype).min)))
    return w.binary(("s" if x.dtype.kind == "i" else "u") + operation, x, y)


def _is_positive(y: Scalar) -> bool:
    return y.known is not None and y.known > 0


def _is_power_of_two(y: Scalar) -> bool:
    return _is_positive(y) and y.known.bit_count() == 1


def _rounded_up(w: Writer, remainder: Scalar, y: Scalar) -> Scalar:
    """Whether the truncating division that left `remainder` gave more than the floor."""
    if _is_positive(y):
        return w.compare("lt", remainder, 0)
    signs_differ = w.binary("xor", w.compare("lt", remainder, 0), w.compare("lt", y, 0))
    return w.binary("and", signs_differ, w.compare("ne", remainder, 0))


def _floor_divide(w: Writer, x: Scalar, y: Scalar) -> Scalar:
    if _is_power_of_two(y):
        return w.binary("ashr", x, y.known.bit_length() - 1)
    quotient = _truncating("div", w, x, y)
    return w.binary("sub", quotient, cast(w, _rounded_up(w, w.binary("srem", x, y), y), x.dtype))


def _floor_mod(w: Writer, x: Scalar, y: Scalar) -> Scalar:
    if _is_power_of_two(y):
        return w.binary("and", x, y.known - 1)
    remainder = _truncating("rem", w, x, y)
    return w.select(_rounded_up(w, remainder, y), w.binary("add", remainder, y), remainder)


def _floor_mod_floats(w: Writer, x: Scalar, y: Scalar) -> Scalar:
    remainder = w.binary("frem", x, y)
    return w.select(_rounded_up(w, remainder, y), w.binary("fadd", remainder, y), remainder)


def _integer_power(w: Writer, x: Scalar, y: Scalar) -> Scalar:
    w.leave_if(w.compare("lt", y, 0))
    result, base, exponent = (w.cell(x.dtype) for _ in range(3))
    for cell, start in ((result, literal(1, x.dtype)), (base, x), (exponent, y)):
        w.store(cell, start)
    again, done = w.fresh(), w.fresh()
    w.jump(again)
    w.start(again)
    factor, bits = w.load(base), w.load(exponent)
    w.leave_if(w.compare("eq", bits, 0), done)
    is_odd = w.compare("ne", w.binary("and", bits, 1), 0)
    w.store(result, w.binary("mul", w.load(result), w.select(is_odd, factor, 1)))
    w.store(base, w.binary("mul", factor, factor))
    w.store(exponent, w.binary("lshr", bits, 1))
    w.jump(again)
    w.start(done)
    return w.load(result)


def _shift(instruction: str, w: Writer, x: Scalar, y: Scalar) -> Scalar:
    return w.binary(instruction, x, minimum(w, maximum(w, y, 0), 8 * x.dtype.itemsize - 1))


def _divide(w: Writer, x: Scalar, y: Scalar) -> Scalar:
    return w.binary("fdiv", x, y)


def _reciprocal(w: Writer, x: Scalar) -> Scalar:
    return _divide(w, literal(1, x.dtype), x)


def _square(w: Writer, x: Scalar) -> Scalar:
    return multiply(w, x, x)


def cast(w: Writer, x: Scalar, dtype: DType) -> Scalar:
    if x.dtype == supported(dtype):
        return x
    if dtype == BOOL:
        return w.compare("ne", x, 0)
    if x.dtype.kind == "f" and dtype.kind != "f":
        whole, limits = cast(w, w.math("trunc", x), FLOAT64), np.iinfo(dtype)
        w.leave_unless(w.compare("ge", whole, float(limits.min)))
        w.leave_unless(w.compare("lt", whole, float(limits.max + 1)))
    return w.value("convert", dtype, x)


def _comparison(relation: str, w: Writer, x: Scalar, y: Scalar) -> Scalar:
    return w.compare(relation, x, y)


def _plain(instruction: str, w: Writer, x: Scalar, y: Scalar) -> Scalar:
    return w.binary(instruction, x, y)


for _op, _relation in {
    "Equal": "eq", "NotEqual": "ne", "Less": "lt", "LessEqual": "le", "Greater": "gt", "GreaterEqual": "ge",
}.items():  # fmt: skip
    _define(_op, _ANY, partial(_comparison, _relation))
for _op in LIBRARY_OPS:
    _define(_op, _FLOATS, partial(_math, _op.lower()))
for _op, _name in {
    "Abs": "fabs", "Sqrt": "sqrt", "Floor": "floor", "Ceil": "ceil", "Round Rint": "rint",
}.items():  # fmt: skip
    _define(_op, _FLOATS, partial(_math, _name))

_define("Add AddV2", _NUMBERS, add)
_define("AddN", _NUMBERS, lambda w, *terms: reduce(partial(add, w), terms))
_define("Sub", _NUMBERS, subtract)
_define("Mul", _NUMBERS, multiply)
_define("Neg", _NUMBERS, _negate)
_define("Sign", _NUMBERS, _sign)
_define("Square", _NUMBERS, _square)
_define("SquaredDifference", _NUMBERS, lambda w, x, y: _square(w, subtract(w, x, y)))
_define("Maximum", _NUMBERS, maximum)
_define("Minimum", _NUMBERS, minimum)
_define("Relu", _NUMBERS, lambda w, x: maximum(w, x, 0))
_define("ClipByValue", _NUMBERS, lambda w, x, low, high: maximum(w, minimum(w, x, high), low))
_define("Select SelectV2", _ANY, lambda w, condition, x, y: w.select(condition, x, y))
_define("ZerosLike", _ANY, lambda w, x: literal(0, x.dtype))
_define("OnesLike", _ANY, lambda w, x: literal(1, x.dtype))
_define("ToBool", _ANY, lambda w, x: cast(w, x, BOOL))

_define("LogicalAnd BitwiseAnd", "biu", partial(_plain, "and"))
_define("LogicalOr BitwiseOr", "biu", partial(_plain, "or"))
_define("BitwiseXor", _INTEGERS, partial(_plain, "xor"))
_define("LogicalNot Invert", "biu", lambda w, x: w.binary("xor", x, ~x.dtype.type(0)))
_define("LeftShift", _INTEGERS, partial(_shift, "shl"))
_define("RightShift", "i", partial(_shift, "ashr"))
_define("RightShift", "u", partial(_shift, "lshr"))

_define("Abs", _INTEGERS, lambda w, x: w.select(w.compare("lt", x, 0), _negate(w, x), x))
_define("Round", _INTEGERS, lambda w, x: x)
_define("Pow", _INTEGERS, _integer_power)
_define("Div RealDiv TruncateDiv", _INTEGERS, partial(_truncating, "div"))
_define("Mod TruncateMod", _INTEGERS, partial(_truncating, "rem"))
_define("FloorDiv", "u", partial(_truncating, "div"))
_define("FloorMod", "u", partial(_truncating, "rem"))
_define("FloorDiv", "i", _floor_divide)
_define("FloorMod", "i", _floor_mod)

_define("Div RealDiv", _FLOATS, _divide)
_define("DivNoNan", _FLOATS, lambda w, x, y: w.select(w.compare("ne", y, 0), _divide(w, x, y), 0))
_define("FloorDiv", _FLOATS, lambda w, x, y: w.math("floor", _divide(w, x, y)))
_define("TruncateDiv", _FLOATS, lambda w, x, y: w.math("trunc", _divide(w, x, y)))
_define("Mod TruncateMod", _FLOATS, partial(_plain, "frem"))
_define("FloorMod", _FLOATS, _floor_mod_floats)
_define("Reciprocal Inv", _FLOATS, _reciprocal)
_define("Rsqrt", _FLOATS, lambda w, x: _reciprocal(w, w.math("sqrt", x)))
_define("Sigmoid", _FLOATS, lambda w, x: _reciprocal(w, add(w, w.math("exp", _negate(w, x)), 1)))
_define("IsNan", _FLOATS, _is_nan)
_define("IsInf", _FLOATS, lambda w, x: w.compare("eq", w.math("fabs", x), np.inf))
_define("IsFinite", _FLOATS, lambda w, x: w.compare("lt", w.math("fabs", x), np.inf))

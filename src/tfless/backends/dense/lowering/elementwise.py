"""Lowerings of element-wise arithmetic, comparisons and casts."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from tfless.backends.dense.ir.arithmetic import (
    Operand,
    add,
    apply,
    cast,
    divide,
    equal,
    less,
    maximum,
    minimum,
    multiply,
    select,
    subtract,
)
from tfless.backends.dense.ir.moves import broadcast_to, require, require_shape, reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.boundary import computed_dtype, make_complex
from tfless.backends.dense.lowering.table import (
    COMPARABLE,
    COMPLEX,
    COSTLY,
    FLOATS,
    INTEGERS,
    MOVABLE,
    NUMBERS,
    lowering,
    move,
)
from tfless.ir.dtypes import FLOAT32, INT32, DType, name_of


def _function(name: str) -> Callable[..., Tensor]:
    return lambda *operands: apply(name, *operands)


for _op, _name in {"Add": "add", "AddV2": "add", "Sub": "subtract", "Mul": "multiply"}.items():
    lowering(_op, dtypes=NUMBERS)(_function(_name))
for _op, _name in {
    "BitwiseAnd": "bitwise_and",
    "BitwiseOr": "bitwise_or",
    "BitwiseXor": "bitwise_xor",
}.items():
    lowering(_op, dtypes=INTEGERS)(_function(_name))
for _op in ("Floor", "Ceil"):
    lowering(_op, exact=True)(_function(_op.lower()))
for _op in ("Sqrt", "Exp", "Expm1", "Log", "Log1p", "Sin", "Cos", "Sinh", "Cosh", "Tanh"):
    lowering(_op)(_function(_op.lower()))
for _op, _name in {
    "Sigmoid": "sigmoid", "Erf": "erf", "Erfc": "erfc", "Atan2": "arctan2", "Asinh": "arcsinh",
    "Acosh": "arccosh", "Atanh": "arctanh", "Lgamma": "lgamma", "Digamma": "digamma",
}.items():  # fmt: skip
    lowering(_op, gain=COSTLY)(_function(_name))

lowering("Maximum", "LogicalOr", dtypes=COMPARABLE, exact=True)(_function("maximum"))
lowering("Minimum", "LogicalAnd", dtypes=COMPARABLE, exact=True)(_function("minimum"))
lowering("LogicalNot")(lambda x: equal(x, False))
lowering("Invert", dtypes=INTEGERS)(lambda x: subtract(-1, x))
lowering("Less", dtypes=MOVABLE)(_function("less"))
lowering("LessEqual", dtypes=MOVABLE)(_function("less_equal"))
lowering("Greater", dtypes=MOVABLE)(lambda x, y: less(y, x))
lowering("GreaterEqual", dtypes=MOVABLE)(lambda x, y: apply("less_equal", y, x))
lowering("Equal", dtypes=MOVABLE)(_function("equal"))
lowering("NotEqual", dtypes=MOVABLE)(_function("not_equal"))
lowering("IsNan")(lambda x: apply("not_equal", x, x))
lowering("IsInf")(lambda x: equal(apply("absolute", x), math.inf))
lowering("IsFinite")(lambda x: less(apply("absolute", x), math.inf))
lowering("Reciprocal", "Inv")(lambda x: divide(1, x))
lowering("Rint", "Round", dtypes=NUMBERS, exact=True)(lambda x: apply("rint", x) if _is_float(x) else x)
lowering("Tan")(lambda x: divide(apply("sin", x), apply("cos", x)))
lowering("Atan")(lambda x: apply("arctan2", x, 1))
lowering("Asin")(lambda x: apply("arctan2", x, _other_side(x)))
lowering("Acos")(lambda x: apply("arctan2", _other_side(x), x))


def _is_float(x: Tensor) -> bool:
    return x.dtype == FLOAT32


def _other_side(x: Tensor) -> Tensor:
    """Of a right triangle whose longest side is 1."""
    return apply("sqrt", multiply(subtract(1, x), add(1, x)))


@lowering("Neg", dtypes=NUMBERS, exact=True)
def negative(x: Tensor) -> Tensor:
    return apply("negative", x) if _is_float(x) else subtract(0, x)


@lowering("Abs", dtypes=NUMBERS, exact=True)
def absolute(x: Tensor) -> Tensor:
    return apply("absolute", x) if _is_float(x) else maximum(x, negative(x))


@lowering("Sign", dtypes=NUMBERS, exact=True)
def sign(x: Tensor) -> Tensor:
    return select(less(0, x), 1, select(less(x, 0), -1, absolute(x)))


@lowering("Square", dtypes=NUMBERS)
def square(x: Tensor) -> Tensor:
    return multiply(x, x)


@lowering("SquaredDifference", dtypes=NUMBERS)
def squared_difference(x: Tensor, y: Tensor) -> Tensor:
    return square(subtract(x, y))


@lowering("Rsqrt")
def rsqrt(x: Tensor) -> Tensor:
    return divide(1, apply("sqrt", x))


@lowering("Erfinv", gain=COSTLY)
def inverse_erf(x: Tensor) -> Tensor:
    size = absolute(x)
    y = apply("inverse_erf", size, subtract(1, size))
    return select(equal(x, 0), x, select(less(x, 0), negative(y), y))


@lowering("Ndtri", gain=COSTLY)
def normal_quantile(p: Tensor) -> Tensor:
    centred = subtract(multiply(p, 2), 1)
    tail = multiply(minimum(p, subtract(1, p)), 2)
    y = multiply(apply("inverse_erf", absolute(centred), tail), math.sqrt(2))
    return select(less(centred, 0), negative(y), y)


@lowering("Pow", gain=COSTLY)
def power(x: Tensor, y: Tensor) -> Tensor:
    if y.rank == 0 and y.scalar in (2, 3):
        return square(x) if y.scalar == 2 else multiply(square(x), x)
    return apply("power", x, y)


def _division(
    on_integers: str, on_floats: Callable[[Tensor, Tensor], Tensor], x: Tensor, y: Tensor
) -> Tensor:
    return on_floats(x, y) if _is_float(x) else apply(on_integers, x, apply("nonzero", y))


def _truncate(x: Tensor) -> Tensor:
    return select(less(x, 0), apply("ceil", x), apply("floor", x))


def _floor_remainder(x: Tensor, y: Tensor) -> Tensor:
    rest = apply("fmod", x, y)
    has_other_sign = apply("not_equal", less(rest, 0), less(y, 0))
    return select(equal(rest, 0), rest, select(has_other_sign, add(rest, y), rest))


for _ops, _name, _on_floats in (
    (("Div", "RealDiv"), "divide", divide),
    (("Mod", "TruncateMod"), "fmod", _function("fmod")),
    (("FloorMod",), "remainder", _floor_remainder),
):
    lowering(*_ops, dtypes=NUMBERS, may_decline=True)(partial(_division, _name, _on_floats))

# A half's quotient is rounded before it is made whole, which these would skip.
_UNROUNDED = INTEGERS | {"float32"}
lowering("FloorDiv", dtypes=_UNROUNDED, may_decline=True)(
    partial(_division, "floor_divide", lambda x, y: apply("floor", divide(x, y)))
)
lowering("TruncateDiv", dtypes=_UNROUNDED, may_decline=True)(
    partial(_division, "divide", lambda x, y: _truncate(divide(x, y)))
)


def _zero_where_zero(gate: Tensor, result: Tensor) -> Tensor:
    return select(equal(gate, 0), 0, result)


lowering("DivNoNan", gain=COSTLY)(lambda x, y: _zero_where_zero(y, divide(x, y)))
lowering("MulNoNan", gain=COSTLY)(lambda x, y: _zero_where_zero(y, multiply(x, y)))
lowering("Xdivy", gain=COSTLY)(lambda x, y: select(equal(x, 0), x, divide(x, y)))
lowering("Xlogy", gain=COSTLY)(lambda x, y: select(equal(x, 0), x, multiply(x, apply("log", y))))
lowering("Xlog1py", gain=COSTLY)(lambda x, y: select(equal(x, 0), x, multiply(x, apply("log1p", y))))


@lowering("AddN", "AccumulateNV2", dtypes=NUMBERS)
def add_n(terms: list[Tensor]) -> Tensor:
    for term in terms:
        require_shape(term, terms[0].shape)
    return reduce(add, terms)


@lowering("ClipByValue", dtypes=NUMBERS, exact=True)
def clip_by_value(x: Tensor, low: Tensor, high: Tensor) -> Tensor:
    for limit in (low, high):
        if limit.rank:
            require_shape(limit, x.shape)
    return maximum(minimum(x, high), low)


@move("Select")
def select_rows(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    require_shape(y, x.shape)
    if condition.rank:
        require_shape(condition, x.shape[: condition.rank])
    return select_broadcast(reshape(condition, condition.shape + (1,) * (x.rank - condition.rank)), x, y)


@move("SelectV2")
def select_broadcast(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    chosen = select(condition, x, y)
    if condition.scalar is None or chosen.is_known:
        return chosen
    return broadcast_to(x if condition.scalar else y, chosen.shape)


@lowering("Cast", dtypes=MOVABLE | COMPLEX)
def cast_to(x: Tensor, *, DstT: DType, Truncate: bool) -> Tensor:
    target = name_of(DstT)
    if x.op == "complex":
        x = x.inputs[0]
    if target == "complex64":
        return make_complex(cast(x, FLOAT32), None)
    require(not (Truncate and target in FLOATS), "a truncating cast has no lowering")
    if target not in COMPARABLE and x.dtype != DstT:
        x = _wrapped(cast(x, INT32), DstT)
    return cast(x, computed_dtype(DstT))


def _wrapped(x: Tensor, dtype: DType) -> Tensor:
    """With only the low bits that a short integer has."""
    limits = np.iinfo(dtype)
    return add(apply("bitwise_and", subtract(x, limits.min), limits.max - limits.min), limits.min)


def _gradient(formula: Callable[[Tensor, Tensor], Operand], y: Tensor, dy: Tensor) -> Operand:
    """From the forward op's output `y` and the incoming `dy`."""
    require_shape(dy, y.shape)
    return formula(y, dy)


for _ops, _formula in (
    (("SigmoidGrad",), lambda y, dy: multiply(dy, multiply(y, subtract(1, y)))),
    (("TanhGrad",), lambda y, dy: multiply(dy, subtract(1, square(y)))),
    (("SqrtGrad",), lambda y, dy: _zero_where_zero(dy, divide(multiply(dy, 0.5), y))),
    (
        ("RsqrtGrad",),
        lambda y, dy: _zero_where_zero(dy, multiply(multiply(multiply(dy, y), -0.5), square(y))),
    ),
    (("ReciprocalGrad", "InvGrad"), lambda y, dy: _zero_where_zero(dy, multiply(negative(dy), square(y)))),
):
    lowering(*_ops, gain=COSTLY)(partial(_gradient, _formula))

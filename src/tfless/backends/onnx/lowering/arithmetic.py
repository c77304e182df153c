"""Element-wise ops."""

from __future__ import annotations

import operator
from functools import partial
from functools import reduce as fold

import numpy as np

from tfless.backends.onnx.lowering.table import DENSE, FLOATS, INTEGERS, NUMBERS, SINGLE, lowering
from tfless.backends.onnx.terms import (
    Require,
    Term,
    Unsupported,
    cast,
    constant,
    elementwise,
    equal,
    size_of,
    unsqueeze,
    where,
)
from tfless.ir.dtypes import BOOL, DType

for _dtypes, _ops in (
    (NUMBERS, "Abs Add AddV2:Add Greater GreaterEqual:GreaterOrEqual Less LessEqual:LessOrEqual Mul Neg Sub"),
    (FLOATS, "Ceil Cos Div Exp Floor Inv:Reciprocal IsInf IsNan:IsNaN Log RealDiv:Div Reciprocal"),
    (FLOATS, "Relu Rint:Round Round Sin Sqrt Tanh"),
    (SINGLE, "Elu Erf Erfc Selu Sigmoid Softplus Softsign"),
    (DENSE, "LogicalAnd:And LogicalNot:Not LogicalOr:Or"),
):
    for _op in _ops.split():
        lowering(_op.partition(":")[0], dtypes=_dtypes)(partial(elementwise, _op.rpartition(":")[2]))


def require_same_shape(a: Term, b: Term, require: Require) -> None:
    """For ops that broadcast in ONNX and not in TensorFlow."""
    for axis in range(a.rank):
        require(equal(size_of(a, axis), size_of(b, axis)))


@lowering("Equal", dtypes=NUMBERS | {BOOL})
def equal_to(x: Term, y: Term) -> Term:
    return equal(x, y)


@lowering("NotEqual", dtypes=NUMBERS | {BOOL})
def not_equal(x: Term, y: Term) -> Term:
    return ~equal(x, y)


# ONNX Runtime's Max and Min go wrong on large int64 values.
@lowering("Maximum", dtypes=NUMBERS)
def maximum(x: Term, y: Term) -> Term:
    return where(x < y, y, x) if x.dtype in INTEGERS else elementwise("Max", x, y)


@lowering("Minimum", dtypes=NUMBERS)
def minimum(x: Term, y: Term) -> Term:
    return where(y < x, y, x) if x.dtype in INTEGERS else elementwise("Min", x, y)


@lowering("ClipByValue", dtypes=NUMBERS)
def clip_by_value(x: Term, low: Term, high: Term) -> Term:
    if low.rank or high.rank or low.value is None or high.value is None or not low.value <= high.value:
        raise Unsupported("the bounds are not constant scalars in order")
    return maximum(minimum(x, high), low) if x.dtype in INTEGERS else elementwise("Clip", x, low, high)


@lowering("Relu6", dtypes=FLOATS)
def relu6(x: Term) -> Term:
    return elementwise("Clip", x, 0, 6)


@lowering("LeakyRelu", dtypes=SINGLE)
def leaky_relu(x: Term, *, alpha: float) -> Term:
    return elementwise("LeakyRelu", x, alpha=float(alpha))


@lowering("Pow", dtypes=FLOATS)
def power(x: Term, y: Term, *, require: Require) -> Term:
    if y.value is None or (y.value == 0.5).any():
        # NumPy's inner loop takes a square root, which differs at -inf.
        require(~equal(x, -np.inf))
    return elementwise("Pow", x, y)


@lowering("Square", dtypes=NUMBERS)
def square(x: Term) -> Term:
    return x * x


@lowering("SquaredDifference", dtypes=NUMBERS)
def squared_difference(x: Term, y: Term) -> Term:
    return square(x - y)


@lowering("Rsqrt", dtypes=FLOATS)
def rsqrt(x: Term) -> Term:
    return elementwise("Reciprocal", elementwise("Sqrt", x))


@lowering("Log1p", dtypes=FLOATS)
def log1p(x: Term) -> Term:
    """The ratio undoes the rounding of 1 + x. It is 1 for a large x, which is capped to keep it finite."""
    capped = elementwise("Min", x, 1e20)
    rounded = (capped + 1) - 1
    return where(equal(rounded, 0), x, elementwise("Log", x + 1) * (capped / rounded))


@lowering("Sign", dtypes=NUMBERS)
def sign(x: Term) -> Term:
    signs = elementwise("Sign", x)
    return signs if x.dtype in INTEGERS else where(elementwise("IsNaN", x), x, signs)


@lowering("IsFinite", dtypes=FLOATS)
def finite(x: Term) -> Term:
    return elementwise("Abs", x) < np.inf


@lowering("DivNoNan", dtypes=FLOATS)
def div_no_nan(x: Term, y: Term) -> Term:
    return where(equal(y, 0), 0, x / y)


@lowering("MulNoNan", dtypes=FLOATS)
def mul_no_nan(x: Term, y: Term) -> Term:
    return where(equal(y, 0), 0, x * y)


@lowering("FloorMod", dtypes=INTEGERS)
def floor_mod(x: Term, y: Term, *, require: Require) -> Term:
    return elementwise("Mod", x, _divisor(y, require))


@lowering("FloorDiv", dtypes=INTEGERS)
def floor_div(x: Term, y: Term, *, require: Require) -> Term:
    y = _divisor(y, require)
    truncated = x / y
    return truncated - cast(x < truncated * y, x.dtype)


def _divisor(y: Term, require: Require) -> Term:
    """A run goes on after a requirement fails, and dividing by 0 or -1 can end the process."""
    positive = y > 0
    require(positive)
    return where(positive, y, 1)


@lowering("AddN", dtypes=NUMBERS)
def add_n(inputs: list[Term], *, require: Require) -> Term:
    for other in inputs[1:]:
        require_same_shape(inputs[0], other, require)
    return fold(operator.add, inputs)


@lowering("BiasAdd", dtypes=NUMBERS)
def bias_add(x: Term, bias: Term, *, data_format: str, require: Require) -> Term:
    axis = 1 if data_format == "NCHW" else x.rank - 1
    require(equal(size_of(x, axis), size_of(bias, 0)))
    return x + unsqueeze(bias, range(1, x.rank - axis))


@lowering("SelectV2")
def select_v2(condition: Term, x: Term, y: Term) -> Term:
    return where(condition, x, y)


@lowering("Select")
def select(condition: Term, x: Term, y: Term, *, require: Require) -> Term:
    require_same_shape(x, y, require)
    require_same_shape(condition, x, require)
    return where(unsqueeze(condition, range(condition.rank, x.rank)), x, y)


@lowering("Cast")
def cast_to(x: Term, *, DstT: DType, Truncate: bool, require: Require) -> Term:
    if Truncate and DstT in FLOATS:
        raise Unsupported("ONNX rounds where this truncates")
    if x.dtype in FLOATS and DstT.kind in "iu":
        # What lies out of range converts differently from one instruction set to the next.
        limits = np.iinfo(DstT)
        require((x > constant(limits.min - 1.0, x.dtype)) & (x < constant(limits.max + 1.0, x.dtype)))
    return cast(x, DstT)

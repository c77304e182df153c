"""Element-wise functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless.builder.loops import while_loop
from tfless.builder.operands import Output
from tfless.ir.dtypes import BOOL, FLOAT32, FLOAT64, INT32, STRING, DType, as_dtype, is_float
from tfless.keras.operations.operands import axes_of, cast, op, reshape, scope_of, sizes_of, tensor, where
from tfless.keras.operations.promotion import as_float, promote, promote_weakly
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function


def _of_floats(name: str, x: Output) -> Output:
    return op(name, as_float(x))


def _weakly_promoted(name: str, x1: Any, x2: Any) -> Output:
    return op(name, *promote_weakly(x1, x2))


def _promoted(name: str, x1: Any, x2: Any) -> Output:
    return op(name, *promote(x1, x2))


def _of_two_floats(name: str, x1: Any, x2: Any) -> Output:
    return op(name, *_floats(x1, x2))


def _of_booleans(name: str, *values: Any) -> Output:
    return op(name, *(cast(tensor(x, values), BOOL) for x in values))


def _floats(x1: Any, x2: Any) -> list[Output]:
    return [as_float(x) for x in promote(x1, x2)]


def _same(names: str) -> dict[str, str]:
    return {name: name for name in names.split()}


# For each way to convert the arguments: the ops, by Keras's names.
_SINGLE_OPS: dict[Callable[..., Output], dict[str, str]] = {
    op: _same("Sign")
    | {"Negative": "Neg", "BitwiseInvert": "Invert", "BitwiseNot": "Invert"}
    | {"Copy": "Identity", "StopGradient": "StopGradient"},
    _of_floats: _same("Ceil Cos Cosh Erf Erfc Erfinv Exp Expm1 Floor Lgamma Log Log1p Reciprocal Rsqrt")
    | _same("Sin Sinh Sqrt Tan Tanh")
    | {f"Arc{name}": f"A{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")}
    | {"Fabs": "Abs"},
    _weakly_promoted: _same("Maximum Minimum")
    | {"Subtract": "Sub", "Multiply": "Mul", "Power": "Pow", "FloorDivide": "FloorDiv"}
    | dict.fromkeys(["LeftShift", "BitwiseLeftShift"], "LeftShift")
    | dict.fromkeys(["RightShift", "BitwiseRightShift"], "RightShift"),
    _promoted: _same("Equal NotEqual Greater GreaterEqual Less LessEqual BitwiseAnd BitwiseOr BitwiseXor")
    | {"Mod": "FloorMod", "Fmod": "TruncateMod"},
    _of_two_floats: {"Arctan2": "Atan2", "FloatPower": "Pow", "Nextafter": "NextAfter", "Gammainc": "Igamma"},
    _of_booleans: _same("LogicalAnd LogicalNot LogicalOr") | {"LogicalXor": "NotEqual"},
}
for _convert, _ops in _SINGLE_OPS.items():
    KERAS_OPS.update({name: partial(_convert, op_name) for name, op_name in _ops.items()})


@keras_op("Add")
def add(x1: Any, x2: Any) -> Output:
    x1, x2 = promote_weakly(x1, x2)
    return x1 + x2


@keras_op("Divide", "TrueDivide")
def divide(x1: Any, x2: Any) -> Output:
    return op("RealDiv", *map(as_float, promote_weakly(x1, x2)))


@keras_op("DivideNoNan")
def divide_no_nan(x1: Any, x2: Any) -> Output:
    return op("DivNoNan", *map(as_float, promote_weakly(x1, x2)))


@keras_op("Abs", "Absolute")
@tf_function("math.abs")
def absolute(x: Output) -> Output:
    return x if x.dtype.kind in "ub" else abs(x)


@keras_op("Square")
def square(x: Output) -> Output:
    return op("Square", cast(x, INT32) if x.dtype == BOOL else x)


@keras_op("Cast", "Array")
@tf_function("cast")
def to_dtype(x: Any, dtype: Any = None) -> Output:
    return cast(tensor(x, x), dtype)


@keras_op("ConvertToTensor")
def convert_to_tensor(x: Any, dtype: Any = None, sparse: Any = None, ragged: Any = None) -> Output:
    return to_dtype(x, dtype)


@tf_function("convert_to_tensor", v1=True)
def tf_convert_to_tensor(value: Any, dtype: Any = None, dtype_hint: Any = None) -> Output:
    return to_dtype(value, dtype)


def limits_of(dtype: DType) -> tuple[Any, Any]:
    """The least and the greatest finite number."""
    if not is_float(dtype):
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    greatest = float(np.nextafter(np.array(np.inf, dtype), np.array(0, dtype)))
    return -greatest, greatest


@keras_op("SaturateCast")
@tf_function("dtypes.saturate_cast")
def saturate_cast(x: Output, dtype: Any) -> Output:
    own, wanted = limits_of(x.dtype), limits_of(as_dtype(dtype))
    low, high = np.array([max(own[0], wanted[0]), min(own[1], wanted[1])], object).astype(x.dtype)
    if is_float(x.dtype) and float(high) > wanted[1]:
        high = np.nextafter(high, low)
    return cast(clip(x, low, high), dtype)


@keras_op("View")
def view(x: Output, dtype: Any = None) -> Output:
    wanted = as_dtype(dtype or x.dtype)
    if wanted.itemsize == x.dtype.itemsize:
        return op("Bitcast", x, type=wanted)
    *outer, last = sizes_of(x)
    length = last * x.dtype.itemsize // wanted.itemsize
    if wanted.itemsize > x.dtype.itemsize:
        x = reshape(x, [*outer, length, wanted.itemsize // x.dtype.itemsize])
    return reshape(op("Bitcast", x, type=wanted), [*outer, length])


@keras_op("Clip")
def clip(x: Output, x_min: Any, x_max: Any) -> Output:
    return op("Maximum", op("Minimum", cast(x, INT32) if x.dtype == BOOL else x, x_max), x_min)


@tf_function("clip_by_value")
def clip_by_value(x: Output, clip_value_min: Any, clip_value_max: Any) -> Output:
    return clip(x, clip_value_min, clip_value_max)


@keras_op("Round")
def round_to(x: Output, decimals: int = 0) -> Output:
    if decimals == 0 or (decimals > 0 and not is_float(x.dtype)):
        return op("Round", x)
    factor = 10.0**decimals
    return cast(op("Round", (x if is_float(x.dtype) else cast(x, FLOAT32)) * factor) / factor, x.dtype)


@keras_op("Trunc")
def truncate(x: Output) -> Output:
    return where(x < 0, op("Ceil", x), op("Floor", x)) if is_float(x.dtype) else x


KERAS_OPS.update(
    Exp2=lambda x: 2.0 ** as_float(x),
    Log2=lambda x: _of_floats("Log", x) / math.log(2),
    Log10=lambda x: _of_floats("Log", x) / math.log(10),
    Deg2rad=lambda x: as_float(x) * (math.pi / 180),
    Rad2deg=lambda x: as_float(x) * (180 / math.pi),
    Cbrt=lambda x: _of_floats("Sign", x) * _of_floats("Abs", x) ** (1 / 3),
    I0=lambda x: _of_floats("BesselI0e", x) * op("Exp", _of_floats("Abs", x)),
    Isneginf=lambda x: op("Equal", as_float(x), -math.inf),
    Isposinf=lambda x: op("Equal", as_float(x), math.inf),
    Isfinite=partial(_of_floats, "IsFinite"),
    Isinf=partial(_of_floats, "IsInf"),
    Isnan=partial(_of_floats, "IsNan"),
)


@keras_op("Sinc")
def sinc(x: Output) -> Output:
    angle = as_float(x) * math.pi
    return where(op("Equal", angle, 0), 1, op("Sin", angle) / angle)


@keras_op("Signbit")
def sign_bit(x: Output) -> Output:
    return op("Bitcast", cast(x, FLOAT32), type=INT32) < 0


@keras_op("Copysign")
def copy_sign(x1: Any, x2: Any) -> Output:
    x1, x2 = _floats(x1, x2)
    return where(sign_bit(x2), -abs(x1), abs(x1))


@keras_op("Heaviside")
def heaviside(x1: Any, x2: Any) -> Output:
    x1, x2 = _floats(x1, x2)
    return where(op("Equal", x1, 0), x2, where(x1 < 0, 0, op("Sign", x1)))


@keras_op("Hypot")
def hypot(x1: Any, x2: Any) -> Output:
    a, b = (abs(x) for x in _floats(x1, x2))
    greater = op("Maximum", a, b)
    ratio = op("DivNoNan", op("Minimum", a, b), greater)
    return where(op("IsInf", a) | op("IsInf", b), math.inf, greater * op("Sqrt", 1 + ratio * ratio))


@keras_op("Ldexp")
def ldexp(x1: Any, x2: Any) -> Output:
    fraction = as_float(tensor(x1, x2))
    scaled = fraction * 2.0 ** cast(tensor(x2, x1), fraction.dtype)
    return where(op("Equal", fraction, 0) | op("IsInf", fraction), fraction, scaled)


def _log_add_exp(log_base: float, x1: Any, x2: Any) -> Output:
    x1, x2 = _floats(x1, x2)
    gap = where(op("Equal", x1, x2), 0, abs(x1 - x2))
    return op("Maximum", x1, x2) + op("Log1p", op("Exp", gap * -log_base)) / log_base


def _ignoring_nan(name: str, x1: Any, x2: Any) -> Output:
    x1, x2 = promote_weakly(x1, x2)
    return where(is_nan(x1), x2, where(is_nan(x2), x1, op(name, x1, x2)))


KERAS_OPS.update(
    Logaddexp=partial(_log_add_exp, 1.0),
    Logaddexp2=partial(_log_add_exp, math.log(2)),
    Fmax=partial(_ignoring_nan, "Maximum"),
    Fmin=partial(_ignoring_nan, "Minimum"),
)


def is_nan(x: Output) -> Output:
    return _of_floats("IsNan", x)


@keras_op("NanToNum")
def nan_to_num(x: Output, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Output:
    if not is_float(x.dtype):
        return x
    low, high = limits_of(x.dtype)
    x = where(is_nan(x), nan, x)
    x = where(op("Equal", x, math.inf), high if posinf is None else posinf, x)
    return where(op("Equal", x, -math.inf), low if neginf is None else neginf, x)


@keras_op("Isclose")
def is_close(x1: Any, x2: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Output:
    x1, x2 = promote(x1, x2)
    close = op("Equal", x1, x2)
    if not is_float(x1.dtype):
        return close
    close |= op("IsFinite", x1) & op("IsFinite", x2) & (abs(x1 - x2) <= atol + rtol * abs(x2))
    return close | (is_nan(x1) & is_nan(x2)) if equal_nan else close


@keras_op("Gcd")
def greatest_common_divisor(x1: Any, x2: Any) -> Output:
    def euclid(a: Output, b: Output) -> list[Output]:
        done = op("Equal", b, 0)
        return [where(done, a, b), a % where(done, 1, b)]

    def unfinished(a: Output, b: Output) -> Output:
        return op("Any", op("NotEqual", b, 0), axes_of(b, None))

    a, b = map(absolute, promote(x1, x2))
    broadcast = [a + op("ZerosLike", b), b + op("ZerosLike", a)]
    return while_loop(scope_of(a), unfinished, euclid, broadcast)[0]


@keras_op("Lcm")
def least_common_multiple(x1: Any, x2: Any) -> Output:
    a, b = map(absolute, promote(x1, x2))
    return a * (b // op("Maximum", greatest_common_divisor(a, b), 1))


@keras_op("Select")
def select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Output:
    beside = [condlist, choicelist]
    result, *choices = promote_weakly(default, *(tensor(x, beside) for x in choicelist))
    for condition, choice in reversed(list(zip(condlist, choices))):
        result = where(tensor(condition, beside), choice, result)
    return result


def _part(name: str, x: Output) -> Output:
    return op(name, x, Tout=np.finfo(x.dtype).dtype)


@keras_op("Real")
@tf_function("math.real")
def real(x: Output) -> Output:
    return _part("Real", x) if x.dtype.kind == "c" else x


@keras_op("Imag")
@tf_function("math.imag")
def imaginary(x: Output) -> Output:
    return _part("Imag", x) if x.dtype.kind == "c" else op("ZerosLike", x)


@keras_op("Angle")
@tf_function("math.angle")
def angle(x: Output) -> Output:
    if x.dtype.kind == "c":
        return _part("Angle", x)
    x = x if is_float(x.dtype) else cast(x, FLOAT32)
    return cast(x < 0, x.dtype) * math.pi


@keras_op("Conj", "Conjugate")
@tf_function("math.conj")
def conjugate(x: Output) -> Output:
    return op("Conj", x) if x.dtype.kind == "c" else x


@keras_op("Isreal")
def is_real(x: Output) -> Output:
    return op("Equal", imaginary(as_float(x)), 0)


@tf_function("dtypes.complex")
def to_complex(real: Any, imag: Any) -> Output:
    real, imag = promote_weakly(real, imag)
    return op("Complex", real, imag, Tout=np.complex128 if real.dtype == FLOAT64 else np.complex64)


KERAS_OPS.update(
    Polar=lambda abs_, angle: to_complex(abs_ * op("Cos", angle), abs_ * op("Sin", angle)),
    ViewAsComplex=lambda x: to_complex(x[..., 0], x[..., 1]),
    ViewAsReal=lambda x: op("Pack", [real(x), imaginary(x)], axis=-1),
)


def _peers(x: Any, y: Any) -> tuple[Output, Output]:
    """TensorFlow gives a literal the dtype of the other operand."""
    dtype = tensor(x if isinstance(x, Output) else y, [x, y]).dtype
    return tensor(x, y, dtype), tensor(y, x, dtype)


@tf_function("math.add", "__operators__.add")
def tf_add(x: Any, y: Any) -> Output:
    x, y = _peers(x, y)
    return x + y


@tf_function("math.divide", "math.truediv")
def tf_divide(x: Any, y: Any) -> Output:
    x, y = _peers(x, y)
    return x / y


@tf_function("compat.v1.div")
def tf_divide_as_python_2(x: Any, y: Any) -> Output:
    x, y = _peers(x, y)
    return x // y if x.dtype.kind in "iu" else x / y


@tf_function("math.scalar_mul", v1=True)
def scale(scalar: Any, x: Output) -> Output:
    return op("Mul", scalar, x)


@tf_function("math.polyval")
def polynomial(coeffs: Sequence[Any], x: Output) -> Output:
    total = op("ZerosLike", x)
    for coefficient in coeffs:
        total = total * x + coefficient
    return total


@tf_function("strings.join")
def join_strings(inputs: Sequence[Any], separator: str = "") -> Output:
    return op("StringJoin", [tensor(x, inputs, STRING) for x in inputs], separator=separator)


TF_FUNCTIONS.update(
    {
        "math.erfcinv": lambda x: op("Ndtri", x * 0.5) * -math.sqrt(0.5),
        "math.logical_xor": lambda x, y: op("NotEqual", x, y),
        "math.reciprocal_no_nan": lambda x: op("DivNoNan", 1, x),
    }
)

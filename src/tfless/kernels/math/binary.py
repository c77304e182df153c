"""Element-wise ops of two or three tensors."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from tfless.errors import FailedPreconditionError, InternalError, InvalidArgumentError, OpError
from tfless.ir.dtypes import INT64, Array, DType
from tfless.kernels import checks
from tfless.kernels.array.values import boxed
from tfless.kernels.math.precision import in_float32
from tfless.kernels.registry import kernel, kernel_factory
from tfless.native.numeric.remainders import floor_mod

# On NumPy scalars, operators are ten times as fast as the ufuncs that they stand for.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "AddV2": operator.add,
    "Sub": operator.sub,
    "Mul": operator.mul,
    "Less": operator.lt,
    "LessEqual": operator.le,
    "Greater": operator.gt,
    "GreaterEqual": operator.ge,
    "LogicalAnd": operator.and_,
    "LogicalOr": operator.or_,
    "BitwiseAnd": operator.and_,
    "BitwiseOr": operator.or_,
    "BitwiseXor": operator.xor,
    "Maximum": np.maximum,
    "Minimum": np.minimum,
    "NextAfter": np.nextafter,
}
for _op, _function in _FUNCTIONS.items():
    kernel(_op)(_function)


@kernel("Pow")
def power(x: Array, y: Array) -> Array:
    # NumPy takes a square root for an exponent of one half, which is wrong for -inf and -0.0.
    if y.dtype.kind == "f" and ((y == 0.5).any() if y.ndim else y == 0.5):
        x = np.where((y == 0.5) & ((x == 0) | np.isinf(x)), abs(x), x)
    return np.power(x, y)


@kernel("Atan2")
def atan2(y: Array, x: Array) -> Array:
    # Multiplying flushes denormals. NumPy tells them from zeros by their bits, and then divides 0 by 0.
    return np.arctan2(y * 1, x * 1)


def _equality(compare: Callable[..., Any], if_incompatible: bool) -> Callable[..., Callable[..., Any]]:
    def lenient(x: Array, y: Array) -> Any:
        try:
            return compare(x, y)
        except ValueError:
            return np.bool_(if_incompatible)

    return lambda *, incompatible_shape_error: compare if incompatible_shape_error else lenient


kernel_factory("Equal")(_equality(operator.eq, False))
kernel_factory("NotEqual")(_equality(operator.ne, True))


@kernel("ApproximateEqual")
def approximate_equal(x: Array, y: Array, *, tolerance: float) -> Array:
    checks.check_same_shape(x, y, "x and y")
    return abs(x - y) < x.dtype.type(tolerance)


def _check_divisor(x: Array, y: Array, error: type[OpError] = InvalidArgumentError) -> None:
    if (np.count_nonzero(y) < y.size if y.ndim else not y) and x.size:
        raise error("integer division by zero")


def floor_divide_integers(x: Array, y: Array) -> Array:
    _check_divisor(x, y)
    return x // y


def truncate_divide_integers(x: Array, y: Array, error: type[OpError] = InvalidArgumentError) -> Array:
    _check_divisor(x, y, error)
    return (x - np.fmod(x, y)) // y


_MANY = 256
"""From this many elements, NumPy's SIMD division by a scalar pays for two more passes."""


def floor_mod_integers(x: Array, y: Array) -> Array:
    _check_divisor(x, y)
    if y.ndim or x.size < _MANY:
        return x % y
    divisor = y.item()
    if divisor > 0 and not divisor & (divisor - 1):
        return x & (divisor - 1)
    if x.dtype == INT64 and (remainders := floor_mod(x, divisor)) is not None:
        return remainders
    multiple = x // y
    multiple *= y
    return np.subtract(x, multiple, out=multiple)


def truncate_mod_integers(x: Array, y: Array, error: type[OpError] = InvalidArgumentError) -> Array:
    _check_divisor(x, y, error)
    return np.fmod(x, y)


def floor_mod_floats(x: Array, y: Array) -> Array:
    """Unlike `np.remainder`, this gives a zero the sign of `x`."""
    remainder = np.fmod(x, y)
    return np.where((remainder != 0) & ((remainder < 0) != (y < 0)), remainder + y, remainder)


def _by_kind(integers: Callable[..., Array], others: Callable[..., Array]) -> Callable[..., Any]:
    return lambda *, T: integers if T.kind in "iu" else others


kernel_factory("Div", "RealDiv")(_by_kind(truncate_divide_integers, operator.truediv))
kernel_factory("FloorDiv")(_by_kind(floor_divide_integers, lambda x, y: np.floor(x / y)))
kernel_factory("FloorMod")(_by_kind(floor_mod_integers, floor_mod_floats))
kernel_factory("Mod")(_by_kind(truncate_mod_integers, np.fmod))
# For these two, TensorFlow gives a division by zero another code.
kernel_factory("TruncateMod")(_by_kind(partial(truncate_mod_integers, error=InternalError), np.fmod))
kernel_factory("TruncateDiv")(
    _by_kind(partial(truncate_divide_integers, error=InternalError), lambda x, y: np.trunc(x / y))
)


def _zero_where_zero(gate: Array, result: Array) -> Array:
    return np.where(gate == 0, result.dtype.type(0), result)


def _zero_where_first_is(x: Array, result: Array) -> Array:
    """The zeros keep their signs."""
    return np.where(x == 0, x * 1, result)


kernel("DivNoNan")(lambda x, y: _zero_where_zero(y, x / y))
kernel("MulNoNan")(lambda x, y: _zero_where_zero(y, x * y))
kernel("Xdivy")(lambda x, y: _zero_where_first_is(x, x / y))
kernel("Xlogy")(in_float32(lambda x, y: _zero_where_first_is(x, x * np.log(y))))
kernel("Xlog1py")(in_float32(lambda x, y: _zero_where_first_is(x, x * np.log1p(y))))


@kernel("SquaredDifference")
def squared_difference(x: Array, y: Array) -> Array:
    difference = x - y
    difference *= difference.conj() if x.dtype.kind == "c" else difference
    return difference


def _shift_count(y: Array) -> Array:
    return np.minimum(np.maximum(y, 0), y.itemsize * 8 - 1)


kernel("LeftShift")(lambda x, y: x << _shift_count(y))
kernel("RightShift")(lambda x, y: x >> _shift_count(y))


@kernel("Complex")
def make_complex(real: Array, imag: Array, *, Tout: DType) -> Array:
    result = np.empty(np.broadcast(real, imag).shape, Tout)
    result.real, result.imag = real, imag
    return result


@kernel("AddN", "AccumulateNV2")
def add_n(terms: list[Any]) -> Any:
    first, *others = terms
    for term in others:
        checks.check_same_shape(first, term, "the inputs")
    if others and first.dtype.hasobject:
        checks.require(all(hasattr(term, "add") for term in terms), "these variants cannot be added")
        return reduce(lambda total, term: total.add(term), terms)
    return reduce(operator.add, terms)


@kernel("ClipByValue")
def clip_by_value(x: Array, low: Array, high: Array) -> Array:
    checks.require(low.shape in ((), x.shape), "clip_value_min must be a scalar or have the input's shape")
    checks.require(high.shape in ((), x.shape), "clip_value_max must be a scalar or have the input's shape")
    if x.dtype.kind == "c":
        real, imag = (clip_by_value(part(x), part(low), part(high)) for part in (np.real, np.imag))
        return make_complex(real, imag, Tout=x.dtype)
    return np.maximum(np.minimum(x, high), low)


@kernel("Select")
def select(condition: Array, x: Array, y: Array) -> Array:
    checks.check_same_shape(x, y, "the two branches")
    if not condition.ndim:
        return x if condition else y
    if condition.shape != x.shape:
        checks.require(condition.shape == x.shape[:1], "condition must match the branches, or their rows")
        condition = condition.reshape(condition.shape + (1,) * (x.ndim - 1))
    return np.where(condition, x, y)


@kernel("SelectV2")
def select_v2(condition: Array, x: Array, y: Array) -> Array:
    if not condition.ndim and x.shape == y.shape:
        return x if condition else y
    return np.where(condition, boxed(x), boxed(y))


@kernel("Cross")
def cross(a: Array, b: Array) -> Array:
    checks.check_same_shape(a, b, "a and b")
    checks.check_min_rank(a, 1, "a")
    if a.shape[-1] != 3:
        raise FailedPreconditionError("the last axis must have size 3")
    return np.cross(a, b)

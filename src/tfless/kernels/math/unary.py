"""Element-wise ops of one tensor, and their gradients."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.math.precision import in_float32
from tfless.kernels.registry import Effect, kernel, kernel_factory

_ONE = np.ones((), np.float32)
"""NumPy adds this in half the time that it takes for a Python number."""


def sigmoid(x: Array) -> Array:
    if not x.ndim:
        return 1 / (1 + np.exp(-x))
    result = np.negative(x)
    np.exp(result, out=result)
    result += _ONE
    return np.reciprocal(result, out=result)


def _rounding(function: Callable[[Array], Array]) -> Callable[..., Any]:
    return lambda *, T: (lambda x: x) if T.kind in "iu" else function


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Abs": operator.abs,
    "ComplexAbs": operator.abs,
    "Neg": operator.neg,
    "Invert": operator.invert,
    "LogicalNot": operator.invert,
    "Sign": np.sign,
    "Square": np.square,
    "Sqrt": np.sqrt,
    "Rsqrt": in_float32(lambda x: np.reciprocal(np.sqrt(x))),
    "Reciprocal": np.reciprocal,
    "Inv": np.reciprocal,
    "Exp": np.exp,
    "Expm1": np.expm1,
    "Log": np.log,
    "Log1p": np.log1p,
    "Sigmoid": in_float32(sigmoid),
    "Sin": np.sin,
    "Cos": np.cos,
    "Tan": np.tan,
    "Asin": np.arcsin,
    "Acos": np.arccos,
    "Atan": np.arctan,
    "Sinh": np.sinh,
    "Cosh": np.cosh,
    "Tanh": np.tanh,
    "Asinh": np.arcsinh,
    "Acosh": np.arccosh,
    "Atanh": np.arctanh,
    "Floor": np.floor,
    "Ceil": np.ceil,
    "IsFinite": np.isfinite,
    "IsInf": np.isinf,
    "IsNan": np.isnan,
    "Real": np.real,
    "Imag": np.imag,
    "Angle": np.angle,
    "Conj": np.conj,
    # NumPy counts the bits of a negative number's magnitude.
    "PopulationCount": lambda x: np.bitwise_count(x.view(f"u{x.itemsize}")),
}
for _op, _function in _FUNCTIONS.items():
    kernel(_op)(_function)
kernel_factory("Round", "Rint")(_rounding(np.rint))


def _gradient(formula: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    """A gradient op from its formula in the forward op's output `y` and the incoming `dy`."""
    widened_formula = in_float32(formula)

    def run(y: Array, dy: Array) -> Array:
        checks.require(y.size == dy.size, "y and dy must have one size")
        return widened_formula(y, dy.reshape(y.shape))

    return run


def _singular_gradient(formula: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    """For a function whose slope can be infinite. Where no gradient comes in, none goes out."""
    return _gradient(lambda y, dy: np.where(dy == 0, dy.dtype.type(0), formula(y, dy)))


kernel("SigmoidGrad")(_gradient(lambda y, dy: dy * (y * (1 - y))))
kernel("TanhGrad")(_gradient(lambda y, dy: dy * (1 - y * y)))
kernel("SqrtGrad")(_singular_gradient(lambda y, dy: 0.5 * dy / y.conj()))
kernel("RsqrtGrad")(_singular_gradient(lambda y, dy: -0.5 * (dy * y.conj()) * (y * y).conj()))
kernel("ReciprocalGrad", "InvGrad")(_singular_gradient(lambda y, dy: -dy * (y * y).conj()))


@kernel("CheckNumerics", "CheckNumericsV2", effect=Effect.READS)
def check_numerics(x: Array, *, message: str) -> Array:
    if not np.isfinite(x).all():
        found = [name for name, test in (("Inf", np.isinf), ("NaN", np.isnan)) if test(x).any()]
        raise InvalidArgumentError(f"{message}: the tensor has {' and '.join(found)} values")
    return x

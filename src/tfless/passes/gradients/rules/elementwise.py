"""Gradients of element-wise ops and activations."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.ir.dtypes import DType
from tfless.passes.gradients.rules.broadcasting import unbroadcast
from tfless.passes.gradients.table import MISSING, Missing, formula, gradient
from tfless.passes.gradients.terms import Term, apply, apply_all, zeros_like

_ERF_SLOPE = 2 / math.sqrt(math.pi)

_UNARY: dict[str, Callable[[Term, Term, Term], Term]] = {
    "Neg": lambda dy, x, y: -dy,
    "Abs": lambda dy, x, y: dy * x("Sign"),
    "Sign": lambda dy, x, y: zeros_like(x),
    "Square": lambda dy, x, y: dy * (x * 2),
    "Sqrt": lambda dy, x, y: dy * 0.5 / y,
    "Rsqrt": lambda dy, x, y: dy * -0.5 * y * y * y,
    "Reciprocal": lambda dy, x, y: -dy * y * y,
    "Inv": lambda dy, x, y: -dy * y * y,
    "Exp": lambda dy, x, y: dy * y,
    "Expm1": lambda dy, x, y: dy * x("Exp"),
    "Log": lambda dy, x, y: dy / x,
    "Log1p": lambda dy, x, y: dy / (x + 1),
    "Sin": lambda dy, x, y: dy * x("Cos"),
    "Cos": lambda dy, x, y: -dy * x("Sin"),
    "Tan": lambda dy, x, y: dy * (y * y + 1),
    "Asin": lambda dy, x, y: dy * (1 - x * x)("Rsqrt"),
    "Acos": lambda dy, x, y: -dy * (1 - x * x)("Rsqrt"),
    "Atan": lambda dy, x, y: dy / (x * x + 1),
    "Sinh": lambda dy, x, y: dy * x("Cosh"),
    "Cosh": lambda dy, x, y: dy * x("Sinh"),
    "Tanh": lambda dy, x, y: y("TanhGrad", dy),
    "Asinh": lambda dy, x, y: dy / y("Cosh"),
    "Acosh": lambda dy, x, y: dy / y("Sinh"),
    "Atanh": lambda dy, x, y: dy / (1 - x * x),
    "Erf": lambda dy, x, y: dy * _ERF_SLOPE * (-x * x)("Exp"),
    "Erfc": lambda dy, x, y: dy * -_ERF_SLOPE * (-x * x)("Exp"),
    "Erfinv": lambda dy, x, y: dy / _ERF_SLOPE * (y * y)("Exp"),
    "Ndtri": lambda dy, x, y: dy * math.sqrt(2 * math.pi) * (y * y * 0.5)("Exp"),
    "Lgamma": lambda dy, x, y: dy * x("Digamma"),
    "Digamma": lambda dy, x, y: dy * apply("Polygamma", 1, x),
    "BesselI0e": lambda dy, x, y: dy * (x("BesselI1e") - x("Sign") * y),
    "BesselI1e": lambda dy, x, y: (
        dy * x("Equal", 0).where(0.5, x("BesselI0e") - y * x("Sign") - y("DivNoNan", x))
    ),
    "Sigmoid": lambda dy, x, y: y("SigmoidGrad", dy),
    "Relu": lambda dy, x, y: dy("ReluGrad", y),
    "Relu6": lambda dy, x, y: dy("Relu6Grad", y),
    "Elu": lambda dy, x, y: dy("EluGrad", y),
    "Selu": lambda dy, x, y: dy("SeluGrad", y),
    "Softplus": lambda dy, x, y: dy * x("Sigmoid"),
    "Softsign": lambda dy, x, y: dy("SoftsignGrad", x),
}
"""The gradient of `x`, from that of `y`."""

_BINARY: dict[str, Callable[[Term, Term, Term, Term], tuple[Term, Term]]] = {
    "Add": lambda dy, a, b, y: (dy, dy),
    "AddV2": lambda dy, a, b, y: (dy, dy),
    "Sub": lambda dy, a, b, y: (dy, -dy),
    "Mul": lambda dy, a, b, y: (dy * b, dy * a),
    "MulNoNan": lambda dy, a, b, y: (dy("MulNoNan", b), a("MulNoNan", dy)),
    "Div": lambda dy, a, b, y: (dy / b, -dy * y / b),
    "RealDiv": lambda dy, a, b, y: (dy / b, -dy * y / b),
    "DivNoNan": lambda dy, a, b, y: (dy("DivNoNan", b), -dy * y("DivNoNan", b)),
    "FloorMod": lambda dy, a, b, y: (dy, -dy * a("FloorDiv", b)),
    "Mod": lambda dy, a, b, y: (dy, -dy * ((a - y) / b)("Round")),
    "TruncateMod": lambda dy, a, b, y: (dy, -dy * ((a - y) / b)("Round")),
    "NextAfter": lambda dy, a, b, y: (dy, zeros_like(dy)),
    "Pow": lambda dy, a, b, y: (dy * b * a("Pow", b - 1), dy * y * _log_of_base(a)),
    "SquaredDifference": lambda dy, a, b, y: _opposite(dy * 2 * (a - b)),
    "Maximum": lambda dy, a, b, y: _either(a("GreaterEqual", b), dy),
    "Minimum": lambda dy, a, b, y: _either(a("LessEqual", b), dy),
    "Atan2": lambda dy, a, b, y: (dy * b / (a * a + b * b), -dy * a / (a * a + b * b)),
    "Xlogy": lambda dy, a, b, y: (dy * _is_nonzero(a)("Xlogy", b), dy * a("Xdivy", b)),
    "Xlog1py": lambda dy, a, b, y: (dy * _is_nonzero(a)("Xlog1py", b), dy * a("Xdivy", b + 1)),
    "Xdivy": lambda dy, a, b, y: (dy * _is_nonzero(a)("Xdivy", b), -dy * a("Xdivy", b * b)),
}
"""The gradients of `a` and `b`, before they are summed over the axes that were broadcast."""

_OF_GRADIENT_OPS: dict[str, Callable[[Term, Term, Term], tuple[Term, Term]]] = {
    "TanhGrad": lambda dz, y, dy: (dz * dy * y * -2, y("TanhGrad", dz)),
    "SigmoidGrad": lambda dz, y, dy: (dz * dy * (1 - y * 2), y("SigmoidGrad", dz)),
    "ReluGrad": lambda dz, dy, x: (dz("ReluGrad", x), zeros_like(x)),
    "Relu6Grad": lambda dz, dy, x: (dz("Relu6Grad", x), zeros_like(x)),
    "EluGrad": lambda dz, dy, y: (dz("EluGrad", y), y("Less", 0).where(dz * dy, 0)),
    "SeluGrad": lambda dz, dy, y: (dz("SeluGrad", y), y("Less", 0).where(dz * dy, 0)),
}


def _opposite(da: Term) -> tuple[Term, Term]:
    return da, -da


def _either(takes_first: Term, dy: Term) -> tuple[Term, Term]:
    return takes_first.where(dy, 0), takes_first.where(0, dy)


def _is_nonzero(x: Term) -> Term:
    return x("NotEqual", 0).cast(x.dtype)


def _log_of_base(x: Term) -> Term:
    """Zero where there is no logarithm."""
    return x("NotEqual" if x.dtype.kind == "c" else "Greater", 0).where(x, 1)("Log")


# At the conjugate point, a holomorphic function has the conjugate derivative, which is the one wanted.
def _unary(derivative: Callable[[Term, Term, Term], Term]) -> Callable[..., Term]:
    return lambda dy, x, *, y: derivative(dy, x.conj(), y.conj())


def _binary(derivative: Callable[[Term, Term, Term, Term], tuple[Term, Term]]) -> Callable[..., Any]:
    def rule(dy: Term, a: Term, b: Term, *, y: Term) -> tuple[Term, Term]:
        da, db = derivative(dy, a.conj(), b.conj(), y.conj())
        return unbroadcast(da, a, b), unbroadcast(db, b, a)

    return rule


def _same_shapes(derivative: Callable[[Term, Term, Term], tuple[Term, Term]]) -> Callable[..., Any]:
    return lambda dz, a, b: derivative(dz, a.conj(), b.conj())


for _op in _UNARY:
    gradient(_op)(_unary(_UNARY[_op]))
for _op in _BINARY:
    gradient(_op)(_binary(_BINARY[_op]))
for _op in _OF_GRADIENT_OPS:
    gradient(_op)(_same_shapes(_OF_GRADIENT_OPS[_op]))

formula("SqrtGrad")(lambda y, dy: dy * 0.5 / y.conj())
formula("RsqrtGrad")(lambda y, dy: dy * -0.5 * (y * y * y).conj())
formula("ReciprocalGrad", "InvGrad")(lambda y, dy: -dy * (y * y).conj())
formula("SoftplusGrad")(lambda dy, x: dy * x("Sigmoid"))
formula("SoftsignGrad")(lambda dy, x: dy / (x("Abs") + 1)("Square"))


@gradient("Polygamma")
def polygamma(dy: Term, order: Term, x: Term) -> tuple[None, Term]:
    """The order is a whole number, though it has a float's dtype."""
    return None, unbroadcast(dy * (order + 1)("Polygamma", x), x, order)


@gradient("Igamma")
def incomplete_gamma(dy: Term, a: Term, x: Term) -> tuple[Missing, Term]:
    return MISSING, unbroadcast(dy * ((a - 1)("Xlogy", x) - x - a("Lgamma"))("Exp"), x, a)


@gradient("LeakyRelu")
def leaky_relu(dy: Term, x: Term, *, alpha: float) -> Term:
    return dy("LeakyReluGrad", x, alpha=alpha)


@gradient("LeakyReluGrad")
def leaky_relu_grad(dz: Term, dy: Term, x: Term, *, alpha: float) -> tuple[Term, Term]:
    return leaky_relu(dz, x, alpha=alpha), zeros_like(x)


@gradient("AddN", "AccumulateNV2")
def add_n(dy: Term, inputs: list[Term]) -> list[Term]:
    return [dy] * len(inputs)


@gradient("ClipByValue")
def clip(dy: Term, x: Term, low: Term, high: Term) -> tuple[Term, Term, Term]:
    is_low, is_high = x("Less", low), x("Greater", high)
    return (
        is_low("LogicalOr", is_high).where(0, dy),
        unbroadcast(is_low.where(dy, 0), low, x),
        unbroadcast(is_high.where(dy, 0), high, x),
    )


@gradient("Select")
def select(dy: Term, condition: Term, a: Term, b: Term) -> tuple[None, Term, Term]:
    zeros = zeros_like(dy)
    return None, condition("Select", dy, zeros), condition("Select", zeros, dy)


@gradient("SelectV2")
def select_v2(dy: Term, condition: Term, a: Term, b: Term, *, y: Term) -> tuple[None, Term, Term]:
    da, db = _either(condition, dy)
    return None, unbroadcast(da, a, y), unbroadcast(db, b, y)


@gradient("Cast")
def cast(dy: Term, x: Term) -> Term:
    return dy.cast(x.dtype)


@gradient("Conj")
def conj(dy: Term, x: Term) -> Term:
    return dy.conj()


def real_dtype(dtype: DType) -> DType:
    return np.finfo(dtype).dtype


def as_complex(real: Term, imaginary: Term | float = 0) -> Term:
    return real("Complex", imaginary, Tout=np.result_type(real.dtype, np.complex64))


def real_part(z: Term) -> Term:
    return z("Real", Tout=real_dtype(z.dtype))


@gradient("Complex")
def complex_(dy: Term, real: Term, imaginary: Term) -> tuple[Term, Term]:
    d_imaginary = dy("Imag", Tout=real.dtype)
    return unbroadcast(real_part(dy), real, imaginary), unbroadcast(d_imaginary, imaginary, real)


gradient("Real")(lambda dy, z: as_complex(dy))
gradient("Imag")(lambda dy, z: as_complex(dy) * 1j)
gradient("ComplexAbs")(lambda dy, z, *, y: z * as_complex(dy("DivNoNan", y)))
gradient("Angle")(lambda dy, z: as_complex(dy) * 1j / z.conj())


@gradient("FakeQuantWithMinMaxArgs")
def fake_quant(dy: Term, x: Term, *, min: float, max: float, num_bits: int, narrow_range: bool) -> Term:
    """Rounding counts as the identity, which is what the op is for."""
    return dy(
        "FakeQuantWithMinMaxArgsGradient", x, min=min, max=max, num_bits=num_bits, narrow_range=narrow_range
    )


def _fake_quant_by_variables(op: str) -> Callable[..., list[Term]]:
    def rule(dy: Term, *inputs: Term, num_bits: int, narrow_range: bool) -> list[Term]:
        return apply_all(f"{op}Gradient", dy, *inputs, num_bits=num_bits, narrow_range=narrow_range)

    return rule


for _op in ("FakeQuantWithMinMaxVars", "FakeQuantWithMinMaxVarsPerChannel"):
    gradient(_op)(_fake_quant_by_variables(_op))

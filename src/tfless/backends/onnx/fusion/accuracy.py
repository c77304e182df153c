"""Forms that are right over their whole range, where ONNX Runtime's own do not."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tfless.backends.onnx.fusion.driver import Rules, rewrite
from tfless.backends.onnx.terms import Term, cast, elementwise, equal, reduce, where
from tfless.ir.dtypes import FLOAT32, FLOAT64
from tfless.kernels.nn.activations import SELU_SCALE, SELU_SCALED_ALPHA

_LONGEST_SUM = 1024
_ERFC_SERIES = (
    0.17087277, -0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806, 0.09678418, 0.37409196,
    1.00002368, -1.26551223,
)  # fmt: skip
"""A Chebyshev fit, in t = 1 / (1 + x / 2), of log(erfc(x) / t) + x ** 2, good to 1.2e-7."""


def _erfc(term: Term) -> Term:
    (x,) = term.inputs
    t = elementwise("Reciprocal", elementwise("Abs", x) * 0.5 + 1)
    series = t * _ERFC_SERIES[0] + _ERFC_SERIES[1]
    for coefficient in _ERFC_SERIES[2:]:
        series = series * t + coefficient
    tail = t * elementwise("Exp", series - x * x)
    return where(x < 0, elementwise("Sub", 2, tail), tail)


def _gelu(term: Term) -> Term | None:
    if "approximate" in term.attrs:
        return None
    (x,) = term.inputs
    return x * 0.5 * _erfc(elementwise("Erfc", x * -math.sqrt(0.5)))


def _sigmoid(term: Term) -> Term:
    return elementwise("Reciprocal", elementwise("Exp", term.inputs[0] * -1) + 1)


def _tanh(term: Term) -> Term:
    """ONNX Runtime's own exceeds 1, and underflows early."""
    (x,) = term.inputs
    return where(elementwise("Abs", x) > 1e-20, elementwise("Clip", elementwise("Tanh", x), -1, 1), x)


def _softsign(term: Term) -> Term:
    (x,) = term.inputs
    return x / (elementwise("Abs", x) + 1)


def _elu(term: Term, scale: float = 1, depth: float = 1) -> Term:
    (x,) = term.inputs
    below = elementwise("Min", x, 0)
    expm1 = _tanh(elementwise("Tanh", below * 0.5)) * (elementwise("Exp", below) + 1)
    return elementwise("Relu", x) * scale + expm1 * depth


def _select(term: Term) -> Term | None:
    """ONNX Runtime turns -0.0 into 0.0 in the first arm."""
    condition, a, b = term.inputs
    if term.dtype.kind != "f" or (a.value is not None and not np.signbit(a.value[a.value == 0]).any()):
        return None
    is_negative_zero = condition & equal(a, 0) & (elementwise("Reciprocal", a) < 0)
    return where(is_negative_zero, 0, where(condition, a, b)) * (cast(is_negative_zero, term.dtype) * -2 + 1)


def _long_sum(term: Term) -> Term | None:
    """A running sum drifts in float32."""
    x = term.inputs[0]
    is_pool = term.op == "GlobalAveragePool"
    axes = range(2, x.rank) if is_pool else term.inputs[1].value.tolist()
    count = math.prod(x.shape[axis] or math.inf for axis in axes)
    if term.dtype != FLOAT32 or count <= _LONGEST_SUM:
        return None
    return cast(reduce("ReduceMean" if is_pool else term.op, cast(x, FLOAT64), axes, keep=True), FLOAT32)


_RULES: Rules = {
    "Elu": [_elu],
    "Erfc": [_erfc],
    "Gelu": [_gelu],
    "GlobalAveragePool": [_long_sum],
    "ReduceMean": [_long_sum],
    "ReduceSum": [_long_sum],
    "Selu": [partial(_elu, scale=SELU_SCALE, depth=SELU_SCALED_ALPHA)],
    "Sigmoid": [_sigmoid],
    "Softsign": [_softsign],
    "Tanh": [_tanh],
    "Where": [_select],
}


def make_accurate(outputs: Sequence[Term]) -> list[Term]:
    return rewrite(outputs, _RULES)

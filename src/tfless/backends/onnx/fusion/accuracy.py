"""Forms that keep their relative accuracy near zero, where ONNX Runtime's own do not."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.backends.onnx.fusion.driver import rewrite
from tfless.backends.onnx.terms import Term, elementwise, in_order, where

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


def make_accurate(outputs: Sequence[Term]) -> list[Term]:
    """The fast sigmoid is 0 below about 1e-7. That does for a gate, but not for a probability."""
    exposed = set(outputs)
    for term in reversed(in_order(outputs)):
        if term in exposed if term.op == "Slice" else term.op not in ("Mul", "Sub"):
            exposed.update(term.inputs)

    def sigmoid(term: Term) -> Term | None:
        if term not in exposed:
            return None
        return elementwise("Reciprocal", elementwise("Exp", term.inputs[0] * -1) + 1)

    return rewrite(outputs, {"Erfc": [_erfc], "Sigmoid": [sigmoid]})

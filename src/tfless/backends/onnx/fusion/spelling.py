"""Ops of our own that only a native network runs, as ONNX spells them."""

from __future__ import annotations

from tfless.backends.onnx.fusion.driver import Rules
from tfless.backends.onnx.terms import Term, elementwise


def _parametric_relu(term: Term) -> Term:
    """ONNX Runtime's own PRelu branches on every element."""
    x, slope = term.inputs
    return elementwise("Relu", x) + elementwise("Min", x, 0) * slope


RULES: Rules = {
    "PRelu": [_parametric_relu],
    "Swish": [lambda term: term.inputs[0] * elementwise("Sigmoid", term.inputs[0])],
    "PoolGuard": [lambda term: term.inputs[0]],
}

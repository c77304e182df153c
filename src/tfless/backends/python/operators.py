"""Ops that are one Python operator on NumPy values, and so need no kernel."""

from __future__ import annotations

from tfless.ir.dtypes import BOOL, FLOAT32, FLOAT64, INT32, INT64
from tfless.ir.graph import Node
from tfless.native.numeric.small_arrays import add, divide, multiply, subtract

_INTEGERS = frozenset({INT32, INT64})
_FLOATS = frozenset({FLOAT32, FLOAT64})
_NUMBERS = _INTEGERS | _FLOATS
_BOOLS = frozenset({BOOL})

_OPERATORS = {
    "Add": ("{} + {}", _NUMBERS),
    "AddV2": ("{} + {}", _NUMBERS),
    "Sub": ("{} - {}", _NUMBERS),
    "Mul": ("{} * {}", _NUMBERS),
    "RealDiv": ("{} / {}", _FLOATS),
    "Neg": ("-{}", _NUMBERS),
    "Less": ("{} < {}", _NUMBERS),
    "LessEqual": ("{} <= {}", _NUMBERS),
    "Greater": ("{} > {}", _NUMBERS),
    "GreaterEqual": ("{} >= {}", _NUMBERS),
    "Equal": ("{} == {}", _NUMBERS | _BOOLS),
    "NotEqual": ("{} != {}", _NUMBERS | _BOOLS),
    "LogicalAnd": ("{} & {}", _BOOLS),
    "LogicalOr": ("{} | {}", _BOOLS),
    "LogicalNot": ("~{}", _BOOLS),
    "FloorDiv": ("{} // {}", _INTEGERS),
    "FloorMod": ("{} % {}", _INTEGERS),
}
_ON_ARRAYS = {"{} + {}": add, "{} - {}": subtract, "{} * {}": multiply, "{} / {}": divide}
FUNCTIONS = {function.__name__: function for function in _ON_ARRAYS.values()}
"""What the formats call."""


def operator_for(node: Node) -> str | None:
    """A format with a field for each input, if the operator means just what the kernel does."""
    template, dtypes = _OPERATORS.get(node.op, (None, ()))
    if template is None or node.inputs[0].dtype not in dtypes:
        return None
    if node.op in ("FloorDiv", "FloorMod"):
        # NumPy lets a division by zero pass, and the kernels are faster on arrays.
        divisor = node.inputs[1].constant
        return template if node.facts[0].shape == () and divisor is not None and divisor > 0 else None
    if template in _ON_ARRAYS and node.facts[0].shape != ():
        return _ON_ARRAYS[template].__name__ + "({}, {})"
    always_broadcasts = any(value.fact.shape == () for value in node.inputs)
    return template if always_broadcasts or node.attrs.get("incompatible_shape_error", True) else None

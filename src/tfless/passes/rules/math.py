"""Rewrite rules of the math ops."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import Array, storage_dtype
from tfless.ir.graph import Node, Value
from tfless.kernels.math.reductions import REDUCERS
from tfless.passes.rewriting import Emit, rule
from tfless.passes.rules.digests import Unary, digest

# The operand that changes no bit of the other, and whether it may come first. 0.0 + -0.0 is 0.0.
_NEUTRAL: dict[str, tuple[float, bool]] = {
    "Add": (-0.0, True),
    "AddV2": (-0.0, True),
    "Sub": (0.0, False),
    "Mul": (1, True),
    "Div": (1, False),
    "RealDiv": (1, False),
    "Pow": (1, False),
    "LogicalAnd": (True, True),
    "LogicalOr": (False, True),
}


def _is_neutral(operand: Value, number: float, x: Value) -> bool:
    tensor = operand.constant
    if tensor is None or tensor.size != 1 or tensor.ndim > (x.fact.rank or 0) or x.dtype.kind not in "biuf":
        return False
    return tensor.tobytes() == np.array(number).astype(x.dtype).tobytes()


@rule(*_NEUTRAL)
def drop_neutral_operand(emit: Emit, node: Node) -> Value | None:
    (x, y), (number, commutes) = node.inputs, _NEUTRAL[node.op]
    if _is_neutral(y, number, x):
        return x
    return y if commutes and _is_neutral(x, number, y) else None


@rule("AddN")
def drop_single_sum(emit: Emit, node: Node) -> Value | None:
    return node.inputs[0] if len(node.inputs) == 1 else None


@rule("Sum", "Prod", "Mean", "Max", "Min", "All", "Any")
def drop_reduction_of_no_axis(emit: Emit, node: Node) -> Value | None:
    x, axes = node.inputs
    return x if axes.constant is not None and not axes.constant.size else None


@digest(*REDUCERS)
def bind_axes(node: Node, axes: Array) -> Unary:
    reducer = REDUCERS[node.op](storage_dtype(node.inputs[0].dtype), node.attrs["keep_dims"])
    listed = tuple(axes.ravel().tolist())
    return lambda x: reducer(x, listed)


@digest("Pow")
def multiply_for_small_power(node: Node, exponent: Array) -> Unary | None:
    """GELU cubes its input, and a product takes a small part of the time of `np.power`."""
    if exponent.ndim or exponent.dtype.kind not in "if" or exponent.itemsize < 4:
        return None
    return np.square if exponent == 2 else (lambda x: x * x * x) if exponent == 3 else None

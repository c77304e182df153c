"""The functions of a map, as NumPy computes them. `native/dense/operations.h` has each by the same name."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array, from_name
from tfless.native.numeric import special

COMPARISONS = frozenset({"less", "less_equal", "equal", "not_equal"})
"""These give truth values. The others give the dtype of their last operand."""

_UFUNCS = (
    "add", "subtract", "multiply", "floor_divide", "remainder", "fmod", "maximum", "minimum", "negative",
    "absolute", "floor", "ceil", "rint", "sqrt", "hypot", "exp", "expm1", "log", "log1p", "power", "sin",
    "cos", "arctan2", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh", "bitwise_and", "bitwise_or",
    "bitwise_xor", *COMPARISONS,
)  # fmt: skip


def _divide(x: Array, y: Array) -> Array:
    """Integers are rounded towards zero."""
    return x / y if x.dtype.kind == "f" else (x - np.fmod(x, y)) // y


def _nonzero(x: Array) -> Array:
    if not x.all():
        raise InvalidArgumentError("integer division by zero")
    return x


def _inverse_erf(share: float, rest: float) -> float:
    """The y >= 0 whose erf is `share`. `rest` is 1 - share, given apart to keep its small values."""
    from statistics import NormalDist  # which would slow every start

    if not rest > 0:
        return math.inf if rest == 0 else math.nan
    if share < 1e-4:
        return share * math.sqrt(math.pi) / 2
    tail = float(rest) if rest < 0.5 else 1 - float(share)
    return -NormalDist().inv_cdf(tail / 2) / math.sqrt(2)


def _rounding(dtype_name: str) -> Callable[[Array], Array]:
    return lambda x: x.astype(from_name(dtype_name)).astype(FLOAT32)


FUNCTIONS: dict[str, Callable[..., Any]] = {name: getattr(np, name) for name in _UFUNCS} | {
    "cast": lambda x: x,
    "digamma": lambda x: special.digamma(x.astype(np.float64)),
    "divide": _divide,
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
    "inverse_erf": np.vectorize(_inverse_erf, otypes=[float]),
    "lgamma": lambda x: special.log_gamma(x.astype(np.float64)),
    "nonzero": _nonzero,
    "round_bfloat16": _rounding("bfloat16"),
    "round_float16": _rounding("float16"),
    "select": np.where,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
"""`position` is not here, since it has no operands: it counts the elements of its own shape."""


def _divide_sizes(x: int, y: int) -> int:
    quotient = abs(x) // abs(y)
    return quotient if (x < 0) == (y < 0) else -quotient


def _nonzero_size(x: int) -> int:
    if x == 0:
        raise InvalidArgumentError("integer division by zero")
    return x


ON_SIZES: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "cast": lambda x: x,
    "divide": _divide_sizes,
    "equal": operator.eq,
    "floor_divide": operator.floordiv,
    "fmod": lambda x, y: x - _divide_sizes(x, y) * y,
    "less": operator.lt,
    "less_equal": operator.le,
    "maximum": max,
    "minimum": min,
    "multiply": operator.mul,
    "nonzero": _nonzero_size,
    "not_equal": operator.ne,
    "remainder": operator.mod,
    "select": lambda condition, x, y: x if condition else y,
    "subtract": operator.sub,
}
"""Those that can be applied to symbols."""

COMBINERS: dict[str, np.ufunc] = {
    "sum": np.add,
    "maximum": np.maximum,
    "minimum": np.minimum,
    "product": np.multiply,
}
"""In the order that the engine numbers them."""

"""The table of lowerings.

A lowering has its kernel's signature, with a `Term` for each tensor, and may ask for the keyword
`require`. It raises `Unsupported` to leave its node to the kernel. It may assume that the kernel has
succeeded on some inputs of the same ranks, constants and known sizes. Whatever else makes the kernel
fail, or differ from ONNX, must make ONNX Runtime fail or be ruled out with `require`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfless.ir.dtypes import BOOL, FLOAT32, FLOAT64, INT32, INT64, RESOURCE, VARIANT, DType
from tfless.kernels.registry import keywords_of

F = TypeVar("F", bound=Callable[..., Any])

SINGLE = frozenset({FLOAT32})
FLOATS = SINGLE | {FLOAT64}
INTEGERS = frozenset({INT32, INT64})
NUMBERS = FLOATS | INTEGERS
DENSE = NUMBERS | {BOOL, np.dtype(np.uint8)}
CONTAINERS = DENSE | {VARIANT, RESOURCE}

MEASURING_OPS = frozenset({"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"})
"""These read no more of their inputs than the shapes."""

FREE, CHEAP, PRODUCT, HEAVY = 0, 1, 3, 8
"""What a region stands to gain on an op, in units of one element-wise NumPy call."""


class Lowering(NamedTuple):
    function: Callable[..., Any]
    keywords: tuple[str, ...]
    dtypes: frozenset[DType]
    """What the attribute T, if there is one, may be."""
    static: tuple[str, ...]
    """The inputs that decide shapes, whose values are worth specialising to."""
    gain: int


LOWERINGS: dict[str, Lowering] = {}


def lowering(
    *ops: str, dtypes: frozenset[DType] = DENSE, static: str = "", gain: int = CHEAP
) -> Callable[[F], F]:
    def register(function: F) -> F:
        entry = Lowering(function, keywords_of(function), dtypes, tuple(static.split()), gain)
        LOWERINGS.update(dict.fromkeys(ops, entry))
        return function

    return register

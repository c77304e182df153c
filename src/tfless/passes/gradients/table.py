"""The table of gradient rules.

A rule's first parameter is the gradient of the op's first output. The others are the op's inputs, grouped as
for its kernel. Its keywords name attributes, or are `attrs` for all of them, `y` for the first output,
`outputs` for all, or `label`, which differs between any two differentiations of a graph.

It returns the gradient of the first input, or a tuple or list of those of the first few, flat. None says that
the op's result does not change with that input. It is an error if the caller needs an input that is left
out, or is `MISSING`.

A complex tensor's gradient is TensorFlow's: that of its real part, plus i times that of its imaginary part.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

from tfless.kernels.registry import keywords_of

F = TypeVar("F", bound=Callable[..., Any])

_FAMILIES = (
    "elementwise", "reductions", "products", "array", "indexing", "nn", "normalization", "containers",
    "signal", "pictures", "decompositions",
)  # fmt: skip

CONSTANT_OPS = frozenset({
    "Ceil", "Floor", "FloorDiv", "OnesLike", "Rint", "Round", "StopGradient", "TensorArrayGradV3",
    "TruncateDiv", "ZerosLike",
})  # fmt: skip
"""No gradient flows through these, and none through a tensor of integers, truth values or strings."""


class Missing:
    """What a rule gives for an input whose gradient it does not know."""


MISSING = Missing()


class Rule(NamedTuple):
    function: Callable[..., Any]
    keywords: tuple[str, ...]
    all_outputs: bool = False
    sparse: bool = False
    is_formula: bool = False


_RULES: dict[str, Rule] = {}


def gradient(*ops: str, all_outputs: bool = False, sparse: bool = False) -> Callable[[F], F]:
    """Register a rule.

    With `all_outputs`, it is given a list with each output's gradient or None. With `sparse`, a gradient
    that it is given may be `Rows`.
    """

    def register(function: F) -> F:
        _RULES.update(dict.fromkeys(ops, Rule(function, keywords_of(function), all_outputs, sparse)))
        return function

    return register


def formula(*ops: str) -> Callable[[F], F]:
    """Register, in place of a rule, a function that computes the op's first outputs from simpler ops."""

    def register(function: F) -> F:
        _RULES.update(dict.fromkeys(ops, Rule(function, keywords_of(function), is_formula=True)))
        return function

    return register


@cache
def all_rules() -> dict[str, Rule]:
    for family in _FAMILIES:
        importlib.import_module(f"tfless.passes.gradients.rules.{family}")
    return _RULES

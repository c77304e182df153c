"""The table of local rewrite rules.

A rule is shown one node whose inputs are already simplified and whose facts are inferred. It returns
the values that replace the node's outputs, made with `emit`, or None. The replacement must give the
same results and the same error codes. Nodes that it leaves unused are dropped later.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Protocol, TypeAlias

from tfless.ir.graph import Node, Value

_FAMILIES = ("array", "math", "strings", "sparse")


class Emit(Protocol):
    def __call__(self, op: str, *inputs: Value, **attrs: Any) -> list[Value]:
        """Add a node, itself simplified, and give its outputs.

        Inputs are flat. Type and count attributes that the inputs determine may be left out.
        """


Rule: TypeAlias = Callable[[Emit, Node], Value | Sequence[Value] | None]
_RULES: dict[str, list[Rule]] = {}


def rule(*ops: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        for op in ops:
            _RULES.setdefault(op, []).append(function)
        return function

    return register


@cache
def rules_by_op() -> dict[str, list[Rule]]:
    for family in _FAMILIES:
        importlib.import_module(f"tfless.passes.rules.{family}")
    return _RULES

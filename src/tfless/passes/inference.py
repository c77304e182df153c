"""Static dtypes and shapes.

A shape rule has its kernel's signature, with a `Fact` for each tensor. For each output it returns a
`Shape`, or a `Fact` if it knows more. The compiler relies on rules, so a rule must be right whenever
the kernel succeeds; where the kernel is sure to fail, it raises `InvalidArgumentError`, which the
builder shows on the line that made the mistake. An op with no rule has outputs of unknown shape.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfless.ir.facts import Fact
from tfless.ir.graph import Node
from tfless.ir.sizes import is_symbolic
from tfless.kernels.registry import find_kernel, keywords_of

F = TypeVar("F", bound=Callable[..., Any])


class _Rule(NamedTuple):
    function: Callable[..., Any]
    keywords: tuple[str, ...]
    declared: bool


_RULES: dict[str, _Rule | None] = {}


def shape_rule(*ops: str, declared: bool = False) -> Callable[[F], F]:
    """Register a rule. A `declared` one trusts what nothing enforces, so the compiler ignores it."""

    def register(function: F) -> F:
        _RULES.update(dict.fromkeys(ops, _Rule(function, keywords_of(function), declared)))
        return function

    return register


def _find_rule(op: str) -> _Rule | None:
    if op not in _RULES:
        # A family's rules are in the module that is named after its kernels' package.
        for family in _families_of(op):
            importlib.import_module(f"tfless.passes.shapes.{family}")
            if op in _RULES:
                break
    return _RULES.setdefault(op, None)


def _families_of(op: str) -> Sequence[str]:
    entry = find_kernel(op)
    return ("core",) if entry is None or entry.family is None else (entry.family, "core")


def infer(node: Node, inputs: Sequence[Fact], *, trust_declared: bool = False) -> list[Fact]:
    """A fact for each of the node's outputs."""
    dtypes = node.output_dtypes
    rule = _RULES.get(node.op) or _find_rule(node.op)
    if rule is None or node.definition is None or (rule.declared and not trust_declared):
        return [Fact(dtype) for dtype in dtypes]
    attrs = node.attrs
    keywords = {name: attrs[name] for name in rule.keywords if name in attrs} if rule.keywords else {}
    result = rule.function(*node.definition.group_inputs(inputs, attrs), **keywords)
    if len(dtypes) == 1 and not node.definition.has_list_output:
        return [_as_fact(result, dtypes[0])]
    found = node.definition.flatten_outputs(result)
    return [_as_fact(item, dtype) for item, dtype in zip(found, dtypes, strict=True)]


def _as_fact(found: Any, dtype: np.dtype[Any]) -> Fact:
    if type(found) is not Fact:
        return Fact(dtype, found)
    if (
        found.value is None
        and found.entries is not None
        and found.shape is not None
        and None not in found.entries
        and not is_symbolic(found.entries)
    ):
        return Fact(dtype, found.shape, np.array(found.entries).astype(dtype).reshape(found.shape))
    return found

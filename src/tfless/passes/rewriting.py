"""The table of local rewrite rules.

A rule is shown one node whose inputs are already simplified and whose facts are inferred. It returns
the values that replace the node's outputs, made with `emit`, or None. The replacement must give the
same results and the same error codes. Nodes that it leaves unused are dropped later.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, Protocol, TypeAlias

from tfless.ir.graph import SOURCE_OP, Node, Value
from tfless.ir.op_defs import op_def

_FAMILIES = ("core", "array", "math", "strings", "sparse", "dilations", "gradients")


class Emit(Protocol):
    def __call__(self, op: str, *inputs: Value, **attrs: Any) -> list[Value]:
        """Add a node, itself simplified, and give its outputs.

        Inputs are flat. Type and count attributes that the inputs determine may be left out.
        """


Rule: TypeAlias = Callable[[Emit, Node], Value | Sequence[Value] | None]
Rules: TypeAlias = dict[str, list[Rule]]
_RULES: Rules = {}
_LATE_RULES: Rules = {}


def rule(*ops: str) -> Callable[[Rule], Rule]:
    return partial(_register, _RULES, ops)


def late_rule(*ops: str) -> Callable[[Rule], Rule]:
    """A rule for nodes that stay in generated Python. It may emit ops that no other back end knows."""
    return partial(_register, _LATE_RULES, ops)


def _register(table: Rules, ops: Sequence[str], function: Rule) -> Rule:
    for op in ops:
        table.setdefault(op, []).append(function)
    return function


@cache
def rules_by_op(*, late: bool = False) -> Rules:
    for family in _FAMILIES:
        importlib.import_module(f"tfless.passes.rules.{family}")
    return _LATE_RULES if late else _RULES


def make_node(name: str, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
    """A node whose type and count attributes, where they are not given, come from its inputs."""
    args, found = op_def(op).inputs, dict(attrs)
    start = 0
    for position, arg in enumerate(args):
        size_attr = arg.number_attr or arg.type_list_attr
        if not size_attr or size_attr in found:
            stop = start + arg.count(found)
        else:
            stop = len(inputs) - sum(not later.is_list for later in args[position + 1 :])
            group = [value.dtype for value in inputs[start:stop]]
            found[size_attr] = len(group) if arg.number_attr else group
        if arg.type_attr and stop > start:
            found.setdefault(arg.type_attr, inputs[start].dtype)
        start = stop
    return Node(name, op, inputs, found)


def stand_in(original: Node, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
    """A node that does part of `original`'s work, and whose errors are reported as the original's."""
    return make_node(
        original.name, op, inputs, {**attrs, SOURCE_OP: original.attrs.get(SOURCE_OP, original.op)}
    )


def first_replacement(rules: Rules, emit: Emit, node: Node) -> list[Value] | None:
    for candidate in rules.get(node.op, ()):
        if (found := candidate(emit, node)) is not None:
            return [found] if isinstance(found, Value) else list(found)
    return None

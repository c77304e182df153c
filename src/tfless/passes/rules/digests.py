"""Late rules that read a node's constant arguments once, leaving a function of its first input."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from tfless.ir.dtypes import Array, is_opaque
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import define_op
from tfless.kernels.registry import kernel_factory
from tfless.passes.rewriting import Emit, late_rule

Unary: TypeAlias = Callable[[Array], Any]
Digest: TypeAlias = Callable[..., Unary | None]


def digest(*ops: str) -> Callable[[Digest], Digest]:
    """Register what turns a node and its constant inputs after the first into one function, or declines.

    The node becomes an op of the same name with a leading underscore, and the same output dtype.
    """

    def register(make: Digest) -> Digest:
        def apply(emit: Emit, node: Node) -> list[Value] | None:
            x, *others = node.inputs
            constants = [value.constant for value in others]
            if is_opaque(x.dtype) or any(tensor is None for tensor in constants):
                return None
            function = make(node, *constants)
            return None if function is None else emit(f"_{node.op}", x, function=function)

        for op in ops:
            define_op(f"_{op}", ["x: T"], ["y: T"], {"T": "type", "function": "callable"})
            kernel_factory(f"_{op}")(lambda *, function: function)
            late_rule(op)(apply)
        return make

    return register

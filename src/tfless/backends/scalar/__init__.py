"""Runs loops of scalars natively, with the variables, tables and staging maps that they touch.

A loop is lowered once, to instructions. They run as bytecode at first, and through LLVM once that would pay.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfless.backends.promotion import Placement
from tfless.ir.blocks import LOOP
from tfless.ir.graph import Block, Node

if TYPE_CHECKING:
    from tfless.backends.scalar.loop import ScalarLoop

__all__ = ["lowered_ops", "place_loops"]


def lowered_ops() -> frozenset[str]:
    """The ops that a native loop can hold, for some dtypes and shapes."""
    from tfless.backends.scalar import arithmetic, rules

    return frozenset(rules.RULES).union(op for op, _ in arithmetic.RULES)


def place_loops(block: Block, placement: Placement, outer: ScalarLoop | None = None) -> None:
    """Give each loop that can be compiled the attribute "native".

    A loop inside such a loop gets it too, for the trips that the outer one runs in Python.
    """
    for node in block.nodes:
        native = _native_loop(node, placement, outer) if node.op == LOOP else None
        if native is not None:
            node.attrs["native"] = native
        for inner in node.blocks:
            place_loops(inner, placement, native or outer)


def _native_loop(node: Node, placement: Placement, outer: ScalarLoop | None) -> ScalarLoop | None:
    # Most plans have no loop, and so never import these.
    from tfless.backends.scalar.loop import ScalarLoop
    from tfless.backends.scalar.lowering import lower
    from tfless.backends.scalar.writer import Declined

    try:
        program = lower(node, placement.host)
    except Declined as declined:
        placement.declined[node] = f"not a native loop: {declined}"
        return None
    return ScalarLoop(program, placement.host, placement.at_once, outer)

"""Moves out of a loop what every trip would compute alike."""

from __future__ import annotations

from tfless.ir.blocks import LOOP
from tfless.ir.facts import is_static
from tfless.ir.graph import Block, Node
from tfless.kernels.registry import Effect, effect_of

_NEVER_FAIL = frozenset(
    {
        "Abs", "Cast", "Exp", "Floor", "LogicalNot", "Neg", "OnesLike", "Rank", "Relu", "Rsqrt", "Shape",
        "Sigmoid", "Size", "Sqrt", "Square", "Tanh", "ZerosLike",
    }
)  # fmt: skip
_FAIL_ONLY_ON_SHAPES = frozenset(
    {
        "Add", "AddV2", "BatchMatMulV2", "BiasAdd", "ConcatV2", "Equal", "ExpandDims", "Greater",
        "GreaterEqual", "Less", "LessEqual", "LogicalAnd", "LogicalOr", "MatMul", "Maximum", "Minimum",
        "Mul", "NotEqual", "Pack", "Reshape", "SelectV2", "Split", "Squeeze", "Sub", "Transpose",
    }
)  # fmt: skip


def cannot_fail(node: Node) -> bool:
    if any(value.dtype.hasobject for value in node.inputs):
        return False
    shapes = [fact.shape for fact in (*(value.fact for value in node.inputs), *node.facts)]
    return node.op in _NEVER_FAIL or (node.op in _FAIL_ONLY_ON_SHAPES and all(map(is_static, shapes)))


def hoist_invariants(block: Block) -> None:
    """Works in place. A body may never run, so only what cannot fail leaves it."""
    nodes = []
    for node in block.nodes:
        for inner in node.blocks:
            hoist_invariants(inner)
        if node.op == LOOP:
            nodes += _take_invariants(node)
        nodes.append(node)
    block.nodes = nodes


def _take_invariants(loop: Node) -> list[Node]:
    varying = {param.node for param in loop.blocks[0].params}
    taken = []
    for block in loop.blocks:
        runs_first = block is loop.blocks[0]
        staying = []
        for node in block.nodes:
            is_pure = not node.blocks and effect_of(node) == Effect.PURE
            is_invariant = is_pure and varying.isdisjoint(value.node for value in node.inputs)
            if is_invariant and (runs_first or cannot_fail(node)):
                taken.append(node)
            else:
                runs_first &= is_pure
                varying.add(node)
                staying.append(node)
        block.nodes = staying
    return taken

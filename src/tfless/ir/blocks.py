"""The compiler's form of a graph: nodes in running order, with nested loops and branches.

A block has no control edges, dead values or calls, and every value has its `fact`. A node may use
any value made before it, in its own block or an enclosing one. Constants and parameters are in no
block's `nodes`; a value is a constant if `value.constant is not None`.

`_Loop(initial...) -> final...` has the blocks `(head, body)` and means

    head.params = initial
    while True:
        head.nodes
        if not head.results[0]: break       # a bool scalar
        body.nodes                          # may use the head's values
        head.params = body.results
    final = head.params

`_Branch(selector) -> results...` runs one of its blocks and gives that block's results. The selector
is a valid scalar index: an int32, or a bool that picks from `(if false, if true)`.

`_Region(inputs...) -> results...` has one block, which uses only its own parameters and constants.
Its attribute "region" is the back end that may take it over. In that block, `_Weight() -> value`
reads a large constant from its attribute "weight".
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tfless.ir.dtypes import DType
from tfless.ir.facts import Fact
from tfless.ir.graph import Attrs, Block, Node, Value

LOOP, BRANCH, REGION, PARAM, WEIGHT = "_Loop", "_Branch", "_Region", "_Param", "_Weight"


def with_facts(node: Node, facts: Sequence[Fact]) -> Node:
    node.facts, node.output_dtypes = facts, [fact.dtype for fact in facts]
    return node


def parameter(name: str, fact: Fact) -> Value:
    return Value(with_facts(Node(name, PARAM), [fact]), 0)


def constant(tensor: Any, dtype: DType | None = None, name: str = "constant") -> Value:
    """`tensor` is an array, a NumPy scalar or an `Opaque`. It must never change afterwards."""
    dtype = tensor.dtype if dtype is None else dtype
    node = Node(name, "Const", attrs={"value": tensor, "dtype": dtype})
    return Value(with_facts(node, [Fact(dtype, tensor.shape, tensor)]), 0)


def nest(
    name: str,
    op: str,
    inputs: Iterable[Value],
    blocks: Sequence[Block],
    facts: Sequence[Fact],
    attrs: Attrs | None = None,
) -> Node:
    """A loop, branch or region."""
    node = with_facts(Node(name, op, inputs, attrs), facts)
    node.blocks = blocks
    return node


def captures(node: Node) -> list[Value]:
    """The values from outside, constants excepted, that a node's blocks use; in order of first use."""
    inside: set[Node] = set()
    used: dict[Value, None] = {}
    for block in node.blocks:
        inside.update(param.node for param in block.params)
        inside.update(block.nodes)
        for inner in block.nodes:
            used.update(dict.fromkeys(operands(inner)))
        used.update(dict.fromkeys(block.results))
    return [value for value in used if value.node not in inside and value.constant is None]


def operands(node: Node) -> list[Value]:
    """Everything that a node needs: its inputs, and what its blocks capture."""
    return node.inputs + captures(node) if node.blocks else node.inputs


def substitute(block: Block, replacements: Mapping[Value, Value]) -> None:
    """Change every use of a value, in place, nested blocks included."""
    if replacements:
        for node in block.nodes:
            node.inputs = list(map(replacements.get, node.inputs, node.inputs))
            for inner in node.blocks:
                substitute(inner, replacements)
        block.results = [replacements.get(value, value) for value in block.results]


def copy_block(block: Block) -> tuple[Block, dict[Node, Node]]:
    """A copy that can be changed, and the copy of each node. Parameters and constants are shared."""
    copies: dict[Node, Node] = {}

    def translated(values: Iterable[Value]) -> list[Value]:
        return [Value(copies.get(value.node, value.node), value.port) for value in values]

    def copied(inner: Block) -> Block:
        for node in inner.nodes:
            copies[node] = with_facts(node.copy(translated(node.inputs)), node.facts)
            copies[node].blocks = [copied(nested) for nested in node.blocks]
        return Block(inner.params, [copies[node] for node in inner.nodes], translated(inner.results))

    return copied(block), copies

"""In a region, a `_Weight` node stands for a large constant, so that the region need not keep its array."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.ir.blocks import WEIGHT, constant, substitute, with_facts
from tfless.ir.dtypes import FLOAT32, Array
from tfless.ir.facts import Fact
from tfless.ir.graph import Block, Node, Value
from tfless.ir.op_defs import define_op
from tfless.kernels.registry import kernel
from tfless.resources.weights import Weight, weight_of

define_op(WEIGHT, [], ["value: float32"], {"weight": "weight"})


@kernel(WEIGHT)
def read_weight(*, weight: Weight) -> Array:
    if not isinstance(weight, Weight):
        raise InvalidArgumentError("only the compiler can make this op")
    return weight.array()


def constants_to_weights(block: Block) -> None:
    """In place. Each is read just before its first use, so that the kernels hold few at a time."""
    replacements: dict[Value, Value] = {}
    nodes = []
    for node in block.nodes:
        for value in _used_values(node):
            if value.node.op != "Const" or value in replacements:
                continue
            if (weight := weight_of(value.constant)) is not None:
                read = Node(value.node.name, WEIGHT, attrs={"weight": weight})
                nodes.append(with_facts(read, [Fact(FLOAT32, weight.shape)]))
                replacements[value] = Value(read, 0)
        nodes.append(node)
    block.nodes = nodes
    substitute(block, replacements)


def weights_to_constants(block: Block) -> None:
    """In place, for a block that is to be partitioned again."""
    reads = [node for node in block.nodes if node.op == WEIGHT]
    block.nodes = [node for node in block.nodes if node.op != WEIGHT]
    substitute(block, {Value(node, 0): constant(node.attrs["weight"].array()) for node in reads})


def _used_values(node: Node) -> list[Value]:
    values = node.inputs
    for block in node.blocks:
        values = values + [value for inner in block.nodes for value in _used_values(inner)] + block.results
    return values

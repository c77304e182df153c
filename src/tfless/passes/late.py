"""The last rewrite of what stays in generated Python."""

from __future__ import annotations

from functools import partial
from typing import Any

from tfless.errors import OpError
from tfless.ir.blocks import BRANCH, LOOP, REGION, captures, nest, with_facts
from tfless.ir.facts import Fact
from tfless.ir.graph import Block, Node, Value
from tfless.passes.inference import infer
from tfless.passes.liveness import drop_unused
from tfless.passes.rewriting import first_replacement, rules_by_op, stand_in


def apply_late_rules(block: Block) -> Block:
    """A rewritten copy, or the block itself if no rule bears on it.

    A native loop's captures follow its carried values among its inputs.
    """
    rules = rules_by_op(late=True)
    if not any(node.op in rules or node.op in (LOOP, BRANCH) for node in block.nodes):
        return block
    copy = _copy(block, {})
    drop_unused(copy)
    return copy


def _copy(block: Block, values: dict[Value, Value]) -> Block:
    nodes: list[Node] = []
    rules = rules_by_op(late=True)

    def emit(original: Node, op: str, /, *inputs: Value, **attrs: Any) -> list[Value]:
        node = stand_in(original, op, inputs, attrs)
        try:
            facts = [fact._replace(value=None) for fact in infer(node, [value.fact for value in inputs])]
        except OpError:
            facts = [Fact(dtype) for dtype in node.output_dtypes]
        nodes.append(with_facts(node, facts))
        return node.outputs

    for node in block.nodes:
        given = node.inputs + captures(node) if node.op == LOOP and "native" in node.attrs else node.inputs
        inputs = [values.get(value, value) for value in given]
        if node.blocks:
            blocks = node.blocks if node.op == REGION else [_copy(inner, values) for inner in node.blocks]
            copy = nest(node.name, node.op, inputs, blocks, node.facts, node.attrs)
            copy.pinned = node.pinned
        else:
            copy = with_facts(node.copy(inputs), node.facts)
        written = len(nodes)
        outputs = first_replacement(rules, partial(emit, node), copy)
        if outputs is None:
            nodes.append(copy)
            outputs = copy.outputs
        for value, fact in zip(outputs, node.facts):
            value.node.pinned |= node.pinned
            if value.node in nodes[written:] and value.fact.shape is None:
                value.node.facts = [
                    fact if port == value.port else x for port, x in enumerate(value.node.facts)
                ]
        values.update(zip(node.outputs, outputs))
    return Block(block.params, nodes, [values.get(value, value) for value in block.results])

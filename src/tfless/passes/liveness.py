"""Drops the nodes, carried values and branch results that nothing needs."""

from __future__ import annotations

from tfless.ir.blocks import BRANCH, LOOP, REGION, substitute, with_facts
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.registry import Effect, effect_of


def must_run(node: Node) -> bool:
    """Whether the node is there for its effect or its error, and not only for its outputs."""
    if node.pinned or effect_of(node) >= Effect.WRITES:
        return True
    return any(inner.pinned for block in node.blocks for inner in block.walk())


def drop_unused(block: Block) -> None:
    """Works in place. A loop or branch that holds a pinned node becomes pinned itself."""
    if not any(node.blocks for node in block.nodes):
        _drop_from_straight_line(block)
        return
    marks = _Marks(block)
    renumbered: dict[Value, Value] = {}
    _sweep(block, marks, renumbered)
    substitute(block, renumbered)


def _drop_from_straight_line(block: Block) -> None:
    """With no loop, one sweep from the end meets every user of a node before the node."""
    needed = {value.node for value in block.results}
    for node in reversed(block.nodes):
        if node in needed or must_run(node):
            needed.add(node)
            for value in node.inputs:
                needed.add(value.node)
    block.nodes = [node for node in block.nodes if node in needed]


def _is_open(node: Node) -> bool:
    """Regions and native loops belong to their back ends, and stay as they are."""
    return node.op == BRANCH or (node.op == LOOP and "native" not in node.attrs)


class _Marks:
    def __init__(self, block: Block) -> None:
        self.nodes: set[Node] = set()
        self.values: set[Value] = set()
        self._owners: dict[Node, Node] = {}
        self._finals: dict[Value, Value] = {}
        self._pending: list[Value] = list(block.results)
        self._survey(block, None)
        while self._pending:
            if (value := self._pending.pop()) not in self.values:
                self._mark_value(value)

    def _survey(self, block: Block, owner: Node | None) -> None:
        for node in block.nodes:
            if owner is not None:
                self._owners[node] = owner
            if _is_open(node):
                self._finals.update(zip(node.blocks[0].params, node.outputs))
                for inner in node.blocks:
                    self._survey(inner, node)
                node.pinned |= any(x.pinned for inner in node.blocks for x in inner.nodes)
            if node.pinned or (not _is_open(node) and must_run(node)):
                self._mark_node(node)

    def _mark_node(self, node: Node) -> None:
        if node in self.nodes:
            return
        self.nodes.add(node)
        if node.op == LOOP and _is_open(node):
            self._pending += node.blocks[0].results
        else:
            self._pending += node.inputs
        if node.op == LOOP and not _is_open(node):
            self._pending += [x for block in node.blocks for y in block.walk() for x in _uses(y)] + _uses(
                node
            )
        if node in self._owners:
            self._mark_node(self._owners[node])

    def _mark_value(self, value: Value) -> None:
        self.values.add(value)
        node, port = value
        self._mark_node(node)
        if value in self._finals:
            self._pending.append(self._finals[value])
        elif node.op == BRANCH:
            self._pending += [arm.results[port] for arm in node.blocks]
        elif _is_open(node):
            self._pending += [node.inputs[port], node.blocks[1].results[port]]


def _uses(node: Node) -> list[Value]:
    return node.inputs + [result for block in node.blocks if node.op != REGION for result in block.results]


def _sweep(block: Block, marks: _Marks, renumbered: dict[Value, Value]) -> None:
    block.nodes = [node for node in block.nodes if node in marks.nodes]
    for node in filter(_is_open, block.nodes):
        for inner in node.blocks:
            _sweep(inner, marks, renumbered)
        kept = [port for port, value in enumerate(node.outputs) if value in marks.values]
        if len(kept) == len(node.facts):
            continue
        renumbered.update({Value(node, old): Value(node, new) for new, old in enumerate(kept)})
        with_facts(node, [node.facts[port] for port in kept])
        if node.op == LOOP:
            node.inputs = [node.inputs[port] for port in kept]
            node.blocks[0].params = [node.blocks[0].params[port] for port in kept]
        for inner in node.blocks[1:] if node.op == LOOP else node.blocks:
            inner.results = [inner.results[port] for port in kept]

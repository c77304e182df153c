"""What a block tells before its shapes are known: which nodes may be lowered, and what decides shapes."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tfless.backends.dense.lowering.counting import counting
from tfless.backends.dense.lowering.table import CONTAINERS, LOWERINGS, MOVABLE, Lowering
from tfless.ir.blocks import BRANCH, LOOP
from tfless.ir.dtypes import name_of
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.registry import find_kernel

MOST_DECIDING = 16
"""The most elements of an input from whose values shapes may follow."""

_MODULES = {
    "array": ("array", "shapes", "elementwise", "indexing"),
    "containers": ("lists",),
    "core": ("array",),
    "image": ("resizing",),
    "math": ("elementwise", "products", "reductions", "shapes", "indexing", "fourier"),
    "nn": ("activations", "normalization", "convolution", "pooling", "indexing"),
    "signal": ("fourier",),
    "xla": ("xla",),
    None: ("shapes", "lists"),
}
"""Where the lowerings of each family of kernels are. A module is imported when a graph first needs it."""

_SUMMARIES_OF_DATA = frozenset({"Sum", "Mean", "Max", "Min", "ArgMax", "ArgMin", "Cumsum"})
"""A size made by one of these follows from data, for which no region should be specialised."""


class Argument(NamedTuple):
    """What a compilation knows of one of a region's inputs."""

    shape: tuple[int, ...]
    entries: list[int] | None
    """Its elements, if shapes may follow from them."""

    def numbers(self) -> list[int]:
        return [len(self.shape), *self.shape, *(self.entries or ())]


@cache
def find_lowering(op: str) -> Lowering | None:
    kernel = find_kernel(op)
    for module in _MODULES.get(kernel.family, ()) if kernel else ():
        if op not in LOWERINGS:
            importlib.import_module(f"{__package__}.{module}")
    return LOWERINGS.get(op)


def objection(node: Node) -> str | None:
    """Why the node cannot be lowered, or None if it may be."""
    if node.op in (LOOP, BRANCH):
        if reason := _objection_to_control_flow(node):
            return reason
        return _objection_to_dtypes(node, CONTAINERS)
    if (entry := find_lowering(node.op)) is None:
        return "the op has no lowering"
    if (dtype := node.attrs.get("T")) is not None and name_of(dtype) not in entry.dtypes:
        return f"the op has no lowering for {name_of(dtype)}"
    return _objection_to_dtypes(node, entry.dtypes)


def _objection_to_dtypes(node: Node, allowed: frozenset[str]) -> str | None:
    dtypes = set(node.output_dtypes)
    for value in node.inputs:
        dtypes.add(value.dtype)
    for name in map(name_of, dtypes):
        if name not in allowed and name not in MOVABLE:
            return f"the op has no lowering for {name}"
    return None


def _objection_to_control_flow(node: Node) -> str | None:
    if node.op == LOOP and node.attrs.get("native"):
        return "it is a loop of scalars"
    if node.op == LOOP and counting(node) is None:
        return "the number of trips is not known on entry"
    for block in node.blocks:
        for inner in block.nodes:
            if objection(inner):
                return f"it holds a {inner.op} node that cannot be lowered"
        if node.op == LOOP and any(inner.op == LOOP for inner in block.walk()):
            return "it holds another loop"
    return None


def static_inputs(node: Node) -> Iterator[Value]:
    """The values that must be known for the node to be lowered."""
    if node.op == BRANCH:
        yield from node.inputs
    elif node.op == LOOP:
        if (plan := counting(node)) is not None:
            yield from (limit for _, limit in plan.limits)
            yield from (node.inputs[position] for position in plan.counters)
    elif node.definition is not None and (entry := find_lowering(node.op)) and entry.static:
        given = node.definition.group_inputs(node.inputs, node.attrs)
        for arg, group in zip(node.definition.inputs, given):
            if arg.name in entry.static:
                yield from group if arg.is_list else [group]


def deciding_values(block: Block) -> set[Value]:
    """The integers and truth values from which shapes, axes, trips or branches follow."""
    deciding: set[Value] = set()
    nodes = list(block.walk())
    with_static_inputs = {op for op in {node.op for node in nodes} if (x := find_lowering(op)) and x.static}
    makers: set[Node] = set()
    for node in reversed(nodes):
        if node.op not in with_static_inputs and node not in makers and not node.blocks:
            continue
        needed = list(static_inputs(node))
        if node.op == LOOP:
            needed += [value for value, param in zip(node.inputs, node.blocks[0].params) if param in deciding]
        elif node in makers and _is_arithmetic_on_sizes(node):
            needed += node.inputs
        for value in needed:
            if value.dtype.kind in "bi":
                deciding.add(value)
                makers.add(value.node)
    return deciding


def sizes_from_data(block: Block) -> set[Node]:
    """The nodes that work out a size from data. What needs that size must wait for a later region."""
    makers = {value.node for value in deciding_values(block)}
    return {
        node
        for node in block.nodes
        if node in makers and (entry := find_lowering(node.op)) and not entry.reads_only_shapes
        if not _is_arithmetic_on_sizes(node)
    }


def _is_arithmetic_on_sizes(node: Node) -> bool:
    entry = find_lowering(node.op)
    if entry is None or entry.reads_only_shapes or node.op in _SUMMARIES_OF_DATA:
        return False
    return entry.dtypes is CONTAINERS or all(value.dtype.kind in "bi" for value in node.inputs)

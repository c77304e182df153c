"""Gathering a block's nodes into few, large regions.

Nodes are put into stages, counted back from the block's end: even stages are Python and odd ones are
regions. Each node goes into the last stage that its readers allow.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import accumulate

from tfless.backends.dense.lowering.candidates import objection, sizes_from_data
from tfless.backends.dense.lowering.table import LOWERINGS
from tfless.backends.promotion import Placement, Region
from tfless.ir.blocks import LOOP, REGION, nest, operands, parameter, substitute, with_facts
from tfless.ir.dtypes import is_opaque
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.registry import Effect, effect_of
from tfless.resources.manager import Handle
from tfless.resources.variables import Variable

_ATTEMPTS = 3
_LEAST_GAIN = 3
"""What a call to a region costs, in the units of `Lowering.gain`."""


def partition(
    block: Block,
    placement: Placement,
    make: Callable[..., Region],
    refused: Mapping[Node, str] = {},
    later: Sequence[Block] = (),
) -> None:
    """Rewrite the block, and those nested in it that stay in Python.

    `make` gives a block's region, and is told `is_in_loop` where that is so.
    The `later` blocks may use this one's values, as a loop's body does those of its head.
    """
    _unshare_blank_lists(block)
    reads = {node: operands(node) for node in block.nodes}
    reasons = {node: why for node in block.nodes if (why := refused.get(node) or objection(node))}
    families = _container_families(block, reads, reasons)
    cuts = sizes_from_data(block)
    stages = _stages(block.nodes, reads, reasons, cuts)
    for attempt in range(_ATTEMPTS):
        torn = [family for family in families if len({stages[node] for node in family}) > 1]
        if not torn:
            break
        # Taking one family out can tear others, so the last attempt takes out all.
        for family in torn if attempt < _ATTEMPTS - 1 else families:
            _keep_in_python(family, reasons)
        families = [family for family in families if family[0] not in reasons]
        stages = _stages(block.nodes, reads, reasons, cuts)

    members: dict[int, list[Node]] = defaultdict(list)
    for node in block.nodes:
        members[stages[node]].append(node)
    crossing = {
        value for node, stage in stages.items() for value in reads[node] if stages.get(value.node) != stage
    }
    crossing.update(block.results)
    for reader in later:
        crossing.update(reader.results, *map(operands, reader.nodes))
    leaving: dict[Node, set[Value]] = defaultdict(set)
    for value in crossing:
        leaving[value.node].add(value)
    renamed: dict[Value, Value] = {}
    block.nodes = []
    for stage in sorted(members, reverse=True):
        nodes = members[stage]
        if _is_region(stage) and (placement.at_once or _would_pay(nodes)):
            block.nodes.append(_region(nodes, reads, leaving, renamed, make))
            continue
        for node in nodes:
            placement.declined[node] = reasons.get(node, "its region would be too small to pay")
            substitute(Block(nodes=[node]), renamed)
            if not (node.op == REGION or (node.op == LOOP and node.attrs.get("native"))):
                make_inner = partial(make, is_in_loop=True) if node.op == LOOP else make
                for place, inner in enumerate(node.blocks):
                    readers = node.blocks[place + 1 :] if node.op == LOOP else ()
                    partition(inner, placement, make_inner, later=readers)
        block.nodes += nodes
    block.results = [renamed.get(value, value) for value in block.results]
    for reader in later:
        substitute(reader, renamed)


def _is_region(stage: int) -> bool:
    return stage % 2 == 1


def _would_pay(nodes: Iterable[Node]) -> bool:
    return any(total >= _LEAST_GAIN for total in accumulate(map(_gain, nodes)))


def _gain(node: Node) -> int:
    if not node.blocks:
        is_scalar_work = all(value.fact.shape == () for value in (*node.inputs, *node.outputs))
        return 0 if is_scalar_work else LOWERINGS[node.op].gain
    return sum(_gain(inner) for block in node.blocks for inner in block.nodes) * (2 if node.op == LOOP else 1)


def _unshare_blank_lists(block: Block) -> None:
    """Give each loop its own blank list, so that loops which had equal ones can go to different regions."""
    if not any(node.op == LOOP for node in block.nodes):
        return
    nodes, taken = [], set()
    for node in block.nodes:
        for place, value in enumerate(node.inputs if node.op == LOOP else ()):
            if value.node.op == "TensorListReserve" and value in taken:
                nodes.append(with_facts(value.node.copy(value.node.inputs), value.node.facts))
                node.inputs[place] = Value(nodes[-1], 0)
            taken.add(value)
        nodes.append(node)
    block.nodes = nodes


def _keep_in_python(family: Iterable[Node], reasons: dict[Node, str]) -> None:
    for node in family:
        reasons.setdefault(node, "its list or array is also used in Python")


def _container_families(
    block: Block, reads: Mapping[Node, Sequence[Value]], reasons: dict[Node, str]
) -> list[list[Node]]:
    """The groups of nodes that lists and arrays tie together, which must each lie within one region.

    Those that plainly cannot are given a reason instead.
    """
    neighbours: dict[Node, list[Node]] = defaultdict(list)
    exposed = {value.node for value in block.results if is_opaque(value.dtype)}
    makers = {*block.nodes, *(value.node for values in reads.values() for value in values)}
    containers = {node for node in makers for dtype in node.output_dtypes if is_opaque(dtype)}
    for node in block.nodes if containers else ():
        if node in containers:
            neighbours.setdefault(node, [])
        for value in reads[node]:
            if value.node in containers and is_opaque(value.dtype) and value.constant is None:
                neighbours[node].append(value.node)
                neighbours[value.node].append(node)
    families, seen = [], set()
    for start in neighbours:
        if start in seen:
            continue
        family = [start]
        seen.add(start)
        for node in family:
            fresh = set(neighbours[node]) - seen
            seen |= fresh
            family += fresh
        if any(node in reasons or node in exposed or node not in reads for node in family):
            _keep_in_python(family, reasons)
        else:
            families.append(family)
    return families


def _stages(
    nodes: Sequence[Node], reads: Mapping[Node, Sequence[Value]], reasons: Mapping[Node, str], cuts: set[Node]
) -> dict[Node, int]:
    """Stateful and pinned nodes keep their order, and nothing moves ahead of a node that changes state.

    A node among the `cuts` comes in an earlier stage than its readers. A read that cannot fail may move ahead
    of a region, in which nothing changes state.
    """
    stages: dict[Node, int] = {}
    needed_by: dict[Node, int] = defaultdict(int)
    next_ordered = next_failing = earliest = 0
    for node in reversed(nodes):
        # An array that lies wholly within a region is no state to anything outside it.
        stays = node in reasons
        is_stateful = stays and effect_of(node) > Effect.PURE
        ordered = is_stateful or _is_pinned(node)
        stage = needed_by[node]
        if ordered:
            changes_state = is_stateful and effect_of(node) > Effect.READS
            stage = max(stage, next_ordered if stays else next_failing, earliest if changes_state else 0)
        if node in cuts:
            stage = max(stage, needed_by[node] + 1)
        if _is_region(stage) == stays:
            stage += 1
        stages[node] = stage
        if stage > earliest:
            earliest = stage
        if ordered:
            next_ordered = max(next_ordered, stage)
            if not _reads_a_value(node):
                next_failing = stage
        for value in reads[node]:
            if stage > needed_by[value.node]:
                needed_by[value.node] = stage
    return stages


def _reads_a_value(node: Node) -> bool:
    """Whether it reads a variable that is initialised."""
    handle = node.inputs[0].constant if node.op in ("ReadVariableOp", "VariableShape") else None
    variable = handle.resource if isinstance(handle, Handle) else None
    return isinstance(variable, Variable) and variable.has_value()


def _is_pinned(node: Node) -> bool:
    if not node.blocks:
        return node.pinned
    return node.pinned or any(inner.pinned for block in node.blocks for inner in block.walk())


def _region(
    nodes: list[Node],
    reads: Mapping[Node, Sequence[Value]],
    leaving: Mapping[Node, set[Value]],
    renamed: dict[Value, Value],
    make: Callable[[Block], Region],
) -> Node:
    inside = set(nodes)
    given = dict.fromkeys(value for node in nodes for value in reads[node] if value.node not in inside)
    outer = [value for value in given if value.constant is None]
    params = {value: parameter(value.node.name, value.fact) for value in outer}
    outputs = (value for node in nodes if node in leaving for value in node.outputs)
    results = [value for value in outputs if value in leaving[value.node] and value.constant is None]
    block = Block(list(params.values()), nodes, results)
    substitute(block, params)
    inputs = [renamed.get(value, value) for value in outer]
    facts = [value.fact for value in results]
    region = nest(nodes[-1].name, REGION, inputs, [block], facts, {"region": make(block)})
    region.pinned = any(map(_is_pinned, nodes))
    renamed.update(zip(results, region.outputs))
    return region

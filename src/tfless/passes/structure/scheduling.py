"""Groups one scope's nodes into single nodes, loops and branches, and puts those in running order."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

from tfless.ir.control_flow import DATAFLOW_OPS, ENTERS, FUNCTIONAL_OPS, WHILES, referenced_functions
from tfless.ir.dtypes import RESOURCE
from tfless.ir.graph import FunctionRef, Library, Node
from tfless.kernels.registry import Effect, effect_of, find_kernel
from tfless.passes.frames import Frame, sources
from tfless.passes.pruning import body_of
from tfless.passes.structure.scopes import Scope, Scopes, Unstructured


class Trait:
    """Bits. They are plain integers, since an `IntFlag` would cost more than the scheduling."""

    READS, WRITES, LOOPS, WAITS = 1, 2, 4, 8


class Traits:
    """What running a node may involve, the functions that it calls included."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._of_function: dict[str, int] = {}
        self._of_op: dict[str, int] = {}

    def of(self, node: Node) -> int:
        if node.op in FUNCTIONAL_OPS or node.op in self._library:
            traits = Trait.LOOPS if node.op in WHILES else 0
            for function in referenced_functions(node, self._library):
                traits |= self._function(function)
            return traits
        if node.op not in self._of_op:
            self._of_op[node.op] = _kernel_traits(node)
        return self._of_op[node.op]

    def _function(self, function: FunctionRef) -> int:
        name = function.name
        if name not in self._of_function:
            self._of_function[name] = 0
            for node in body_of(self._library, function).nodes.values():
                self._of_function[name] |= self.of(node)
        return self._of_function[name]


def _kernel_traits(node: Node) -> int:
    entry, definition = find_kernel(node.op), node.definition
    if node.op in DATAFLOW_OPS or entry is None or definition is None:
        return Trait.LOOPS if node.op in ENTERS else 0
    if entry.waits:
        return Trait.WAITS | Trait.WRITES
    names_resource = any(arg.is_ref or arg.dtype is RESOURCE for arg in definition.outputs)
    if names_resource and not definition.inputs:
        return 0
    return {Effect.PURE: 0, Effect.READS: Trait.READS}.get(effect_of(node), Trait.WRITES)


@dataclass(eq=False)
class Unit:
    """One node of the scope, or with `inner` all the nodes of one loop or branch in it."""

    inner: Scope | None
    nodes: list[Node] = field(default_factory=list)
    traits: int = 0
    followers: list[Unit] = field(default_factory=list)
    missing: int = 0


def schedule(nodes: list[Node], scope: Scope, scopes: Scopes, traits: Traits) -> list[Unit]:
    """`nodes` are at home in `scope` or deeper, each after its sources."""
    unit_of = _group(nodes, scope, scopes)
    for node in nodes:
        unit = unit_of[node]
        unit.nodes.append(node)
        unit.traits |= traits.of(node)
        for source in sources(node):
            before = unit_of.get(source, unit)
            if before is not unit:
                before.followers.append(unit)
                unit.missing += 1
            elif source in unit_of and scopes.outer.get(source) is scope:
                raise Unstructured(f"{node} needs a result of the loop or branch that it is in")
    units = list(dict.fromkeys(unit_of.values()))
    order = _order(units)
    if len(order) < len(units):
        raise Unstructured("a loop or branch must be left and entered again")
    if any(unit.traits & Trait.WAITS for unit in order):
        _check_waits(order)
    return order


def _group(nodes: list[Node], scope: Scope, scopes: Scopes) -> dict[Node, Unit]:
    """A loop is one unit. So is each connected part of a branch: a predicate may be tested many times."""
    depth = len(scope.path)
    inner = {node: path[depth] for node in nodes if len(path := scopes.home[node].path) > depth}
    leaders: dict[object, object] = {}

    def leader(item: object) -> object:
        while (above := leaders.get(item, item)) is not item:
            leaders[item] = item = leaders.get(above, above)
        return item

    for node, child in inner.items():
        if isinstance(child.owner, Frame):
            leaders[node] = child.owner
            continue
        for source in sources(node):
            if source in inner and scopes.outer.get(source) is not scope:
                leaders[leader(node)] = leader(source)
    units: dict[object, Unit] = {}
    for node in nodes:
        if (key := leader(node)) not in units:
            units[key] = Unit(inner.get(node))
    return {node: units[leader(node)] for node in nodes}


def _order(units: list[Unit]) -> list[Unit]:
    """Breadth first, as the executor goes; but whatever can run does so before a loop or a wait."""
    queues: list[deque[Unit]] = [deque(), deque(), deque()]

    def make_ready(unit: Unit) -> None:
        queues[2 if unit.traits & Trait.WAITS else 1 if unit.traits & Trait.LOOPS else 0].append(unit)

    for unit in units:
        if not unit.missing:
            make_ready(unit)
    order = []
    while queue := queues[0] or queues[1] or queues[2]:
        order.append(unit := queue.popleft())
        for follower in unit.followers:
            follower.missing -= 1
            if not follower.missing:
                make_ready(follower)
    return order


def _check_waits(order: list[Unit]) -> None:
    """Straight-line code may wait only where nothing else in the run could have ended the wait."""
    ancestors = dict.fromkeys(order, 0)
    stateful = waiting = 0
    for unit in order:
        bit = 0
        if unit.traits & Trait.WRITES or (unit.traits & Trait.READS and unit.traits & Trait.LOOPS):
            if (stateful if unit.traits & Trait.WAITS else waiting) & ~ancestors[unit]:
                raise Unstructured("an op that may wait is not ordered against the other stateful ops")
            bit = stateful + 1
            stateful |= bit
            waiting |= bit if unit.traits & Trait.WAITS else 0
        for follower in unit.followers:
            ancestors[follower] |= ancestors[unit] | bit

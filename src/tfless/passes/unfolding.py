"""A run's nodes with every call, loop and branch opened, under the names that plans give them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tfless import limits
from tfless.ir.control_flow import (
    CASES,
    DATAFLOW_OPS,
    EXITS,
    IFS,
    MERGES,
    NEXT_ITERATIONS,
    WHILES,
    branch_functions,
    called_function,
)
from tfless.ir.dtypes import Array
from tfless.ir.graph import CALL_SEPARATOR, FunctionRef, Library, Node, Value
from tfless.kernels.core.basics import IDENTITIES
from tfless.passes.pruning import Uses, body_of, needed_nodes

_DEEPEST = 40
_PLUMBING = DATAFLOW_OPS | {*IDENTITIES, "IdentityN", "NoOp"}


@dataclass(eq=False)
class Site:
    """The main graph, or one use of a function."""

    nodes: Sequence[Node]
    results: Sequence[Value]
    caller: Item | None = None
    role: str = ""
    """What the plan adds to the caller's name, such as "/body"."""
    function: str = ""
    arguments: dict[Node, Value] = field(default_factory=dict)
    """For each parameter, the caller's tensor."""
    callees: dict[Node, list[Site]] = field(default_factory=dict)


class Item(NamedTuple):
    site: Site
    node: Node

    @property
    def name(self) -> str:
        caller = self.site.caller
        return (caller.name + self.site.role + CALL_SEPARATOR if caller else "") + self.node.name


class Unfolded:
    """`items` are the nodes that do work of their own: no calls, identities or loop plumbing."""

    def __init__(
        self,
        library: Library,
        nodes: Sequence[Node],
        fetched: Sequence[Value] = (),
        targets: Sequence[Node] = (),
        fed: Iterable[Value] = (),
    ) -> None:
        self._library, self._fed = library, set(fed)
        self.root = Site(nodes, fetched)
        self.items: list[Item] = []
        self.sites: list[Site] = []
        self._size = 0
        self._open(self.root, targets, ())

    def sources(self, site: Site, value: Value, earlier_trips: bool = True) -> list[Item]:
        """The items, or fed nodes, that a tensor may come from."""
        return [item for item, _ in self.tensors(site, value, earlier_trips)]

    def tensors(self, site: Site, value: Value, earlier_trips: bool = True) -> list[tuple[Item, int]]:
        """The same, each with the port."""
        found, seen, pending = [], set(), [(site, value)]
        while pending:
            site, value = place = pending.pop()
            if place in seen:
                continue
            seen.add(place)
            node, port = value
            if site is self.root and value in self._fed:
                found.append((Item(site, node), port))
            elif site.caller and node in site.arguments:
                pending.append((site.caller.site, site.arguments[node]))
                if earlier_trips and site.caller.node.op in WHILES:
                    body, index = site.caller.site.callees[site.caller.node][-1], node.attrs["index"]
                    pending += [(body, result) for result in body.results[index : index + 1]]
            elif node.op in NEXT_ITERATIONS and not earlier_trips:
                continue
            elif node in site.callees:
                bodies = [callee for callee in site.callees[node] if callee.role != "/cond"]
                pending += [(body, result) for body in bodies for result in body.results[port : port + 1]]
            elif node.op in _PLUMBING:
                pending += [(site, given) for given in _passed_on(node, port)]
            else:
                found.append((Item(site, node), port))
        return found

    def constant(self, site: Site, value: Value) -> Array | None:
        """The tensor, if it comes from one Const."""
        sources = self.sources(site, value)
        is_constant = len(sources) == 1 and sources[0].node.op == "Const"
        tensor = sources[0].node.attrs.get("value") if is_constant else None
        return tensor if isinstance(tensor, np.ndarray) else None

    def passed_in(self, site: Site, value: Value) -> Value | None:
        """The tensor of the root that calls have handed down as this one, if there is one."""
        while site.caller is not None:
            if value.node not in site.arguments:
                return None
            site, value = site.caller.site, site.arguments[value.node]
        return value

    def _open(self, site: Site, targets: Sequence[Node], stack: tuple[str, ...]) -> None:
        self.sites.append(site)
        self._size += len(site.nodes)
        limits.check(self._size, limits.MAX_NODES, "nodes once calls are opened")
        uses = Uses(site.nodes, site.results, targets)
        for node in site.nodes:
            functions = _functions(node, self._library)
            if not functions or len(stack) >= _DEEPEST or any(x.name in stack for x in functions.values()):
                if node.op not in _PLUMBING:
                    self.items.append(Item(site, node))
                continue
            inputs = node.inputs
            if node.op in IFS or node.op in CASES:
                self.items.append(Item(site, node))
                inputs = inputs[1:]  # the first one selects the branch
            site.callees[node] = []
            for role, function in functions.items():
                body, demand = body_of(self._library, function), uses.demand(node, function, self._library)
                awaited = demand.targets(body)
                needed = needed_nodes([*(value.node for value in demand.results(body)), *awaited])
                arguments = dict(zip(body.params, inputs))
                nodes = [inner for inner in needed if inner.op != "_Arg"]
                callee = Site(nodes, body.results, Item(site, node), role, function.name, arguments)
                site.callees[node].append(callee)
                self._open(callee, awaited, (*stack, function.name))


def _functions(node: Node, library: Library) -> dict[str, FunctionRef]:
    if (called := called_function(node, library)) is not None:
        return {"": called}
    if node.op in IFS or node.op in CASES:
        return {f"/{number}": function for number, function in enumerate(branch_functions(node))}
    return {"/cond": node.attrs["cond"], "/body": node.attrs["body"]} if node.op in WHILES else {}


def _passed_on(node: Node, port: int) -> list[Value]:
    if node.op == "IdentityN":
        return node.inputs[port : port + 1]
    if node.op in EXITS:
        # What leaves a loop is what its last trip made.
        merges = [merge for switch, _ in node.inputs for merge, _ in switch.inputs[:1]]
        back_edges = [x for merge in merges for x, _ in merge.inputs if x.op in NEXT_ITERATIONS]
        return back_edges[0].inputs if back_edges else node.inputs
    return node.inputs if node.op in MERGES else node.inputs[:1]

"""Where new nodes go: the main graph, or the function, branch or loop whose Python callable is running."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from weakref import WeakKeyDictionary

from tfless.errors import InvalidArgumentError
from tfless.ir.graph import Node, Value
from tfless.runtime.graph import Graph


class Names:
    """The nodes of one graph or function, and the names that are taken in it."""

    def __init__(self, nodes: dict[str, Node]) -> None:
        self.nodes = nodes
        self._uses: dict[str, int] = {}

    def next_free(self, wanted: str) -> str:
        """The name that `unique` would give."""
        return self._first_free(wanted)[0]

    def unique(self, wanted: str) -> str:
        """`wanted`, or else `wanted_1`, `wanted_2` and so on."""
        name, number = self._first_free(wanted)
        self._uses[wanted] = number + 1
        self._uses.setdefault(name, 1)
        return name

    def _first_free(self, wanted: str) -> tuple[str, int]:
        number = self._uses.get(wanted, 0)
        name = f"{wanted}_{number}" if number else wanted
        while name in self.nodes or (number and name in self._uses):
            number += 1
            name = f"{wanted}_{number}"
        return name, number


class Region:
    """The main graph. Each subclass is one way to nest, and knows how to bring in a tensor from outside."""

    def __init__(self, names: Names, parent: Region | None = None) -> None:
        self.names, self.parent = names, parent
        self.root: Region = parent.root if parent else self
        self.pivot: Node | None = None
        """In a Switch/Merge region: a node that is live just when the region runs."""
        self.last_effect: Node | None = None
        """In a nested region, stateful ops run in the order in which they were built."""
        self.imported: dict[Value, Value] = {}

    def reach(self, value: Value, origin: Region) -> Value:
        """`value`, which was made in `origin`, as a tensor of this region."""
        if origin is self:
            return value
        if self.parent is None:
            raise InvalidArgumentError(f"{value.name!r} belongs to a function, branch or loop that has ended")
        outer = self.parent.reach(value, origin)
        if outer not in self.imported:
            self.imported[outer] = self._bring_in(outer)
        return self.imported[outer]

    def _bring_in(self, outer: Value) -> Value:
        raise NotImplementedError

    def needs_pivot(self, inputs: Sequence[Value]) -> bool:
        """Whether a node with these inputs could run although the region does not."""
        return self.pivot is not None and not inputs


_ROOTS: WeakKeyDictionary[Graph, Region] = WeakKeyDictionary()
_OPEN: ContextVar[tuple[Region, ...]] = ContextVar("regions", default=())
open_regions = _OPEN.get


def root_of(graph: Graph) -> Region:
    if graph not in _ROOTS:
        _ROOTS[graph] = Region(Names(graph.ir.nodes))
    return _ROOTS[graph]


def innermost(root: Region) -> Region:
    for region in reversed(_OPEN.get()):
        if region.root is root:
            return region
    return root


@contextmanager
def building_in(region: Region) -> Iterator[None]:
    """Within this, every scope of the region's graph builds in the region."""
    token = _OPEN.set((*_OPEN.get(), region))
    try:
        yield
    finally:
        _OPEN.reset(token)

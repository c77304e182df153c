"""Finds chosen nodes in the functions that a graph calls, once for each chain of calls that leads to them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tfless import limits
from tfless.errors import OpError, ResourceExhaustedError
from tfless.formats.shared_names import Call
from tfless.ir.control_flow import CASES, IFS, WHILES, called_function
from tfless.ir.graph import CALL_SEPARATOR, FunctionRef, Graph, Library, Node
from tfless.passes.pruning import body_of

_ROLES_IN_AN_IF = {"else_branch": "0", "then_branch": "1"}


class Site(NamedTuple):
    calls: tuple[Call, ...]
    """From the main graph inwards."""
    node: Node
    name: str
    """What the node is called in a run, which tells this copy of it from those of other calls."""
    is_recursive: bool = False
    """If so, it stands for a copy at each depth."""


def find_sites(graph: Graph, is_wanted: Callable[[Node], bool]) -> list[Site]:
    return _Search(graph.library, is_wanted).below(list(graph.nodes.values()))


class _Search:
    def __init__(self, library: Library, is_wanted: Callable[[Node], bool]) -> None:
        self._library, self._is_wanted = library, is_wanted
        self._found: dict[str, list[Site]] = {}
        self._stack: list[str] = []
        self._recursive: set[str] = set()

    def below(self, nodes: Iterable[Node]) -> list[Site]:
        """The sites in the functions that these nodes call."""
        sites: list[Site] = []
        for node in nodes:
            for call, role in _calls(node, self._library):
                prefix = node.name + role + CALL_SEPARATOR
                for site in self._within(call.function):
                    sites.append(site._replace(calls=(call, *site.calls), name=prefix + site.name))
                limits.check(len(sites), limits.MAX_NODES, "variables and tables in functions")
        return sites

    def _within(self, function: FunctionRef) -> list[Site]:
        key = repr(function) if self._is_generic(function) else function.name
        if key in self._stack:
            self._recursive.add(key)
            return []
        if len(self._stack) >= limits.MAX_CALL_DEPTH:
            return []
        if key not in self._found:
            self._stack.append(key)
            nodes = self._nodes(function)
            sites = [Site((), node, node.name) for node in nodes if self._is_wanted(node)] + self.below(nodes)
            self._stack.pop()
            if key in self._recursive:
                sites = [site._replace(is_recursive=True) for site in sites]
            self._found[key] = sites
        return self._found[key]

    def _is_generic(self, function: FunctionRef) -> bool:
        return function.name in self._library and bool(self._library[function.name].signature.attrs)

    def _nodes(self, function: FunctionRef) -> list[Node]:
        try:
            return list(body_of(self._library, function).nodes.values())
        except ResourceExhaustedError:
            raise
        except OpError:
            return []  # a body that cannot be decoded has never run


def _calls(node: Node, library: Library) -> Iterator[tuple[Call, str]]:
    """Each call that the node makes, with what a run adds to the node's name for it."""
    if node.op in library:
        yield Call(node.name, None, None, FunctionRef(node.op, node.attrs)), ""
        return
    for attr in node.definition.function_attrs if node.definition else ():
        given = node.attrs.get(attr)
        for index, function in enumerate(given) if isinstance(given, list) else [(None, given)]:
            if isinstance(function, FunctionRef):
                called = called_function(node, library)
                role = "" if called else f"/{_role(node, attr, index, function)}"
                yield Call(node.name, attr, index, called or function), role


def _role(node: Node, attr: str, index: int | None, function: FunctionRef) -> str:
    if node.op in IFS:
        return _ROLES_IN_AN_IF[attr]
    if node.op in CASES:
        return str(index)
    return attr if node.op in WHILES or node.op == "For" else function.name

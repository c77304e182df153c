"""Finds the variables and tables of a graph: the state that a checkpoint holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.formats.meta_graph import variable_slices
from tfless.formats.shared_names import Naming
from tfless.ir.control_flow import GRADIENT_PREFIX
from tfless.ir.dtypes import STRING, DType
from tfless.ir.graph import AttrVariable, Node, Value
from tfless.ir.op_defs import ANONYMOUS_NAME, op_def
from tfless.passes.pruning import needed_nodes
from tfless.resources.manager import ResourceManager
from tfless.resources.tables import DenseHashTable, HashTable, Table
from tfless.runtime.call_sites import Site, find_sites
from tfless.runtime.graph import Graph

_KINDS = {
    "VarHandleOp": "variable",
    "Variable": "ref variable",
    "VariableV2": "ref variable",
    **{
        f"{table}{version}": "table"
        for table in ("HashTable", "MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable")
        for version in ("", "V2")
    },
}
_SETTERS = ("Assign", "LookupTableImport", "LookupTableInsert", "InitializeTable")

Address: TypeAlias = tuple[str, str, str]
"""The kind, container and name by which a session finds a resource."""


class Entry(NamedTuple):
    """One tensor in a checkpoint."""

    key: str
    dtype: DType
    slice_spec: str = ""


@dataclass(eq=False)
class State:
    """One variable or table, with the first node that leads to it."""

    node: Node
    name: str
    """Its key in a checkpoint, as TensorFlow's `Saver` would choose it."""
    slice_spec: str = ""
    in_function: bool = False
    has_aliases: bool = False
    initializer: Node | None = None
    sites: list[Site] = field(default_factory=list)
    """If only calls tell which resource a function's node has: those calls. `node` then stands in for it."""
    private_name: str = ""
    """The session's name for a table that is private to one of these sites, where `node` has a shared one."""

    @property
    def namings(self) -> list[Naming]:
        """What a saved graph must write into its functions for them to find this state."""
        name = self.node.attrs["shared_name"]
        unnamed = [site for site in self.sites if site.node.attrs["shared_name"] != name]
        return [Naming(site.calls, site.node.name, name) for site in unnamed]

    @property
    def can_be_opened(self) -> bool:
        """A dense table cannot, if its reserved keys are computed by a function that has yet to run."""
        return len(self.node.inputs) == len(op_def(self.node.op).inputs)

    @property
    def is_table(self) -> bool:
        return _KINDS[self.node.op] == "table"

    @property
    def is_static_table(self) -> bool:
        return self.node.op.startswith("HashTable")

    @property
    def entries(self) -> list[Entry]:
        attrs = self.node.attrs
        if self.is_table:
            return [
                Entry(f"{self.name}-keys", attrs["key_dtype"]),
                Entry(f"{self.name}-values", attrs["value_dtype"]),
            ]
        return [Entry(self.name, attrs["dtype"], self.slice_spec)]


def _is_private(node: Node) -> bool:
    attrs = node.attrs
    return _KINDS[node.op] == "table" and not attrs["shared_name"] and not attrs["use_node_name_sharing"]


def _address(node: Node, name_in_run: str = "") -> Address | None:
    """In a run, the name of a function's node starts with those of its callers."""
    if (kind := _KINDS.get(node.op)) is None:
        return None
    try:
        op_def(node.op).check_attrs(node.attrs)
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{node}: {error}") from None
    if (name := node.attrs["shared_name"]) == ANONYMOUS_NAME:
        return None
    if not name and kind != "variable":
        name = f"_{name_in_run or node.name}" if _is_private(node) else node.name
    return kind, node.attrs["container"] or "localhost", name


class Inventory:
    """A graph's state and initialisers.

    `states` leaves out what the initialisers must always make anew: the static tables that they fill, and
    the variables that they set to the path of an asset.
    """

    def __init__(self, graph: Graph, resources: ResourceManager) -> None:
        self._by_address = _find_states(graph)
        callers_of = _add_call_sites(self._by_address, graph, resources) if any(_in_functions(graph)) else {}
        self.initializers = _initializers(graph)
        asset_names = {node.name for node in graph.assets} | set(graph.stored.assets if graph.stored else ())
        needed = {node.name: node for node in needed_nodes(self.initializers)}
        reached = [self.state_of(node) for node in needed.values()]
        for address, callers in callers_of.items():
            called = self._by_address[address]
            if not callers.isdisjoint(needed) and (called.sites or _is_vocabulary(address, resources)):
                reached.append(called)
        remade = {state for state in reached if state and state.is_static_table}
        for node in self.initializers:
            if (state := self.target_of(node)) is not None:
                state.initializer = node
                if state.entries[0].dtype == STRING and not state.is_table and _depends_on(node, asset_names):
                    remade.add(state)
        self.states = [state for state in self._by_address.values() if state not in remade]

    def target_of(self, initializer: Node) -> State | None:
        """The variable or table that this node sets, if it is of a kind that does."""
        if not initializer.op.startswith(_SETTERS) or not initializer.inputs:
            return None
        source, seen = initializer.inputs[0].node, set()
        while source.op in ("Identity", "RefIdentity") and source.inputs and source not in seen:
            seen.add(source)
            source = source.inputs[0].node
        return self.state_of(source)

    def state_of(self, node: Node) -> State | None:
        address = _address(node)
        return None if address is None else self._by_address.get(address)


def _depends_on(node: Node, names: set[str]) -> bool:
    return any(source.name in names for source in needed_nodes([node]))


def _find_states(graph: Graph) -> dict[Address, State]:
    slices = variable_slices(graph.stored.meta_graph) if graph.stored else {}
    states: dict[Address, State] = {}
    for node in list(graph.ir.nodes.values()):  # other threads may add nodes
        if (address := _address(node)) in states:
            states[address].has_aliases = True
        elif address is not None:
            states[address] = State(node, *slices.get(node.name, (node.name, "")))
    for node in filter(_is_reachable_by_name, _in_functions(graph)):
        if (address := _address(node)) is not None:
            state = states.setdefault(address, State(node, "/".join(("shared", *address)), in_function=True))
            state.has_aliases = True
    return states


def _in_functions(graph: Graph) -> Iterator[Node]:
    """The nodes of function bodies that lead to state."""
    for function in graph.ir.library.values():
        with suppress(OpError):  # a body that cannot be decoded has never run
            yield from [node for node in function.body.nodes.values() if node.op in _KINDS and node.attrs]


def _is_reachable_by_name(node: Node) -> bool:
    """Whether a copy of a function's node in the main graph would find the same resource."""
    return (
        bool(node.attrs.get("shared_name"))
        and all(value.node.op == "Const" for value in node.inputs)
        and not any(isinstance(value, AttrVariable) for value in node.attrs.values())
    )


def _add_call_sites(
    states: dict[Address, State], graph: Graph, resources: ResourceManager
) -> dict[Address, set[str]]:
    """Add the state in functions that has no shared name, or that a caller gives attributes or inputs.

    Gives, for all state in functions, the nodes of the main graph whose calls lead to it.
    """
    callers: dict[Address, set[str]] = {}
    for site in find_sites(graph.ir, lambda node: node.op in _KINDS):
        if (address := _address(site.node, site.name)) is None:
            continue
        if address not in states:
            states[address] = _state_at(site, address, resources)
        state = states[address]
        state.has_aliases = True
        if state.sites and state.sites[0] is not site:
            state.sites.append(site)
        callers.setdefault(address, set()).add(site.calls[0].node)
    return callers


def _is_vocabulary(address: Address, resources: ResourceManager) -> bool:
    _, container, name = address
    table = resources.handle(container, name, Table).resource
    return isinstance(table, HashTable) and table.source is not None


def _state_at(site: Site, address: Address, resources: ResourceManager) -> State:
    kind, container, name = address
    private_name = name if _is_private(site.node) else ""
    if private_name and site.is_recursive:
        raise UnimplementedError(f"the table {site.name!r} is private to each call of a recursive function")
    if any(call.function.name.startswith(GRADIENT_PREFIX) for call in site.calls):
        raise UnimplementedError(f"the {kind} {site.name!r} lies in the gradient of a function")
    shared_name = f"private/{site.name}" if private_name else name
    inputs = site.node.inputs
    if any(value.node.op != "Const" for value in inputs):
        table = resources.handle(container, name, Table).resource
        inputs = list(map(_constant, table.reserved_keys())) if isinstance(table, DenseHashTable) else []
    node = Node(site.name, site.node.op, inputs, {**site.node.attrs, "shared_name": shared_name})
    key = "/".join(("shared", kind, container, shared_name))
    return State(node, key, in_function=True, sites=[site], private_name=private_name)


def _constant(tensor: Any) -> Value:
    return Value(Node("key", "Const", attrs={"dtype": tensor.dtype, "value": tensor}), 0)


def _initializers(graph: Graph) -> Sequence[Node]:
    """The loaded model's initialisers and then the builder's, with groups flattened."""
    loaded = [graph.ir.nodes[name] for name in graph.stored.init_ops] if graph.stored else []
    pending = [*loaded, *graph.initializers][::-1]
    found: dict[Node, None] = {}
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            pending += node.controls[::-1] if node.op == "NoOp" else ()
    return [node for node in found if node.op != "NoOp"]

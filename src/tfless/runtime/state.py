"""Finds the variables and tables of a graph: the state that a checkpoint holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from tfless.errors import InvalidArgumentError, OpError
from tfless.formats.meta_graph import variable_slices
from tfless.ir.dtypes import STRING, DType
from tfless.ir.graph import AttrVariable, Node
from tfless.ir.op_defs import op_def
from tfless.kernels.state.variables import ANONYMOUS_NAME
from tfless.passes.pruning import needed_nodes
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


def _address(node: Node) -> Address | None:
    if (kind := _KINDS.get(node.op)) is None:
        return None
    try:
        op_def(node.op).check_attrs(node.attrs)
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{node}: {error}") from None
    if (name := node.attrs["shared_name"]) == ANONYMOUS_NAME:
        return None
    if not name and kind != "variable":
        is_private = kind == "table" and not node.attrs["use_node_name_sharing"]
        name = f"_{node.name}" if is_private else node.name
    return kind, node.attrs["container"] or "localhost", name


class Inventory:
    """A graph's state and initialisers.

    `states` leaves out what the initialisers must always make anew: the static tables that they fill, and
    the variables that they set to the path of an asset.
    """

    def __init__(self, graph: Graph) -> None:
        self._by_address = _find_states(graph)
        self.initializers = _initializers(graph)
        asset_names = {node.name for node in graph.assets} | set(graph.stored.assets if graph.stored else ())
        reached = map(self._state_of, needed_nodes(self.initializers))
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
        return self._state_of(source)

    def _state_of(self, node: Node) -> State | None:
        address = _address(node)
        return None if address is None else self._by_address.get(address)


def _depends_on(node: Node, names: set[str]) -> bool:
    return any(source.name in names for source in needed_nodes([node]))


def _find_states(graph: Graph) -> dict[Address, State]:
    slices = variable_slices(graph.stored.meta_graph) if graph.stored else {}
    states: dict[Address, State] = {}
    for node in graph.ir.nodes.values():
        if (address := _address(node)) in states:
            states[address].has_aliases = True
        elif address is not None:
            states[address] = State(node, *slices.get(node.name, (node.name, "")))
    for node in _shared_in_functions(graph):
        if (address := _address(node)) is not None:
            state = states.setdefault(address, State(node, "/".join(("shared", *address)), in_function=True))
            state.has_aliases = True
    return states


def _shared_in_functions(graph: Graph) -> Iterator[Node]:
    """Nodes of function bodies whose resource a copy of them in the main graph would find too."""
    for function in graph.ir.library.values():
        with suppress(OpError):  # a body that cannot be decoded has never run
            for node in function.body.nodes.values():
                if (
                    node.op in _KINDS
                    and node.attrs.get("shared_name")
                    and all(value.node.op == "Const" for value in node.inputs)
                    and not any(isinstance(value, AttrVariable) for value in node.attrs.values())
                ):
                    yield node


def _initializers(graph: Graph) -> Sequence[Node]:
    """Those of the loaded model and then the builder's, with groups opened."""
    loaded = [graph.ir.nodes[name] for name in graph.stored.init_ops] if graph.stored else []
    pending = [*loaded, *graph.initializers][::-1]
    found: dict[Node, None] = {}
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            pending += node.controls[::-1] if node.op == "NoOp" else ()
    return [node for node in found if node.op != "NoOp"]

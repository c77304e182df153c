"""Finds a graph's variables by name, and says which of them are meant to be trained."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches

from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.formats.meta_graph import variable_protos
from tfless.formats.object_graph import has_objects
from tfless.formats.protos import Message
from tfless.ir.dtypes import is_float
from tfless.ir.graph import Node
from tfless.runtime.bindings import Bindings
from tfless.runtime.graph import Graph

_VARIABLE_OPS = ("VarHandleOp", "Variable", "VariableV2")
_TRAINABLE = "_trainable"
"""An attribute of a variable's node. TensorFlow ignores it."""


def _variable_nodes(graph: Graph) -> list[Node]:
    return [node for node in list(graph.ir.nodes.values()) if node.op in _VARIABLE_OPS]


def _saved_variables(graph: Graph) -> Iterator[tuple[Node, Message]]:
    """The variables of a model's object graph, each with its node."""
    if graph.stored is not None and has_objects(graph.stored.meta_graph):
        bindings = Bindings(graph.stored)
        for handle, number in bindings.owners().items():
            if bindings.objects.kinds[number] == "variable":
                yield handle.node, bindings.objects.nodes[number].variable


def find_variable(graph: Graph, name: str) -> Node:
    """The variable's node of that name, or else that of the variable that the model's author called so."""
    name = name.removesuffix(":0")
    if (node := graph.ir.nodes.get(name)) is not None and node.op in _VARIABLE_OPS:
        return node
    by_author: dict[str, list[Node]] = {}
    for node, saved in _saved_variables(graph):
        by_author.setdefault(saved.name, []).append(node)
    if not (found := by_author.get(name)):
        similar = get_close_matches(name, {*by_author, *(x.name for x in _variable_nodes(graph))}, cutoff=0.4)
        hint = f"; it has {similar}" if similar else ""
        raise NotFoundError(f"the graph has no variable {name!r}{hint}")
    if len(found) > 1:
        raise InvalidArgumentError(f"{name!r} could be any of {[node.name for node in found]}; choose one")
    return found[0]


def set_trainable(node: Node, trainable: bool) -> None:
    node.attrs[_TRAINABLE] = bool(trainable)
    node.origin = None  # or it would be saved as it was read


def is_trainable(graph: Graph, node: Node) -> bool:
    if _TRAINABLE not in node.attrs:
        note_trainable(graph)
    return node.attrs.get(_TRAINABLE, True)


def trainable_variables(graph: Graph) -> list[Node]:
    """One node for each float variable that is not marked as fixed."""
    note_trainable(graph)
    nodes: dict[tuple[str, str], Node] = {}
    for node in _variable_nodes(graph):
        nodes.setdefault((node.attrs["container"], node.attrs["shared_name"] or node.name), node)
    return [x for x in nodes.values() if is_float(x.attrs["dtype"]) and x.attrs.get(_TRAINABLE, True)]


def note_trainable(graph: Graph) -> None:
    """Mark the nodes as the model's files say, where they have no mark. Unlike the files, marks are saved."""
    unmarked = [node for node in _variable_nodes(graph) if _TRAINABLE not in node.attrs]
    if graph.stored is None or not unmarked:
        return
    flags = {node: saved.trainable for node, saved in _saved_variables(graph)}
    listed = {
        proto.variable_name.partition(":")[0]
        for proto in variable_protos(graph.stored.meta_graph, "trainable_variables")
    }
    for node in unmarked:
        if node in flags or listed:
            set_trainable(node, flags.get(node, node.name in listed))

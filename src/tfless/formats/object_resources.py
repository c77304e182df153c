"""Mends the ops that make the resources of saved objects, where they rely on TensorFlow's Python loader."""

from __future__ import annotations

from collections.abc import Iterator

from tfless.formats.protos import Message
from tfless.ir.dtypes import RESOURCE, number_of
from tfless.ir.op_defs import ANONYMOUS_NAME

CREATOR = "_create_resource"
"""The child of a resource that makes its handle."""

_NAMED_TABLES = {
    f"Anonymous{table}": f"{table}V2"
    for table in ("HashTable", "MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable")
}


def mend_resources(meta_graph: Message) -> None:
    """In the main graph, and in the functions that make an object's resource."""
    if not (pending := set(_creators(meta_graph.object_graph_def.nodes))):
        return
    _name_anonymous_resources(meta_graph.graph_def.node, "graph")
    functions = {function.signature.name: function for function in meta_graph.graph_def.library.function}
    while pending:
        if (function := functions.pop(pending.pop(), None)) is not None:
            _name_anonymous_resources(function.node_def, function.signature.name)
            _replace_stored_handles(function.node_def)
            pending.update(node.attr["f"].func.name for node in function.node_def if "f" in node.attr)


def _creators(objects: Message) -> Iterator[str]:
    for node in objects:
        for child in node.children if node.HasField("resource") else ():
            if child.local_name == CREATOR and 0 <= child.node_id < len(objects):
                yield from objects[child.node_id].function.concrete_functions


def _name_anonymous_resources(nodes: Message, owner: str) -> None:
    """Such an op makes a new resource each time that it runs, and the loader runs it once."""
    for node in nodes:
        if node.op in _NAMED_TABLES or _is_anonymous_variable(node):
            node.op = _NAMED_TABLES.get(node.op, node.op)
            node.attr["shared_name"].s = f"anonymous/{owner}/{node.name}".encode()


def _is_anonymous_variable(node: Message) -> bool:
    has_name = node.op == "VarHandleOp" and "shared_name" in node.attr
    return has_name and node.attr["shared_name"].s == ANONYMOUS_NAME.encode()


def _replace_stored_handles(nodes: Message) -> None:
    """A saved dataset holds the handle of its author's seed generator or cache, which leads nowhere now."""
    renamed = {}
    for node in nodes:
        if node.op == "Const" and "dtype" in node.attr and node.attr["dtype"].type == number_of(RESOURCE):
            node.op = "DummySeedGenerator"
            node.ClearField("attr")
            renamed[f"{node.name}:output:0"] = f"{node.name}:handle:0"
    for node in nodes if renamed else ():
        node.input[:] = [renamed.get(spelling, spelling) for spelling in node.input]

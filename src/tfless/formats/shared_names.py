"""Gives a shared name to a node in a function, so that a saver in the main graph can reach its resource.

Each call of a function has a private resource of its own. So each call that leads to the node gets its own
copy of the function, and the name is written in that.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from tfless.formats.attrs import encode_attrs
from tfless.formats.protos import Message
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import attr_bytes


class Call(NamedTuple):
    """One node's call of one function."""

    node: str
    attr: str | None
    """The attribute that names the function, or None where the node's op does."""
    position: int | None
    """The function's place in that attribute, if it is a list."""
    function: FunctionRef


class Naming(NamedTuple):
    calls: tuple[Call, ...]
    """From the main graph inwards."""
    node: str
    shared_name: str


def write_shared_names(graph_def: Message, namings: Iterable[Naming]) -> None:
    functions = {function.signature.name: function for function in graph_def.library.function}
    copies: dict[tuple[object, ...], Message] = {}
    for naming in namings:
        nodes = graph_def.node
        chain: tuple[object, ...] = ()
        for call in naming.calls:
            chain += (call.node, call.attr, call.position)
            if chain not in copies:
                copies[chain] = _copy_function(graph_def.library, functions, call.function.name)
                _redirect(_named(nodes, call.node), call, copies[chain].signature.name)
            nodes = copies[chain].node_def
        _named(nodes, naming.node).attr["shared_name"].s = attr_bytes(naming.shared_name)


def _named(nodes: Message, name: str) -> Message:
    return next(node for node in nodes if node.name == name)


def _copy_function(library: Message, functions: dict[str, Message], original: str) -> Message:
    name = next(name for number in count(1) if (name := f"{original}_{number}") not in functions)
    copy = functions[name] = library.function.add()
    copy.CopyFrom(functions[original])
    copy.signature.name = name
    for gradient in [pair.gradient_func for pair in library.gradient if pair.function_name == original]:
        library.gradient.add(function_name=name, gradient_func=gradient)
    return copy


def _redirect(node: Message, call: Call, name: str) -> None:
    if call.attr is None:
        node.op = name
    elif call.position is None:
        # The attribute may be one that the enclosing function leaves to its caller.
        encode_attrs(node.attr, {call.attr: call.function._replace(name=name)})
    else:
        node.attr[call.attr].list.func[call.position].name = name

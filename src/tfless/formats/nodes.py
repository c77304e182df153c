"""NodeDef messages, to and from nodes. Graphs and functions spell inputs differently, and wire their own."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from tfless import limits
from tfless.errors import InvalidArgumentError, OpError, ResourceExhaustedError
from tfless.formats.attrs import decode_attrs, encode_attrs
from tfless.formats.protos import Message
from tfless.ir.graph import Attrs, Library, Node


def unwired_nodes(protos: Message, library: Library) -> dict[str, Node]:
    """Nodes without inputs. Each has its NodeDef as `origin`, and decodes its attributes on first use."""
    limits.check(len(protos), limits.MAX_NODES, "nodes in a graph")
    nodes: dict[str, Node] = {}
    for proto in protos:
        name, op = proto.name, proto.op
        signature = library[op].signature if op in library else None
        node = Node(name, op, (), partial(node_attrs, proto), device=proto.device, definition=signature)
        node.origin = proto
        if nodes.setdefault(name, node) is not node:
            raise InvalidArgumentError(f"two nodes are named {name!r}")
    return nodes


def node_attrs(proto: Message) -> Attrs:
    try:
        return decode_attrs(proto.attr)
    except OpError as error:
        raise type(error)(f"node {proto.name!r} has a bad attribute: {error}") from None
    except MemoryError:
        raise ResourceExhaustedError(f"the attributes of node {proto.name!r} do not fit in memory") from None


def fill_node_proto(proto: Message, node: Node, inputs: Iterable[str]) -> None:
    """A node that was read keeps the attributes that it was read with, so they need not be decoded."""
    if node.origin is not None:
        proto.CopyFrom(node.origin)
        del proto.input[:]
    else:
        encode_attrs(proto.attr, node.attrs, node.definition)
    proto.name, proto.op, proto.device = node.name, node.op, node.device
    proto.input.extend(inputs)
    proto.input.extend([f"^{control.name}" for control in node.controls])

"""GraphDef messages, to and from graphs."""

from __future__ import annotations

from collections.abc import Iterable

from tfless.errors import InvalidArgumentError
from tfless.formats.function_def import fill_function_proto, function_from_proto
from tfless.formats.nodes import fill_node_proto, unwired_nodes
from tfless.formats.protos import Message, message_class, parse_message
from tfless.ir.back_edges import cut_loops_after
from tfless.ir.collector import collector_paused
from tfless.ir.graph import Graph, Node, Value

LAST_PRODUCER_WITHOUT_SCALAR_SHAPES = 21


def parse_graph(data: bytes) -> Graph:
    from tfless.formats.frozen_graphs import mend_frozen_graph

    proto = parse_message("tensorflow.GraphDef", data)
    mend_frozen_graph(proto)
    return graph_from_proto(proto)


def serialize_graph(graph: Graph) -> bytes:
    proto = message_class("tensorflow.GraphDef")()
    fill_graph_proto(proto, graph)
    return proto.SerializeToString(deterministic=True)


@collector_paused()
def graph_from_proto(proto: Message) -> Graph:
    """The graph keeps parts of `proto`, to decode them when they are first needed."""
    graph = Graph(proto.versions.producer)
    for function_proto in proto.library.function:
        function = function_from_proto(function_proto, graph.library)
        graph.library[function.name] = function
    graph.library.gradients.update(
        (pair.function_name, pair.gradient_func) for pair in proto.library.gradient
    )
    graph.nodes = unwired_nodes(proto.node, graph.library)
    for node in graph.nodes.values():
        _wire(node, graph.nodes)
        if node.op == "Placeholder" and graph.producer <= LAST_PRODUCER_WITHOUT_SCALAR_SHAPES:
            _widen_empty_shape(node.origin)
    cut_loops_after(graph, graph.nodes.values())
    return graph


def _wire(node: Node, nodes: dict[str, Node]) -> None:
    for spelling in node.origin.input[:]:
        if (source := nodes.get(spelling)) is not None:
            node.inputs.append(Value(source, 0))
        elif spelling.startswith("^") and (source := nodes.get(spelling[1:])) is not None:
            node.controls.append(source)
        else:
            name, _, port = spelling.rpartition(":")
            if name not in nodes or not port.isdecimal() or len(port) > 9:
                raise InvalidArgumentError(f"{node} has the input {spelling!r}, which is not in the graph")
            node.inputs.append(Value(nodes[name], int(port)))


def _widen_empty_shape(placeholder: Message) -> None:
    """Old versions wrote an unknown shape as [], and so could not tell it from a scalar's."""
    if "shape" in placeholder.attr and not placeholder.attr["shape"].shape.dim:
        placeholder.attr["shape"].shape.unknown_rank = True


def fill_graph_proto(proto: Message, graph: Graph) -> None:
    proto.versions.producer = graph.producer
    add_node_protos(proto, graph.nodes.values())
    for function in graph.library.values():
        fill_function_proto(proto.library.function.add(), function)
    for name, gradient in graph.library.gradients.items():
        proto.library.gradient.add(function_name=name, gradient_func=gradient)


def add_node_protos(proto: Message, nodes: Iterable[Node]) -> None:
    for node in nodes:
        inputs = [value.name if value.port else value.node.name for value in node.inputs]
        fill_node_proto(proto.node.add(), node, inputs)

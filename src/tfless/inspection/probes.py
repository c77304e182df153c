"""Makes a graph's inner tensors fetchable, those in called functions too."""

from __future__ import annotations

from typing import NamedTuple

from tfless.formats.function_def import spell_output
from tfless.formats.protos import Message
from tfless.inspection.reach import Reach
from tfless.ir.control_flow import DATAFLOW_OPS, ENTERS, SWITCHES
from tfless.ir.dtypes import is_opaque, number_of
from tfless.ir.graph import Body, Node, Value
from tfless.passes.frames import breadth_first
from tfless.passes.pruning import extract, needed_nodes
from tfless.passes.structure.scopes import Scopes, Unstructured
from tfless.passes.unfolding import Item, Site, Unfolded

_PLAIN_CALLS = ("PartitionedCall", "StatefulPartitionedCall")


class Probe(NamedTuple):
    item: Item
    port: int
    fetch: str
    """How the edited graph, or within it the function at hand, spells the tensor."""


def add_probes(proto: Message, reach: Reach, unfolded: Unfolded) -> list[Probe]:
    """Edit the GraphDef in place. Gives each tensor that is used and always has a value, sources first."""
    body = extract(reach.nodes[::-1], reach.fed, reach.fetched, reach.targets)
    nodes = [reach.graph.nodes[x.name] for x in _unconditional(body) if x.name in reach.graph.nodes]
    return _probe(proto, proto.node, unfolded.root, nodes, reach)


def used_tensors(site: Site) -> set[Value]:
    return {*site.results, *(value for node in site.nodes for value in node.inputs)}


def _unconditional(body: Body) -> list[Node]:
    """The nodes that are in no loop or branch made of Switch and Merge, in running order."""
    order = breadth_first(body)
    try:
        scopes = Scopes(body, order)
    except Unstructured:
        return [x for x in order if all(source.op not in DATAFLOW_OPS for source in needed_nodes([x]))]
    return [
        x
        for x in order
        if scopes.outer.get(x, scopes.home[x]) is scopes.root and x.op not in SWITCHES | ENTERS
    ]


def _probe(graph: Message, protos: Message, site: Site, nodes: list[Node], reach: Reach) -> list[Probe]:
    by_name, used = {proto.name: proto for proto in protos}, used_tensors(site) - set(reach.fed)
    probes = []
    for node in nodes:
        if node.op == "Const" or node.definition is None or node.definition.has_ref_output:
            continue
        for callee in site.callees.get(node, ()):
            if not callee.role and (node.op in _PLAIN_CALLS or node.op == callee.function):
                probes += _probe_call(graph, by_name[node.name], Item(site, node), callee, reach)
        for value in node.outputs:
            if value in used and not is_opaque(value.dtype):
                fetch = spell_output(value) if site.caller else value.name
                probes.append(Probe(Item(site, node), value.port, fetch))
    return probes


def _probe_call(graph: Message, call: Message, caller: Item, callee: Site, reach: Reach) -> list[Probe]:
    """The call gets its own copy of the function, which also returns what is probed in it."""
    if reach.graph.library[callee.function].signature.attrs:
        return []
    function = graph.library.function.add()
    function.CopyFrom(next(x for x in graph.library.function if x.signature.name == callee.function))
    function.signature.name = name = f"tfless_probed_{len(graph.library.function)}"
    for attr in {"api_implements", "_implements"} & set(function.attr):
        del function.attr[attr]
    body = Body(list(callee.arguments), {node.name: node for node in callee.nodes}, [])
    probes = []
    for probe in _probe(graph, function.node_def, callee, _unconditional(body), reach):
        port, dtype = len(function.signature.output_arg), number_of(probe.item.node.output_dtypes[probe.port])
        function.signature.output_arg.add(name=f"tfless_probe_{port}", type=dtype)
        function.ret[f"tfless_probe_{port}"] = probe.fetch
        if call.op in _PLAIN_CALLS:
            call.attr["Tout"].list.type.append(dtype)
            inner = f"{call.name}:output:{port}"
        else:
            inner = f"{call.name}:tfless_probe_{port}:0"
        probes.append(probe._replace(fetch=inner if caller.site.caller else f"{call.name}:{port}"))
    if call.op in _PLAIN_CALLS:
        call.attr["f"].func.name = name
    else:
        call.op = name
    if "_output_shapes" in call.attr:
        del call.attr["_output_shapes"]
    return probes

"""Turns a signature into a concrete function, which is where TensorFlow 2's Python loader looks for one."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from itertools import count

from tfless.errors import UnimplementedError
from tfless.formats.function_def import fill_function_proto
from tfless.formats.object_graph import sanitized
from tfless.formats.protos import Message
from tfless.formats.signature_def import find_tensor
from tfless.formats.structures import TensorType, fill_structure_proto
from tfless.ir.control_flow import DATAFLOW_OPS
from tfless.ir.graph import Body, Function, Graph, Node, Value
from tfless.ir.op_defs import ANONYMOUS_NAME, ArgDef, OpDef
from tfless.ir.signatures import SignatureDef, TensorSpec
from tfless.passes.pruning import needed_nodes
from tfless.passes.support import reached_nodes
from tfless.runtime.bindings import Bindings


def add_signature_function(meta_graph: Message, bindings: Bindings, signature: SignatureDef) -> int:
    """Add to the MetaGraph's library and objects. Gives the number of the new object."""
    graph, owners = bindings.graph, bindings.owners()
    inputs = dict(sorted({sanitized(key): spec for key, spec in signature.inputs.items()}.items()))
    outputs = dict(sorted(signature.outputs.items()))
    if not all(isinstance(spec.name, str) for spec in (*inputs.values(), *outputs.values())):
        raise UnimplementedError("it has a sparse or ragged tensor")
    fed = [find_tensor(graph, spec.name) for spec in inputs.values()]
    if len(set(fed)) < len(signature.inputs):
        raise UnimplementedError("two of its inputs have one tensor, or nearly one name")
    results = [find_tensor(graph, spec.name) for spec in outputs.values()]
    targets = [graph.nodes[name] for name in signature.targets.values()]
    given = {*fed, *owners}
    nodes = needed_nodes([*(value.node for value in results if value not in given), *targets], given)
    _check_portable(graph, nodes, results, targets)
    used = dict.fromkeys([*results, *(value for node in nodes for value in node.inputs)])
    captures = [value for value in used if value in owners and value not in fed]

    library, objects = meta_graph.graph_def.library, meta_graph.object_graph_def
    taken = {function.signature.name for function in library.function}.union(graph.library)
    name = next(name for number in count() if (name := f"tfless_signature_{number}") not in taken)
    fill_function_proto(library.function.add(), _function(name, [*fed, *captures], nodes, results))
    described = objects.concrete_functions[name]
    described.bound_inputs.extend(owners[value] for value in captures)
    for proto, nest in (
        (described.canonicalized_input_signature, ((), _types(inputs))),
        (described.output_signature, _types(outputs)),
    ):
        fill_structure_proto(proto, nest)
    function = objects.nodes.add().bare_concrete_function
    function.concrete_function_name = name
    function.argument_keywords.extend(inputs)
    function.allowed_positional_arguments = 1 if len(inputs) == 1 else 0
    return len(objects.nodes) - 1


def _types(specs: Mapping[str, TensorSpec]) -> dict[str, TensorType]:
    return {key: TensorType(spec.dtype, spec.shape, key) for key, spec in specs.items()}


def _check_portable(
    graph: Graph, nodes: Sequence[Node], results: Sequence[Value], targets: Sequence[Node]
) -> None:
    for node in nodes:
        if node.op in DATAFLOW_OPS or node.op == "Placeholder" or _names_state(node):
            raise UnimplementedError(f"it uses {node}, which cannot be part of a saved object")
    # TensorFlow gives the objects' variables new names.
    for node in reached_nodes(nodes, results, targets, graph.library):
        if node.op == "VarHandleOp" and _names_state(node):
            raise UnimplementedError(f"it uses {node}, which finds a variable by its name")


def _names_state(node: Node) -> bool:
    return node.attrs.get("shared_name", ANONYMOUS_NAME) != ANONYMOUS_NAME


def _function(name: str, fed: Sequence[Value], nodes: Sequence[Node], results: Sequence[Value]) -> Function:
    params = {
        value: Node(f"tfless_input_{number}", "_Arg", attrs={"T": value.dtype, "index": number})
        for number, value in enumerate(fed)
    }
    copies = {node: copy.copy(node) for node in nodes}

    def inside(value: Value) -> Value:
        return Value(params[value], 0) if value in params else Value(copies[value.node], value.port)

    for node, inner in copies.items():
        inner.inputs = [inside(value) for value in node.inputs]
        inner.controls = [copies[control] for control in node.controls if control in copies]
    effects = [node for node in copies.values() if node.definition and node.definition.stateful]
    body = Body(
        list(params.values()), {x.name: x for x in copies.values()}, list(map(inside, results)), effects
    )
    inputs = [ArgDef(param.name, value.dtype) for value, param in params.items()]
    outputs = [ArgDef(f"tfless_output_{number}", value.dtype) for number, value in enumerate(results)]
    signature = OpDef(name, inputs, outputs, [], bool(effects))
    return Function(name, lambda: signature, lambda: body)

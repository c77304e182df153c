"""Applies a signature to new inputs, by copying the nodes between its inputs and outputs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.base_scope import BaseScope
from tfless.builder.operands import Operation, Output
from tfless.builder.results import as_outputs
from tfless.errors import InvalidArgumentError
from tfless.ir.control_flow import ENTERS
from tfless.ir.facts import compatible, shape_text
from tfless.ir.graph import Node, Value
from tfless.ir.signatures import components, compose, decompose
from tfless.passes.pruning import needed_nodes
from tfless.runtime.signature import Signature


def graft(scope: BaseScope, signature: Signature, inputs: Mapping[str, Any]) -> dict[str, Any]:
    if signature.session.graph is not scope.graph:
        raise InvalidArgumentError("the signature belongs to another graph than the scope")
    if scope._region.parent is not None:
        raise InvalidArgumentError("a signature can be called only in the main graph")
    scope = scope.with_name_as_sub_scope("call")
    given = _new_inputs(scope, signature, inputs)
    names = {key: spec.name for key, spec in signature.outputs.items()}
    fetched = [scope.output(name)._value for nest in names.values() for name in components(nest)]
    nodes = needed_nodes([value.node for value in fetched if value not in given], given)
    copies = {node: _copy(scope, node) for node in _downstream(nodes, given)}

    def translate(value: Value) -> Value:
        return given.get(value) or Value(copies.get(value.node, value.node), value.port)

    replaced = {value.node for value in given}
    for node, copy in copies.items():
        copy.inputs = [translate(value) for value in node.inputs]
        copy.controls = [copies.get(control, control) for control in node.controls if control not in replaced]
    outputs = (Output(Operation(scope, node, scope._region), port) for node, port in map(translate, fetched))
    return {key: compose(nest, outputs) for key, nest in names.items()}


def _new_inputs(scope: BaseScope, signature: Signature, inputs: Mapping[str, Any]) -> dict[Value, Value]:
    given = {}
    for key, item in inputs.items():
        if key not in signature.inputs:
            raise InvalidArgumentError(f"there is no input {key!r}; the inputs are {list(signature.inputs)}")
        nest = signature.inputs[key].name
        old = [scope.output(name) for name in components(nest)]
        parts = as_outputs(scope, list(decompose(nest, item)), f"the input {key!r}", [x.dtype for x in old])
        for before, after in zip(old, parts):
            if not compatible(before.shape, after.shape):
                raise InvalidArgumentError(
                    f"the input {key!r} must have the shape {shape_text(before.shape)}"
                )
            given[before._value] = build(scope, "Identity", after)._value
    return given


def _downstream(nodes: list[Node], given: Mapping[Value, Value]) -> list[Node]:
    """The nodes that depend on a given tensor. A loop frame is taken whole or not at all."""
    followers: dict[Node | Value, list[Node]] = {}
    frames: dict[str, list[Node]] = {}
    for node in nodes:
        for source in [*(value if value in given else value.node for value in node.inputs), *node.controls]:
            followers.setdefault(source, []).append(node)
        if node.op in ENTERS:
            frames.setdefault(node.attrs["frame_name"], []).append(node)
    found: set[Node] = set()
    pending = [node for value in given for node in followers.get(value, ())]
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += followers.get(node, ())
            pending += frames.pop(node.attrs["frame_name"], ()) if node.op in ENTERS else ()
    return [node for node in reversed(nodes) if node in found]


def _copy(scope: BaseScope, node: Node) -> Node:
    attrs = {name: value for name, value in node.attrs.items() if name != "_class"}
    if node.op in ENTERS:
        attrs["frame_name"] = scope._prefix + attrs["frame_name"]
    name = scope._region.names.unique(scope._prefix + node.name)
    return scope.graph.ir.add(
        Node(name, node.op, attrs=attrs, device=node.device, definition=node.definition)
    )

"""FunctionDef messages, to and from functions.

In a function's body a tensor is spelt "node:output_name:index", a whole list output "node:output_name",
and a parameter by its bare name.
"""

from __future__ import annotations

import weakref
from functools import partial

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.attrs import decode_attr, decode_attrs, encode_attr, encode_attrs
from tfless.formats.nodes import fill_node_proto, unwired_nodes
from tfless.formats.protos import Message
from tfless.ir import dtypes
from tfless.ir.graph import AttrVariable, Body, Function, Library, Node, Value
from tfless.ir.op_defs import REQUIRED, ArgDef, AttrDef, OpDef

_MAX_OUTPUTS = 2**20


def function_from_proto(proto: Message, library: Library) -> Function:
    """A strong reference to the library would be a cycle, and keep the whole file in memory after its use."""
    function = Function(
        proto.signature.name,
        partial(_read_signature, proto),
        partial(_read_body, proto, weakref.proxy(library)),
        lambda: decode_attrs(proto.attr),
    )
    function.origin = proto
    return function


def _read_signature(function: Message) -> OpDef:
    proto = function.signature
    attrs = [
        AttrDef(
            attr.name,
            attr.type,
            decode_attr(attr.default_value) if attr.HasField("default_value") else REQUIRED,
        )
        for attr in proto.attr
    ]
    inputs, outputs = (
        [_read_arg(arg) for arg in proto.input_arg],
        [_read_arg(arg) for arg in proto.output_arg],
    )
    return OpDef(proto.name, inputs, outputs, attrs, proto.is_stateful)


def _read_arg(arg: Message) -> ArgDef:
    dtype = None if arg.type_attr or arg.type_list_attr else dtypes.from_number(arg.type)
    return ArgDef(arg.name, dtype, arg.type_attr, arg.number_attr, arg.type_list_attr, arg.is_ref)


class _Names:
    """Resolves the spellings of one function's body."""

    def __init__(self, function: str, params: list[Node], nodes: dict[str, Node]) -> None:
        self.function = function
        self.params = {param.name: param for param in params}
        self.nodes = nodes
        self.unknown_ports: dict[Node, dict[str, int]] = {}

    def node(self, name: str) -> Node:
        if (node := self.nodes.get(name) or self.params.get(name)) is None:
            raise InvalidArgumentError(f"function {self.function!r} refers to the missing node {name!r}")
        return node

    def values(self, spelling: str) -> list[Value]:
        name, _, output = spelling.partition(":")
        if name in self.params and output in ("", "0"):
            return [Value(self.params[name], 0)]
        node = self.node(name)
        if node.definition is None:
            # Such a node can never run, so any numbering that keeps its outputs apart will do.
            ports = self.unknown_ports.setdefault(node, {})
            return [Value(node, ports.setdefault(output, len(ports)))]
        if (port := node.definition.fixed_ports.get(output)) is not None:
            return [Value(node, port)]
        output_name, _, index = output.partition(":")
        start = 0
        for arg in node.definition.outputs:
            count = _count(node, arg)
            if arg.name == output_name:
                if not index:
                    return [Value(node, port) for port in range(start, start + count)]
                if index.isdecimal() and len(index) < 10 and int(index) < count:
                    return [Value(node, start + int(index))]
            start += count
        raise InvalidArgumentError(f"function {self.function!r} refers to the missing tensor {spelling!r}")


def _count(node: Node, arg: ArgDef) -> int:
    if not arg.is_list:
        return 1
    value = node.attrs.get(arg.number_attr or arg.type_list_attr)
    if isinstance(value, AttrVariable):
        raise UnimplementedError(f"the number of outputs of {node} is left to its function's caller")
    count = len(value) if isinstance(value, list) else value
    if not isinstance(count, int) or not 0 <= count <= _MAX_OUTPUTS:
        raise InvalidArgumentError(f"{node} has a missing or bad attribute for its output {arg.name!r}")
    return count


def _read_body(proto: Message, library: Library) -> Body:
    signature = library[proto.signature.name].signature
    if signature.has_list_input or signature.has_list_output:
        raise UnimplementedError(f"function {signature.name!r} takes or returns a list of tensors")
    params = [
        Node(
            arg.name,
            "_Arg",
            attrs={"T": AttrVariable(arg.type_attr) if arg.type_attr else arg.dtype, "index": i},
        )
        for i, arg in enumerate(signature.inputs)
    ]
    nodes = unwired_nodes(proto.node_def, library)
    names = _Names(signature.name, params, nodes)
    for node in nodes.values():
        for spelling in node.origin.input[:]:  # A list is quicker to go through than a repeated field.
            if spelling.startswith("^"):
                node.controls.append(names.node(spelling[1:]))
            else:
                node.inputs += names.values(spelling)
    results = [value for arg in signature.outputs for value in names.values(proto.ret.get(arg.name, ""))]
    if len(results) != len(signature.outputs):
        raise InvalidArgumentError(f"function {signature.name!r} returns the wrong number of tensors")
    controls = [names.node(proto.control_ret[name]) for name in sorted(proto.control_ret)]
    return Body(params, nodes, results, controls)


def fill_function_proto(proto: Message, function: Function) -> None:
    if function.origin is not None:
        proto.CopyFrom(function.origin)
        return
    signature, body = function.signature, function.body
    _write_signature(proto.signature, function.name, signature)
    encode_attrs(proto.attr, function.attrs)
    param_names = {param: arg.name for param, arg in zip(body.params, signature.inputs)}

    def spell(value: Value) -> str:
        return param_names.get(value.node) or spell_output(value)

    for node in body.nodes.values():
        fill_node_proto(proto.node_def.add(), node, map(spell, node.inputs))
    for arg, result in zip(signature.outputs, body.results):
        proto.ret[arg.name] = spell(result)
    for name in dict.fromkeys(node.name for node in body.control_results):
        proto.signature.control_output.append(name)
        proto.control_ret[name] = name


def _write_signature(proto: Message, name: str, signature: OpDef) -> None:
    proto.name, proto.is_stateful = name, signature.stateful
    for protos, args in (proto.input_arg, signature.inputs), (proto.output_arg, signature.outputs):
        for arg in args:
            number = 0 if arg.dtype is None else dtypes.number_of(arg.dtype)
            protos.add(name=arg.name, type=number, type_attr=arg.type_attr)
    for attr in signature.attrs.values():
        attr_proto = proto.attr.add(name=attr.name, type=attr.type)
        if attr.default is not REQUIRED:
            encode_attr(attr_proto.default_value, attr.default, attr.type)


def spell_output(value: Value) -> str:
    node, index = value
    for arg in node.definition.outputs if node.definition else ():
        if index < (count := _count(node, arg)):
            return f"{node.name}:{arg.name}:{index}"
        index -= count
    raise InvalidArgumentError(f"{node} has no known output {value.port}")

"""Terms as the bytes of an ONNX model.

The few messages are encoded here, since importing the `onnx` package takes longer than compiling most
regions. Every name in the model is made up, so none comes from the user's graph.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tfless.backends.onnx.terms import Term, constant, in_order, int64s, scan_parts
from tfless.ir.dtypes import Array

_IR_VERSION, _OPSET = 10, 21
_CONTRIB = "com.microsoft"
_ELEMENT_TYPES = {
    "float32": 1, "uint8": 2, "int32": 6, "int64": 7, "bool": 9, "float64": 11, "uint32": 12,
}  # fmt: skip
_INLINE_BYTES = 1024


@dataclass
class Model:
    data: bytes = b""
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    has_loop: bool = False
    weights: dict[str, Array] = field(default_factory=dict)
    """The contents of the external files that `data` names, which are mostly the graph's own arrays."""


def encode(inputs: Sequence[Term], outputs: Sequence[Term]) -> Model:
    return _Writer().model(inputs, outputs)


def _varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    data = bytearray()
    while number > 127:
        data.append(number & 127 | 128)
        number >>= 7
    data.append(number)
    return bytes(data)


def _field(number: int, *values: int | float | str | bytes) -> bytes:
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _attribute(name: str, value: Any) -> bytes:
    """An AttributeProto. Bytes are a graph."""
    if isinstance(value, np.dtype):
        value = _ELEMENT_TYPES[value.name]
    if isinstance(value, list | tuple):
        number, kind = (9, 8) if isinstance(value[0], str) else (8, 7)
        return _field(1, name) + _field(number, *value) + _field(20, kind)
    number, kind = {float: (2, 1), int: (3, 2), str: (4, 3), bytes: (6, 5)}[type(value)]
    return _field(1, name) + _field(number, value) + _field(20, kind)


def _value_info(name: str, term: Term) -> bytes:
    dims = (b"" if size is None else _field(1, size) for size in term.shape)
    tensor = _field(1, _ELEMENT_TYPES[term.dtype.name]) + _field(2, _field(1, *dims))
    return _field(1, name) + _field(2, _field(1, tensor))


def _node(op: str, inputs: Iterable[str], outputs: Iterable[str], **attrs: Any) -> bytes:
    domain, _, op = op.rpartition(":")
    attributes = (_attribute(name, value) for name, value in attrs.items())
    return (
        _field(1, *inputs) + _field(2, *outputs) + _field(4, op) + _field(5, *attributes) + _field(7, domain)
    )


class _Writer:
    def __init__(self) -> None:
        self.result = Model()
        self.names: dict[Term, str] = {}
        self.count = 0
        self.initializers: list[bytes] = []
        self.declared: list[bytes] = []
        self.varying: dict[Term, list[bytes]] = {}
        """The nodes of each term of a loop's body, until the loop is written."""

    def model(self, inputs: Sequence[Term], outputs: Sequence[Term]) -> Model:
        self.result.inputs = [self.declare(term) for term in inputs]
        order = in_order(outputs, lambda term: term not in self.names)
        nodes: list[bytes] = []
        for term in order:
            if term.value is not None:
                nodes += self.tensor(term)
            elif term.varying:
                self.varying[term] = self.nodes(term)
            else:
                nodes += self.nodes(term)
        self.result.outputs = [self.fresh() for _ in outputs]
        graph = self.graph(nodes, self.declared, outputs, self.result.outputs)
        graph += _field(5, *self.initializers)
        opsets = _field(2, _OPSET), _field(1, _CONTRIB) + _field(2, 1)
        self.result.data = _field(1, _IR_VERSION) + _field(7, graph) + _field(8, *opsets)
        return self.result

    def graph(
        self, nodes: list[bytes], inputs: list[bytes], outputs: Sequence[Term], names: list[str]
    ) -> bytes:
        copies = (_node("Identity", [self.names[term]], [name]) for term, name in zip(outputs, names))
        declared = map(_value_info, names, outputs)
        return (
            _field(1, *nodes, *copies) + _field(2, self.fresh()) + _field(11, *inputs) + _field(12, *declared)
        )

    def fresh(self) -> str:
        self.count += 1
        return f"t{self.count}"

    def declare(self, term: Term) -> str:
        name = self.names[term] = self.fresh()
        self.declared.append(_value_info(name, term))
        return name

    def tensor(self, term: Term) -> list[bytes]:
        """A transposed constant is left for ONNX Runtime to transpose, which spares us a lasting copy."""
        order = np.argsort([-stride for stride in term.value.strides], kind="stable")
        if term.value.flags.c_contiguous or term.value.nbytes <= _INLINE_BYTES:
            self.constant(term)
            return []
        stored = self.constant(constant(term.value.transpose(order)))
        name = self.names[term] = self.fresh()
        return [_node("Transpose", [stored], [name], perm=np.argsort(order).tolist())]

    def constant(self, term: Term) -> str:
        array = np.require(term.value, requirements=["C", "A"])
        name = self.names[term] = self.fresh()
        tensor = _field(1, *array.shape) + _field(2, _ELEMENT_TYPES[array.dtype.name]) + _field(8, name)
        if array.nbytes <= _INLINE_BYTES:
            tensor += _field(9, array.tobytes())
        else:
            self.result.weights[name] = array
            tensor += _field(13, _field(1, "location") + _field(2, name)) + _field(14, 1)
        self.initializers.append(tensor)
        return name

    def nodes(self, term: Term) -> list[bytes]:
        inputs = [self.names[x] for x in term.inputs]
        name = self.names[term] = self.fresh()
        attrs = dict(term.attrs)
        results = [f"{name}_{port}" for port in range(attrs.pop("outputs", 0))] or [name]
        match term.op:
            case "Absent":
                self.names[term] = ""
            case "Output":
                self.names[term] = f"{inputs[0]}_{attrs['port']}"
            case "State" | "Step":
                pass
            case "View":
                return self.view(term, inputs[0], name)
            case "Slice":
                bounds = [*zip(*attrs["windows"].values())]
                bounds.insert(2, tuple(attrs["windows"]))
                return [_node("Slice", [*inputs, *(self.constant(int64s(x)) for x in bounds)], results)]
            case "DynamicSlice":
                return [_node("Slice", inputs, results)]
            case "Scan":
                return [self.scan(term, results)]
            case _:
                return [_node(term.op, inputs, results, **attrs)]
        return []

    def view(self, term: Term, source: str, name: str) -> list[bytes]:
        axes, kept, nodes = term.attrs["axes"], sorted(term.attrs["axes"]), []
        order = [kept.index(axis) for axis in axes]
        moves = order != sorted(order)
        if dropped := [axis for axis in range(term.inputs[0].rank) if axis not in axes]:
            squeezed = self.fresh() if moves else name
            nodes.append(_node("Squeeze", [source, self.constant(int64s(dropped))], [squeezed]))
            source = squeezed
        return [*nodes, _node("Transpose", [source], [name], perm=order)] if moves else nodes

    def scan(self, term: Term, results: list[str]) -> bytes:
        self.result.has_loop = True
        clock, states, body = scan_parts(term)
        inside = in_order(body, lambda x: x.varying)
        steps = [x for x in inside if x.op == "Step"] or [clock]
        nodes = [node for x in inside for node in self.varying[x]]
        params = [_value_info(self.names[x], x) for x in (*states, *steps)]
        graph = self.graph(nodes, params, body, [self.fresh() for _ in body])
        inputs = [self.names[x.inputs[0]] for x in (*states, *steps)]
        return _node("Scan", inputs, results, body=graph, num_scan_inputs=len(steps))

"""Lowers a block, node by node, for inputs of given ranks and with their sizes as symbols."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

import numpy as np

from tfless.backends.dense.ir.layouts import Sizes
from tfless.backends.dense.ir.making import MOST_FOLDED, as_data, from_weight, sizes
from tfless.backends.dense.ir.moves import require
from tfless.backends.dense.ir.reference import array_of
from tfless.backends.dense.ir.tensors import Tensor, Unsupported, in_order
from tfless.backends.dense.lowering import boundary
from tfless.backends.dense.lowering.candidates import MOST_DECIDING, Argument, deciding_values, static_inputs
from tfless.backends.dense.lowering.lists import Container, constant_container
from tfless.backends.dense.lowering.loops import lower_loop
from tfless.backends.dense.lowering.table import (
    CONTAINERS,
    KEEPS_EXCESS_PRECISION,
    LOWERINGS,
    STARTS_EXCESS_PRECISION,
    TAKES_EMPTY_INPUTS,
)
from tfless.backends.dense.rewrites.narrowing import narrow_to_what_is_read
from tfless.backends.dense.rewrites.subsampling import skip_unread_pixels
from tfless.errors import OpError
from tfless.ir.blocks import BRANCH, LOOP, WEIGHT
from tfless.ir.dtypes import DType, Opaque, is_opaque
from tfless.ir.facts import Fact, element_count, is_static
from tfless.ir.graph import Block, Node, Value
from tfless.ir.sizes import Symbols, hint_of
from tfless.kernels.registry import bind
from tfless.passes.inference import infer

_CONTAINER_INPUTS = ("input_handle", "other_handle", "handle", "flow_in")


class Boundary(NamedTuple):
    """An input or a result of a region."""

    tensor: Tensor
    """As it lies in memory."""
    shape: tuple[int, ...]
    dtype: DType


@dataclass
class Lowered:
    symbols: Symbols = field(default_factory=Symbols)
    """They are bound to the `numbers` of all the arguments."""
    inputs: list[Boundary] = field(default_factory=list)
    results: list[Boundary] = field(default_factory=list)
    kept: list[Tensor] = field(default_factory=list)
    """What must be computed, whether or not a result needs it, since it can fail."""
    refused: dict[Node, str] = field(default_factory=dict)
    """The nodes that could not be lowered, and why. If there are any, only the symbols are of use."""


def lower(block: Block, arguments: Sequence[Argument]) -> Lowered:
    """The kernels must have accepted these very arguments."""
    return _Lowerer(block).lower(arguments)


class _Blocked(Exception):
    """A value is not there, because a node before it was refused."""


class _NotStatic(Exception):
    """A value that decides a shape is known only when the region runs."""

    def __init__(self, value: Value) -> None:
        self.value = value


class _Lowerer:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.result = Lowered()
        self.lowered: dict[Value, Any] = {}
        self.kept: list[Tensor] = []
        self.deciding = deciding_values(block)
        self.unrounded: dict[Value, Tensor] = {}

    def lower(self, arguments: Sequence[Argument]) -> Lowered:
        result = self.result
        for param, argument in zip(self.block.params, arguments, strict=True):
            self._add_input(param, argument)
        members = set(self.block.nodes)
        for node in self.block.nodes:
            try:
                self.lower_nodes([node])
            except _Blocked:
                continue
            except _NotStatic as error:
                # If its kernel makes the value, the rest of the region can take it as an input.
                if error.value.node in members and self._can_decide(error.value):
                    result.refused[error.value.node] = "a shape depends on its result"
                else:
                    self._refuse(node, "a shape depends on the data")
            except (Unsupported, OpError) as error:
                self._refuse(node, str(error))
        for value in self.block.results:
            if isinstance(self.lowered.get(value), Container):
                result.refused[value.node] = "an array's flow leaves the region"
        if not result.refused:
            results = [self._result(value) for value in self.block.results]
            roots = narrow_to_what_is_read([*(x.tensor for x in results), *self.kept])
            skip_unread_pixels(roots)
            result.results = [x._replace(tensor=root) for x, root in zip(results, roots)]
            result.kept = roots[len(results) :]
        return result

    def _add_input(self, param: Value, argument: Argument) -> None:
        symbols = self.result.symbols
        symbols.add_input(len(argument.shape), is_fixed=True)
        declared = param.fact.shape or (None,) * len(argument.shape)
        shape = [
            symbols.add_input(size, is_fixed=known is not None)
            for size, known in zip(argument.shape, declared)
        ]
        stored, seen = boundary.from_input(param.dtype, shape)
        if argument.entries is not None:
            entries = np.array([symbols.add_input(entry) for entry in argument.entries], object)
            seen = sizes(entries.reshape([int(size) for size in shape]), param.dtype)
        self.result.inputs.append(Boundary(stored, tuple(shape), param.dtype))
        self.lowered[param] = seen

    def _result(self, value: Value) -> Boundary:
        tensor = self.read(value)
        return Boundary(boundary.to_result(tensor, value.dtype), tensor.shape, value.dtype)

    def _can_decide(self, value: Value) -> bool:
        return value.dtype.kind in "bi" and hint_of(self.lowered[value].count) <= MOST_DECIDING

    def _refuse(self, node: Node, reason: str) -> None:
        """Stand-ins for its outputs let the nodes after it be tried too."""
        self.result.refused[node] = reason
        facts = node.facts
        if not node.blocks and all(isinstance(self.lowered.get(value), Tensor) for value in node.inputs):
            facts = infer(node, [self._fact(value) for value in node.inputs])
        for value, fact in zip(node.outputs, facts):
            if is_static(fact.shape) and not is_opaque(fact.dtype) and value not in self.deciding:
                self.lowered[value] = boundary.from_input(fact.dtype, cast(Sizes, fact.shape))[1]

    def read(self, value: Value) -> Any:
        """The value's tensor, or its container."""
        if value not in self.lowered:
            if (given := value.constant) is None:
                raise _Blocked
            is_container = isinstance(given, Opaque)
            self.lowered[value] = constant_container(given) if is_container else boundary.from_constant(given)
        return self.lowered[value]

    def read_static(self, value: Value) -> Any:
        """The value as a number or as nested lists."""
        if (known := self.read(value).value) is None:
            raise _NotStatic(value)
        return known.tolist()

    def lower_nodes(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            if node.op == LOOP:
                outputs = lower_loop(node, self)
            elif node.op == BRANCH:
                arm = node.blocks[int(self.read_static(node.inputs[0]))]
                self.lower_nodes(arm.nodes)
                outputs = [self.read(value) for value in arm.results]
            elif node.op == WEIGHT:
                outputs = [from_weight(node.attrs["weight"])]
            else:
                outputs = self._lower_op(node)
            self.lowered.update(zip(node.outputs, outputs))
            tensors = [x for x in outputs if isinstance(x, Tensor)]
            for x in in_order(tensors, lambda x: x.origin is None):
                x.origin = node.name

    def _fact(self, value: Value) -> Fact:
        tensor = self.lowered[value]
        if value not in self.deciding or tensor.value is None:
            return Fact(value.dtype, tensor.shape)
        if tensor.is_constant:
            return Fact(value.dtype, tensor.shape, tensor.value)
        return Fact(value.dtype, tensor.shape, entries=tuple(tensor.value.flat) if tensor.rank <= 1 else None)

    def _lower_op(self, node: Node) -> list[Any]:
        entry, definition = LOWERINGS[node.op], node.definition
        assert definition is not None
        inputs = [self.read(value) for value in node.inputs]
        for value in static_inputs(node):
            self.read_static(value)
        takes_containers = [
            arg.name in _CONTAINER_INPUTS for arg in definition.inputs if entry.dtypes is CONTAINERS
        ]
        for x, takes_container in zip(inputs, takes_containers or [False] * len(inputs)):
            require(isinstance(x, Container) == takes_container, "a flow is used as a tensor, or the reverse")
        available: dict[str, Any] = {**node.attrs, "attrs": node.attrs}
        if entry.dtypes is not CONTAINERS:
            facts = infer(node, [self._fact(value) for value in node.inputs])
            if (folded := _fold(node, inputs, facts)) is not None:
                return folded
            available["result_shape"] = facts[0].shape
            if "result_shape" in entry.keywords:
                require(is_static(facts[0].shape), "the shape of the result is not known")

        has_excess = self._has_excess_precision(node, inputs)
        if has_excess:
            inputs = [self.unrounded.get(value, x) for value, x in zip(node.inputs, inputs)]
        keywords = {name: available[name] for name in entry.keywords if name in available}
        outputs = list(definition.flatten_outputs(entry.function(*self._arguments(node, inputs), **keywords)))
        if entry.may_decline:
            given = {x.base for x in inputs if isinstance(x, Tensor)}
            self.kept += filter(_can_decline, in_order(outputs, lambda x: x not in given))
        for port, (value, x) in enumerate(zip(node.outputs, outputs)):
            if boundary.is_half(value.dtype) and (has_excess or not entry.is_exact) and x.count != 0:
                outputs[port] = boundary.rounded(x, value.dtype)
                if has_excess or node.op in STARTS_EXCESS_PRECISION:
                    self.unrounded[value] = x
        return outputs

    def _has_excess_precision(self, node: Node, inputs: Sequence[Tensor]) -> bool:
        if node.op not in KEEPS_EXCESS_PRECISION or self.unrounded.keys().isdisjoint(node.inputs):
            return False
        return sum(not x.is_known for x in inputs) == 1

    def _arguments(self, node: Node, inputs: list[Any]) -> list[Any]:
        entry, definition = LOWERINGS[node.op], node.definition
        assert definition is not None
        # A shape that a loop appends to a list decides sizes in the loop's gradient, which pops it.
        keeps_symbols = node.op == "TensorListPushBack" or not self.deciding.isdisjoint(node.outputs)
        takes_empty = entry.reads_only_shapes or node.op in TAKES_EMPTY_INPUTS

        def operand(x: Any) -> Any:
            if isinstance(x, list):
                return [operand(item) for item in x]
            if isinstance(x, Container):
                return x
            require(takes_empty or all(size > 0 for size in x.shape), "a tensor is empty")
            return x if keeps_symbols else as_data(x)

        grouped = zip(definition.inputs, definition.group_inputs(inputs, node.attrs))
        return [_numbers(x) if arg.name in entry.static else operand(x) for arg, x in grouped]


def _numbers(x: Tensor | list[Tensor]) -> Any:
    return [_numbers(item) for item in x] if isinstance(x, list) else x.value.tolist()


def _can_decline(x: Tensor) -> bool:
    return x.op in ("gather", "segments") or (x.op == "map" and any(a.is_map("nonzero") for a in x.inputs))


def _fold(node: Node, inputs: Sequence[Tensor], facts: Sequence[Fact]) -> list[Tensor] | None:
    """The kernel's own results, for a small node whose inputs have all turned out to be constant."""
    if not all(x.is_constant for x in inputs):
        return None
    counts = [element_count(fact.shape) for fact in facts]
    if any(count is None or count > MOST_FOLDED for count in counts):
        return None
    assert node.definition is not None
    arrays = [array_of(x).astype(value.dtype, copy=False) for x, value in zip(inputs, node.inputs)]
    results = bind(node, None)(*node.definition.group_inputs(arrays, node.attrs))
    return [boundary.from_constant(result) for result in node.definition.flatten_outputs(results)]

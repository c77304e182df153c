"""Rebuilds a block in one sweep: infers facts, folds constants, applies rules and drops duplicates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import numpy as np

from tfless.errors import OpError
from tfless.ir.blocks import BRANCH, LOOP, constant, nest, parameter
from tfless.ir.dtypes import DType, Opaque
from tfless.ir.facts import Fact, relax
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.registry import Effect, effect_of
from tfless.passes.folding import Folder
from tfless.passes.hoisting import hoist_invariants
from tfless.passes.inference import infer
from tfless.passes.liveness import drop_unused
from tfless.passes.rewriting import first_replacement, rules_by_op, stand_in

_MOST_BYTES_COMPARED = 256
"""Constants up to this size are merged when their contents are equal, larger ones when they are one array."""
_HASHABLE_TYPES = (np.dtype, int, str, type(None))


def specialize(block: Block, facts: Sequence[Fact]) -> Block:
    """A simplified copy of a closed block, given facts about its parameters."""
    copy = _Simplifier().rebuild(block, facts)
    drop_unused(copy)
    hoist_invariants(copy)
    return copy


class _Simplifier:
    def __init__(self) -> None:
        self._values: dict[tuple[Node, int], Value] = {}
        self._out: list[Node] = []
        self._computed: dict[Any, tuple[Node, list[Value]]] = {}
        """Each pure node and its outputs, by its op and inputs; if those are taken, by its attributes too."""
        self._constants: dict[Any, Value] = {}
        self._rules = rules_by_op()
        self._folder = Folder()
        self._depth = 0
        """Of loops and branches, whose nodes may never run."""
        self._measured: set[Node] = set()
        self._consumed: set[Value] = set()

    def rebuild(self, block: Block, facts: Sequence[Fact]) -> Block:
        params = [
            parameter(old.node.name, fact._replace(value=None)) for old, fact in zip(block.params, facts)
        ]
        for old, new, fact in zip(block.params, params, facts, strict=True):
            self._values[old] = new if fact.value is None else self._constant(fact.value, fact.dtype)
        copy = Block(params, self._out, self._visit(block))
        # A node of which only the shape was needed may still fail.
        for node in self._measured - {value.node for value in self._consumed}:
            node.pinned = True
        return copy

    def _visit(self, block: Block) -> list[Value]:
        """Add the block's nodes to the block being written, and give its results."""
        for node in block.nodes:
            inputs = list(map(self._translate, node.inputs))
            if node.op == LOOP:
                outputs = self._loop(node, inputs)
            elif node.op == BRANCH:
                outputs = self._branch(node, inputs[0])
            elif node.op == "Const" and _holds_its_dtype(node):
                outputs = [self._constant(node.attrs["value"], node.attrs["dtype"])]
            else:
                outputs = self._add(node.copy(inputs))
            for port, value in enumerate(outputs):
                self._values[node, port] = value
                if node.pinned:
                    value.node.pinned = True
        return self._consume([self._translate(value) for value in block.results])

    def _translate(self, value: Value) -> Value:
        if (known := self._values.get(value)) is not None:
            return known
        return value if isinstance(value.constant, Opaque) else self._constant(value.constant, value.dtype)

    def _consume(self, values: list[Value]) -> list[Value]:
        self._consumed.update(values)
        return values

    def _constant(self, tensor: Any, dtype: DType) -> Value:
        by_content = tensor.nbytes <= _MOST_BYTES_COMPARED
        content = (
            (tuple(tensor.flat) if tensor.dtype.hasobject else tensor.tobytes()) if by_content else id(tensor)
        )
        key = (dtype, tensor.shape, content)
        if key not in self._constants:
            self._constants[key] = constant(tensor, dtype)
        return self._constants[key]

    def _emit(self, original: Node, op: str, /, *inputs: Value, **attrs: Any) -> list[Value]:
        shared = [x if x.constant is None else self._translate(x) for x in inputs]
        return self._add(stand_in(original, op, shared, attrs))

    def _add(self, node: Node) -> list[Value]:
        is_pure = effect_of(node) == Effect.PURE
        key: Any = (node.op, *node.inputs) if is_pure and node.inputs else None
        if (earlier := self._computed.get(key)) is not None and _attrs_key(earlier[0]) != _attrs_key(node):
            key = (key, _attrs_key(node))
            earlier = self._computed.get(key)
        if earlier is not None:
            return earlier[1]
        if (outputs := self._replacement(node, is_pure)) is None:
            outputs = self._keep(node)
        if key is not None:
            # A rule may have emitted the same op on the same inputs meanwhile.
            self._computed.setdefault(key, (node, outputs))
        return outputs

    def _keep(self, node: Node) -> list[Value]:
        self._out.append(node)
        if node.op != "Shape":
            self._consume(node.inputs)
        return node.outputs

    def _replacement(self, node: Node, is_pure: bool) -> list[Value] | None:
        try:
            facts = infer(node, list(map(_operand_fact, node.inputs)))
        except (OpError, ValueError, IndexError, TypeError, ArithmeticError, MemoryError):
            # The node is sure to fail, and its kernel will say why.
            node.facts = [Fact(dtype) for dtype in node.output_dtypes]
            return None
        known = [fact.value for fact in facts if fact.value is not None]
        node.facts = [fact._replace(value=None) for fact in facts] if known else facts
        if is_pure:
            is_known = 0 < len(known) == len(facts)
            tensors = known if is_known else self._folder.fold(node, may_never_run=self._depth > 0)
            if tensors is not None:
                self._measured.update(map(_measured_node, node.inputs))
                return [self._constant(x, dtype) for x, dtype in zip(tensors, node.output_dtypes)]
        if node.op not in self._rules:
            return None
        outputs = first_replacement(self._rules, partial(self._emit, node), node)
        if outputs is not None:
            self._consume(node.inputs)
            outputs = [x if x.constant is None else self._translate(x) for x in outputs]
        return outputs

    @contextmanager
    def _nested(self) -> Iterator[list[Node]]:
        """Write a nested block. What is computed in it is forgotten afterwards."""
        outer, known = self._out, len(self._computed)
        self._out = []
        self._depth += 1
        yield self._out
        self._depth -= 1
        self._out = outer
        while len(self._computed) > known:
            self._computed.popitem()

    def _branch(self, node: Node, selector: Value) -> list[Value]:
        if selector.constant is not None:
            return self._visit(node.blocks[int(selector.constant)])
        arms = []
        for block in node.blocks:
            with self._nested() as nodes:
                arms.append(Block([], nodes, self._visit(block)))
        columns = list(zip(*(arm.results for arm in arms)))
        facts = [Fact(column[0].dtype, reduce(relax, (x.fact.shape for x in column))) for column in columns]
        outputs = self._keep(nest(node.name, BRANCH, [selector], arms, facts))
        return [column[0] if len(set(column)) == 1 < len(arms) else x for column, x in zip(columns, outputs)]

    def _loop(self, node: Node, inputs: list[Value]) -> list[Value]:
        """Assumes that carried values keep their shapes, and assumes less until that proves true."""
        shapes = [value.fact.shape for value in inputs]
        while True:
            facts = [Fact(value.dtype, shape) for value, shape in zip(inputs, shapes)]
            params = [parameter(node.name, fact) for fact in facts]
            self._values.update(zip(node.blocks[0].params, params))
            with self._nested() as head_nodes:
                head = Block(params, head_nodes, self._visit(node.blocks[0]))
                with self._nested() as body_nodes:
                    body = Block([], body_nodes, self._visit(node.blocks[1]))
            relaxed = [relax(shape, result.fact.shape) for shape, result in zip(shapes, body.results)]
            if relaxed == shapes:
                loop = nest(node.name, LOOP, inputs, (head, body), facts)
                loop.pinned = node.pinned
                return self._keep(loop)
            shapes = relaxed


def _holds_its_dtype(const: Node) -> bool:
    """Then there is nothing to infer or fold, as for nearly half the nodes of most graphs."""
    tensor = const.attrs["value"]
    return tensor.dtype is const.attrs["dtype"] and not tensor.dtype.hasobject


def _measured_node(value: Value) -> Node:
    """`Shape` itself cannot fail, so what may have to run is the node that it measures."""
    return value.node.inputs[0].node if value.node.op == "Shape" else value.node


def _operand_fact(value: Value) -> Fact:
    """A constant handle tells a shape rule nothing of what it leads to."""
    fact = value.node.facts[value.port]
    return fact._replace(value=None) if isinstance(fact.value, Opaque) else fact


def _attrs_key(node: Node) -> tuple[Any, ...]:
    assert node.definition is not None
    return tuple(map(_hashable, map(node.attrs.get, node.definition.attrs)))


def _hashable(value: Any) -> Any:
    if type(value) is list:
        return tuple(map(_hashable, value))
    if type(value) is float:
        return value.hex()
    return value if isinstance(value, _HASHABLE_TYPES) or type(value) is tuple else id(value)

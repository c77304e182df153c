"""Finds the active tensors: those on a differentiable path from a source to a target."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import CALLS, CASES, IFS, WHILES, branch_functions, called_function
from tfless.ir.dtypes import DType, is_float, is_opaque
from tfless.ir.graph import FunctionRef, Library, Node, Value
from tfless.ir.op_defs import ANONYMOUS_NAME
from tfless.passes.gradients.table import CONSTANT_OPS
from tfless.passes.gradients.terms import Draft, apply
from tfless.passes.pruning import body_of

Edges: TypeAlias = Mapping[Value, Sequence[Value]]
"""For each tensor, those with which it may change."""
_Summary: TypeAlias = list[frozenset[int | Value]]
"""For each result of a function: the positions of the parameters, and the variables, that it changes with."""


def is_differentiable(dtype: DType) -> bool:
    return is_float(dtype) or dtype.kind == "c" or is_opaque(dtype)


def overriding_rule(node: Node) -> str | None:
    """The name under which the graph's maker registered a gradient to use in place of the op's own."""
    name = node.attrs.get("_gradient_op_type")
    return name if name and name != node.op and node.op not in CALLS else None


class Activity:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.active: set[Value] = set()
        self._variables: dict[tuple[str, str], Value] = {}
        self._summaries: dict[str, _Summary | None] = {}

    def variable(self, value: Value) -> Value:
        """The one tensor that stands for all the handles to a named variable. Any other stands for itself."""
        node = value.node
        if node.op != "VarHandleOp" or node.attrs["shared_name"] == ANONYMOUS_NAME:
            return value
        address = (node.attrs["container"] or "localhost", node.attrs["shared_name"])
        if address not in self._variables:
            attrs = {name: node.attrs[name] for name in ("container", "shared_name", "dtype", "shape")}
            self._variables[address] = apply("VarHandleOp", **attrs).value
        return self._variables[address]

    def activate(self, targets: Iterable[Value], sources: Iterable[Value], links: Edges) -> None:
        """Mark the active tensors of one graph or function. `links` are edges that its nodes do not show."""
        edges = self.trace(targets, links)
        users: dict[Value, list[Value]] = {}
        for value, inputs in edges.items():
            for source in inputs:
                users.setdefault(source, []).append(value)
        found = {value for value in edges if value in self.active}.union(filter(edges.__contains__, sources))
        pending = list(found)
        while pending:
            fresh = set(users.get(pending.pop(), ())) - found
            found |= fresh
            pending += fresh
        self.active |= found

    def trace(self, targets: Iterable[Value], links: Edges) -> Edges:
        """All that the targets change with. Loops aside, a tensor comes after its inputs."""
        started: dict[Value, Sequence[Value]] = {}
        done: dict[Value, Sequence[Value]] = {}
        pending = [value for value in targets if is_differentiable(value.dtype)]
        while pending:
            value = pending.pop()
            if value in started:
                done.setdefault(value, started[value])
                continue
            inputs = links[value] if value in links else self.inputs(value)
            started[value] = [source for source in inputs if is_differentiable(source.dtype)]
            pending += [value, *(source for source in started[value] if source not in started)]
        return done

    def inputs(self, value: Value) -> Sequence[Value]:
        """The inputs of the tensor's node with which it may change, and the variables that functions name."""
        node, port = value
        if overriding_rule(node):
            return node.inputs
        if node.op in CONSTANT_OPS:
            return ()
        if node.op == "VarHandleOp":
            variable = self.variable(value)
            return () if variable == value else [variable]
        if node.op == "IdentityN":
            return [node.inputs[port]]
        if (function := called_function(node, self.library)) is not None:
            return self._through_call(function, port, node.inputs)
        if node.op in IFS or node.op in CASES:
            arguments = node.inputs[1:]
            return [x for arm in branch_functions(node) for x in self._through_call(arm, port, arguments)]
        if node.op in WHILES:
            return self._through_loop(node, port)
        return node.inputs

    def _through_call(self, function: FunctionRef, port: int, arguments: Sequence[Value]) -> Sequence[Value]:
        summary = None if function.name in self.library.gradients else self._summary(function)
        return arguments if summary is None else _as_values(summary[port], arguments)

    def _through_loop(self, loop: Node, port: int) -> Sequence[Value]:
        summary = self._summary(loop.attrs["body"])
        if summary is None:
            raise UnimplementedError(f"{loop} has no gradient, since its body is recursive")
        reached: list[int | Value] = [port]
        for item in reached:
            if isinstance(item, int):
                reached += summary[item].difference(reached)
        return _as_values(reached, loop.inputs)

    def _summary(self, function: FunctionRef) -> _Summary | None:
        """None while the function is itself being summarised."""
        key = repr(function)
        if key not in self._summaries:
            self._summaries[key] = None
            self._summaries[key] = self._summarize(function)
        return self._summaries[key]

    def _summarize(self, function: FunctionRef) -> _Summary:
        body = body_of(self.library, function)
        edges = self.trace(body.results, {})
        reach: dict[Value, frozenset[int | Value]] = {
            value: frozenset([value] if isinstance(value.node, Draft) else ()) for value in edges
        }
        reach.update((Value(param, 0), frozenset([position])) for position, param in enumerate(body.params))
        has_grown = True
        while has_grown:
            has_grown = False
            for value, inputs in edges.items():
                found = reach[value].union(*(reach[source] for source in inputs))
                has_grown |= len(found) > len(reach[value])
                reach[value] = found
        return [reach.get(result, frozenset()) for result in body.results]


def _as_values(items: Iterable[int | Value], arguments: Sequence[Value]) -> list[Value]:
    return [arguments[item] if isinstance(item, int) else item for item in items]

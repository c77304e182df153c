"""The places behind calls, If, Case and While. Such a node gets private copies of its functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

from tfless.ir.control_flow import CASES, branch_functions
from tfless.ir.facts import Fact
from tfless.ir.graph import Body, Function, FunctionRef, Library, Node, Value
from tfless.ir.op_defs import ArgDef, OpDef
from tfless.passes.declared import fact_of, infer_new
from tfless.passes.gradients.places import Arm, Branching, Carried, Loop, Nested, Place, placeholder_for
from tfless.passes.gradients.terms import Parameter, Term
from tfless.passes.pruning import body_of
from tfless.passes.validation import check_call


def add_node(body: Body, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
    node = Node(_free_name(body, op), op, inputs, attrs)
    infer_new(node)
    body.nodes[node.name] = node
    return node


def add_parameter(body: Body, fact: Fact, name: str = "") -> Parameter:
    attrs = {"T": fact.dtype, "index": len(body.params)}
    parameter = Parameter(name or _free_name(body, "argument"), "_Arg", attrs=attrs)
    parameter.facts, parameter.argument = [fact], None
    body.params.append(parameter)
    return parameter


def _free_name(body: Body, stem: str) -> str:
    names = (f"{stem}_{number}" for number in count(len(body.nodes) + len(body.params)))
    return next(x for x in names if x not in body.nodes and all(x != param.name for param in body.params))


def is_stateful(body: Body) -> bool:
    return any(node.definition and node.definition.stateful for node in body.nodes.values())


def define(library: Library, stem: str, body: Body) -> FunctionRef:
    """Add a function under a new name."""
    for number in count(len(library)):
        function = _function(f"{stem}_{number}", body)
        if library.setdefault(function.name, function) is function:
            break
    return FunctionRef(function.name)


def _function(name: str, body: Body) -> Function:
    def signature() -> OpDef:
        return OpDef(
            name,
            [ArgDef(param.name, param.output_dtypes[0]) for param in body.params],
            [ArgDef(f"result_{index}", value.dtype) for index, value in enumerate(body.results)],
            stateful=is_stateful(body),
        )

    return Function(name, signature, lambda: body)


def copy_body(original: Body, facts: Sequence[Fact]) -> Body:
    body = Body([], {}, [])
    copies: dict[Node, Node] = {
        param: add_parameter(body, fact, param.name) for param, fact in zip(original.params, facts)
    }
    for node in original.nodes.values():
        copies[node] = body.nodes[node.name] = node.copy(())
    for node in original.nodes.values():
        copies[node].inputs = [Value(copies[source], port) for source, port in node.inputs]
        copies[node].controls = [copies[control] for control in node.controls]
        copies[node].facts = node.facts
    body.results = [Value(copies[node], port) for node, port in original.results]
    body.control_results = [copies[node] for node in original.control_results]
    return body


class _Copy(Nested):
    """A copy of one of a node's functions."""

    def _open(self, library: Library, function: FunctionRef, arguments: Sequence[Value | Fact]) -> None:
        """A fact stands for an argument that changes."""
        facts = [item if isinstance(item, Fact) else fact_of(item) for item in arguments]
        self.body = copy_body(body_of(library, function), facts)
        for param, item in zip(self.body.params, arguments):
            assert isinstance(param, Parameter)
            param.argument = None if isinstance(item, Fact) else item
        self.own([*self.body.params, *self.body.nodes.values()])
        self._library = library
        self._stem = _stem_of_copies(function.name)
        self.reference = define(library, self._stem, self.body)

    def _publish(self) -> None:
        """The library's entry remembers its signature, so each change needs a new one."""
        self._library[self.reference.name] = _function(self.reference.name, self.body)

    def add(self, op: str, inputs: Sequence[Value], attrs: Mapping[str, Any]) -> Node:
        node = add_node(self.body, op, inputs, attrs)
        self.own([node])
        return node

    def add_result(self, value: Value) -> None:
        self.body.results.append(value)
        self._publish()

    def find(self, function: str, name: str) -> Value | None:
        if _stem_of_copies(function) != self._stem:
            return super().find(function, name)
        node_name, _, port = name.partition(":")
        node = {**self.body.nodes, **{param.name: param for param in self.body.params}}.get(node_name)
        return None if node is None else Value(node, int(port or 0))


def _stem_of_copies(name: str) -> str:
    """A copy's name tells its original, even once saved. TensorFlow refuses an attribute that would."""
    original = re.sub(r"_with_residuals_\d+$", "", name)
    return re.sub(r"\W", "_", original) + "_with_residuals"


def _rewrite(node: Node, op: str, attrs: Mapping[str, Any]) -> None:
    """Give the node attributes of its own, with lists that `_add_port` may extend."""
    fact_of(Value(node, 0))
    node.become(op, node.inputs, {key: list(x) if isinstance(x, list) else x for key, x in attrs.items()})
    node.origin, node.facts, node.output_dtypes = None, list(node.facts), list(node.output_dtypes)


def _add_port(node: Node, dtypes_attr: str, fact: Fact) -> Value:
    port = len(node.output_dtypes)
    node.attrs[dtypes_attr].append(fact.dtype)
    for name in ("output_shapes", "_output_shapes"):
        if len(node.attrs.get(name, ())) == port:
            node.attrs[name].append(fact.shape)
    node.facts, node.output_dtypes = [*node.facts, fact], [*node.output_dtypes, fact.dtype]
    return Value(node, port)


def _check(node: Node, library: Library, function: FunctionRef, arguments: Sequence[Value]) -> None:
    check_call(node, body_of(library, function), [value.dtype for value in arguments], node.output_dtypes)


class Call(_Copy, Arm):
    def __init__(self, parent: Place, node: Node, library: Library, function: FunctionRef) -> None:
        super().__init__(parent)
        _check(node, library, function, node.inputs)
        self._open(library, function, node.inputs)
        self._node, self.results = node, list(self.body.results)
        attrs = {"Tin": [x.dtype for x in node.inputs], "Tout": list(node.output_dtypes), "f": self.reference}
        if node.op.endswith("PartitionedCall"):
            _rewrite(node, node.op, {**node.attrs, **attrs})
        else:
            _rewrite(node, "StatefulPartitionedCall" if is_stateful(self.body) else "PartitionedCall", attrs)

    def _add_output(self, value: Value) -> Value:
        self.add_result(value)
        return _add_port(self._node, "Tout", fact_of(value))


class FunctionArm(_Copy, Arm):
    def __init__(
        self, parent: Place, node: Node, library: Library, function: FunctionRef, arms: list[FunctionArm]
    ) -> None:
        super().__init__(parent)
        _check(node, library, function, node.inputs[1:])
        self._open(library, function, node.inputs[1:])
        self._node, self._arms, self.results = node, arms, list(self.body.results)

    def _add_output(self, value: Value) -> Value:
        for arm in self._arms:
            arm.add_result(value if arm is self else arm.realize(placeholder_for(value)))
        return _add_port(self._node, "Tout", Fact(value.dtype))


def open_branches(parent: Place, node: Node, library: Library) -> tuple[Branching, list[FunctionArm]]:
    arms: list[FunctionArm] = []
    arms += [FunctionArm(parent, node, library, function, arms) for function in branch_functions(node)]
    references = [arm.reference for arm in arms]
    is_case = node.op in CASES
    functions = {"branches": references} if is_case else dict(zip(("else_branch", "then_branch"), references))
    _rewrite(node, node.op, {**node.attrs, **functions})
    return Branching(node.inputs[0], is_case, arms, node.outputs), arms


class FunctionLoop(_Copy, Loop):
    def __init__(self, parent: Place, node: Node, library: Library) -> None:
        super().__init__(parent)
        _check(node, library, node.attrs["body"], node.inputs)
        original = body_of(library, node.attrs["body"])
        arguments = [
            given if _is_unchanged(result, param) else _varying(given, final)
            for given, param, result, final in zip(
                node.inputs, original.params, original.results, node.outputs
            )
        ]
        self._open(library, node.attrs["body"], arguments)
        self._node, self._condition = node, _Copy(parent)
        self._condition._open(library, node.attrs["cond"], arguments)
        _rewrite(node, node.op, {**node.attrs, "body": self.reference, "cond": self._condition.reference})
        currents = [Value(param, 0) for param in self.body.params]
        self.variables = list(map(Carried, node.inputs, currents, self.body.results, node.outputs))

    def _add_variable(self, initial: Value, fact: Fact, advance: Callable[[Term], Term]) -> Value:
        add_parameter(self._condition.body, fact)
        self._condition._publish()
        parameter = add_parameter(self.body, fact)
        self.own([parameter])
        self.add_result(self.realize(advance(Term(Value(parameter, 0)))))
        self._node.inputs.append(initial)
        return _add_port(self._node, "T", fact)


def _is_unchanged(result: Value, parameter: Node) -> bool:
    while result.node.op == "Identity":
        result = result.node.inputs[0]
    return result.node is parameter


def _varying(initial: Value, final: Value) -> Fact:
    """What the loop declares of a variable in every trip."""
    return Fact(final.dtype, fact_of(final).shape, content=fact_of(initial).content)

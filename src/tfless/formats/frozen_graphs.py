"""Mends what old tools broke when they froze or optimised a graph. TensorFlow refuses such graphs whole."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from tfless.formats.attrs import encode_attrs
from tfless.formats.protos import Message
from tfless.ir.dtypes import BOOL, RESOURCE, STRING, number_of, string_array

_CARRIERS = {"Switch", "Enter", "Identity", "RefSwitch", "RefEnter", "RefIdentity"}
_REF_WRITES = {"Assign", "AssignAdd", "AssignSub", "ScatterUpdate", "ScatterAdd", "ScatterSub"}
_RESOURCE_WRITES = {"AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp"}
_VARIABLE_USERS = _CARRIERS | _REF_WRITES | _RESOURCE_WRITES | {"ReadVariableOp"}


def mend_frozen_graph(graph: Message) -> None:
    """Change the GraphDef in place. A sound one stays as it is."""
    constants: list[Message] = []
    variable_users: defaultdict[str, list[Message]] = defaultdict(list)
    for node in graph.node:
        if (op := node.op) == "Const":
            constants.append(node)
        elif op in _VARIABLE_USERS and _takes_variable(node):
            variable_users[_node_name(node.input[0])].append(node)
    with_inputs = [node for node in constants if node.input and not node.input[0].startswith("^")]
    frozen = [node for node in constants if variable_users and node.name in variable_users]
    if not with_inputs and not frozen:
        return
    mender = _Mender(graph)
    for constant in with_inputs:
        constant.input[:] = [mender.control_input(constant, spelling) for spelling in constant.input]
    for constant in frozen:
        pending = [constant]
        while pending:
            for node in variable_users.pop(pending.pop().name, ()):
                mender.take_constant(node, constant)
                pending.append(node)


def _takes_variable(node: Message) -> bool:
    if not node.input or node.input[0].startswith("^"):
        return False
    if node.op in _CARRIERS and not node.op.startswith("Ref"):
        return "T" in node.attr and node.attr["T"].type == number_of(RESOURCE)
    return True


def _node_name(spelling: str) -> str:
    return spelling.removeprefix("^").partition(":")[0]


class _Mender:
    def __init__(self, graph: Message) -> None:
        self._graph = graph
        self._nodes = {node.name: node for node in graph.node}

    def control_input(self, user: Message, spelling: str) -> str:
        """An input that waits for this one, and is dead when it is."""
        source = self._nodes.get(_node_name(spelling))
        if source is None or spelling.startswith("^"):
            return spelling
        if source.op not in ("Switch", "RefSwitch"):
            return f"^{source.name}"
        # A Switch itself runs whichever way it goes, so only a reader of its output marks the branch.
        pivot = self._add(user, "Identity", [spelling])
        pivot.attr["T"].type = source.attr["T"].type
        return f"^{pivot.name}"

    def take_constant(self, node: Message, constant: Message) -> None:
        """Make a node that was written for a variable fit the constant that has taken its place."""
        if node.op in _CARRIERS:
            node.op = node.op.removeprefix("Ref")
        else:
            controls = [spelling for spelling in node.input if spelling.startswith("^")]
            if node.op != "ReadVariableOp":
                controls = [f"^{self._refusal(node, constant).name}"]
            node.op = "Identity"
            node.input[:] = [node.input[0], *controls]
            node.ClearField("attr")
        node.attr["T"].type = constant.attr["dtype"].type

    def _refusal(self, write: Message, constant: Message) -> Message:
        """A node that fails whenever the write would have run, as it does only in training."""
        after = [self.control_input(write, spelling) for spelling in write.input]
        message = f"{write.op} {write.name!r} cannot change {constant.name!r}, which freezing made a constant"
        condition = self._add(write, "Const", after, dtype=BOOL, value=np.array(False))
        text = self._add(write, "Const", after, dtype=STRING, value=string_array(message.encode()))
        refusal = self._add(write, "Assert", [condition.name, text.name])
        refusal.attr["T"].list.type.append(number_of(STRING))
        return refusal

    def _add(self, user: Message, op: str, inputs: list[str], **attrs: object) -> Message:
        name = f"{user.name}/mended_{len(self._nodes)}"
        node = self._nodes[name] = self._graph.node.add(name=name, op=op, input=inputs)
        encode_attrs(node.attr, attrs)
        return node

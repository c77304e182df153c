"""Gives ref variables their TF1 meaning: a ref, or an identity of one, is read when its consumer runs."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.ir.control_flow import MERGES
from tfless.ir.graph import Body, Node, Value


def make_reads_explicit(body: Body) -> None:
    """Put a `_ReadRef` before each consumer that wants a ref's value."""
    refs = _find_refs(body)
    for node in list(body.nodes.values()):
        assert node.definition is not None
        if not refs and not node.definition.has_ref_input:
            continue
        given = list(node.inputs)
        takes_ref = [arg.is_ref for arg in node.definition.inputs for _ in range(arg.count(node.attrs))]
        for slot, value in enumerate(given):
            if value not in refs:
                if takes_ref[slot]:
                    raise InvalidArgumentError(f"input {slot} must be a variable, not a value [in {node}]")
            elif not takes_ref[slot] and not (slot == 0 and _passes_ref_on(node)):
                others = [] if node.op in MERGES else [x for x in given if x not in refs]
                controls = [] if node.op in MERGES else node.controls + _writers(given, refs)
                node.inputs[slot] = _add_read(body, f"{node.name}:read{slot}", value, others, controls)
    if refs.intersection(body.results):
        # A fetched ref shares its variable's memory in TensorFlow, so it shows the run's last write.
        end = Node(":end", "ControlTrigger", controls=[x.node for x in body.results] + body.control_results)
        body.nodes[end.name] = end
        body.results = [
            _add_read(body, f"{value.name}:fetch{slot}", value, [], [end]) if value in refs else value
            for slot, value in enumerate(body.results)
        ]


def _writers(inputs: list[Value], refs: set[Value]) -> list[Node]:
    return [value.node for value in inputs if value in refs and value.node.inputs]


def _passes_ref_on(node: Node) -> bool:
    return node.op in ("Identity", "Switch") or (node.op == "Enter" and node.attrs["is_constant"])


def _find_refs(body: Body) -> set[Value]:
    pending = [
        value
        for node in body.nodes.values()
        if node.definition and node.definition.has_ref_output
        for arg, group in zip(
            node.definition.outputs, node.definition.group_outputs(node.outputs, node.attrs)
        )
        if arg.is_ref
        for value in (group if arg.is_list else [group])
    ]
    carriers: dict[Value, list[Node]] = {}
    for node in body.nodes.values() if pending else ():
        if _passes_ref_on(node):
            carriers.setdefault(node.inputs[0], []).append(node)
    refs: set[Value] = set()
    while pending:
        refs.add(value := pending.pop())
        pending += [output for node in carriers.pop(value, ()) for output in node.outputs]
    return refs


def _add_read(body: Body, name: str, ref: Value, after: list[Value], controls: list[Node]) -> Value:
    attrs = {"T": ref.dtype, "Tafter": [value.dtype for value in after]}
    read = body.nodes[name] = Node(name, "_ReadRef", [ref, *after], attrs, controls)
    return Value(read, 0)

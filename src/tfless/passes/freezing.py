"""Compiles variable handles, and the variables that a plan only reads, in as constants."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tfless.errors import OpError
from tfless.ir.blocks import BRANCH, LOOP, PARAM, constant, substitute
from tfless.ir.dtypes import INT32, RESOURCE, is_opaque, storage_dtype
from tfless.ir.facts import Fact
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.context import Host
from tfless.kernels.registry import Effect, bind, effect_of, find_kernel
from tfless.resources.manager import Handle
from tfless.resources.variables import Guard, Variable

_HANDLE_OPS = frozenset({"VarHandleOp", "Variable", "VariableV2"})
_READ_OPS = frozenset({"ReadVariableOp", "_ReadRef", "ResourceGather", "VarIsInitializedOp"})


def freeze_variables(block: Block, host: Host, guard: Guard | None) -> None:
    """Works in place, on a block not yet simplified. Without a guard, only handles become constants."""
    nodes = list(block.walk())
    handles = {
        Value(node, 0): handle
        for node in nodes
        if node.op in _HANDLE_OPS and (handle := _named_handle(node, host)) is not None
    }
    if not handles:
        return
    replacements = {value: _handle_constant(value, handle) for value, handle in handles.items()}
    if guard is not None and (written := _written(nodes, handles)) is not None:
        polled = {read for node in nodes if node.op == LOOP for read in _condition_sources(node)}
        for node in nodes:
            handle = handles.get(node.inputs[0]) if node.op in _READ_OPS and node not in polled else None
            if handle is not None and handle not in written and (frozen := _freeze(node, handle, guard)):
                replacements[Value(node, 0)] = frozen
        unfrozen = [node for node in nodes if (node, 0) not in replacements and node not in polled]
        reads = {node for node in unfrozen if _is_safe_read(node, handles)}
        _hoist_reads(block, reads, handles)
    _remove(block, {value.node for value in replacements})
    substitute(block, replacements)


def _is_safe_read(node: Node, handles: dict[Value, Handle]) -> bool:
    """Whether the node reads a whole variable that has a value of the right dtype."""
    handle = handles.get(node.inputs[0]) if node.op == "ReadVariableOp" else None
    variable = handle and handle.resource
    if not isinstance(variable, Variable) or (value := variable.value) is None:
        return False
    return value.dtype == node.output_dtypes[0]


def _hoist_reads(block: Block, reads: set[Node], handles: dict[Value, Handle]) -> None:
    """A loop that leaves a variable alone reads it once beforehand, so that its body can be pure."""
    nodes = []
    for node in block.nodes:
        for inner in node.blocks:
            _hoist_reads(inner, reads, handles)
        if node.op == LOOP:
            head, body = node.blocks
            if (written := _written([*head.walk(), *body.walk()], handles)) is not None:
                hoisted = [x for x in body.nodes if x in reads and handles[x.inputs[0]] not in written]
                body.nodes = [x for x in body.nodes if x not in hoisted]
                nodes += hoisted
        nodes.append(node)
    block.nodes = nodes


def _named_handle(node: Node, host: Host) -> Handle | None:
    try:
        handle: Handle = bind(node, host)()
    except OpError:
        return None
    return handle if handle.container else None


def _handle_constant(value: Value, handle: Handle) -> Value:
    if value.dtype == RESOURCE:
        return constant(handle, name=value.node.name)
    # A ref has its variable's dtype, and a shape that assignments may change.
    ref = constant(handle, value.dtype, value.node.name)
    ref.node.facts = [Fact(value.dtype, None, handle)]
    return ref


def _written(nodes: list[Node], handles: dict[Value, Handle]) -> set[Handle] | None:
    """The variables that the nodes may write, or None if that may be any of them."""
    written: set[Handle] = set()
    for node in nodes:
        if node.blocks or (effect := effect_of(node)) <= Effect.READS:
            continue
        entry = find_kernel(node.op)
        # Another thread's write is ordered before whatever follows a wait.
        if effect == Effect.CALLS or entry is None or entry.waits:
            return None
        for value in _state_inputs(node):
            while (
                value.node.definition and value.node.definition.has_ref_input and value.node.op != "_ReadRef"
            ):
                value = value.node.inputs[0]
            if value in handles:
                written.add(handles[value])
            elif not _makes_new_state(value.node):
                return None
    return written


def _state_inputs(node: Node) -> Iterator[Value]:
    assert node.definition is not None
    for arg, group in zip(node.definition.inputs, node.definition.group_inputs(node.inputs, node.attrs)):
        yield from (
            value for value in (group if arg.is_list else [group]) if arg.is_ref or value.dtype == RESOURCE
        )


def _makes_new_state(node: Node) -> bool:
    """Whether the node's handles lead to its own table, array or the like, and so to no named variable."""
    definition = node.definition
    if definition is None or node.op == PARAM or node.blocks:
        return False
    return any(arg.is_ref or arg.dtype is RESOURCE for arg in definition.outputs)


def _condition_sources(loop: Node) -> set[Node]:
    """The nodes inside a loop that its condition depends on, in this trip or through earlier ones."""
    head, body = loop.blocks
    inside = {*head.walk(), *body.walk()}
    carried = dict(zip(head.params, body.results))
    found: set[Node] = set()
    pending = list(head.results)
    while pending:
        value = pending.pop()
        if value in carried:
            pending.append(carried.pop(value))
        elif value.node in inside and value.node not in found:
            found.add(value.node)
            pending += value.node.inputs
            if value.node.op in (LOOP, BRANCH):
                pending += [result for block in value.node.blocks for result in block.results]
    return found


def _freeze(node: Node, handle: Handle, guard: Guard) -> Value | None:
    """The constant that replaces a read. A gather stays, as a plain one from a constant."""
    variable = handle.resource
    if not isinstance(variable, Variable) or variable.volatile or variable.value is None:
        return None
    tensor = variable.freeze(guard)
    if node.op == "VarIsInitializedOp":
        return constant(np.bool_(tensor is not None))
    dtype = node.output_dtypes[0]
    if tensor is None or is_opaque(dtype) or tensor.dtype != storage_dtype(dtype):
        return None
    value = constant(tensor, dtype, node.name)
    if node.op != "ResourceGather":
        return value
    indices = node.inputs[1]
    if node.attrs["batch_dims"] == 0:
        attrs = {"Tparams": dtype, "Tindices": indices.dtype, "Taxis": INT32}
        node.become("GatherV2", [value, indices, constant(np.int32(0))], attrs)
    return None


def _remove(block: Block, nodes: set[Node]) -> None:
    block.nodes = [node for node in block.nodes if node not in nodes]
    for node in block.nodes:
        for inner in node.blocks:
            _remove(inner, nodes)

"""In an eager session, a call like an earlier one skips the checks that that one passed.

Python's own work is most of a small op's time, so this module makes as few calls as it can.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np

from tfless.builder.base_scope import BaseScope, opens_resource
from tfless.builder.operands import Operand, Operation, Output
from tfless.ir.dtypes import RESOURCE
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import ArgDef, OpDef
from tfless.runtime.eager import EagerNode, EagerSession

_LONGEST_LITERAL = 64

AddChecked: TypeAlias = Callable[
    [BaseScope, OpDef, Sequence[Any], Mapping[str, Any]], tuple[Operation, list[Output]]
]
"""Checks a call and runs it. Gives the op and its flat inputs."""


class _Unrepeatable(Exception):
    """The call has an argument that is too large or too odd to be part of a key."""


def run_op(
    session: EagerSession,
    scope: BaseScope,
    definition: OpDef,
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    add_checked: AddChecked,
) -> Operation:
    # The key has all that the checks depend on, but for shapes, which a kernel checks for itself.
    parts: list[Hashable] = [definition, scope._prefix, scope._name]
    tensors: list[Any] = []
    try:
        args, items = (
            _flat(definition, inputs, parts) if definition.has_list_input else (definition.inputs, inputs)
        )
        for item in items:
            if type(item) is not Output:
                if not isinstance(item, Operand):
                    parts.append(_literal(item))
                    tensors.append(None)
                    continue
                item = item.as_handle() if args[len(tensors)].dtype is RESOURCE else item.as_output()
            node, port = item._value
            if type(node) is not EagerNode or node.session is not session:
                raise _Unrepeatable
            tensor, kind = node.results[port], node.prepared.kinds[port]
            if tensor is None or kind is None:
                raise _Unrepeatable
            parts.append(kind)
            tensors.append(tensor)
        for name in attrs:
            parts += name, _literal(attrs[name])
    except _Unrepeatable:
        return add_checked(scope, definition, inputs, attrs)[0]
    if definition.stateful:
        # Only the builder holds a variable to the shape that it was declared with.
        parts += [getattr(tensor, "shape", None) for tensor in tensors]
    key = tuple(parts)
    if known := session._remembered.get(key):
        prepared, literals = known
        for position, tensor in literals:
            tensors[position] = tensor
        return Operation(scope, session._run(prepared, tensors), scope._root)
    operation, operands = add_checked(scope, definition, inputs, attrs)
    made = cast(EagerNode, operation._node)
    if not opens_resource(made):
        constants = [(at, x.operation.attrs["value"]) for at, x in enumerate(operands) if tensors[at] is None]
        session._remember(key, (made.prepared, constants))
    return operation


def _flat(definition: OpDef, inputs: Sequence[Any], parts: list[Hashable]) -> tuple[list[ArgDef], list[Any]]:
    """The argument of each tensor, and the tensors. The lengths of the lists are added to `parts`."""
    args: list[ArgDef] = []
    items: list[Any] = []
    for arg, given in zip(definition.inputs, inputs):
        if arg.is_list and type(given) not in (list, tuple):
            raise _Unrepeatable
        group = given if arg.is_list else [given]
        args += [arg] * len(group)
        items += group
        parts.append(len(group))
    return args, items


def _literal(value: Any) -> Hashable:
    """Tells apart values that Python calls equal, such as 1 and True, or 0.0 and -0.0."""
    kind: Any = type(value)
    if kind is int or kind is bool or value is None or isinstance(value, np.dtype | type):
        return kind, value
    if kind is float:
        return kind, value.hex()
    if kind is FunctionRef and not value.attrs:
        return kind, value.name
    if kind in (str, bytes) and len(value) <= _LONGEST_LITERAL:
        return kind, value
    if kind in (list, tuple) and len(value) <= _LONGEST_LITERAL:
        return kind, tuple(map(_literal, value))
    raise _Unrepeatable

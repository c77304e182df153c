"""Adds one op from a caller's arguments: literals become constants, and type attributes are inferred."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numpy as np

from tfless.builder.base_scope import BaseScope
from tfless.builder.facts import fact_of
from tfless.builder.literals import as_attr, as_literal, default_dtype
from tfless.builder.operands import Operand, Operation, Output
from tfless.builder.regions import open_regions
from tfless.builder.repeats import run_op
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, RESOURCE, DType, from_name, name_of
from tfless.ir.facts import Fact
from tfless.ir.graph import Node
from tfless.ir.op_defs import REQUIRED, ArgDef, AttrDef, OpDef, find_op_def, op_def
from tfless.passes.inference import infer

_HELD_DTYPE_ATTRS = {
    **dict.fromkeys(
        ["ReadVariableOp", "AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp"], "dtype"
    ),
    **dict.fromkeys(["ResourceGather", "ResourceGatherNd"], "dtype"),
    **{f"ResourceScatter{how}": "dtype" for how in ("Add", "Sub", "Mul", "Div", "Min", "Max", "Update")},
    **{f"ResourceScatterNd{how}": "T" for how in ("Add", "Sub", "Min", "Max", "Update")},
    **dict.fromkeys(["ResourceCountUpTo", "ResourceStridedSliceAssign"], "T"),
}
"""The attribute that is the dtype of the variable behind the first input."""

_EXTRA_DEFAULTS: dict[str, dict[str, Any]] = {
    "RangeDataset": {"output_types": [INT64], "output_shapes": [()]}
}


def attrs_set_by_inputs(definition: OpDef) -> set[str]:
    return {
        name for arg in definition.inputs for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)
    }


def may_be_omitted(op: str, attr: str) -> bool:
    """Whether a caller may leave out an attribute that has no default and that no input determines."""
    return (
        _HELD_DTYPE_ATTRS.get(op) == attr
        or attr in _EXTRA_DEFAULTS.get(op, ())
        or (op, attr) == ("Const", "dtype")
    )


def build(scope: BaseScope, op: str, /, *inputs: Any, **attrs: Any) -> Output:
    """The first output of a new op."""
    return Output(add_op(scope, op_def(op), inputs, attrs), 0)


def add_op(scope: BaseScope, definition: OpDef, inputs: Sequence[Any], given: Mapping[str, Any]) -> Operation:
    """`inputs` has an item for each of the definition's. A mistake raises, naming the op and argument."""
    session = getattr(scope, "_eager", None)
    if session is not None and (not open_regions() or scope._runs_now):
        return run_op(session, scope, definition, inputs, given, _add_checked)
    return _add_checked(scope, definition, inputs, given)[0]


def _add_checked(
    scope: BaseScope, definition: OpDef, inputs: Sequence[Any], given: Mapping[str, Any]
) -> tuple[Operation, list[Output]]:
    """Gives the new op, and its flat inputs."""
    try:
        if not isinstance(scope, BaseScope):
            raise InvalidArgumentError(f"the first argument must be a Scope, not a {type(scope).__name__}")
        if definition.has_ref_input and _gives_resource(inputs[0]):
            definition = resource_form(definition) or definition
        call = _Call(scope, definition, inputs, given)
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{definition.name}: {error}") from None
    try:
        return scope._add(definition.name, call.inputs, call.attrs), call.inputs
    except InvalidArgumentError as error:
        if error.node is not None:  # an eager op's kernel has said all there is to say
            raise
        raise InvalidArgumentError(f"{definition.name}: {error}{call.suspects()}") from None


def _gives_resource(item: Any) -> bool:
    return isinstance(item, Operand) and item.as_handle().dtype == RESOURCE


@cache
def resource_form(definition: OpDef) -> OpDef | None:
    """The V2 op that takes a resource where this one takes a V1 handle, and is otherwise the same."""
    other = find_op_def(definition.name + "V2")
    if other and definition.has_ref_input and other.inputs[0].dtype is RESOURCE:
        return other if other.inputs[1:] == definition.inputs[1:] else None
    return None


@contextmanager
def _blaming(argument: str) -> Iterator[None]:
    try:
        yield
    except InvalidArgumentError as error:
        raise InvalidArgumentError(f"{argument!r} is wrong: {error}") from None


class _Call:
    def __init__(
        self, scope: BaseScope, definition: OpDef, inputs: Sequence[Any], given: Mapping[str, Any]
    ) -> None:
        self.scope, self.definition = scope, definition
        self.attrs: dict[str, Any] = dict(_EXTRA_DEFAULTS.get(definition.name, ()))
        for name, value in sorted(given.items(), key=lambda item: item[0] == "value") if given else ():
            self._set_attr(name, value)
        items = [
            (arg, at, x) for arg, item in zip(definition.inputs, inputs) for at, x in self._items(arg, item)
        ]
        if definition.name in _HELD_DTYPE_ATTRS and isinstance(handle := items[0][2], Output):
            for held in fact_of(handle._value).content or ():
                self._settle(_HELD_DTYPE_ATTRS[definition.name], held.dtype, items[0][0].name)
        for arg, at, item in items:
            if type(item) is Output:
                self._check(arg, at, item)
        self.inputs = [x if type(x) is Output else self._literal(arg, at, x, items) for arg, at, x in items]
        definition.check_attrs({**definition.defaults, **self.attrs})

    def suspects(self) -> str:
        """Text that names the arguments whose shapes made the shape rule fail."""
        node, facts = (
            Node("", self.definition.name, attrs=self.attrs),
            [fact_of(x._value) for x in self.inputs],
        )
        names = [arg.name for arg in self.definition.inputs for _ in range(arg.count(self.attrs))]
        shown, blamed = [f"{name!r} is {fact}" for name, fact in zip(names, facts)], []
        for slot, fact in enumerate(facts):
            with suppress(InvalidArgumentError):
                infer(node, [*facts[:slot], Fact(fact.dtype), *facts[slot + 1 :]], trust_declared=True)
                blamed.append(shown[slot])
        return f" ({', '.join(blamed or shown)})" if shown else ""

    def _set_attr(self, name: str, value: Any) -> None:
        if (attr := self.definition.attrs.get(name)) is None:
            raise InvalidArgumentError(f"there is no attribute {name!r}, only {list(self.definition.attrs)}")
        with _blaming(name):
            if (self.definition.name, name) == ("Const", "value"):
                self.attrs[name] = as_literal(value, self.attrs.get("dtype"))
                self.attrs.setdefault("dtype", self.attrs[name].dtype)
            elif value is not None or attr.type == "shape":
                self.attrs[name] = as_attr(attr.type, value)

    def _items(self, arg: ArgDef, given: Any) -> list[tuple[int, Any]]:
        """The input's tensors with their positions in it; operands as outputs, literals as they are."""
        if not arg.is_list:
            return [(0, self._operand(arg, given))]
        if isinstance(given, Operand | str | bytes) or not hasattr(given, "__iter__"):
            raise InvalidArgumentError(f"{arg.name!r} must be a list of operands")
        items = [(position, self._operand(arg, item)) for position, item in enumerate(given)]
        if arg.number_attr:
            count = self.attrs.setdefault(arg.number_attr, len(items))
        else:
            count = len(self.attrs.setdefault(arg.type_list_attr, [None] * len(items)))
        if count != len(items):
            raise InvalidArgumentError(f"{arg.name!r} must have {count} items, not {len(items)}")
        return items

    def _operand(self, arg: ArgDef, given: Any) -> Any:
        if isinstance(given, Operand):
            output = given.as_handle() if arg.dtype is RESOURCE else given.as_output()
            if output.operation._scope.graph is not self.scope.graph:
                raise InvalidArgumentError(f"{arg.name!r} is an operand of another graph")
            return output
        if isinstance(given, list | tuple) and (first := _first_operand(given)) is not None:
            return build(self.scope._derive(_name=""), "Pack", given, T=first.dtype)
        return given

    def _settle(self, attr: str, dtype: DType, argument: str) -> None:
        if (wanted := self.attrs.setdefault(attr, dtype)) != dtype:
            raise InvalidArgumentError(f"{argument!r} is {name_of(dtype)}, but {attr} is {name_of(wanted)}")

    def _wanted(self, arg: ArgDef, position: int) -> DType | None:
        if arg.type_list_attr:
            return self.attrs[arg.type_list_attr][position]
        return self.attrs.get(arg.type_attr) if arg.type_attr else arg.dtype

    def _check(self, arg: ArgDef, position: int, output: Output) -> None:
        dtype, wanted = output._value.dtype, self._wanted(arg, position)
        if wanted is not None and wanted != dtype:
            raise InvalidArgumentError(f"{arg.name!r} must be {name_of(wanted)}, not {name_of(dtype)}")
        if arg.is_ref and not _is_ref(output):
            raise InvalidArgumentError(f"{arg.name!r} must be a ref, such as the output of VariableV2")
        if arg.type_list_attr:
            self.attrs[arg.type_list_attr][position] = dtype
        elif wanted is None:
            allowed = self.definition.attrs[arg.type_attr].allowed
            if allowed and not _is_among(dtype, allowed):
                raise InvalidArgumentError(
                    f"{arg.name!r} is {name_of(dtype)}, not one of {', '.join(allowed)}"
                )
            self.attrs[arg.type_attr] = dtype

    def _literal(
        self, arg: ArgDef, position: int, value: Any, items: list[tuple[ArgDef, int, Any]]
    ) -> Output:
        with _blaming(arg.name):
            dtype = self._wanted(arg, position)
            if dtype is None and arg.type_attr:
                peers = [item for other, _, item in items if other.type_attr == arg.type_attr]
                dtype = _common_dtype(self.definition.attrs[arg.type_attr], peers)
            output = self.scope._constant(as_literal(value, dtype), dtype)
        self._check(arg, position, output)
        return output


@cache
def _is_among(dtype: DType, names: tuple[str, ...]) -> bool:
    """Whether `dtype` is one of `names`. Names are compared, since making bfloat16 takes a slow import."""
    return name_of(dtype) in names


def _first_operand(items: Sequence[Any]) -> Operand | None:
    for item in items:
        found = _first_operand(item) if isinstance(item, list | tuple) else item
        if isinstance(found, Operand):
            return found
    return None


def _is_ref(output: Output) -> bool:
    node = output._value.node
    if node.definition is None:
        return False
    return [arg.is_ref for arg in node.definition.outputs for _ in range(arg.count(node.attrs))][output.index]


def _common_dtype(attr: AttrDef, literals: Sequence[Any]) -> DType:
    """The dtype for a type attribute that only literals have."""
    typed = [item for item in literals if isinstance(item, np.ndarray | np.generic)]
    sized = [item for item in typed[:1] or literals if not isinstance(item, list | tuple) or item]
    fallbacks = [] if attr.default is REQUIRED else [attr.default]
    fallbacks += [from_name(name) for name in ("float32", "int32", "int64") if name in attr.allowed]
    if not sized:
        return fallbacks[0] if fallbacks else default_dtype([])
    dtype = max(map(default_dtype, sized), key=lambda dtype: ("biufc".find(dtype.kind), dtype.itemsize))
    return (
        dtype
        if typed or not attr.allowed or _is_among(dtype, attr.allowed) or not fallbacks
        else fallbacks[0]
    )

"""Op definitions: inputs, outputs, attributes, defaults and statefulness.

TensorFlow's are data in `op_defs.jsonl`, written by `tools/derive_op_defs.py`, and each add-on's in
`NAME_op_defs.jsonl`, written by `tools/derive_addon_op_defs.py`. Attribute values are plain Python
everywhere: `int`, `float`, `bool`, `str` (see `attr_bytes`), a dtype, a shape (a tuple or None), an
array, a `FunctionRef`, or a `list` of one of those.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tfless import limits
from tfless.errors import InvalidArgumentError
from tfless.ir import dtypes
from tfless.ir.dtypes import DType

REQUIRED: Any = object()
ADDONS = ("text", "forests")
"""The packages besides TensorFlow whose ops are defined here: TF Text and TF Decision Forests."""

ANONYMOUS_NAME = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"
"""The `shared_name` that asks `VarHandleOp` for a new variable each time it runs."""


def attr_bytes(text: str) -> bytes:
    """The exact bytes of a string attribute, which need not be UTF-8."""
    return text.encode("utf-8", "surrogateescape")


def attr_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


class AttrDef(NamedTuple):
    name: str
    type: str
    """TensorFlow's spelling: "int", "type", "list(shape)", "func" and so on."""
    default: Any = REQUIRED
    allowed: tuple[str, ...] = ()
    """The permitted strings or dtype names; empty if any will do."""
    minimum: int | None = None
    """The least value of an int, or the least length of a list."""


@dataclass(frozen=True, slots=True)
class ArgDef:
    """An input or output: one tensor, or a list of them."""

    name: str
    dtype: DType | None = None
    type_attr: str = ""
    number_attr: str = ""
    type_list_attr: str = ""
    is_ref: bool = False

    @property
    def is_list(self) -> bool:
        return bool(self.number_attr or self.type_list_attr)

    def count(self, attrs: Mapping[str, Any]) -> int:
        if self.number_attr:
            return attrs[self.number_attr]
        return len(attrs[self.type_list_attr]) if self.type_list_attr else 1

    def dtypes(self, attrs: Mapping[str, Any]) -> list[DType]:
        if self.type_list_attr:
            return attrs[self.type_list_attr]
        dtype: Any = attrs[self.type_attr] if self.type_attr else self.dtype
        return [dtype] * self.count(attrs)


class OpDef:
    def __init__(
        self,
        name: str,
        inputs: Sequence[ArgDef],
        outputs: Sequence[ArgDef],
        attrs: Sequence[AttrDef] = (),
        stateful: bool = False,
    ) -> None:
        self.name = name
        self.inputs = tuple(inputs)
        self.outputs = tuple(outputs)
        self.attrs = {attr.name: attr for attr in attrs}
        self.stateful = stateful
        self.has_list_input = any(arg.is_list for arg in inputs)
        self.has_list_output = any(arg.is_list for arg in outputs)
        self.has_ref_input = any(arg.is_ref for arg in inputs)
        self.has_ref_output = any(arg.is_ref for arg in outputs)
        self.takes_state = any(arg.is_ref or arg.dtype is dtypes.RESOURCE for arg in inputs)
        self._accepted: dict[str, Any] = {}
        """The last value of each attribute that passed its check. Most nodes of an op have the same."""
        self.function_attrs = [attr.name for attr in attrs if attr.type in ("func", "list(func)")]

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: attr.default for name, attr in self.attrs.items() if attr.default is not REQUIRED}

    @cached_property
    def fixed_ports(self) -> dict[str, int]:
        """If no output is a list, each one's port by its spelling in a function, such as "z:0"."""
        if self.has_list_output:
            return {}
        return {f"{arg.name}:0": port for port, arg in reversed(list(enumerate(self.outputs)))}

    def input_dtypes(self, attrs: Mapping[str, Any]) -> list[Any]:
        if self.has_list_input:
            return [dtype for arg in self.inputs for dtype in arg.dtypes(attrs)]
        return [attrs[arg.type_attr] if arg.type_attr else arg.dtype for arg in self.inputs]

    def output_dtypes(self, attrs: Mapping[str, Any]) -> list[DType]:
        found: list[Any] = []
        for arg in self.outputs:
            if arg.number_attr:
                limits.check(attrs[arg.number_attr], limits.MAX_NODES, "outputs of one node")
            if self.has_list_output:
                found += arg.dtypes(attrs)
            else:
                found.append(attrs[arg.type_attr] if arg.type_attr else arg.dtype)
        for dtype in found:
            if not isinstance(dtype, np.dtype):
                raise TypeError(f"{dtype!r:.40} is not a dtype")
        return found

    def group_inputs(self, flat: Sequence[Any], attrs: Mapping[str, Any]) -> list[Any]:
        """One item for each input of the definition: a list for a list input."""
        return _group(self.inputs, flat, attrs) if self.has_list_input else list(flat)

    def group_outputs(self, flat: Sequence[Any], attrs: Mapping[str, Any]) -> list[Any]:
        return _group(self.outputs, flat, attrs) if self.has_list_output else list(flat)

    def flatten_outputs(self, result: Any) -> Sequence[Any]:
        """One item for each output tensor, from what a kernel or shape rule returned."""
        if len(self.outputs) <= 1:
            return result if self.has_list_output else (result,) * len(self.outputs)
        if not self.has_list_output:
            return result
        return [x for arg, item in zip(self.outputs, result) for x in (item if arg.is_list else (item,))]

    def check_attrs(self, attrs: Mapping[str, Any]) -> None:
        """Refuse attributes that are missing, of the wrong kind or outside what the op allows."""
        for name, attr in self.attrs.items():
            if name not in attrs:
                raise InvalidArgumentError(f"attribute {name!r} is missing")
            value = attrs[name]
            if value is self._accepted.get(name, REQUIRED):
                continue
            _check_attr(attr, value)
            if attr.type in _PLAIN_TYPES:
                self._accepted[name] = value


def _group(args: Sequence[ArgDef], flat: Sequence[Any], attrs: Mapping[str, Any]) -> list[Any]:
    groups, start = [], 0
    for arg in args:
        stop = start + arg.count(attrs)
        groups.append(list(flat[start:stop]) if arg.is_list else flat[start])
        start = stop
    return groups


_KINDS: dict[str, Any] = {
    "int": int,
    "float": float,
    "bool": bool,
    "string": str,
    "type": np.dtype,
    "shape": tuple | None,
    "tensor": np.ndarray | np.generic,
}
_PLAIN_TYPES = ("type", "bool", "int", "float")
"""Those whose values are small and cannot change."""


def _check_attr(attr: AttrDef, value: Any) -> None:
    is_list = attr.type.startswith("list(")
    kind = _KINDS.get(attr.type[5:-1] if is_list else attr.type, object)
    if is_list != isinstance(value, list):
        raise InvalidArgumentError(f"attribute {attr.name!r} must be of type {attr.type}")
    for item in value if is_list else (value,):
        # A function or an attribute variable is a tuple too, but no shape.
        if not isinstance(item, kind) or (attr.type.endswith(("shape", "shape)")) and hasattr(item, "name")):
            raise InvalidArgumentError(f"attribute {attr.name!r} must be of type {attr.type}")
        if attr.allowed and (text := _spelling(item)) not in attr.allowed:
            allowed = ", ".join(attr.allowed)
            raise InvalidArgumentError(f"attribute {attr.name!r} is {text!r}, but must be one of {allowed}")
    if attr.minimum is not None and (len(value) if is_list else value) < attr.minimum:
        measure = "have a length of" if is_list else "be"
        raise InvalidArgumentError(f"attribute {attr.name!r} must {measure} at least {attr.minimum}")


@cache
def _spelling(item: str | DType) -> str:
    return item if isinstance(item, str) else dtypes.name_of(item)


_DEFINED: dict[str, OpDef] = {}


def define_op(
    name: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    attrs: Mapping[str, str | Mapping[str, Any]] | None = None,
    stateful: bool = False,
) -> OpDef:
    """Define an op.

    An argument is spelt "x: float32", "x: T", "x: N * T" or "x: Ref(T)". An attribute is its type, or
    a mapping with "type" and any of "default", "allowed" and "minimum".
    """
    attr_defs = {key: _parse_attr(key, spec) for key, spec in (attrs or {}).items()}
    definition = _DEFINED[name] = OpDef(
        name,
        [_parse_arg(spec, attr_defs) for spec in inputs],
        [_parse_arg(spec, attr_defs) for spec in outputs],
        list(attr_defs.values()),
        stateful,
    )
    return definition


def _parse_arg(spec: str, attrs: Mapping[str, AttrDef]) -> ArgDef:
    name, _, kind = (part.strip() for part in spec.partition(":"))
    if is_ref := kind.startswith("Ref("):
        kind = kind[4:-1]
    number, _, kind = (part.strip() for part in kind.rpartition("*"))
    if kind not in attrs:
        return ArgDef(name, dtypes.from_name(kind), number_attr=number, is_ref=is_ref)
    if attrs[kind].type == "list(type)":
        return ArgDef(name, type_list_attr=kind, is_ref=is_ref)
    return ArgDef(name, type_attr=kind, number_attr=number, is_ref=is_ref)


def _parse_attr(name: str, spec: str | Mapping[str, Any]) -> AttrDef:
    if isinstance(spec, str):
        return AttrDef(name, spec)
    default = _parse_default(spec["type"], spec["default"]) if "default" in spec else REQUIRED
    return AttrDef(name, spec["type"], default, tuple(spec.get("allowed", ())), spec.get("minimum"))


def _parse_default(kind: str, value: Any) -> Any:
    if kind.startswith("list("):
        return [_parse_default(kind[5:-1], item) for item in value]
    if kind == "type":
        return None if value is None else dtypes.as_dtype(value)
    if kind == "shape":
        return None if value is None else tuple(value)
    if kind == "tensor":
        return np.array(value["values"], dtypes.from_name(value["dtype"])).reshape(value["shape"])
    return float(value) if kind == "float" else value


@cache
def _table(addon: str | None) -> dict[str, str]:
    file_name = f"{addon}_op_defs.jsonl" if addon else "op_defs.jsonl"
    lines = Path(__file__).with_name(file_name).read_text("utf-8").splitlines()
    return {line[2 : line.index('"', 2)]: line for line in lines}


def addon_of(op: str) -> str | None:
    """The add-on that defines the op, if any does."""
    if op.startswith("_") or op in _table(None):
        return None
    return next((addon for addon in ADDONS if op in _table(addon)), None)


def find_op_def(name: str) -> OpDef | None:
    if (definition := _DEFINED.get(name)) is None and (line := _table(addon_of(name)).get(name)):
        definition = define_op(*json.loads(line))
    return definition


def op_def(name: str) -> OpDef:
    if (definition := _DEFINED.get(name) or find_op_def(name)) is None:
        raise KeyError(name)
    return definition


def tensorflow_op_names() -> list[str]:
    return list(_table(None))

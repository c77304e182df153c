"""How the ops that are not arithmetic are lowered: shapes, indexing, checks and state.

A rule takes the frame, the node and an operand for each input, and gives an operand for each output.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from tfless.backends.scalar import arithmetic
from tfless.backends.scalar.frame import Frame, Operand, Packed
from tfless.backends.scalar.writer import POINTER, Cell, Declined, Scalar, literal
from tfless.errors import OpError
from tfless.ir.dtypes import BOOL, INT32, INT64, DType
from tfless.ir.facts import compatible
from tfless.ir.graph import Node
from tfless.kernels.context import Context
from tfless.kernels.core.basics import IDENTITIES
from tfless.kernels.state.staging import MapFinder
from tfless.native.tables import hash_map, staging

Rule: TypeAlias = Callable[..., Sequence[Operand]]

RULES: dict[str, Rule] = {}
COSTS = dict.fromkeys(arithmetic.LIBRARY_OPS, 20)
"""The fuel that an op takes, where that is more than 1."""

PASS_ON = IDENTITIES | {"Assign", "AssignAdd", "AssignSub"}
"""The output of these is their first input, whatever it is."""


def rule(*ops: str, cost: int = 1) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(ops, function))
        COSTS.update(dict.fromkeys(ops, cost))
        return function

    return register


@rule(*IDENTITIES, "IdentityN", "NoOp")
def identity(frame: Frame, node: Node, *inputs: Operand) -> Sequence[Operand]:
    return inputs


@rule("Cast")
def cast(frame: Frame, node: Node, x: Operand) -> Sequence[Operand]:
    if node.attrs["Truncate"]:
        raise Declined("it has a truncating cast")
    if isinstance(x, Packed):
        return [Packed(tuple(arithmetic.cast(frame.writer, item, node.attrs["DstT"]) for item in x.items))]
    return [arithmetic.cast(frame.writer, frame.scalar(x), node.attrs["DstT"])]


@rule("_SwitchPredicate", "Squeeze", "EnsureShape")
def scalar_identity(frame: Frame, node: Node, x: Operand) -> Sequence[Operand]:
    if node.attrs.get("squeeze_dims") or not compatible(node.attrs.get("shape"), ()):
        raise Declined("it computes with a vector")
    return [frame.scalar(x)]


@rule("Reshape", "BroadcastTo", "Sum", "Prod", "Max", "Min", "All", "Any")
def over_no_axes(frame: Frame, node: Node, x: Operand, axes: Operand) -> Sequence[Operand]:
    if frame.packed(axes):
        raise Declined("it computes with a vector")
    return [frame.scalar(x)]


@rule("Shape")
def shape(frame: Frame, node: Node, x: Operand) -> Sequence[Operand]:
    if isinstance(x, Scalar):
        return [Packed(())]
    return [Packed((arithmetic.cast(frame.writer, frame.vector(x).length, node.attrs["out_type"]),))]


@rule("Pack")
def pack(frame: Frame, node: Node, *items: Operand) -> Sequence[Operand]:
    if node.attrs["axis"] not in (0, -1):
        raise Declined("it packs scalars along an axis that they lack")
    return [Packed(tuple(map(frame.scalar, items)))]


@rule("ExpandDims")
def expand_dims(frame: Frame, node: Node, x: Operand, axis: Operand) -> Sequence[Operand]:
    if frame.known(axis, rank=0) not in (0, -1):
        raise Declined("it expands a scalar along an axis that it lacks")
    return [Packed((frame.scalar(x),))]


@rule("_CaseIndex")
def case_index(frame: Frame, node: Node, index: Operand) -> Sequence[Operand]:
    w, given, last = frame.writer, frame.scalar(index), node.attrs["count"] - 1
    return [w.select(w.compare("ge", given, 0), arithmetic.minimum(w, given, last), last)]


@rule("Assert")
def assert_(frame: Frame, node: Node, condition: Operand, *data: Operand) -> Sequence[Operand]:
    frame.writer.leave_unless(frame.scalar(condition))
    return []


@rule("CheckNumerics", "CheckNumericsV2")
def check_numerics(frame: Frame, node: Node, x: Operand) -> Sequence[Operand]:
    frame.writer.leave_unless(arithmetic.RULES["IsFinite", "f"](frame.writer, frame.scalar(x)))
    return [x]


def _element(frame: Frame, operand: Operand, index: Scalar, *, from_end: bool) -> Scalar:
    w, vector = frame.writer, frame.vector(operand)
    index = arithmetic.cast(w, index, INT64)
    if from_end:
        index = w.select(w.compare("lt", index, 0), w.binary("add", index, vector.length), index)
    w.leave_if(w.compare("ge", *(arithmetic.cast(w, x, np.dtype(np.uint64)) for x in (index, vector.length))))
    address = w.value("offset", POINTER, vector.address, w.binary("mul", index, vector.stride))
    return w.load(Cell(vector.dtype, address))


@rule("GatherV2", "Gather")
def gather(frame: Frame, node: Node, vector: Operand, index: Operand, *axis: Operand) -> Sequence[Operand]:
    if node.attrs.get("batch_dims") or any(frame.known(x, rank=0) not in (0, -1) for x in axis):
        raise Declined("it gathers from a matrix")
    return [_element(frame, vector, frame.scalar(index), from_end=False)]


@rule("StridedSlice")
def strided_slice(frame: Frame, node: Node, vector: Operand, *bounds: Operand) -> Sequence[Operand]:
    begin, end, strides = map(frame.packed, bounds)
    masks = [node.attrs[f"{name}_mask"] for name in ("shrink_axis", "ellipsis", "new_axis")]
    if masks != [1, 0, 0] or not len(begin) == len(end) == len(strides) == 1 or strides[0].known != 1:
        raise Declined("it slices more than one element of a vector")
    if isinstance(vector, Packed) and begin[0].known in range(-len(vector.items), len(vector.items)):
        return [vector.items[begin[0].known]]
    return [_element(frame, vector, begin[0], from_end=True)]


@rule("ReadVariableOp", "_ReadRef")
def read_variable(frame: Frame, node: Node, handle: Operand, *after: Operand) -> Sequence[Operand]:
    return [frame.writer.load(frame.variable(handle, node.output_dtypes[0], writes=False))]


@rule("AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp", "Assign", "AssignAdd", "AssignSub")
def assign(frame: Frame, node: Node, handle: Operand, given: Operand) -> Sequence[Operand]:
    w, value = frame.writer, frame.scalar(given)
    cell = frame.variable(handle, value.dtype, writes=True)
    if node.op.startswith(("AssignAdd", "AssignSub")):
        if value.dtype == BOOL:
            raise Declined("it adds to a bool")
        value = (arithmetic.add if "Add" in node.op else arithmetic.subtract)(w, w.load(cell), value)
    w.store(cell, value)
    return [handle] * len(node.output_dtypes)


@rule("CountUpTo", "ResourceCountUpTo")
def count_up_to(frame: Frame, node: Node, handle: Operand) -> Sequence[Operand]:
    w, dtype, limit = frame.writer, node.attrs["T"], node.attrs["limit"]
    if not np.iinfo(dtype).min <= limit <= np.iinfo(dtype).max:
        raise Declined("a counter's limit does not fit its dtype")
    cell = frame.variable(handle, dtype, writes=True)
    w.leave_if(w.compare("ge", ticket := w.load(cell), limit))
    w.store(cell, w.binary("add nsw", ticket, 1))
    return [ticket]


@rule("LookupTableSize", "LookupTableSizeV2", cost=4)
def table_size(frame: Frame, node: Node, handle: Operand) -> Sequence[Operand]:
    return [frame.writer.call(hash_map.LOOP_CALLS["size"], frame.table(handle)[1])]


def _table_and_key(
    frame: Frame, handle: Operand, given: Operand, values: DType | None, *, writes: bool
) -> tuple[Scalar, Scalar]:
    (slot, table), key = frame.table(handle), frame.scalar(given)
    if key.dtype not in (INT32, INT64) or (slot.key_dtype is not None and slot.key_dtype != key.dtype):
        raise Declined("a table's keys have the wrong dtype")
    if values is not None and slot.dtype is not None and values != slot.dtype:
        raise Declined("it takes one table's values for two dtypes")
    slot.key_dtype, slot.dtype = key.dtype, slot.dtype if values is None else values
    slot.written |= writes
    return table, arithmetic.cast(frame.writer, key, INT64)


def _bits(frame: Frame, value: Scalar) -> Cell:
    """A word that holds a value as a table keeps it."""
    w = frame.writer
    word = Cell(INT64, w.scratch(1))
    w.store(word, literal(0))
    w.store(word._replace(dtype=value.dtype), value)
    return word


@rule("LookupTableFind", "LookupTableFindV2", cost=50)
def table_find(
    frame: Frame, node: Node, handle: Operand, key: Operand, default: Operand
) -> Sequence[Operand]:
    w, fallback = frame.writer, frame.scalar(default)
    arguments = _table_and_key(frame, handle, key, fallback.dtype, writes=False)
    found = _bits(frame, fallback)
    w.call(hash_map.LOOP_CALLS["find"], *arguments, found.address)
    return [w.load(found._replace(dtype=fallback.dtype))]


@rule("LookupTableInsert", "LookupTableInsertV2", cost=300)
def table_insert(
    frame: Frame, node: Node, handle: Operand, key: Operand, given: Operand
) -> Sequence[Operand]:
    w, value = frame.writer, frame.scalar(given)
    table, wide_key = _table_and_key(frame, handle, key, value.dtype, writes=True)
    _attempt(frame, hash_map.LOOP_CALLS["insert"], table, wide_key, w.load(_bits(frame, value)))
    return []


@rule("LookupTableRemoveV2", cost=300)
def table_remove(frame: Frame, node: Node, handle: Operand, keys: Operand) -> Sequence[Operand]:
    for key in (keys.items if isinstance(keys, Packed) else None) or [keys]:
        _attempt(frame, hash_map.LOOP_CALLS["remove"], *_table_and_key(frame, handle, key, None, writes=True))
    return []


def _attempt(frame: Frame, address: int, resource: Scalar, *args: Scalar) -> None:
    """Make a change that the resource can undo if this trip is abandoned."""
    w = frame.writer
    w.leave_if(w.compare("eq", w.call(address, resource, frame.trip, *args), 0))


def _map_ops(*names: str) -> list[str]:
    return [f"{prefix}Map{name}" for prefix in ("", "Ordered") for name in names]


def _map(frame: Frame, node: Node) -> Scalar:
    if frame.host is None:
        raise Declined("it uses a staging map outside a session")
    try:
        return frame.map(MapFinder(Context(node, frame.host)).handle)
    except OpError as error:
        raise Declined(str(error)) from None


def _parts(frame: Frame, indices: Operand, dtypes: list[DType]) -> tuple[list[Scalar], list[Cell]]:
    """The arguments that describe a put or a get, and the cells of its key and values."""
    w = frame.writer
    words = w.scratch(1 + len(dtypes))
    arguments = [frame.object(frame.known(indices, rank=1).tolist()), frame.object(list(dtypes)), words]
    return arguments, [w.word(index, dtype, words) for index, dtype in enumerate([INT64, *dtypes])]


@rule(*_map_ops("Size", "IncompleteSize"), cost=4)
def map_size(frame: Frame, node: Node) -> Sequence[Operand]:
    complete = literal("Incomplete" not in node.op)
    size = frame.writer.call(staging.LOOP_CALLS["size"], _map(frame, node), complete)
    return [arithmetic.cast(frame.writer, size, INT32)]


@rule(*_map_ops("Stage"), cost=500)
def map_stage(
    frame: Frame, node: Node, key: Operand, indices: Operand, *values: Operand
) -> Sequence[Operand]:
    arguments, cells = _parts(frame, indices, node.attrs["fake_dtypes"])
    for cell, operand in zip(cells, (key, *values), strict=True):
        frame.writer.store(cell, frame.scalar(operand))
    _attempt(frame, staging.LOOP_CALLS["put"], _map(frame, node), *arguments)
    return []


@rule(*_map_ops("Peek", "Unstage", "UnstageNoKey"), cost=500)
def map_get(frame: Frame, node: Node, *inputs: Operand) -> Sequence[Operand]:
    *key, indices = inputs
    arguments, cells = _parts(frame, indices, node.attrs["dtypes"])
    if key:
        frame.writer.store(cells[0], frame.scalar(key[0]))
    flags = literal(len(key)), literal("Unstage" in node.op)
    _attempt(frame, staging.LOOP_CALLS["get"], _map(frame, node), *arguments, *flags)
    return [frame.writer.load(cell) for cell in cells[len(key) :]]

"""Small questions about how a value was made, for rules that look several nodes deep."""

from __future__ import annotations

from typing import Any

from tfless.errors import OpError
from tfless.ir.dtypes import INT32, INT64
from tfless.ir.graph import Value
from tfless.kernels.array.slicing import SliceMasks, strided_index

ANY = object()
"""In a pattern: any value."""


def made_by(value: Value, *ops: str, port: int = 0) -> bool:
    return value.node.op in ops and value.port == port


def literal(value: Value) -> Any:
    """A small constant as a Python scalar or list; otherwise None."""
    tensor = value.constant
    return tensor.tolist() if tensor is not None and tensor.dtype.kind != "V" and tensor.size <= 8 else None


def matches(value: Value, pattern: Any) -> bool:
    """A pattern is `ANY`, a value, a literal, or a tuple of an op and a pattern for each of its inputs.

    Attributes are not compared.
    """
    if isinstance(pattern, Value):
        return value == pattern
    if not isinstance(pattern, tuple):
        return pattern is ANY or literal(value) == pattern
    op, *operands = pattern
    inputs = value.node.inputs
    return made_by(value, op) and len(inputs) == len(operands) and all(map(matches, inputs, operands))


def taking_over(outputs: list[Value], *replaced: Value) -> list[Value]:
    """The new node fails whenever the replaced ones would, so those need not run for their errors."""
    for old in replaced:
        if old.node.pinned:
            old.node.pinned, outputs[0].node.pinned = False, True
    return outputs


def gathered_rows(value: Value) -> tuple[Value, Value] | None:
    """The tensor and the indices, if the value is a plain gather along the first axis."""
    node = value.node
    if made_by(value, "Gather") or (
        matches(value, ("GatherV2", ANY, ANY, 0)) and not node.attrs["batch_dims"]
    ):
        return node.inputs[0], node.inputs[1]
    return None


def uncast(value: Value) -> Value:
    """Look through casts between int32 and int64, which leave a size in memory as it is."""
    while made_by(value, "Cast") and {value.dtype, value.node.inputs[0].dtype} == {INT32, INT64}:
        value = value.node.inputs[0]
    return value


def _subscript(value: Value) -> tuple[Any, ...] | None:
    if not made_by(value, "StridedSlice"):
        return None
    begin, end, strides = (bound.constant for bound in value.node.inputs[1:])
    if begin is None or end is None or strides is None:
        return None
    try:
        return tuple(strided_index(begin, end, strides, SliceMasks.of(value.node.attrs)))
    except OpError:
        return None


def first_column_of(value: Value) -> Value | None:
    """The matrix `m`, if the value is `m[:, 0]`."""
    if _subscript(value) in ((slice(None, None, 1), 0), (slice(0, None, 1), 0)):
        matrix = value.node.inputs[0]
        return matrix if matrix.fact.rank == 2 else None
    return None


def length_of(vector: Value) -> int | None:
    shape = vector.fact.shape
    return shape[0] if shape is not None and len(shape) == 1 else None


def _checked(vector: Value, index: Any) -> tuple[Value, int] | None:
    length = length_of(vector)
    return (vector, index % length) if type(index) is int and length and -length <= index < length else None


def single_slice(value: Value) -> tuple[Value, int] | None:
    """The vector and index, if the value is a `Slice` of one entry that is sure to exist."""
    if not made_by(value, "Slice"):
        return None
    vector, begin, size = value.node.inputs
    match literal(begin), literal(size):
        case [index], [1] if index >= 0:
            return _checked(vector, index)
    return None


def entry(value: Value) -> tuple[Value, int] | None:
    """The vector and index, if the value is a scalar taken from a vector of known length."""
    inputs = value.node.inputs
    if value.fact.shape != ():
        return None
    if made_by(value, "Prod") and literal(inputs[1]) in (0, [0]):
        return single_slice(inputs[0])
    if made_by(value, "GatherV2") and literal(inputs[2]) == 0 == value.node.attrs["batch_dims"]:
        index = literal(inputs[1])
        return _checked(inputs[0], index) if index is not None and index >= 0 else None
    subscript = _subscript(value)
    return _checked(inputs[0], subscript[0]) if subscript and len(subscript) == 1 else None

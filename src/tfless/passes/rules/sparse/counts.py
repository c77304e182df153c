"""What `tf.math.bincount` and `tf.repeat`, the workhorses of ragged tensors, spell out in many ops."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import Array, is_opaque
from tfless.ir.facts import Fact, Shape
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import define_op
from tfless.kernels.registry import kernel
from tfless.passes.inference import shape_rule
from tfless.passes.rewriting import Emit, rule
from tfless.passes.rules.matching import ANY, gathered_rows, made_by, matches

_CANNOT_FAIL = ("Add", "AddV2", "Cast", "Greater", "Max", "Mul", "Prod", "Shape", "Size")

define_op("_Repeat", ["values: T", "counts: I"], ["repeated: T"], {"T": "type", "I": "type"})


def _is_harmless(value: Value, source: Value, depth: int = 8) -> bool:
    """Whether the value is arithmetic on `source` alone, such as its greatest, that surely succeeds."""
    if value == source or value.constant is not None:
        return True
    if not depth or not made_by(value, *_CANNOT_FAIL):
        return False
    if value.fact.shape != () and value.node.op != "Shape":
        return False
    return all(_is_harmless(operand, source, depth - 1) for operand in value.node.inputs)


@rule("Bincount", "DenseBincount", "RaggedBincount", "SparseBincount")
def drop_clamp_of_bin_count(emit: Emit, node: Node) -> list[Value] | None:
    """Given equal limits, `bincount` asks for `min(n, max(n, greatest + 1))` bins, which is `n`."""
    *data, size, weights = node.inputs
    if not made_by(size, "Minimum") or size.fact.shape != ():
        return None
    count, larger = size.node.inputs
    values = data[0] if len(data) == 1 else data[1]
    if not matches(larger, ("Maximum", count, ANY)) or not _is_harmless(larger.node.inputs[1], values):
        return None
    return emit(node.op, *data, count, weights, **node.attrs)


@kernel("_Repeat")
def repeat(values: Array, counts: Array) -> Array:
    return values.repeat(np.maximum(counts, 0))


@shape_rule("_Repeat")
def repeat_shape(values: Fact, counts: Fact) -> Shape:
    return (None,)


def _flattened(value: Value) -> Value | None:
    """The matrix, if the value is the flat form that `boolean_mask` makes of it."""
    if not made_by(value, "Reshape") or (matrix := value.node.inputs[0]).fact.rank != 2:
        return None
    shape = ("Shape", matrix)
    for sizes in (shape, ("StridedSlice", shape, [0], [2], [1])):
        count = ("Pack", ("Prod", sizes, [0]))
        wanted = value.node.inputs[1]
        if matches(wanted, count) or matches(wanted, ("ConcatV2", [], count, [], 0)):
            return matrix
    return None


@rule("GatherV2")
def repeat_vector(emit: Emit, node: Node) -> list[Value] | None:
    """`tf.repeat` tiles each value as often as any needs, and then masks the surplus away."""
    flat, kept = gathered_rows(Value(node, 0)) or (None, None)
    if flat is None or kept is None or (tiled := _flattened(flat)) is None or is_opaque(tiled.dtype):
        return None
    if not matches(tiled, ("Tile", ("ExpandDims", ANY, 1), ("Pack", 1, ("Maximum", 0, ("Max", ANY, [0]))))):
        return None
    column, multiples = tiled.node.inputs
    values, most = column.node.inputs[0], multiples.node.inputs[1]
    counts = most.node.inputs[1].node.inputs[0]
    mask = ("Less", ("Range", 0, most, 1), ("ExpandDims", counts, -1))
    if kept.fact.rank != 1 or not matches(kept, ("Squeeze", ("Where", ("Reshape", mask, [-1])))):
        return None
    if not matches(counts, ("BroadcastTo", ANY, ("Shape", values))):
        return None
    # NumPy broadcasts the counts, and refuses the same shapes.
    return emit("_Repeat", values, counts.node.inputs[0])

"""Embedding look-ups fused with the sums that follow them.

`_GatherSum` is a dense look-up with pooling. `_EmbeddingBag` grows, rule by rule, into the whole of
`safe_embedding_lookup_sparse`.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, FLOAT64, INT32, INT64, Array
from tfless.ir.facts import Fact, Shape, is_static
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import define_op
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel_factory
from tfless.passes.inference import shape_rule
from tfless.passes.rewriting import Emit, rule
from tfless.passes.rules.matching import (
    ANY,
    first_column_of,
    gathered_rows,
    literal,
    made_by,
    matches,
    single_slice,
    taking_over,
    uncast,
)

_POWERS = {"SparseSegmentSum": 0.0, "SparseSegmentSqrtN": 0.5, "SparseSegmentMean": 1.0}

define_op(
    "_GatherSum",
    ["table: T", "ids: I"],
    ["sums: T"],
    {"T": "type", "I": "type", "wrap": "bool", "mean": "bool"},
)
define_op(
    "_EmbeddingBag",
    ["table: T", "indices: int64", "ids: I", "dense_shape: int64"],
    ["sums: T"],
    {
        "T": "type",
        "I": "type",
        "power": "float",
        "skip_negative": "bool",
        "default_id": "int",
        "zero_empty": "bool",
    },
)


@kernel_factory("_GatherSum", effect=Effect.PURE)
def gather_sum(*, wrap: bool, mean: bool, context: Context) -> Callable[[Array, Array], Array]:
    from tfless.native.sparse.bags import sum_rows

    threads = context.host.threads
    return lambda table, ids: sum_rows(table, ids, wrap, mean, threads)


@shape_rule("_GatherSum")
def gather_sum_shape(table: Fact, ids: Fact) -> Shape:
    return None if table.shape is None or ids.shape is None else ids.shape[:-1] + table.shape[1:]


@kernel_factory("_EmbeddingBag")
def embedding_bag(
    *, power: float, skip_negative: bool, default_id: int, zero_empty: bool
) -> Callable[..., Array]:
    from tfless.native.sparse.bags import sum_bags

    def run(table: Array, indices: Array, ids: Array, dense_shape: Array) -> Array:
        if dense_shape.shape != indices.shape[1:]:
            raise InvalidArgumentError("the indices and the shape of a sparse tensor must agree")
        if skip_negative and len(indices) != len(ids):
            # Pruning picks the indices by position, and so overlooks some such faults.
            kept = np.flatnonzero(ids >= 0)
            indices, ids = indices[kept], ids[kept]
        return sum_bags(
            table, indices, ids, dense_shape.item(0), power, skip_negative, default_id, zero_empty
        )

    return run


@shape_rule("_EmbeddingBag")
def embedding_bag_shape(table: Fact, indices: Fact, ids: Fact, dense_shape: Fact) -> Shape:
    rows = (dense_shape.integers() or (None,))[0]
    return None if table.shape is None else (None if rows is None or rows < 0 else rows, *table.shape[1:])


def _embedding_rows(value: Value) -> tuple[Value, Value] | None:
    if (found := gathered_rows(value)) is None:
        return None
    table, ids = found
    shape = table.fact.shape
    is_table = (
        table.dtype in (FLOAT32, FLOAT64) and shape and len(shape) == 2 and is_static(shape) and all(shape)
    )
    return found if is_table and ids.dtype in (INT32, INT64) else None


def _unwrapped(ids: Value, rows: int | None) -> Value | None:
    """Keras 3 looks up `where(i < 0, i + rows, i)`. This gives `i`."""
    if not made_by(ids, "SelectV2", "Select"):
        return None
    negative, shifted, plain = ids.node.inputs
    is_shifted = any(matches(shifted, (add, plain, rows)) for add in ("AddV2", "Add"))
    return plain if is_shifted and matches(negative, ("Less", plain, 0)) else None


@rule("Sum", "Mean")
def fuse_gather_and_pooling(emit: Emit, node: Node) -> list[Value] | None:
    x, axes = node.inputs
    if node.attrs["keep_dims"] or (found := _embedding_rows(x)) is None:
        return None
    table, ids = found
    if not (rank := ids.fact.rank) or literal(axes) not in (rank - 1, -2, [rank - 1], [-2]):
        return None
    plain = _unwrapped(ids, (table.fact.shape or (None,))[0])
    sums = emit("_GatherSum", table, plain or ids, wrap=plain is not None, mean=node.op == "Mean")
    return taking_over(sums, x)


@rule("UnsortedSegmentSum")
def fuse_gather_and_ragged_sum(emit: Emit, node: Node) -> list[Value] | None:
    """The segments of a ragged tensor's rows are a repeated range, and so are sorted after all."""
    data, segments, count = node.inputs
    if (found := _embedding_rows(data)) is None or found[1].fact.rank != 1 or count.fact.shape != ():
        return None
    if not matches(segments, ("_Repeat", ("Range", 0, ANY, 1), ANY)):
        return None
    return taking_over(emit("SparseSegmentSumWithNumSegments", *found, segments, count), data)


@rule(*_POWERS)
def look_up_without_unique(emit: Emit, node: Node) -> list[Value] | None:
    """Gathering each distinct id once only pays when the table is on another machine."""
    data, positions, segments = node.inputs
    if (found := _embedding_rows(data)) is None or not made_by(positions, "Unique", port=1):
        return None
    table, distinct = found
    if distinct != Value(positions.node, 0):
        return None
    return taking_over(emit(node.op, table, positions.node.inputs[0], segments), data)


def _unpruned(indices: Value, ids: Value) -> tuple[Value, Value] | None:
    """The sparse tensor from which these are the entries whose ids are not negative."""
    from_indices, from_ids = gathered_rows(indices), gathered_rows(ids)
    if from_indices is None or from_ids is None or from_indices[1] != from_ids[1]:
        return None
    (all_indices, kept), (all_ids, _) = from_indices, from_ids
    is_pruning = matches(kept, ("Reshape", ("Where", ("GreaterEqual", all_ids, 0)), [-1]))
    return (
        (all_indices, all_ids)
        if is_pruning and (all_indices.fact.rank, all_ids.fact.rank) == (2, 1)
        else None
    )


def _bag_inputs(fill: Node) -> tuple[list[Value], bool]:
    """The sparse tensor of ids that reaches a `SparseFillEmptyRows`, and whether it is pruned on the way."""
    indices, ids, dense_shape, _ = fill.inputs
    whole = _unpruned(indices, ids)
    return [*(whole or (indices, ids)), dense_shape], whole is not None


@rule(*_POWERS)
def fuse_embedding_bag(emit: Emit, node: Node) -> list[Value] | None:
    table, ids, segments = node.inputs
    fill = ids.node
    if table.dtype not in (FLOAT32, FLOAT64) or table.fact.rank != 2:
        return None
    if not made_by(ids, "SparseFillEmptyRows", port=1) or first_column_of(uncast(segments)) != Value(fill, 0):
        return None
    if type(default_id := literal(fill.inputs[3])) is not int:
        return None
    inputs, pruned = _bag_inputs(fill)
    attrs = {
        "power": _POWERS[node.op],
        "skip_negative": pruned,
        "default_id": default_id,
        "zero_empty": False,
    }
    return emit("_EmbeddingBag", table, *inputs, **attrs)


@rule("Select", "SelectV2")
def zero_empty_bags(emit: Emit, node: Node) -> list[Value] | None:
    mask, zeros, bags = node.inputs
    if not made_by(bags, "_EmbeddingBag") or not matches(zeros, ("ZerosLike", bags)):
        return None
    width = (bags.fact.shape or (None,))[-1]
    if matches(mask, ("Tile", ANY, [1, width])):
        mask = mask.node.inputs[0]
    elif node.op == "Select" and width != 1:
        return None
    if not matches(mask, ("Reshape", ANY, [-1, 1])):
        return None
    empty, bag = mask.node.inputs[0], bags.node
    if not made_by(empty, "SparseFillEmptyRows", port=2):
        return None
    if _bag_inputs(empty.node) != (bag.inputs[1:], bag.attrs["skip_negative"]):
        return None
    return taking_over(emit("_EmbeddingBag", *bag.inputs, **(bag.attrs | {"zero_empty": True})), bags)


@rule("Reshape")
def drop_reshape_of_bags(emit: Emit, node: Node) -> Value | None:
    """The last step restores the leading axes of the ids, which for a matrix are the bags themselves."""
    bags, shape = node.inputs
    if not made_by(bags, "_EmbeddingBag") or not made_by(shape, "ConcatV2") or len(shape.node.inputs) != 3:
        return None
    leading, trailing, axis = shape.node.inputs
    source, width = single_slice(leading), (bags.fact.shape or (None,))[-1]
    if source is None or source[1] != 0 or literal(trailing) != [width] or literal(axis) != 0:
        return None
    dense_shape = bags.node.inputs[3]
    if made_by(dense_shape, "SparseReshape", port=1) and len(set(dense_shape.node.inputs[1:])) == 1:
        dense_shape = dense_shape.node.inputs[1]
    return bags if uncast(source[0]) == dense_shape else None

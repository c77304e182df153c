"""A look-up in an embedding table that was split over parameter servers is a look-up in one table."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.ir.blocks import constant
from tfless.ir.dtypes import INT32, Array
from tfless.ir.graph import Node, Value
from tfless.passes.rewriting import Emit, rule
from tfless.passes.rules.matching import gathered_rows, made_by, matches, taking_over, uncast

_MOST_BYTES_JOINED = 2**26
"""The joined table is a second copy of the weights."""


def _joined(shards: list[Array], ids: Value, homes: Value, places: Value) -> Array | None:
    """The whole table, if each id's shard and its place there follow the "mod" or the "div" strategy."""
    count, sizes = len(shards), [len(shard) for shard in shards]
    size, extra = divmod(sum(sizes), count)
    if not size or sizes != [size + 1] * extra + [size] * (count - extra):
        return None
    if matches(homes, ("FloorMod", ids, count)) and matches(places, ("FloorDiv", ids, count)):
        table = np.empty((sum(sizes), *shards[0].shape[1:]), shards[0].dtype)
        for home, shard in enumerate(shards):
            table[home::count] = shard
        return table
    later: Any = ("Sub", ids, extra) if extra else ids
    home_pattern = ("Maximum", ("FloorDiv", ids, size + 1), ("FloorDiv", later, size))
    choice = (("Less", homes, extra), ("FloorMod", ids, size + 1), ("FloorMod", later, size))
    if matches(homes, home_pattern) and any(matches(places, (op, *choice)) for op in ("Select", "SelectV2")):
        return np.concatenate(shards)
    return None


def _outputs_of_partition(values: list[Value]) -> list[Value] | None:
    """The inputs of the `DynamicPartition` whose outputs these are."""
    node = values[0].node
    return node.inputs if node.op == "DynamicPartition" and values == node.outputs else None


@rule("DynamicStitch", "ParallelDynamicStitch")
def join_shards(emit: Emit, node: Node) -> list[Value] | None:
    count = len(node.inputs) // 2
    pieces = node.inputs[count:]
    gathers = [found for piece in pieces if (found := gathered_rows(piece)) is not None]
    if len(gathers) != count:
        return None
    of_order = _outputs_of_partition(node.inputs[:count])
    of_places = _outputs_of_partition([places for _, places in gathers])
    if of_order is None or of_places is None or of_order[1] != of_places[1]:
        return None
    order, homes = of_order
    if not made_by(order, "Range") or not made_by(size := order.node.inputs[1], "Size"):
        return None
    (ids,) = size.node.inputs
    if not matches(order, ("Range", 0, size, 1)) or ids.fact.rank != 1 or order.dtype != INT32:
        return None
    shards = [shard.constant for shard, _ in gathers]
    if any(shard is None or not shard.ndim or not shard.size for shard in shards):
        return None
    if len({shard.shape[1:] for shard in shards}) > 1 or sum(x.nbytes for x in shards) > _MOST_BYTES_JOINED:
        return None
    if (table := _joined(shards, ids, uncast(homes), of_places[0])) is None:
        return None
    rows = emit("GatherV2", constant(table, pieces[0].dtype), ids, constant(np.zeros((), INT32)))
    return taking_over(rows, *pieces)


@rule("Reshape")
def drop_reshape_of_gathered_rows(emit: Emit, node: Node) -> Value | None:
    """Rows that are gathered by some ids have the ids' shape, followed by the shape of a row."""
    rows, shape = node.inputs
    if (found := gathered_rows(rows)) is None or not found[0].fact.shape:
        return None
    return rows if matches(shape, ("ConcatV2", ("Shape", found[1]), [*found[0].fact.shape[1:]], 0)) else None

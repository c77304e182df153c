"""The lowering of loops whose number of trips is known on entry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from tfless.backends.dense.ir.arithmetic import add, count_up
from tfless.backends.dense.ir.making import constant, sizes
from tfless.backends.dense.ir.moves import each_row, expand_dims, pad, require, require_shape
from tfless.backends.dense.ir.tensors import Tensor, Unsupported
from tfless.backends.dense.lowering.counting import Counting, counting
from tfless.backends.dense.lowering.lists import Container, require_fit
from tfless.backends.dense.rewrites.loops import Loop
from tfless.ir.graph import Node, Value
from tfless.ir.sizes import same

_MOST_TRIPS = 1 << 20


class Lowerer(Protocol):
    lowered: dict[Value, Any]
    kept: list[Tensor]

    def read(self, value: Value) -> Any: ...

    def read_static(self, value: Value) -> Any: ...

    def lower_nodes(self, nodes: Sequence[Node]) -> None: ...


def lower_loop(node: Node, lowerer: Lowerer) -> list[Any]:
    """The tensor or container for each of the loop's outputs."""
    head, body = node.blocks
    if (plan := counting(node)) is None:
        raise Unsupported("the number of trips is not known on entry")
    initial = [lowerer.read(value) for value in node.inputs]
    lowerer.lowered.update(zip(head.params, initial))
    lowerer.lower_nodes(plan.setup)
    starts = {position: lowerer.read_static(node.inputs[position]) for position in plan.counters}
    trips = _count_trips(plan, starts, lowerer)

    changing = [position for position in range(len(initial)) if position not in plan.unchanged]
    carried = {
        position: _carried(initial[position], position, starts.get(position), trips) for position in changing
    }
    lowerer.lowered.update((head.params[position], value) for position, value in carried.items())
    kept_before = len(lowerer.kept)
    lowerer.lower_nodes(body.nodes)

    loop = Loop(trips, checks=[x for x in lowerer.kept[kept_before:] if x.varies])
    lowerer.kept = [x for x in lowerer.kept if not x.varies]
    writes, resized = {}, {}
    for position in changing:
        update = lowerer.read(body.results[position])
        if _is_resized(update, position):
            resized[position] = update
            if update.pushed is not None:
                loop.collect(position, update.pushed, only_last=False)
        elif isinstance(initial[position], Container):
            writes[position] = index, item = _write_of(update, position)
            loop.collect(position, item, only_last="trips" not in index.attrs)
        elif position not in plan.counters:
            require(isinstance(update, Tensor) and update.op != "complex", "a loop carries what it cannot")
            require_shape(update, carried[position].shape)
            loop.carry(position, carried[position], update)
    is_measured = any(inner.op == "TensorListLength" for block in node.blocks for inner in block.walk())
    require(not (resized and is_measured), "a list is measured in a loop that changes the length of one")
    results = loop.finish()
    lowerer.kept += loop.checks

    finals = list(initial)
    for position in changing:
        if position in plan.counters:
            finals[position] = sizes(starts[position] + trips, initial[position].dtype)
        elif position in resized:
            finals[position] = _resized(initial[position], resized[position], trips, results.get(position))
        elif position in writes:
            finals[position] = _filled(initial[position], *writes[position], results[position])
        else:
            finals[position] = results[position]
    return finals


def _count_trips(plan: Counting, starts: dict[int, Any], lowerer: Lowerer) -> int:
    limits = [(starts[position], lowerer.read_static(limit)) for position, limit in plan.limits]
    numbers = [*starts.values(), *(limit for _, limit in limits)]
    require(not any(isinstance(number, list) for number in numbers), "a counter is not a scalar")
    trips = min(limit - start for start, limit in limits)
    require(trips > 0, "the loop makes no trip")
    require(trips <= _MOST_TRIPS, "the loop makes too many trips")
    return trips


def _carried(first: Any, position: int, start: int | None, trips: int) -> Any:
    """What the body sees of a value that changes from trip to trip."""
    if isinstance(first, Container):
        return replace(first, carried=position)
    require(first.op != "complex" and first.count != 0, "a loop carries what it cannot")
    if start is None:
        return Tensor("state", [first], first.dtype, first.shape)
    trip = each_row(count_up(trips, first.dtype))
    if not same(start, 0):
        return add(trip, start)
    trip.attrs["trips"] = trips  # which marks the index that visits a container's items in order
    return trip


def _is_resized(update: Any, position: int) -> bool:
    """Whether each trip appends one item to the list that it carries at `position`, or takes one off."""
    if not isinstance(update, Container) or update.carried != position:
        return False
    return update.pushed is not None or update.is_popped


def _resized(container: Container, update: Container, trips: int, collected: Tensor | None) -> Container:
    if not update.is_popped:
        return replace(container, length=trips, rows=collected)
    require(container.length >= trips, "a loop pops from an empty list")
    return replace(container, length=container.length - trips, rows=None)


def _write_of(container: Any, position: int) -> tuple[Tensor, Tensor]:
    if not isinstance(container, Container) or container.carried != position or container.write is None:
        raise Unsupported("a container is written other than once in each trip of a loop")
    require(container.rows is None, "a full container is overwritten")
    require_fit(container.write[1].shape, container.element_shape)
    return container.write


def _filled(container: Container, index: Tensor, item: Tensor, collected: Tensor) -> Container:
    """A loop may stop before its container is full, as TensorFlow 1's do after the longest sequence."""
    if "trips" not in index.attrs:
        require(index.scalar == 0 and container.length == 1, "a container is not written in order")
        return replace(container, rows=expand_dims(collected, 0))
    missing = container.length - collected.shape[0]
    require(missing == 0 or (missing > 0 and container.fills_gaps), "a loop does not fill its container")
    margins = [(0, 0 if missing == 0 else missing), *[(0, 0)] * item.rank]
    return replace(container, rows=pad(collected, margins, constant(0, item.dtype)))

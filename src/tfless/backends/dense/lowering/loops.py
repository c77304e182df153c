"""The lowering of loops whose number of trips is known on entry."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from tfless.backends.dense.ir.arithmetic import add, count_up
from tfless.backends.dense.ir.making import constant, sizes
from tfless.backends.dense.ir.moves import (
    each_row,
    expand_dims,
    flip,
    pad,
    require,
    require_shape,
    subscript,
)
from tfless.backends.dense.ir.tensors import Tensor, Unsupported
from tfless.backends.dense.lowering.counting import Counting, counting
from tfless.backends.dense.lowering.lists import Container, require_fit, visited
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
            writes[position] = update
            index, item = _write_of(update, position)
            if (state := _state_of(update, index)) is not None:
                require_shape(item, state.shape)
                loop.carry(position, state, add(state, item) if update.is_added else item)
            else:
                loop.collect(position, item, only_last=visited(index) is None)
        elif position not in plan.counters:
            require(isinstance(update, Tensor) and update.op != "complex", "a loop carries what it cannot")
            require_shape(update, carried[position].shape)
            loop.carry(position, carried[position], update)
    measured = [x.inputs[0] for block in node.blocks for x in block.walk() if x.op == "TensorListLength"]
    carried_measured = {getattr(lowerer.lowered.get(value), "carried", None) for value in measured}
    require(carried_measured.isdisjoint(resized), "a list is measured in a loop that changes its length")
    results = loop.finish()
    lowerer.kept += loop.checks

    finals = list(initial)
    for position in changing:
        if position in plan.counters:
            finals[position] = sizes(starts[position] + trips, initial[position].dtype)
        elif position in resized:
            finals[position] = _resized(initial[position], resized[position], trips, results.get(position))
        elif position in writes:
            finals[position] = _written(initial[position], writes[position], results[position])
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
        require(first.only_item is None, "a loop carries a list that is partly filled")
        state = None
        if first.rows is not None and same(first.length, 1):
            item = subscript(first.rows, 0)
            state = Tensor("state", [item], item.dtype, item.shape)
        return replace(first, carried=position, reads=[], state=state)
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
    require(not update.reads, "a loop reads a list whose length it changes")
    if (item := update.pushed) is not None:
        require(container.limit < 0 or trips <= container.limit, "a loop appends to a full list")
        filled = replace(container, length=trips, rows=collected, holds_trips="trips" in item.attrs)
        return filled if item.varies else replace(filled, every_item=item)
    require(container.length >= trips, "a loop pops from an empty list")
    return Container(container.length - trips, container.element_shape, limit=container.limit)


def _write_of(container: Any, position: int) -> tuple[Tensor, Tensor]:
    if not isinstance(container, Container) or container.carried != position or container.write is None:
        raise Unsupported("a container is written other than once in each trip of a loop")
    require(container.rows is None or container.handle is None, "a full array is overwritten")
    index, item = container.write
    require_fit(item.shape, container.element_shape)
    # So that no trip reads what an earlier one wrote, other than as a state.
    reads_there = all(x is index or (x.scalar == 0 and index.scalar == 0) for x in container.reads)
    require(reads_there, "a loop reads a container elsewhere than it writes it")
    return index, item


def _state_of(container: Container, index: Tensor) -> Tensor | None:
    return container.state if index.scalar == 0 else None


def _written(container: Container, update: Container, collected: Tensor) -> Container:
    assert update.write is not None
    index, item = update.write
    if container.rows is None and "trips_down" not in index.attrs:
        return _filled(container, index, item, collected)
    if _state_of(update, index) is not None:
        rows = expand_dims(collected, 0)
    else:
        is_whole = (count := visited(index)) is not None and count == container.length == collected.shape[0]
        require(is_whole, "a loop writes part of a container, other than to fill it from the start")
        rows = collected if "trips" in index.attrs else flip(collected, 0)
        if update.is_added:
            assert container.rows is not None
            rows = add(container.rows, rows)
    return replace(container, rows=rows, every_item=None, holds_trips=False)


def _filled(container: Container, index: Tensor, item: Tensor, collected: Tensor) -> Container:
    """A loop may stop before its container is full, as TensorFlow 1's do after the longest sequence."""
    if "trips" not in index.attrs:
        require(index.scalar == 0 and container.length == 1, "a container is not written in order")
        return replace(container, rows=expand_dims(collected, 0))
    missing = container.length - collected.shape[0]
    require(missing == 0 or (missing > 0 and container.fills_gaps), "a loop does not fill its container")
    margins = [(0, 0 if missing == 0 else missing), *[(0, 0)] * item.rank]
    return replace(container, rows=pad(collected, margins, constant(0, item.dtype)))

"""Fusion: deciding which ops share a step, and in what order the steps run.

A map joins the step that makes one of its operands, if it reads that operand element for element. So do a
reduction of rows, what is computed from it, and the copy of a part into a concatenation. What stays within a
step never leaves the cache, so a map of what is in memory anyway joins the step that uses it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.moves import broadcast_to, copy
from tfless.backends.dense.ir.tensors import Tensor, in_order, loop_parts
from tfless.ir.dtypes import FLOAT32
from tfless.ir.sizes import hint_of, same

HAVE_EPILOGUES = frozenset({"product", "contraction", "convolution", "depthwise", "pool"})

_LONGEST_FUSED_ROW = 1 << 16
_MOST_FUSED = 40
"""More ops could need more registers than a map has."""
_SMALL = 1 << 11
"""Unrelated maps of no more elements share a step, since starting one costs as much as their work."""


class Store(NamedTuple):
    """Copy `value` to a region of `target`."""

    value: Tensor
    target: Tensor
    region: Layout


@dataclass(eq=False)
class Step:
    head: Tensor | None
    """The op that is not a map, if there is one. The others are its epilogue."""
    count: int
    """Of the elements that its maps run over."""
    columns: int | None = None
    """How long a row is, if the head or a reduction decides that."""
    members: list[Tensor] = field(default_factory=list)
    narrow: set[Tensor] = field(default_factory=set)
    """The members that have one element for each row."""
    stores: list[Store] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    """Of all that its wide maps read from memory or write to it."""
    outputs: dict[int, Tensor] = field(default_factory=dict)
    """For a head with several results, those that are needed, by port."""
    body: list[Step] = field(default_factory=list)
    collected: list[Tensor] = field(default_factory=list)
    """For a loop: where each of its items is stored, trip after trip."""
    stages: list[Step] = field(default_factory=list)
    """For a chain, which has no work of its own."""
    link: Tensor | None = None
    """For a stage of a chain, what it passes to the next."""
    is_read: bool = False
    """Whether a later step reads from it. If none does, it can still move to the end."""

    def makes(self, x: Tensor) -> bool:
        return x is self.head or x in self.members

    def takes_maps(self) -> bool:
        has_room = len(self.members) + len(self.stores) < _MOST_FUSED
        return has_room and (self.head is None or self.head.op in HAVE_EPILOGUES)


class Schedule(NamedTuple):
    steps: list[Step]
    stored: set[Tensor]
    """The tensors that are needed outside the step that makes them."""
    homes: dict[Tensor, Tensor]
    """For each result of a loop, the tensor whose memory it is."""


def schedule(roots: Sequence[Tensor]) -> Schedule:
    """The roots are not views."""
    tensors = in_order(roots)
    scheduler = _Scheduler(set(roots), _only_users(tensors))
    for tensor in tensors:
        if not tensor.varies:
            scheduler.add(tensor)
    return Schedule(scheduler.steps, scheduler.stored, scheduler.homes)


def _only_users(tensors: Iterable[Tensor]) -> dict[Tensor, Tensor | None]:
    """None stands for several."""
    users: dict[Tensor, Tensor | None] = {}
    for user in tensors:
        for x in user.inputs:
            users[x] = user if users.get(x, user) is user else None
    return users


def operand_layout(member: Tensor, x: Tensor) -> Layout:
    """How a map or a reduction reads one of its operands."""
    return x.layout.broadcast_to(member.shape) if member.op == "map" else x.layout


def is_immediate(x: Tensor) -> bool:
    """Whether it is one number that can stand in the program itself."""
    return x.scalar is not None or (x.base.op == "sizes" and x.base.count == 1)


def _reduces_rows(x: Tensor) -> bool:
    if x.op != "reduce" or x.dtype != FLOAT32 or x.attrs["combiner"] == "product":
        return False
    _, length, inner = x.inputs[0].shape
    return same(inner, 1) and hint_of(length) <= _LONGEST_FUSED_ROW and length <= _LONGEST_FUSED_ROW


def all_split(layouts: Iterable[Layout], columns: int) -> bool:
    return all(layout.as_matrix(columns) is not None for layout in layouts)


def longest_rows(step: Step) -> int:
    """The most columns along which everything that the step touches has one stride."""
    lengths = [runs[-1][0] for layout in step.layouts if (runs := layout.runs())]
    for columns in sorted([step.count, *lengths], key=hint_of, reverse=True):
        if all_split(step.layouts, columns):
            return columns
    return 1


class _Scheduler:
    def __init__(self, stored: set[Tensor], only_users: dict[Tensor, Tensor | None]) -> None:
        self.stored = stored
        self._only_users = only_users
        self.steps: list[Step] = []
        self.homes: dict[Tensor, Tensor] = {}
        self._positions: dict[Step, int] = {}
        self._clock = 0
        self._writers: dict[Tensor, list[Step]] = {}

    def add(self, x: Tensor) -> None:
        if x.op in ("input", "constant", "view", "state"):
            return
        if x.op == "map" or _reduces_rows(x):
            self._add_member(x)
        elif x.op == "assemble":
            for part, region in zip(x.inputs, x.attrs["regions"]):
                self.add_store(Store(part, x, region))
        elif x.op == "pad":
            filler = broadcast_to(x.inputs[1], x.shape)
            self.add_store(Store(filler, x, x.layout), may_fuse=False)
            self.add_store(Store(x.inputs[0], x, x.attrs["region"]), may_fuse=False)
        elif is_immediate(x):
            pass  # It is written to memory only for an op that is not a map.
        elif x.op == "output":
            self._add_output(x)
        elif x.op == "loop":
            self._add_loop(x)
        else:
            for operand in x.inputs:
                if operand.base.op == "sizes" and operand.base not in self._writers:
                    self._add_head(operand.base)
            self._add_head(x)

    def _add_head(self, x: Tensor) -> None:
        self._read(x.inputs)
        self._writers[x] = [self._append(Step(x, x.count, x.shape[-1] if x.shape else 1))]

    def _append(self, step: Step) -> Step:
        if step in self._positions:
            self.steps.remove(step)
        self.steps.append(step)
        self._clock += 1
        self._positions[step] = self._clock
        return step

    def _read(self, tensors: Iterable[Tensor]) -> None:
        """From memory."""
        for x in tensors:
            self.stored.add(x.base)
            for step in self._writers.get(x.base, ()):
                step.is_read = True

    def _partners(self, x: Tensor) -> list[Tensor]:
        """The operands of the maps that x goes through, for as long as nothing else needs the result."""
        partners = []
        for _ in range(_MOST_FUSED):
            user = self._only_users.get(x)
            if x in self.stored or user is None or user.op != "map" or not same(user.count, x.count):
                break
            partners += user.inputs
            x = user
        return partners

    def _add_member(self, x: Tensor) -> None:
        operands = x.inputs
        if all(operand.base in self.stored or operand.base not in self._writers for operand in operands):
            # Its operands are in memory anyway, so it is best made where it is used.
            operands = operands + self._partners(x)
        writers = [step for operand in operands for step in self._writers.get(operand.base, ())]
        latest = max(map(self._positions.__getitem__, writers), default=0)
        candidates = sorted(dict.fromkeys(writers), key=self._positions.__getitem__, reverse=True)
        if self.steps and self.steps[-1].head is None and hint_of(x.count) <= _SMALL:
            candidates.append(self.steps[-1])
        for step in candidates:
            must_move = self._positions[step] < latest
            if step.takes_maps() and not (must_move and step.is_read) and self._join(step, x):
                if must_move:
                    self._append(step)
                return
        step = self._append(Step(None, x.count if x.op == "map" else x.inputs[0].count))
        has_joined = self._join(step, x)
        assert has_joined

    def _join(self, step: Step, x: Tensor) -> bool:
        """Add a map or a reduction of rows to the step, if it fits."""
        is_reduction = x.op == "reduce"
        count = x.inputs[0].count if is_reduction else x.count
        is_narrow = not same(count, step.count)
        if is_narrow and (is_reduction or not any(operand.base in step.narrow for operand in x.inputs)):
            return False
        columns = x.inputs[0].shape[1] if is_reduction else step.columns
        if is_reduction and (step.head is not None or not same(columns or 0, step.columns or columns or 0)):
            return False
        if is_narrow and not same(count * (columns or 1), step.count):
            return False

        from_memory = [operand for operand in x.inputs if not step.makes(operand.base)]
        for operand in x.inputs:
            if operand in from_memory:
                if step in self._writers.get(operand.base, ()):
                    return False
            elif not _is_aligned(step, operand, operand_layout(x, operand), is_narrow):
                return False
        layouts = [] if is_narrow else [operand_layout(x, operand) for operand in from_memory]
        unchecked = layouts + step.layouts if step.columns is None else layouts
        if columns is not None and not all_split(unchecked, columns):
            return False

        step.columns = columns
        step.layouts += layouts
        step.members.append(x)
        if is_narrow or is_reduction:
            step.narrow.add(x)
        self._read(from_memory)
        self._writers[x] = [step]
        return True

    def add_store(self, store: Store, *, may_fuse: bool = True) -> None:
        value = store.value
        step = self._writers.get(value.base, [None])[0]
        if may_fuse and step is not None and _can_store(step, store):
            step.layouts.append(store.region)
        else:
            self._read([value])
            step = self._step_for_copy(store) if may_fuse else None
            step = step or self._append(Step(None, value.count))
            step.layouts += [value.layout, store.region]
        step.stores.append(store)
        self._writers.setdefault(store.target, []).append(step)

    def _step_for_copy(self, store: Store) -> Step | None:
        """The last step, if it is a small map of as many elements that the copy does not depend on."""
        step = self.steps[-1] if self.steps else None
        if step is None or step.head is not None or step.columns is not None or not step.takes_maps():
            return None
        is_independent = step not in self._writers.get(store.value.base, ())
        return (
            step
            if is_independent and hint_of(step.count) <= _SMALL and same(step.count, store.value.count)
            else None
        )

    def _add_output(self, x: Tensor) -> None:
        maker, port = x.inputs[0], x.attrs["port"]
        (step,) = self._writers[x] = self._writers[maker]
        step.outputs[port] = x
        if maker.op == "loop":
            self.homes[x] = [*loop_parts(maker)[0], *step.collected][port]

    def _add_loop(self, loop: Tensor) -> None:
        states, updates, items = loop_parts(loop)
        body = in_order(loop.inputs, lambda x: x.varies)
        self._read(x for user in (loop, *body) for x in user.inputs if not x.base.varies)
        for state in states:
            self.add_store(Store(state.inputs[0], state, state.layout), may_fuse=False)

        inner = _Scheduler(self.stored, self._only_users)
        for x in body:
            inner.add(x)
        step = Step(loop, 1)
        for item in items:
            rows = Tensor("output", [loop], item.dtype, (loop.attrs["trips"], *item.shape))
            step.collected.append(rows)
            inner.add_store(Store(item, rows, Layout.contiguous(item.shape)._replace(per_trip=item.count)))
        # No state is overwritten until every update has been computed.
        for position, update in enumerate(updates):
            if update.base.op == "state":
                updates[position] = copy(update)
                inner.add(updates[position])
        for state, update in zip(states, updates):
            inner.add_store(Store(update, state, state.layout), may_fuse=False)
        self.stored.update(x.base for x in loop.inputs[2 * len(states) + len(items) :])
        step.body = inner.steps
        self._writers[loop] = [self._append(step)]


def _is_aligned(step: Step, operand: Tensor, layout: Layout, for_narrow: bool) -> bool:
    """Whether each element of a member's operand is the one that the step computes at the same place."""
    base = operand.base
    if for_narrow or base not in step.narrow:
        return (base in step.narrow) == for_narrow and layout.is_all_of(base.count)
    assert step.columns is not None
    matrix = layout.as_matrix(step.columns)
    return matrix is not None and same(matrix[1], 0) and layout.with_axes(matrix[0]).is_all_of(base.count)


def _can_store(step: Step, store: Store) -> bool:
    value = store.value
    if not (step.takes_maps() and step.makes(value.base) and same(value.count, step.count)):
        return False
    splits = step.columns is None or store.region.as_matrix(step.columns) is not None
    return splits and _is_aligned(step, value, value.layout, False)

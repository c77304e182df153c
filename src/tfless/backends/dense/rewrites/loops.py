"""Making a loop, after taking out its cells, its sums of products and all that depends on no state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

import numpy as np

from tfless.backends.dense.ir.arithmetic import add, contract, equal, matmul
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.making import make, view
from tfless.backends.dense.ir.moves import (
    broadcast_to,
    concatenate,
    contiguous,
    each_row,
    reshape,
    subscript,
    transpose,
)
from tfless.backends.dense.ir.tensors import Tensor, in_order
from tfless.backends.dense.rewrites.cells import Cell, Match, find_cells
from tfless.ir.dtypes import FLOAT32
from tfless.ir.sizes import hint_of, same

_MOST_HOISTED = 1 << 22
"""The elements of a tensor that holds, for all trips at once, what one trip would need."""
_WIDEST_CELL = 1 << 16


class Loop:
    """A loop being put together. Its results have keys of the caller's choosing."""

    def __init__(self, trips: int, checks: list[Tensor]) -> None:
        self.trips = trips
        self.checks = checks
        """What each trip must compute, since it can fail. After `finish`, what must be kept outside."""
        self._updates: dict[Tensor, Tensor] = {}
        self._finals: dict[Hashable, Tensor] = {}
        self._items: dict[Hashable, Tensor] = {}
        self._last_items: dict[Hashable, Tensor] = {}
        self._results: dict[Hashable, Tensor] = {}

    def carry(self, key: int, state: Tensor, update: Tensor) -> None:
        self._updates[state] = update
        self._finals[key] = state

    def collect(self, key: int, item: Tensor, *, only_last: bool) -> None:
        """The result is the item of every trip, or of only the last."""
        (self._last_items if only_last else self._items)[key] = item

    def finish(self) -> dict[Hashable, Tensor]:
        states = {update: state for state, update in self._updates.items()}
        for key, item in self._last_items.items():
            if item in states:
                self._finals[key] = states[item]
            else:
                self._items[key] = item
        collects_last = self._last_items.keys() & self._items.keys()
        while any(self._extract(match) for match in list(find_cells(self._updates))):
            pass
        sums = self._put_off_sums_of_products()
        hoisted_checks = self._hoist()
        loop = self._make_what_is_left()
        for key, (first, a, b) in sums.items():
            self._results[key] = add(first, _sum_of_products(self._results[a], self._results[b]))
        self.checks = [*hoisted_checks, loop] if self.checks else hoisted_checks
        return {key: subscript(x, -1) if key in collects_last else x for key, x in self._results.items()}

    def _roots(self) -> list[Tensor]:
        return [*self._updates.values(), *self._items.values(), *self.checks]

    def _body(self) -> list[Tensor]:
        return in_order(self._roots(), lambda x: x.varies)

    def _needed(self, finals: Iterable[Tensor], cut: Tensor | None = None) -> set[Tensor]:
        """The body, as far as these final states and the items need it, without looking behind `cut`."""
        found: set[Tensor] = set()
        pending = [*finals, *self._items.values(), *self.checks]
        while pending:
            if (x := pending.pop()).varies and x not in found:
                found.add(x)
                if x is not cut:
                    pending += [self._updates[x]] if x.op == "state" else x.inputs
        return found

    def _replace(self, rows: Mapping[Tensor, Tensor]) -> None:
        """Have the body read these tensors from rows that were computed beforehand."""
        replacements: dict[Tensor, Tensor] = {}
        for x in self._body():
            if x in rows:
                replacements[x] = each_row(rows[x])
            elif x.op == "view" and x.base in rows:
                replacements[x] = each_row(self._rows_of_view(x, rows[x.base]))
            else:
                x.inputs = [replacements.get(operand, operand) for operand in x.inputs]
        self._updates = {state: replacements.get(x, x) for state, x in self._updates.items()}
        self._items = {key: replacements.get(x, x) for key, x in self._items.items()}
        needed = self._needed(self._finals.values())
        self._updates = {state: x for state, x in self._updates.items() if state in needed}

    def _rows_of_view(self, x: Tensor, base_rows: Tensor | None) -> Tensor:
        layout, per_trip = x.layout, x.layout.per_trip or 0
        if base_rows is None:
            return view(
                x.base, layout.with_axes([(self.trips, per_trip), *layout.axes()])._replace(per_trip=None)
            )
        base_rows = contiguous(base_rows)
        axes = [(self.trips, x.base.count + per_trip), *layout.axes()]
        return view(base_rows.base, Layout((), (), base_rows.layout.offset + layout.offset).with_axes(axes))

    def _all_trips(self) -> dict[Tensor, Tensor]:
        """Each tensor of the body that depends on no state, for every trip at once."""
        rows: dict[Tensor, Tensor] = {}
        for x in self._body():
            if x.op == "state" or any(operand.varies and operand not in rows for operand in x.inputs):
                continue
            if x.op == "view":
                rows[x] = self._rows_of_view(x, rows.get(x.base))
            elif hint_of(self.trips) * hint_of(x.count) <= _MOST_HOISTED and (made := self._batched(x, rows)):
                rows[x] = made
        return rows

    def _batched(self, x: Tensor, rows: Mapping[Tensor, Tensor]) -> Tensor | None:
        trips, shape = self.trips, (self.trips, *x.shape)
        if x.op == "map":
            aligned = [
                reshape(rows[a], (trips, *[1] * (x.rank - a.rank), *a.shape)) if a.varies else a
                for a in x.inputs
            ]
            return make("map", aligned, x.dtype, shape, **x.attrs)
        if x.op == "assemble":
            parts = [rows[a] if a.varies else broadcast_to(a, (trips, *a.shape)) for a in x.inputs]
            regions = [region.with_axes([(trips, x.count), *region.axes()]) for region in x.attrs["regions"]]
            return make("assemble", parts, x.dtype, shape, regions=regions)
        first, *others = x.inputs
        if x.op == "product" and x.rank == 2 and not others[0].varies:
            return matmul(rows[first], others[0])
        if x.op == "gather" and not first.varies and same(x.shape[0] * x.shape[1], 1):
            indices = contiguous(reshape(rows[others[0]], (1, trips * x.shape[2])))
            return reshape(
                make("gather", [first, indices], x.dtype, (1, 1, indices.count, x.shape[3])), shape
            )
        return None

    def _extract(self, match: Match) -> bool:
        """Run the cell ahead of the loop, which then reads its results by rows."""
        rows, h, c = self._all_trips(), match.h, match.c or match.h
        sources = list(match.gates[0].fed.matrices)
        given = [*sources, match.mask.condition] if match.mask else sources
        for x in given:
            if x.op == "view" and (x.base in rows or not x.base.varies):
                rows[x] = self._rows_of_view(x, rows.get(x.base))
        needed = self._needed((state for state in self._finals.values() if state not in (h, c)), match.next_h)
        if not sources or any(x not in rows for x in given) or match.c in needed:
            return False
        if max(h.shape[1], sum(x.shape[1] for x in sources)) > _WIDEST_CELL:
            return False

        inputs = [
            concatenate([rows[x] for x in sources], 2),
            contiguous(h.inputs[0]),
            contiguous(c.inputs[0]),
        ]
        if match.mask:
            mask = reshape(rows[match.mask.condition], (self.trips, h.shape[0]))
            inputs.append(contiguous(mask if match.mask.advances_if else equal(mask, False)))
        inputs[0] = _as_cell_input(inputs[0])
        recurrent = Tensor(
            "recurrent", inputs, FLOAT32, (self.trips, *h.shape), cell=_weights(match, sources)
        )
        last_h, last_c = (Tensor("output", [recurrent], FLOAT32, h.shape, port=port) for port in (0, 1))
        for key, state in list(self._finals.items()):
            if state in (h, c):
                self._results[key] = last_h if state is h else last_c
                del self._finals[key]
        self._replace({match.next_h: Tensor("output", [recurrent], FLOAT32, recurrent.shape, port=2)})
        return True

    def _put_off_sums_of_products(self) -> dict[Hashable, tuple[Tensor, Tensor, Tensor]]:
        """A state that only adds up products, as a weight's gradient does, is one deep product afterwards.

        Gives each such result's first value, and the keys under which its two factors are collected.
        """
        operands = (x for user in self._body() for x in user.inputs)
        uses = Counter(x.base for x in (*operands, *self._roots(), *self._finals.values()))
        sums = {}
        for key, state in list(self._finals.items()):
            update = self._updates[state]
            if not update.is_map("add") or state not in update.inputs:
                continue
            left, right = update.inputs
            product = right if left is state else left
            if product.op != "product" or product.rank != 2 or not product.varies:
                continue
            a, b = product.inputs
            # The state is used by its update and as a result, and nothing else may see a partial sum.
            is_private = uses[state] == 2 and uses[update] == 1 and uses[product] == 1
            is_small = hint_of(self.trips) * hint_of(a.count + b.count) <= _MOST_HOISTED
            if is_private and is_small and all(map(same, product.shape, state.shape)) and state.rank == 2:
                a = transpose(a, (1, 0))
                self._items.update({a: a, b: b})
                sums[key] = state.inputs[0], a, b
                del self._finals[key], self._updates[state]
        return sums

    def _hoist(self) -> list[Tensor]:
        """Gives the checks that have left the loop."""
        rows = self._all_trips()
        for key, item in list(self._items.items()):
            if item in rows or not item.varies:
                self._results[key] = rows.get(item) or broadcast_to(item, (self.trips, *item.shape))
                del self._items[key]
        hoisted_checks = [rows[x].base for x in self.checks if x in rows]
        self.checks = [x for x in self.checks if x not in rows]
        self._replace({x: all_rows for x, all_rows in rows.items() if x.op != "view"})
        return hoisted_checks

    def _make_what_is_left(self) -> Tensor:
        states, items = list(self._updates), list(self._items.values())
        inputs = [*states, *self._updates.values(), *items]
        loop = Tensor(
            "loop",
            [*inputs, *self.checks],
            FLOAT32,
            (),
            trips=self.trips,
            states=len(states),
            items=len(items),
        )
        finals = [Tensor("output", [loop], x.dtype, x.shape, port=port) for port, x in enumerate(states)]
        for key, state in self._finals.items():
            self._results[key] = finals[states.index(state)]
        for port, (key, item) in enumerate(self._items.items(), len(states)):
            self._results[key] = Tensor("output", [loop], item.dtype, (self.trips, *item.shape), port=port)
        return loop


def _sum_of_products(a: Tensor, b: Tensor) -> Tensor:
    """From [trips, depth, rows] and [trips, depth, columns]."""
    trips, depth, columns = b.shape
    return contract(a, reshape(b, (trips * depth, columns)), 2)


def _as_cell_input(x: Tensor) -> Tensor:
    """A cell reads contiguous rows. With few, it takes several steps' at once, if those follow each other."""
    has_few_rows = 1 < hint_of(x.shape[1]) <= 12
    return x if not has_few_rows and (same(x.shape[2], 1) or same(x.layout.strides[2], 1)) else contiguous(x)


def _weights(match: Match, sources: list[Tensor]) -> Cell:
    return Cell(
        match.kind,
        [np.concatenate([gate.fed.matrices[x] for x in sources]) for gate in match.gates],
        [gate.fed.bias for gate in match.gates],
        [matrix for gate in match.gates for matrix in gate.fed_back.matrices.values()],
        [gate.fed_back.bias for gate in match.gates],
    )

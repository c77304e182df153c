"""Computing only the rows that are read, such as a sequence's first or last position."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.making import view
from tfless.backends.dense.ir.moves import contiguous
from tfless.backends.dense.ir.tensors import Tensor, in_order
from tfless.ir.dtypes import FLOAT32
from tfless.ir.sizes import divides, hint_of, same


class _Selection(NamedTuple):
    """With a tensor's contents seen as [outer, length, inner], one position along the middle axis."""

    length: int
    inner: int
    position: int


def narrow_to_what_is_read(roots: Sequence[Tensor]) -> list[Tensor]:
    """Gives the new roots. One sweep, from readers to what they read, carries a selection all the way."""
    top = Tensor("roots", roots, FLOAT32, ())
    readers: dict[Tensor, list[Tensor]] = defaultdict(list)
    reductions = []
    for x in reversed(in_order([top])):
        if x.op == "view":
            continue
        if (selection := _all_that_is_read(x, readers[x])) and (narrowed := _narrowed(x, selection)):
            for reader in readers[x]:
                reader.inputs = [_moved(a, narrowed, selection) if a.base is x else a for a in reader.inputs]
            narrowed.origin = x.origin
            x = narrowed
            if x.op == "reduce":
                reductions.append(x)
        for operand in x.inputs:
            readers[operand.base].append(x)
    for x in reductions:
        x.inputs = [contiguous(x.inputs[0])]
    return top.inputs


def _all_that_is_read(x: Tensor, readers: Sequence[Tensor]) -> _Selection | None:
    if x.op not in ("map", "reduce", "product") or x.varies or not x.inputs:
        return None
    first = None
    for operand in (a for reader in readers for a in reader.inputs if a.base is x):
        selection = _selection_of(operand)
        if selection is None or not all(map(same, selection, first or selection)):
            return None
        first = selection
    return first


def _selection_of(x: Tensor) -> _Selection | None:
    if x.op != "view" or x.varies:
        return None
    layout, count = x.layout, x.base.count
    runs = layout.with_axes([axis for axis in layout.axes() if not same(axis[1], 0)]).runs()
    inner = runs.pop()[0] if runs and same(runs[-1][1], 1) else 1
    outer, period = runs.pop() if runs else (1, count)
    if runs or hint_of(period) <= hint_of(inner) or not same(outer * period, count):
        return None
    if not (divides(inner, period) and divides(inner, layout.offset)):
        return None
    return _Selection(period // inner, inner, layout.offset // inner)


def _moved(x: Tensor, narrowed: Tensor, selection: _Selection) -> Tensor:
    """The same view, of a base that has only the selection."""
    period = selection.length * selection.inner
    axes = [
        (size, stride // selection.length if divides(period, stride) else stride)
        for size, stride in x.layout.axes()
    ]
    return view(narrowed, Layout((), ()).with_axes(axes))


def _narrowed(x: Tensor, selection: _Selection) -> Tensor | None:
    """The op on only the selection, if that falls within one axis along which it works on each part alone."""
    last_free_axis = {"map": x.rank - 1, "reduce": 0, "product": x.rank - 2}[x.op]
    for axis in range(last_free_axis + 1):
        if same(math.prod(x.shape[axis + 1 :]), selection.inner) and divides(selection.length, x.shape[axis]):
            break
    else:
        return None
    operands: list[Tensor] = []
    for operand in x.inputs:
        layout = operand.layout.broadcast_to(x.shape) if x.op == "map" else operand.layout
        is_weights = x.op == "product" and axis == x.rank - 2 and len(operands) == 1
        if not is_weights:
            layout = layout.sliced(
                axis, selection.position, x.shape[axis] // selection.length, selection.length
            )
        operands.append(view(operand.base, layout))
    shape = (*x.shape[:axis], x.shape[axis] // selection.length, *x.shape[axis + 1 :])
    return Tensor(x.op, operands, x.dtype, shape, **x.attrs)

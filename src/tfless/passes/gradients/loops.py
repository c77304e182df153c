"""The gradient of a loop is a counted loop, which takes the forward tensors off lists, last trip first."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tfless.ir.dtypes import INT32, VARIANT
from tfless.ir.graph import Body, Node, Value
from tfless.passes.declared import fact_of
from tfless.passes.gradients.activity import Activity
from tfless.passes.gradients.backward import BackwardFunctions, Propagate, outside
from tfless.passes.gradients.functions import add_node, define, is_stateful
from tfless.passes.gradients.places import Carried, Loop, empty_list, shape_witness
from tfless.passes.gradients.shares import Rows, Shares, whole_shape
from tfless.passes.gradients.terms import (
    Draft,
    Term,
    apply,
    apply_all,
    constant,
    drafts_behind,
    join,
    origin,
    passed_on,
    shape_of,
    zeros_like,
)


def through_loop(loop: Loop, shares: Shares, activity: Activity, propagate: Propagate) -> None:
    backward, inner = _BackwardLoop(loop), Shares()
    states: dict[Carried, Term] = {}
    for variable in loop.variables:
        if variable.current not in activity.active:
            continue
        if passed_on(variable.current):
            shares.add(variable.initial, shares.total(variable.final))
        elif write := _only_write(loop, variable, activity):
            inner.add(write.item, _item_gradient(backward, write, shares.dense(variable.final)))
        else:
            states[variable] = backward.parameter(shares.dense(variable.final), like=variable.current)
            if variable.following in activity.active:
                inner.add(variable.following, states[variable])
    propagate(loop, inner)

    for variable, state in states.items():
        backward.updates[state.value] = inner.dense(variable.current)
    totals = {value: backward.accumulate(value, inner) for value in outside(loop, inner)}
    finals = backward.finish(activity)
    for variable, state in states.items():
        if variable.initial in activity.active:
            shares.add(variable.initial, finals[state.value])
    for value, total in totals.items():
        if isinstance(total, Term):
            shares.add(value, finals[total.value])
        else:
            indices, values = (finals[items.value] for items in total)
            shares.add(value, _joined(indices, values, inner, Term(value)))


class _BackwardLoop(BackwardFunctions):
    def __init__(self, forward: Loop) -> None:
        super().__init__()
        self._forward = forward
        self.trip = self.parameter(constant(0, INT32))
        self.updates = {self.trip.value: self.trip + 1}
        """The next value of each parameter that changes."""
        self._replayed: dict[Value, Term] = {}
        self._witnesses: dict[Value, Term] = {}

    def accumulate(self, value: Value, shares: Shares) -> Term | Rows:
        """The parameter that sums an outer tensor's gradient over the trips, or two that list its rows."""
        share = shares.total(value)
        if isinstance(share, Rows):
            lists = Rows(*(self.parameter(empty_list(part)) for part in share))
            for items, part in zip(lists, share):
                self.updates[items.value] = items("TensorListPushBack", part)
            return lists
        total = self.parameter(zeros_like(Term(value)))
        self.updates[total.value] = apply("AddN", [total, shares.dense(value)])
        return total

    def finish(self, activity: Activity) -> dict[Value, Term]:
        """Draft the loop. Gives each parameter's final value."""
        body, realize = self.new_body(self._forward, self._fetch)
        # A shape comes free with a tensor that is recorded anyway, so those go first.
        for draft in drafts_behind(update.value for update in self.updates.values()):
            for value in draft.inputs if draft.op != "Shape" else ():
                if not isinstance(value.node, Draft):
                    realize(value)
        results: dict[Value, Value] = {}
        while waiting := [param for param in self.updates if param not in results]:
            results.update({param: realize(self.updates[param].value) for param in waiting})
        trips = self.capture(self._forward.count_trips())
        params = [Value(param, 0) for param in self.params]
        body.results = [results.get(param, param) for param in params]
        condition = Body(self.params, {}, [])
        condition.results = add_node(condition, "Less", [self.trip.value, trips.value], {"T": INT32}).outputs
        finals = apply_all(
            "While" if is_stateful(body) else "StatelessWhile",
            self.arguments,
            cond=define(activity.library, "loop_gradient_condition", condition),
            body=define(activity.library, "loop_gradient_body", body),
            output_shapes=[fact_of(param).shape for param in params],
        )
        return dict(zip(params, finals))

    def _fetch(self, value: Value, reader: Node | None) -> Term:
        needs_only_shape = reader is not None and reader.op == "Shape" and not value.dtype.hasobject
        if value in self._replayed or not needs_only_shape:
            return self._replay(value)
        if value not in self._witnesses:
            self._witnesses[value] = self._replay(self._forward.realize(shape_witness(Term(value))))
        return self._witnesses[value]

    def _replay(self, value: Value) -> Term:
        """What a tensor of the forward body was in the trip that is being undone."""
        if value not in self._replayed:
            items = self.parameter(self._forward.record(Term(value)))
            rest, item = apply_all("TensorListPopBack", items, -1, element_dtype=value.dtype)
            self.updates[items.value], self._replayed[value] = rest, item
        return self._replayed[value]


def _joined(indices: Term, values: Term, inner: Shares, x: Term) -> Rows:
    """The rows of all trips, from the lists of them."""
    share = inner.total(x.value)
    assert isinstance(share, Rows)
    row_shape = whole_shape(x)[1:]
    if share.indices.shape == (1,):
        return Rows(
            indices("TensorListStack", [1], element_dtype=share.indices.dtype)[:, 0],
            values("TensorListStack", join([1], row_shape), element_dtype=share.values.dtype)[:, 0],
        )
    return Rows(
        indices("TensorListConcatV2", [-1], [], element_dtype=share.indices.dtype),
        values("TensorListConcatV2", join([-1], row_shape), [], element_dtype=share.values.dtype),
    )


class _Write(NamedTuple):
    """How a loop fills a list that it never reads."""

    position: Value
    item: Value
    overwrites: bool
    """Whether all trips write at one index. Otherwise no two do."""


def _item_gradient(backward: _BackwardLoop, write: _Write, gradients: Term) -> Term:
    """The list's gradient never changes, so the loop need not carry it, and can be compiled."""
    item = Term(write.item)
    items = backward.capture(gradients)
    found = items("TensorListGetItem", Term(write.position), shape_of(item), element_dtype=item.dtype)
    return backward.trip("Equal", 0).where(found, 0) if write.overwrites else found


def _only_write(loop: Loop, variable: Carried, activity: Activity) -> _Write | None:
    setter = origin(variable.following).node
    if setter.op != "TensorListSetItem" or variable.initial in activity.active:
        return None
    items, index, item = setter.inputs
    if origin(items) != variable.current or item.dtype == VARIANT:
        return None
    lists = {variable.current, Value(setter, 0)}
    is_copied = any(origin(other.following) in lists for other in loop.variables if other != variable)
    if is_copied or list(_readers(loop, lists)) != [setter]:
        return None
    source = origin(index)
    if source.node.op == "Const" or not loop.contains(source):
        return _Write(index, item, overwrites=True)
    is_counter = any(other.current == source and _counts(other) for other in loop.variables)
    return _Write(index, item, overwrites=False) if is_counter else None


def _readers(loop: Loop, values: set[Value]) -> Iterator[Node]:
    """The nodes in a loop that do more with these tensors than pass them on."""
    for node in loop.owners:
        if node.op not in ("Identity", "Switch", "NextIteration") and loop.contains(Value(node, 0)):
            yield from (node for value in node.inputs if origin(value) in values)


def _counts(variable: Carried) -> bool:
    step = origin(variable.following).node
    if step.op not in ("Add", "AddV2") or origin(step.inputs[0]) != variable.current:
        return False
    return Term(origin(step.inputs[1])).integers in ([1], [-1])

"""Which terms can run in a native network, and how each lies in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from tfless.backends.onnx.fusion.driver import along, scalar
from tfless.backends.onnx.terms import Dims, Term, in_order
from tfless.ir.dtypes import FLOAT32, Array
from tfless.ir.facts import element_count

Order: TypeAlias = tuple[int, ...]
"""A term's axes, from the outermost in memory. The last is its channels."""
Orders: TypeAlias = dict[Term, Order]

CHANNELS_LAST = (0, 2, 3, 1)
WINDOWED = {"Conv", "MaxPool", "AveragePool", "GlobalAveragePool", "Pad"}
CURVES = {"Sigmoid", "Swish", "Tanh", "Gelu"}
BOUNDING = {"Relu", "Clip", "Min", "Max"}
_UNARY = {"LeakyRelu", "PRelu", *BOUNDING, *CURVES}
_BINARY = {"Add", "Sub", "Mul", "Div"}


def claim(terms: Sequence[Term]) -> Orders | None:
    """The terms of one network, in running order, or None if it is better left to ONNX Runtime.

    Dense layers alone gain only by needing no ONNX model at all.
    """
    inputs = (x for x in terms if x.op == "Input" and x.dtype == FLOAT32 and x.rank > 1)
    orders = _claim_from({x: tuple(range(x.rank)) for x in inputs}, terms)
    if orders and all(x in orders or x.op == "PoolGuard" or _is_fixed(x) for x in terms):
        return orders
    return _claim_from({}, terms) if any(x.op in ("Conv", "Attention") for x in terms) else None


def _claim_from(orders: Orders, terms: Sequence[Term]) -> Orders | None:
    """None if an essential term is left out: going to and fro costs more than it gains."""
    essential, beyond = _essential_ops(terms), set[Term]()
    projections = {_source(x) for term in terms if term.op == "Attention" for x in term.inputs[:3]}
    for term in terms:
        follows = any(x in orders for x in term.inputs)
        is_beyond = not beyond.isdisjoint(term.inputs)
        may_start = term.op in essential or (term.op == "MatMul" and term in projections)
        order = _order(term, orders) if (follows or may_start) and not is_beyond else None
        if order is not None:
            orders[term] = order
        elif term.op in essential:
            return None
        elif follows or is_beyond:
            beyond.add(term)
    return orders


def _essential_ops(terms: Sequence[Term]) -> set[str]:
    """A transformer's one convolution only cuts a picture into tokens."""
    ops = [term.op for term in terms]
    return {"MaxPool", "Attention"} | (set() if "Attention" in ops and ops.count("Conv") == 1 else {"Conv"})


def _source(x: Term) -> Term:
    """What `x` was before it got its bias and was cut into heads."""
    while x.op in ("View", "Reshape", "Slice") or (x.op == "Add" and x.inputs[1].value is not None):
        x = x.inputs[0]
    return x


def order_of_input(term: Term, orders: Orders) -> Order:
    """How a claimed term needs an input from outside to lie. Any other than a picture has its own rank."""
    return CHANNELS_LAST if term.op in WINDOWED else orders[term]


def _is_fixed(term: Term) -> bool:
    """Whether it is a constant, or a constant that is yet to be scaled."""
    while term.op == "Mul" and term.inputs[1].value is not None:
        term = term.inputs[0]
    return term.value is not None


def _is_weights(term: Term) -> bool:
    """Padding would turn an infinite weight into NaN."""
    return _is_fixed(term) and all(np.isfinite(x.value).all() for x in in_order([term]) if not x.inputs)


def by_channel(x: Term, term: Term, order: Order) -> Array | None:
    """A constant that varies only with the channels of `term`."""
    return along(x, term, order[-1])


def _lies_as(shape: Dims, order: Order, wanted: Order) -> bool:
    return [axis for axis in order if shape[axis] != 1] == [axis for axis in wanted if shape[axis] != 1]


def _fits(x: Term, wanted: Order, orders: Orders) -> bool:
    if x.value is not None or x.rank != len(wanted) or x.varying:
        return False
    return x not in orders or _lies_as(x.shape, orders[x], wanted)


def _order(term: Term, orders: Orders) -> Order | None:
    if term.dtype != FLOAT32 or term.varying or term.rank < 2 or term.inputs[0].dtype != FLOAT32:
        return None
    if term.op in WINDOWED:
        return CHANNELS_LAST if _fits(term.inputs[0], CHANNELS_LAST, orders) and _can_slide(term) else None
    if term.op in _UNARY or term.op in _BINARY or term.op == "Concat":
        order = next((orders[x] for x in term.inputs if x in orders and x.rank == term.rank), None)
        if order is None or term.shape[order[-1]] is None:
            return None
        return order if _can_map(term, order, orders) else None
    x, plain = term.inputs[0], tuple(range(term.rank))
    if term.op == "Attention":
        return plain if all(x.value is not None or _fits(x, plain, orders) for x in term.inputs) else None
    if x in orders:
        return _order_after(term, x, orders[x])
    return _order_after(term, x, plain) if term.op == "MatMul" and _fits(x, plain, orders) else None


def _can_slide(term: Term) -> bool:
    x = term.inputs[0]
    if term.op == "Pad" and not _pads_picture_with_zeros(term):
        return False
    if term.op != "Conv":
        return x.shape[1] is not None
    groups, (outputs, depth, *_) = term.attrs["group"], term.inputs[1].shape
    is_depthwise = depth == 1 and groups == outputs
    return (groups == 1 or is_depthwise) and all(map(_is_weights, term.inputs[1:]))


def _pads_picture_with_zeros(term: Term) -> bool:
    if term.attrs.get("mode") != "constant" or len(term.inputs) != 3 or scalar(term.inputs[2]) != 0:
        return False
    pads = term.inputs[1].value
    return pads is not None and not pads.reshape(2, 4)[:, :2].any() and pads.min() >= 0


def _can_map(term: Term, order: Order, orders: Orders) -> bool:
    others = term.inputs[1:]
    if term.op == "Concat":
        joins_channels = term.attrs["axis"] % term.rank == order[-1]
        return joins_channels and all(_fits(x, order, orders) for x in term.inputs)
    if term.op in BOUNDING:
        return all((bound := scalar(other)) is not None and not np.isnan(bound) for other in others)
    if term.op in _UNARY:
        return all(by_channel(slope, term, order) is not None for slope in others)
    for a, b in [term.inputs, term.inputs[::-1]] if term.op in ("Add", "Mul") else [term.inputs]:
        if a.shape != term.shape or not _fits(a, order, orders):
            continue
        if (vector := by_channel(b, term, order)) is not None:
            return term.op != "Div" or bool(((abs(vector) > 1e-30) & (abs(vector) < 1e30)).all())
        per_sample = tuple(
            size if axis in (order[0], order[-1]) else 1 for axis, size in enumerate(term.shape)
        )
        shapes = {"Add": [term.shape], "Mul": [term.shape, per_sample]}.get(term.op, [])
        return b.shape in shapes and _fits(b, order, orders)
    return False


def _order_after(term: Term, x: Term, order: Order) -> Order | None:
    """For the ops that keep the order of `x`, or only rename its axes."""
    match term.op:
        case "MatMul":
            weights = term.inputs[1]
            return order if order[-1] == x.rank - 1 and weights.rank == 2 and _is_fixed(weights) else None
        case "Softmax":
            return order if term.attrs["axis"] % term.rank == order[-1] and term.shape[order[-1]] else None
        case "LayerNormalization":
            return order if term.attrs["axis"] == order[-1] == term.rank - 1 else None
        case "ReduceMean":
            return (
                order if term.inputs[1].value.tolist() == list(order[1:-1]) and x.shape[order[-1]] else None
            )
        case "Slice":
            return order if [step for *_, step in term.attrs["windows"].values()] == [1] else None
        case "View":
            return tuple(term.attrs["axes"].index(axis) for axis in order if axis in term.attrs["axes"])
        case "Unsqueeze":
            added = term.inputs[1].value.tolist()
            kept = [axis for axis in range(term.rank) if axis not in added]
            return (kept[order[0]], *added, *(kept[axis] for axis in order[1:]))
        case "Reshape" if term.inputs[1].value is not None and element_count(term.shape[1:]):
            return tuple(range(term.rank)) if _lies_as(x.shape, order, tuple(range(x.rank))) else None
    return None

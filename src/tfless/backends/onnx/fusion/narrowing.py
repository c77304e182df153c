"""Computing only the part of a tensor that is read.

A slice, or a strided pointwise convolution, reads a window of its input. Where every reader of a tensor
wants the same window, the tensor is made that small, and so on back. This spares the last layer of an
encoder all but its first token, and the block before a residual network's stride three pixels in four.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from tfless.backends.onnx.terms import Term, in_order, is_elementwise, reshape, window
from tfless.ir.dtypes import FLOAT32
from tfless.ir.facts import element_count

Window: TypeAlias = dict[int, range]
"""By axis. An empty one is the whole tensor."""


def _broadcast_window(wanted: Window, term: Term, x: Term) -> Window:
    shifted = {axis - term.rank + x.rank: taken for axis, taken in wanted.items()}
    return {axis: taken for axis, taken in shifted.items() if axis >= 0 and x.shape[axis] != 1}


def _is_subsampling(wanted: Window, x: Term) -> bool:
    return all(
        axis > 1 and taken == range(0, x.shape[axis] or 0, taken.step) for axis, taken in wanted.items()
    )


def _strides(term: Term, wanted: Window) -> list[int]:
    return [stride * wanted.get(axis, range(0)).step for axis, stride in enumerate(term.attrs["strides"], 2)]


def _convolution_window(term: Term, wanted: Window) -> Window:
    x = term.inputs[0]
    if set(term.attrs["kernel_shape"]) != {1} or any(term.attrs.get("pads", [1])) or None in x.shape[2:]:
        return {}
    strides = enumerate(_strides(term, wanted), 2)
    return {axis: range(0, x.shape[axis] or 0, stride) for axis, stride in strides if stride > 1}


def _reshape_window(term: Term, wanted: Window) -> Window | None:
    x, found = term.inputs[0], {}
    if term.inputs[1].value is None or term.shape.count(None) > 1:
        return None
    for axis, taken in wanted.items():
        for source in range(x.rank):
            tail = element_count(term.shape[axis:])
            if tail is not None and (term.shape[axis], tail) == (
                x.shape[source],
                element_count(x.shape[source:]),
            ):
                found[source] = taken
    return found if len(found) == len(wanted) else None


def _input_windows(term: Term, wanted: Window) -> list[Window] | None:
    """What the first inputs must supply for a window of the result; None if the op cannot be narrowed."""
    x = term.inputs[0] if term.inputs else term
    if is_elementwise(term):
        return [_broadcast_window(wanted, term, operand) for operand in term.inputs]
    match term.op:
        case "MatMul":
            rows = {axis: taken for axis, taken in wanted.items() if axis != term.rank - 1}
            columns = {axis: taken for axis, taken in wanted.items() if axis != term.rank - 2}
            return [_broadcast_window(rows, term, x), _broadcast_window(columns, term, term.inputs[1])]
        case "Softmax" | "LayerNormalization" if max(wanted) < term.attrs["axis"] % term.rank:
            return [wanted]
        case "View":
            return [{term.attrs["axes"][axis]: taken for axis, taken in wanted.items()}]
        case "Reshape" if found := _reshape_window(term, wanted):
            return [found]
        case "Conv" if _is_subsampling(wanted, term) and "pads" in term.attrs:
            return [_convolution_window(term, wanted)]
    return None


def _read_window(term: Term) -> Window:
    """The part of its first input that a term reads anyway."""
    if term.op == "Conv":
        return _convolution_window(term, {})
    if term.op != "Slice" or any(term.inputs[0].shape[axis] is None for axis in term.attrs["windows"]):
        return {}
    spans = term.attrs["windows"]
    return (
        {axis: range(*span) for axis, span in spans.items()} if min(x[2] for x in spans.values()) > 0 else {}
    )


def _part(x: Term, wanted: Window) -> Term:
    is_picture = x.rank == 4 and x.dtype == FLOAT32 and x.op in ("Conv", "Relu", "Clip", "Add", "MaxPool")
    if wanted and is_picture and _is_subsampling(wanted, x):
        # Unlike a slice, a pool keeps ONNX Runtime's blocked layout.
        strides = [wanted.get(axis, range(0)).step for axis in (2, 3)]
        return Term(
            "AveragePool", [x], x.dtype, _narrow_shape(x, wanted), kernel_shape=[1, 1], strides=strides
        )
    return window(x, {axis: slice(taken.start, taken.stop, taken.step) for axis, taken in wanted.items()})


def _narrow_shape(term: Term, wanted: Window) -> list[int | None]:
    return [len(wanted[axis]) if axis in wanted else size for axis, size in enumerate(term.shape)]


def narrow(outputs: Sequence[Term]) -> list[Term]:
    order = in_order(outputs)
    demands: dict[Term, Window] = {term: {} for term in outputs}
    plans: dict[Term, list[Window]] = {}
    for term in reversed(order):
        needs = _input_windows(term, demands[term]) if demands[term] and not term.varying else None
        # With a size that is not known, an input may or may not be broadcast.
        if needs and all(x.shape[axis] is not None for x, need in zip(term.inputs, needs) for axis in need):
            plans[term] = needs = needs + [{}] * (len(term.inputs) - len(needs))
        else:
            needs = [_read_window(term), *[{}] * len(term.inputs)]
        for x, need in zip(term.inputs, needs):
            demands[x] = need if demands.get(x, need) == need else {}

    narrowed: dict[Term, Term] = {}
    replaced: dict[Term, Term] = {}
    for term in order:
        originals, term.inputs = term.inputs, [replaced.get(x, x) for x in term.inputs]
        is_fed_less = any(x in narrowed for x in originals)
        if term in plans and (is_fed_less or term.op in ("MatMul", "Conv")):
            narrowed[term] = _rebuilt(term, demands[term], plans[term], [narrowed.get(x) for x in originals])
        if is_fed_less and term.op == "Slice":
            replaced[term] = narrowed[originals[0]]
        elif is_fed_less and term.op == "Conv" and term not in plans:
            replaced[term] = _rebuilt(term, {}, [{}] * len(originals), [narrowed.get(x) for x in originals])
    return [replaced.get(term, term) for term in outputs]


def _rebuilt(term: Term, wanted: Window, needs: Sequence[Window], ready: Sequence[Term | None]) -> Term:
    shape = _narrow_shape(term, wanted)
    if term.op == "Conv":
        strides = [1] * (term.rank - 2) if ready[0] else _strides(term, wanted)
        inputs = [ready[0] or term.inputs[0], *term.inputs[1:]]
        return Term("Conv", inputs, term.dtype, shape, **term.attrs | {"strides": strides})
    inputs = [small or _part(x, need) for x, need, small in zip(term.inputs, needs, ready)]
    return (
        reshape(inputs[0], shape)
        if term.op == "Reshape"
        else Term(term.op, inputs, term.dtype, shape, **term.attrs)
    )

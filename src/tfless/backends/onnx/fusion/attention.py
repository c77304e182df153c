"""Multi-head attention, recognised from its pieces. Only a native network runs the result.

An `Attention` takes queries, keys and values that are [batch, tokens, heads, depth], and then the masks that
its `masks` name, each of which broadcasts to [batch, heads, queries, keys]. See `native/convnet.h`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from tfless.backends.onnx.fusion.driver import either_way, factors, rewrite, scalar
from tfless.backends.onnx.terms import Term, cast, constant, unsqueeze, view
from tfless.ir.dtypes import FLOAT32

_SWAP_HEADS = (0, 2, 1, 3)
_TRANSPOSE = (0, 1, 3, 2)


def fuse_attention(outputs: Sequence[Term]) -> list[Term]:
    attention = partial(_attention, as_mask=cache(_as_mask))  # blocks share their masks
    return rewrite(outputs, {"Add": [_bias_before_heads], "MatMul": [attention]})


def _bias_before_heads(term: Term) -> Term | None:
    """Moves a projection's bias to before the reshape that splits its result into heads."""
    for split, bias in either_way(term, "Add"):
        if split.op != "Reshape" or bias.value is None or bias.rank != 2 or split.shape[-2:] != bias.shape:
            continue
        x, sizes = split.inputs
        if x.shape[-1:] == (bias.count,):
            biased = x + constant(bias.value.reshape(-1))
            return Term(split.op, [biased, sizes], split.dtype, split.shape, **split.attrs)
    return None


def _attention(term: Term, as_mask: Callable[[Term], Term]) -> Term | None:
    weights, values = term.inputs
    if term.dtype != FLOAT32 or weights.rank != 4 or values.rank != 4 or weights.uses > 1:
        return None
    softmax, factor = _softmax_and_factor(weights)
    if (
        softmax.op != "Softmax"
        or softmax.uses > 1
        or softmax.attrs["axis"] % softmax.rank != softmax.rank - 1
    ):
        return None
    for scores, addend, hidden in _ways_to_unmask(softmax.inputs[0]):
        if scores.shape != weights.shape or (found := _scaled_product(scores)) is None:
            continue
        queries, keys, scale = found
        masks = {name: x for name, x in (("addend", addend), ("factor", factor)) if x is not None}
        operands = [view(x, _SWAP_HEADS) for x in (queries, keys, values)]
        if (
            any(x.shape[:2] != weights.shape[:2] or None in x.shape[1::2] for x in (queries, keys, values))
            or any(x.shape[-1:] != weights.shape[-1:] for x in masks.values())
            or not 1e-6 < abs(scale) < 1e6  # the order of the factors might decide what overflows
        ):
            return None
        inputs, shape = [*operands, *map(as_mask, masks.values())], [term.shape[i] for i in _SWAP_HEADS]
        fused = Term("Attention", inputs, FLOAT32, shape, scale=scale, hidden=hidden, masks=list(masks))
        return view(fused, _SWAP_HEADS)
    return None


def _softmax_and_factor(weights: Term) -> tuple[Term, Term | None]:
    if weights.op == "Where" and scalar(weights.inputs[2]) == 0:
        return weights.inputs[1], weights.inputs[0]
    return next(((x, other) for x, other in either_way(weights, "Mul") if x.op == "Softmax"), (weights, None))


def _ways_to_unmask(x: Term) -> list[tuple[Term, Term | None, float | None]]:
    """The scores, their mask, and the number that stands for a hidden score unless the mask is added."""
    if x.op == "Where" and (hidden := scalar(x.inputs[2])) is not None:
        return [(x.inputs[1], x.inputs[0], hidden)]
    return [(x, None, None), *((scores, mask, None) for scores, mask in either_way(x, "Add"))]


def _unscaled(x: Term) -> tuple[float, Term]:
    if x.op == "View":
        scale, inner = _unscaled(x.inputs[0])
        return scale, view(inner, x.attrs["axes"])
    scale, found = factors(x)
    return (scale, found[0]) if len(found) == 1 else (1, x)


def _scaled_product(scores: Term) -> tuple[Term, Term, float] | None:
    """The queries and the keys, both [batch, heads, tokens, depth], and the scale."""
    scale, product = _unscaled(scores)
    is_transposed = product.op == "View" and product.attrs["axes"] == _TRANSPOSE
    if is_transposed:
        product = product.inputs[0]
    if product.op != "MatMul" or any(x.rank != 4 for x in product.inputs):
        return None
    (left_scale, left), (right_scale, right) = map(_unscaled, product.inputs)
    right = view(right, _TRANSPOSE)
    queries, keys = (right, left) if is_transposed else (left, right)
    return queries, keys, scale * left_scale * right_scale


def _as_mask(x: Term) -> Term:
    """Floats of rank 4, without the copies that an exporter makes for each head."""
    for mask, other in either_way(x, "And"):
        if other.value is not None and other.value.all() and mask.shape[-1:] == x.shape[-1:]:
            return _as_mask(mask)
    x = unsqueeze(x, range(4 - x.rank))
    if (value := x.value) is None:
        return cast(x, FLOAT32)
    for axis in range(3):
        if (value == (first := value.take([0], axis))).all():
            value = first
    return constant(np.ascontiguousarray(value, FLOAT32))

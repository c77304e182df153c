"""Claimed terms as layers, each of which takes in the sums and activations that follow it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np

from tfless.backends.onnx.convnets.claims import BOUNDING, CURVES, Order, Orders, by_channel
from tfless.backends.onnx.terms import Term
from tfless.ir.dtypes import FLOAT32, Array

_KINDS = {
    "MatMul": "product", "MaxPool": "max_pool", "AveragePool": "mean_pool", "Pad": "mean_pool",
    "GlobalAveragePool": "global_mean", "View": "alias", "Unsqueeze": "alias", "Reshape": "alias",
    "Softmax": "softmax", "ReduceMean": "global_mean", "Slice": "copy",
}  # fmt: skip
SHAPES_ONLY = ("input", "alias")
_UNFINISHABLE = (*SHAPES_ONLY, "concat", "softmax", "attention", "copy")
_SUMMING, _CLIPPED, _SLOPED, _BENT = range(4)

_FEWEST_SQUARES = 36
_FEWEST_CHANNELS = 16
"""With fewer of either, Winograd's transforms and larger weights cost more than it saves."""
_CACHED_PAIRS = 128 * 128


@dataclass(eq=False)
class Layer:
    """`native/convnet.h` tells what the fields mean. An alias gives its operand another shape."""

    kind: str
    first: Term
    operands: dict[str, Term]
    vectors: dict[str, Array] = field(default_factory=dict)
    """The bias, factor and slope, where they are constant."""
    low: float = -math.inf
    high: float = math.inf
    curve: str | None = None
    progress: int = _SUMMING
    terms: list[Term] = field(default_factory=list)
    """The last gives the result."""


def fuse_layers(orders: Orders) -> list[Layer]:
    """In running order."""
    layers: dict[Term, Layer] = {}
    for term, order in orders.items():
        ends = [x for x in term.inputs if x in layers and x.uses == 1 and orders[x][-1:] == order[-1:]]
        ends = [x for x in ends if x.shape == term.shape and layers[x].kind not in _UNFINISHABLE]
        end = next((x for x in ends if _absorb(layers[x], term, x, order)), None)
        layers[term] = _begin(term, order) if end is None else layers.pop(end)
        layers[term].terms.append(term)
    return list(layers.values())


def _begin(term: Term, order: Order) -> Layer:
    if term.op == "Input":
        return Layer("input", term, {})
    if term.op == "Conv":
        layer = Layer(_convolution_kind(term), term, {"x": term.inputs[0]})
        if len(term.inputs) > 2:
            layer.vectors["bias"] = term.inputs[2].value
        return layer
    if term.op == "Concat":
        return Layer("concat", term, {str(place): x for place, x in enumerate(term.inputs)})
    if term.op == "Attention":
        return Layer("attention", term, dict(zip(["x", "keys", "values", *term.attrs["masks"]], term.inputs)))
    if term.op == "LayerNormalization":
        x, gamma, beta = term.inputs
        return Layer("norm", term, {"x": x}, {"factor": gamma.value, "bias": beta.value})
    if term.op in _KINDS:
        return Layer(_KINDS[term.op], term, {"x": term.inputs[0]})
    x = next(x for x in term.inputs if x.shape == term.shape and x.value is None)
    layer = Layer("map", term, {"x": x})
    if not _absorb(layer, term, x, order):
        other = _other(term, x)
        if (vector := by_channel(other, term, order)) is None:
            layer.operands["factor"] = other
        else:
            layer.vectors["factor"] = 1 / vector if term.op == "Div" else vector
    return layer


def _convolution_kind(term: Term) -> str:
    if term.attrs["group"] > 1:
        return "depthwise"
    outputs, depth, *window = term.inputs[1].shape
    assert outputs and depth
    if window != [3, 3] or {*term.attrs["strides"], *term.attrs["dilations"]} != {1}:
        return "product"
    batch, _, rows, columns = term.shape
    if rows is None or columns is None:
        is_large = outputs * depth <= _CACHED_PAIRS
    else:
        is_large = min(rows, columns) > 2 and (batch or 1) * rows * columns >= 4 * _FEWEST_SQUARES
    return "winograd" if is_large and min(outputs, depth) >= _FEWEST_CHANNELS else "product"


def _other(term: Term, x: Term) -> Term:
    return term.inputs[term.inputs[0] is x]


def _absorb(layer: Layer, term: Term, x: Term, order: Order) -> bool:
    """Have the layer that makes `x` go on to make `term`, if that keeps to the order of its steps."""
    if term.op in ("Add", "Sub") and layer.progress == _SUMMING and "addend" not in layer.operands:
        if (shift := by_channel(_other(term, x), term, order)) is None:
            layer.operands["addend"] = _other(term, x)
        else:
            layer.vectors["bias"] = layer.vectors.get("bias", 0) + (shift if term.op == "Add" else -shift)
    elif term.op in BOUNDING and layer.progress <= _CLIPPED:
        bounds = [float(bound.value) for bound in term.inputs[1:]] or [0]
        low, high = (-math.inf, *bounds) if term.op == "Min" else (*bounds, math.inf)[:2]
        layer.low, layer.high = (min(max(end, low), high) for end in (layer.low, layer.high))
        layer.progress = _CLIPPED
    elif term.op in ("PRelu", "LeakyRelu") and layer.progress < _SLOPED:
        slope = by_channel(term.inputs[1], term, order) if term.op == "PRelu" else term.attrs["alpha"]
        layer.vectors["slope"] = np.full(term.shape[order[-1]] or 0, slope, FLOAT32)
        layer.progress = _SLOPED
    elif term.op in CURVES and layer.progress < _BENT:
        layer.curve = "GeluByTanh" if term.attrs.get("approximate") == "tanh" else term.op
        layer.progress = _BENT
    else:
        return False
    return True

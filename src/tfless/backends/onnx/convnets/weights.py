"""A network's constants in one block of memory, which is large enough to get huge pages."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tfless.backends.onnx.convnets.claims import Orders
from tfless.backends.onnx.convnets.layers import SHAPES_ONLY, Layer
from tfless.backends.onnx.terms import Term
from tfless.ir.dtypes import FLOAT32, Array
from tfless.native.convnet import panel_width

LINE = 16
"""The floats in a cache line, on which every tensor starts."""

_HALVES = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], FLOAT32)
_WINOGRAD = np.kron(_HALVES, _HALVES)


def round_up(size: int, multiple: int = LINE) -> int:
    return -(-size // multiple) * multiple


def aligned(block: Array) -> Array:
    """All but the few floats before the first cache line."""
    return block[-block.ctypes.data % (4 * LINE) // 4 :]


def pack_weights(layers: Sequence[Layer], orders: Orders, lanes: int) -> tuple[Array, list[dict[str, int]]]:
    """The block, and where each layer's constants start in it. It begins with zeros for all to share."""
    sizes = [_sizes(layer, orders, lanes) for layer in layers]
    end = max(size.get("zeros", 0) for size in sizes)
    places = []
    for size in sizes:
        places.append(place := {"bias": 0, "blank": 0})
        for name in sorted(size.keys() - {"zeros"}):
            place[name], end = end, end + size[name]
    block = aligned(np.zeros(end + LINE, FLOAT32))
    for layer, place, size in zip(layers, places, sizes):
        for name, vector in layer.vectors.items():
            block[place[name] :][: len(vector)] = vector
        if "weights" in size:
            _lay_in_panels(_matrix(layer), block[place["weights"] :], lanes)
        if "blank" in size:
            block[place["blank"] :][: size["blank"]] = np.finfo(FLOAT32).min
    return block, places


def _sizes(layer: Layer, orders: Orders, lanes: int) -> dict[str, int]:
    if layer.kind in SHAPES_ONLY:
        return {}
    term = layer.first
    channels = term.shape[orders[term][-1]] or 0
    sizes, depth = dict.fromkeys(layer.vectors, round_up(channels)), channels
    if term.op in ("Conv", "MatMul"):
        rows = (term.inputs[1].count or 0) // channels
        sizes["weights"] = round_up(
            (rows // 9 * 16 if layer.kind == "winograd" else rows) * round_up(channels, lanes)
        )
        depth = max(channels, term.inputs[1].shape[term.op == "Conv"] or 0)
    sizes["zeros"] = round_up(depth * term.attrs.get("kernel_shape", [1])[-1] + panel_width(lanes))
    if layer.kind == "max_pool":
        sizes["blank"] = sizes["zeros"]
    return sizes


def _value(term: Term) -> Array:
    return (
        math.prod(map(_value, term.inputs[1:]), start=_value(term.inputs[0])) if term.inputs else term.value
    )


def _matrix(layer: Layer) -> Array:
    """A column for each channel of the result."""
    weights = _value(layer.first.inputs[1])
    if layer.first.op == "MatMul":
        return weights
    channels, weights = len(weights), weights.transpose(2, 3, 1, 0)
    if layer.kind == "winograd":
        weights = np.einsum("pt,tw->pw", _WINOGRAD, weights.reshape(9, -1))  # BLAS would wake its threads
    return weights.reshape(-1, channels)


def _lay_in_panels(matrix: Array, target: Array, lanes: int) -> None:
    rows, width = len(matrix), panel_width(lanes)
    for start in range(0, matrix.shape[1], width):
        panel = matrix[:, start : start + width]
        room = target[rows * start :][: rows * round_up(panel.shape[1], lanes)]
        room.reshape(rows, -1)[:, : panel.shape[1]] = panel

"""A layer, once its shapes are known, as the steps that `native/convnet.pyx` takes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from tfless.backends.onnx.convnets.claims import WINDOWED, Order
from tfless.backends.onnx.convnets.layers import Layer
from tfless.backends.onnx.lowering.nn import same_pads
from tfless.backends.onnx.terms import Term

Shape: TypeAlias = tuple[int, ...]
Place: TypeAlias = tuple[int, int]
"""A buffer's number, and an offset in it."""
Step: TypeAlias = dict[str, Any]


class _Axis(NamedTuple):
    inputs: int
    outputs: int
    size: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0


def _axes(term: Term, shape: Shape) -> Iterator[_Axis]:
    attrs = term.attrs
    for axis, inputs in enumerate(shape[2:]):
        if term.op == "GlobalAveragePool":
            yield _Axis(inputs, 1)
            continue
        if term.op == "Pad":
            before, after = term.inputs[1].value[2 + axis :: 4].tolist()
            yield _Axis(inputs, before + inputs + after, before=before)
            continue
        size, stride = attrs["kernel_shape"][axis], attrs["strides"][axis]
        dilation = attrs.get("dilations", (1, 1))[axis]
        reach = (size - 1) * dilation + 1
        if "auto_pad" in attrs:
            before, after = same_pads(inputs, reach, stride)
        else:
            before, after = attrs.get("pads", [0] * 4)[axis::2]
        yield _Axis(inputs, (before + inputs + after - reach) // stride + 1, size, stride, dilation, before)


def result_shape(layer: Layer, operands: Sequence[Shape]) -> Shape:
    term, x = layer.first, operands[0]
    if term.op in WINDOWED:
        return (x[0], term.shape[1] or 0, *(axis.outputs for axis in _axes(term, x)))
    match term.op:
        case "MatMul" | "Attention":
            return (*x[:-1], term.shape[-1] or 0)
        case "Concat":
            axis = term.attrs["axis"] % term.rank
            return (*x[:axis], sum(shape[axis] for shape in operands), *x[axis + 1 :])
        case "ReduceMean":
            return tuple(1 if axis in term.inputs[1].value else size for axis, size in enumerate(x))
        case "Slice":
            axis, taken = _window(term, x)
            return (*x[:axis], len(taken), *x[axis + 1 :])
        case "View":
            return tuple(x[axis] for axis in term.attrs["axes"])
        case "Unsqueeze":
            sizes = iter(x)
            return tuple(1 if axis in term.inputs[1].value else next(sizes) for axis in range(term.rank))
        case "Reshape":
            rest = [size or 0 for size in term.shape[1:]]
            shape = (term.shape[0] or math.prod(x) // math.prod(rest), *rest)
            _require(math.prod(shape) == math.prod(x))
            return shape
    return x


def _window(term: Term, shape: Shape) -> tuple[int, range]:
    ((axis, span),) = term.attrs["windows"].items()
    return axis, range(shape[axis])[slice(*span)]


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the shapes do not suit the network")


def plain_step(kind: str, batch: int, pixels: int, depth: int, channels: int) -> Step:
    """One that works on each pixel alone."""
    return {
        "kind": kind, "batch": batch, "depth": depth, "channels": channels, "y_stride": channels,
        "rows": _Axis(1, 1), "columns": _Axis(pixels, pixels), "low": -math.inf, "high": math.inf,
        "curve": None,
    }  # fmt: skip


def layer_steps(
    layer: Layer, order: Order, shape: Shape, operands: Mapping[str, tuple[Place, Shape]], places: Step
) -> Iterator[Step]:
    """`places` are those of the result and the constants."""
    term, batch, channels = layer.first, shape[order[0]], shape[order[-1]]
    pixels = math.prod(shape[axis] for axis in order[1:-1])
    if layer.kind == "concat":
        buffer, offset = places["y"]
        for place, given in operands.values():
            _require(all(given[axis] == shape[axis] for axis in order[:-1]))
            depth = given[order[-1]]
            step = plain_step("map", batch, pixels, depth, depth) | places
            yield step | {"x": place, "y": (buffer, offset), "y_stride": channels}
            offset += depth
        return
    if layer.kind in ("attention", "copy"):
        yield (
            _attention_step(term, operands)
            if term.op == "Attention"
            else _slice_step(term, order, *operands["x"])
        ) | places
        return
    x = operands["x"][1]
    step = plain_step(layer.kind, batch, pixels, x[order[-1]], channels) | places
    step |= {name: place for name, (place, _) in operands.items()}
    step |= {"low": layer.low, "high": layer.high, "curve": layer.curve}
    if term.op in WINDOWED:
        step["rows"], step["columns"] = _axes(term, x)
    if term.op == "ReduceMean":
        step["columns"] = _Axis(math.prod(x[axis] for axis in order[1:-1]), 1)
    if layer.kind == "norm":
        step["epsilon"] = term.attrs["epsilon"]
    if layer.kind in ("product", "winograd"):
        _require(step["depth"] == term.inputs[1].shape[term.op == "Conv"])
    if "addend" in operands:
        _require(operands["addend"][1] == shape)
    if "factor" in operands:
        given = operands["factor"][1]
        is_whole = given == shape
        _require(
            is_whole
            or (given[order[0]], math.prod(given), given[order[-1]]) == (batch, batch * channels, channels)
        )
        step["factor_strides"] = (pixels * channels, 0, channels) if is_whole else (channels, 0, 0)
    yield step


def _slice_step(term: Term, order: Order, place: Place, shape: Shape) -> Step:
    axis, taken = _window(term, shape)
    stored, position = [shape[i] for i in order], order.index(axis)
    outer, inner = math.prod(stored[:position]), math.prod(stored[position + 1 :])
    step = plain_step("copy", 1, outer, shape[axis] * inner, len(taken) * inner)
    return step | {"x": (place[0], place[1] + taken.start * inner)}


def _attention_step(term: Term, operands: Mapping[str, tuple[Place, Shape]]) -> Step:
    shapes = {name: shape for name, (_, shape) in operands.items()}
    (batch, queries, heads, depth), (_, keys, _, channels) = shapes["x"], shapes["values"]
    _require(shapes["keys"] == (batch, keys, heads, depth) and shapes["values"][::2] == (batch, heads))
    step = plain_step("attention", batch, queries, depth, channels)
    step |= {name: place for name, (place, _) in operands.items()}
    step |= {"rows": _Axis(heads, heads), "columns": _Axis(keys, queries), "scale": term.attrs["scale"]}
    if term.attrs["hidden"] is not None:
        step["hidden"] = term.attrs["hidden"]
    for name in term.attrs["masks"]:
        mask = shapes[name]
        _require(
            mask[3] == keys and all(size in (1, full) for size, full in zip(mask, (batch, heads, queries)))
        )
        step[f"{name}_strides"] = [math.prod(mask[axis + 1 :]) * (mask[axis] > 1) for axis in range(3)]
    return step

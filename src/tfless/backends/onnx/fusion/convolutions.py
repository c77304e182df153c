"""Folding padding, scales and shifts into convolutions and products, and simplifying activations."""

from __future__ import annotations

import numpy as np

from tfless.backends.onnx.fusion.driver import Rules, along, either_way, factors, scalar
from tfless.backends.onnx.terms import Term, constant, elementwise, matmul
from tfless.ir.dtypes import FLOAT32, Array


def _spatial_pads(term: Term) -> list[int] | None:
    """The sum of a windowed op's own padding and that of zeros just before it."""
    pad = term.inputs[0]
    if pad.op != "Pad" or pad.attrs.get("mode") != "constant" or scalar(pad.inputs[2]) != 0:
        return None
    pads = pad.inputs[1].value.reshape(2, -1)
    if "pads" not in term.attrs or pads[:, :2].any():
        return None
    return (pads[:, 2:].ravel() + term.attrs["pads"]).tolist()


def _padded_by(term: Term, pads: list[int]) -> Term:
    inputs = [term.inputs[0].inputs[0], *term.inputs[1:]]
    return Term(term.op, inputs, term.dtype, term.shape, **term.attrs | {"pads": pads})


def pad_into_convolution(term: Term) -> Term | None:
    pads = _spatial_pads(term)
    return None if pads is None else _padded_by(term, pads)


def pad_into_max_pool(term: Term) -> Term | None:
    """A pool ignores its own padding, which is as good as zeros only where nothing is negative."""
    pads = _spatial_pads(term)
    if pads is None or any(pad >= size for pad, size in zip(pads, term.attrs["kernel_shape"] * 2)):
        return None
    source = term.inputs[0].inputs[0]
    is_rectified = source.op == "Relu" or (source.op == "Clip" and source.inputs[1].value >= 0)
    return _padded_by(term, pads) if is_rectified else None


def _has_own_weights(x: Term) -> bool:
    return x.op == "Conv" and x.uses <= 1 and all(term.value is not None for term in x.inputs[2:])


def _is_fixed(weights: Term) -> bool:
    return weights.value is not None or (weights.op == "Mul" and all(map(_is_fixed, weights.inputs)))


def _scaled(weights: Term, scale: Array) -> Term:
    """Left for ONNX Runtime to fold, which frees the product once it has rearranged it."""
    return Term("Mul", [weights, constant(scale)], weights.dtype, weights.shape)


def _bias(conv: Term) -> Array:
    return conv.inputs[2].value if len(conv.inputs) > 2 else np.zeros(conv.inputs[1].shape[0], conv.dtype)


def scale_into_weights(term: Term) -> Term | None:
    for x, factor in either_way(term, "Mul"):
        if _has_own_weights(x) and _is_fixed(x.inputs[1]) and (scale := along(factor, x, 1)) is not None:
            weights = _scaled(x.inputs[1], scale.reshape(-1, *[1] * (x.rank - 1)))
            inputs = [x.inputs[0], weights, constant(_bias(x) * scale)]
            return Term("Conv", inputs, x.dtype, x.shape, **x.attrs)
        if x.uses > 1 or x.rank == 0 or (scale := along(factor, x, -1)) is None:
            continue
        for product, bias in [(x, None), *either_way(x, "Add")]:
            is_layer = product.op == "MatMul" and product.uses <= 1 and product.inputs[1].value is not None
            if is_layer and product.shape == x.shape and (bias is None or bias.value is not None):
                scaled = matmul(product.inputs[0], constant(product.inputs[1].value * scale))
                return scaled if bias is None else scaled + constant(bias.value * scale)
    return None


def shift_into_bias(term: Term) -> Term | None:
    pairs = either_way(term, "Add") if term.op == "Add" else [(term.inputs[0], term.inputs[1])]
    sign = 1 if term.op == "Add" else -1
    for x, offset in pairs:
        if _has_own_weights(x) and (shift := along(offset, x, 1)) is not None:
            return Term(
                "Conv", [*x.inputs[:2], constant(_bias(x) + sign * shift)], x.dtype, x.shape, **x.attrs
            )
        if x.uses > 1 or x.rank == 0 or (shift := along(offset, x, -1)) is None:
            continue
        for product, bias in either_way(x, "Add"):
            if product.op == "MatMul" and bias.value is not None:
                return product + constant(bias.value + sign * shift)
    return None


def bounds_as_clip(term: Term) -> Term | None:
    """ONNX Runtime fuses Relu and Clip into a convolution, but not Max and Min."""
    for x, bound in either_way(term, term.op):
        if term.op == "Max" and scalar(bound) == 0:
            return Term("Relu", [x], x.dtype, x.shape)
        if term.op == "Min" and x.op == "Relu" and (scalar(bound) or 0) > 0:
            return Term("Clip", [x.inputs[0], constant(0, x.dtype), bound], x.dtype, x.shape)
    return None


def selected_relu(term: Term) -> Term | None:
    """where(x > 0, x, slope * x). ONNX Runtime's Where branches on every element."""
    test, x, rest = term.inputs
    if test.op == "Greater" and test.inputs[0] is x and scalar(test.inputs[1]) == 0 and x.dtype == FLOAT32:
        for same, slope in either_way(rest, "Mul"):
            if same is x and slope.value is not None and np.isfinite(slope.value).all():
                return elementwise("PRelu", x, slope)
    return None


def _negative_part(term: Term) -> tuple[float, Term] | None:
    """A term as a multiple of min(x, 0)."""
    if term.op == "Sub" and term.inputs[1].op == "Abs" and term.inputs[1].inputs[0] is term.inputs[0]:
        return 2.0, term.inputs[0]
    if term.op == "Relu" and term.inputs[0].op == "Neg":
        return -1.0, term.inputs[0].inputs[0]
    return None


def parametric_relu(term: Term) -> Term | None:
    """relu(x) + slope * min(x, 0), spelt in more passes than that."""
    for positive, rest in either_way(term, "Add"):
        number, found = factors(rest) if positive.op == "Relu" else (0.0, [])
        for slope, negative in (found, found[::-1]) if len(found) == 2 else ():
            part = _negative_part(negative)
            if part and slope.value is not None and part[1] is positive.inputs[0]:
                return elementwise("PRelu", part[1], slope * (number * part[0]))
    return None


def swish(term: Term) -> Term | None:
    gated = (x for x, gate in either_way(term, "Mul") if gate.op == "Sigmoid" and gate.inputs[0] is x)
    return next((elementwise("Swish", x) for x in gated), None)


RULES: Rules = {
    "Conv": [pad_into_convolution],
    "MaxPool": [pad_into_max_pool],
    "Mul": [scale_into_weights, swish],
    "Add": [shift_into_bias, parametric_relu],
    "Sub": [shift_into_bias],
    "Where": [selected_relu],
    "Max": [bounds_as_clip],
    "Min": [bounds_as_clip],
}

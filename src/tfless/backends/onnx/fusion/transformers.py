"""Layer norm and GELU, recognised from their pieces."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from tfless.backends.onnx.fusion.driver import Rules, along, either_way, factors, is_near, scalar
from tfless.backends.onnx.terms import Term, constant, elementwise, matmul, reshape
from tfless.ir.dtypes import FLOAT32


def _is_multiple(term: Term, coefficient: float, *of: Term) -> bool:
    number, found = factors(term)
    return is_near(number, coefficient) and found == list(of)


def _is_cubic(term: Term, x: Term) -> bool:
    """Whether `term` is sqrt(2 / pi) * (x + 0.044715 * x ** 3)."""
    number, found = factors(term)
    if not is_near(number, math.sqrt(2 / math.pi)) or len(found) != 1:
        return False
    for linear, cubic in either_way(found[0], "Add"):
        number, powers = factors(cubic)
        is_power = len(powers) == 1 and powers[0].op == "Pow" and powers[0].inputs[0] is x
        is_cube = is_near(powers[0].inputs[1], 3) if is_power else powers == [x] * 3
        if linear is x and is_cube and is_near(number, 0.044715):
            return True
    return False


def gelu(term: Term) -> Term | None:
    """Half of x, times twice the normal distribution function of x or its approximation by tanh."""
    number, found = factors(term)
    if term.dtype != FLOAT32 or not is_near(number, 0.5) or len(found) != 2:
        return None
    for x, gate in (found, found[::-1]):
        if gate.op == "Erfc" and _is_multiple(gate.inputs[0], -math.sqrt(0.5), x):
            return elementwise("Gelu", x)
        for curve, one in either_way(gate, "Add"):
            if is_near(one, 1) and curve.op == "Erf" and _is_multiple(curve.inputs[0], math.sqrt(0.5), x):
                return elementwise("Gelu", x)
            if is_near(one, 1) and curve.op == "Tanh" and _is_cubic(curve.inputs[0], x):
                return elementwise("Gelu", x, approximate="tanh")
    return None


def _averaged(term: Term) -> tuple[Term, int] | None:
    """What `term` is the mean of, over all axes from which one on. Axes of size 1 do not count."""
    if term.op == "GlobalAveragePool":
        return term.inputs[0], 2
    if term.op != "ReduceMean":
        return None
    x, axes = term.inputs[0], term.inputs[1].value.tolist()
    first = next((axis for axis in axes if x.shape[axis] != 1), axes[-1])
    return (x, first) if all(axis in axes or x.shape[axis] == 1 for axis in range(first, x.rank)) else None


def _is_mean(term: Term, x: Term, axis: int) -> bool:
    return _averaged(term) == (x, axis)


def _centred(term: Term) -> tuple[Term, int] | None:
    found = _averaged(term.inputs[1]) if term.op == "Sub" else None
    return found if found and found[0] is term.inputs[0] else None


def _squared(term: Term) -> Term | None:
    is_product = term.op == "Mul" and term.inputs[0] is term.inputs[1]
    return term.inputs[0] if is_product or (term.op == "Pow" and scalar(term.inputs[1]) == 2) else None


def _variance(term: Term) -> tuple[Term, int] | None:
    """Either the mean square of x - mean, or a mean square less the square of the mean."""
    if term.op == "Relu" or (term.op == "Max" and scalar(term.inputs[1]) == 0):
        term = term.inputs[0]
    found = _averaged(term.inputs[0] if term.op == "Sub" else term)
    if found is None or (x := _squared(found[0])) is None:
        return None
    centred = _centred(x)
    if term.op == "Sub" and not ((mean := _squared(term.inputs[1])) and _is_mean(mean, x, found[1])):
        return None
    if centred and centred[1] == found[1]:
        return centred
    return (x, found[1]) if term.op == "Sub" else None


def _deviation(term: Term) -> tuple[Term, int, float] | None:
    """For sqrt(variance(x) + epsilon): x, the first axis and epsilon."""
    for variance, epsilon in either_way(term.inputs[0], "Add") if term.op == "Sqrt" else ():
        if (
            term.dtype == FLOAT32
            and (number := scalar(epsilon)) is not None
            and (found := _variance(variance))
        ):
            return *found, number
    return None


def _layer_norm(
    x: Term, axis: int, epsilon: float, gamma: Term | None = None, beta: Term | None = None
) -> Term | None:
    if None in (shape := x.shape[axis:]):
        return None
    weights = [constant(np.full(shape, value, x.dtype)) for value in (1, 0)]
    norm = Term("LayerNormalization", [x, *weights], x.dtype, x.shape, axis=axis, epsilon=epsilon)
    for op, operand in (("Mul", gamma), ("Add", beta)):
        if operand is not None:
            norm = elementwise(op, norm, operand)
            norm = affine_into_layer_norm(norm) or norm
    return norm


def _gains(k: Term) -> Iterator[tuple[tuple[Term, int, float], Term | None]]:
    """The ways to read k as gamma / deviation, where gamma may be absent."""
    for inverse, gamma in [(k, None), *either_way(k, "Mul")]:
        if inverse.op == "Reciprocal" and (found := _deviation(inverse.inputs[0])):
            yield found, gamma


def centre_then_divide(term: Term) -> Term | None:
    """(x - mean) / deviation."""
    found = _deviation(term.inputs[1])
    return _layer_norm(*found) if found and _centred(term.inputs[0]) == found[:2] else None


def centre_then_scale(term: Term) -> Term | None:
    """(x - mean) * k."""
    for centred, k in either_way(term, "Mul"):
        for found, gamma in _gains(k):
            if _centred(centred) == found[:2]:
                return _layer_norm(*found, gamma)
    return None


def scale_then_shift(term: Term) -> Term | None:
    """x * k + (beta - mean * k)."""
    for scaled, shift in either_way(term, "Add"):
        options = [(shift, None, -1), *((a, b, -1) for a, b in either_way(shift, "Add"))]
        if shift.op == "Sub":
            options = [(shift.inputs[1], shift.inputs[0], 1)]
        for x, k in either_way(scaled, "Mul"):
            for found, gamma in _gains(k):
                if gamma is not None and (gamma.value is None or not np.isfinite(gamma.value).all()):
                    continue  # An infinite gain makes NaN here, and an infinity in the fused form.
                for product, beta, sign in options:
                    if found[0] is x and _is_mean_times(product, k, sign, x, found[1]):
                        return _layer_norm(*found, gamma, beta)
    return None


def _is_mean_times(term: Term, k: Term, sign: int, x: Term, axis: int) -> bool:
    for mean, other in either_way(term, "Mul"):
        number, found = factors(mean)
        if other is k and number == sign and len(found) == 1 and _is_mean(found[0], x, axis):
            return True
    return False


def affine_into_layer_norm(term: Term) -> Term | None:
    for norm, operand in either_way(term, term.op):
        if norm.op != "LayerNormalization" or norm.uses > 1 or norm.attrs["axis"] != norm.rank - 1:
            continue
        if (vector := along(operand, norm, -1)) is not None:
            gamma, beta = (weights.value for weights in norm.inputs[1:])
            pair = (gamma * vector, beta * vector) if term.op == "Mul" else (gamma, beta + vector)
            return Term(norm.op, [norm.inputs[0], *map(constant, pair)], norm.dtype, norm.shape, **norm.attrs)
    return None


def affine_around_layer_norm(term: Term) -> Term | None:
    """Keras 2 normalises a reshaped tensor, with weights of one and zero for each row."""
    for norm, operand in either_way(term, term.op):
        is_neutral = operand.value is not None and (operand.value == (term.op == "Mul")).all()
        if norm.op == "LayerNormalization" and is_neutral and norm.shape == term.shape:
            return norm
    return None


def layer_norm_between_reshapes(term: Term) -> Term | None:
    norm = term.inputs[0]
    if norm.op != "LayerNormalization" or norm.uses > 1 or None in norm.shape + term.shape or not term.rank:
        return None
    x, gamma, beta = norm.inputs
    if x.op != "Reshape" or gamma.count != term.shape[-1]:
        return None
    inputs = [reshape(x, term.shape), reshape(gamma, [-1]), reshape(beta, [-1])]
    return Term(norm.op, inputs, term.dtype, term.shape, axis=term.rank - 1, epsilon=norm.attrs["epsilon"])


def product_between_reshapes(term: Term) -> Term | None:
    """A dense layer on flattened tokens."""
    product = term.inputs[0]
    if product.op != "MatMul" or product.rank != 2 or product.uses > 1 or product.inputs[0].op != "Reshape":
        return None
    x, weights = product.inputs[0].inputs[0], product.inputs[1]
    fits = x.shape[-1:] == weights.shape[:1] and term.shape == (*x.shape[:-1], weights.shape[1])
    return matmul(x, weights) if fits and x.rank > 1 and None not in x.shape + term.shape else None


RULES: Rules = {
    "Mul": [gelu, centre_then_scale, affine_into_layer_norm, affine_around_layer_norm],
    "Div": [gelu, centre_then_divide],
    "Add": [scale_then_shift, affine_into_layer_norm, affine_around_layer_norm],
    "Reshape": [layer_norm_between_reshapes, product_between_reshapes],
}

"""Layers that merge a list of inputs, and the masks that they give."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from string import ascii_letters

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import BOOL, is_float
from tfless.keras.activations import keep_where
from tfless.keras.config import Config
from tfless.keras.layers.normalization import unit_length
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, mask_of, rank_of, with_mask
from tfless.keras.weights import Weights
from tfless.keras.windows import per_axis

_OPS = {
    "Add": "AddV2",
    "Average": "AddV2",
    "Maximum": "Maximum",
    "Minimum": "Minimum",
    "Multiply": "Mul",
    "Subtract": "Sub",
}
_EITHER_MASK_SINCE = (3, 5)
"""From this version on, a merged step counts if it does in any input. Before, it had to in all."""


@layer(*_OPS)
def merge(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Operand:
    op, inputs = _OPS[config.class_name], _in_one_dtype(scope, inputs)
    masks = [mask for mask in map(mask_of, inputs) if mask is not None]
    is_recent = config.version >= _EITHER_MASK_SINCE
    if is_recent and masks and op in ("Mul", "Maximum", "Minimum"):
        return _merge_unmasked_steps(scope, op, inputs)
    rank = max(map(rank_of, inputs))
    y = reduce(partial(build, scope, op), [_with_rank(scope, x, rank) for x in inputs])
    if config.class_name == "Average":
        y = y / len(inputs)
    if not masks or (is_recent and len(masks) < len(inputs)):
        return with_mask(y, None)
    return with_mask(y, reduce(partial(build, scope, "LogicalOr" if is_recent else "LogicalAnd"), masks))


def _merge_unmasked_steps(scope: Scope, op: str, inputs: Sequence[Operand]) -> Operand:
    """At a step that an input masks, the other inputs alone give the result."""
    rank = max(map(rank_of, inputs))
    y, mask = _with_rank(scope, inputs[0], rank), mask_of(inputs[0])
    for other in inputs[1:]:
        x, other_mask = _with_rank(scope, other, rank), mask_of(other)
        if other_mask is not None:
            x = build(scope, "SelectV2", other_mask[..., None], x, 1 if op == "Mul" else y)
        if mask is not None:
            y = build(scope, "SelectV2", mask[..., None], y, 1 if op == "Mul" else x)
        y = build(scope, op, y, x)
        mask = None if mask is None or other_mask is None else mask | other_mask
    if op == "Mul" and mask is not None:
        y = keep_where(scope, mask[..., None], y)
    return with_mask(y, mask)


@layer("Concatenate", keys="axis")
def concatenate(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Operand:
    inputs = _in_one_dtype(scope, inputs)
    if len(inputs) == 1:
        return inputs[0]
    axis = config.get("axis", -1)
    y = build(scope, "ConcatV2", inputs, axis)
    if all(mask_of(x) is None for x in inputs):
        return y
    masks = build(scope, "ConcatV2", [_full_mask(scope, x) for x in inputs], axis)
    return with_mask(y, build(scope, "Any" if config.version >= _EITHER_MASK_SINCE else "All", masks, -1))


def _full_mask(scope: Scope, x: Operand) -> Operand:
    """A mask of the rank of `x`, with one value on the last axis."""
    if (mask := mask_of(x)) is None:
        return build(scope, "Fill", build(scope, "Shape", x[..., :1]), True)
    return mask[..., None] if rank_of(mask) < rank_of(x) else cast(scope, mask, BOOL)


@layer("Dot", keys="axes normalize")
def dot(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Operand:
    left, right = _in_one_dtype(scope, inputs)
    axes = [axis % rank_of(x) for axis, x in zip(per_axis(config["axes"], 2), inputs)]
    if config.get("normalize"):
        floor = 1e-14 if config.is_keras3 else 1e-12
        left, right = (unit_length(scope, x, axis, floor) for x, axis in zip((left, right), axes))
    letters = iter(ascii_letters[2:])
    # "a" is the batch, and "b" the axis that is summed.
    terms = [
        "a" + "".join("b" if axis == summed else next(letters) for axis in range(1, rank_of(x)))
        for x, summed in zip(inputs, axes)
    ]
    result = "a" + "".join(term[1:] for term in terms).replace("b", "")
    y = build(scope, "Einsum", [left, right], equation=f"{terms[0]},{terms[1]}->{result}")
    return y[:, None] if result == "a" else y


def _in_one_dtype(scope: Scope, inputs: Sequence[Operand]) -> list[Operand]:
    """Keras 3 promotes integers to the dtype of the floats or wider integers beside them."""
    inputs = flatten(inputs)
    dtype = max((x.dtype for x in inputs), key=lambda dtype: (is_float(dtype), dtype != BOOL, dtype.itemsize))
    return [cast(scope, x, dtype) for x in inputs]


def _with_rank(scope: Scope, x: Operand, rank: int) -> Operand:
    """Keras broadcasts by adding axes after the batch."""
    while rank_of(x) < rank:
        x = build(scope, "ExpandDims", x, 1)
    return x


@layer("CustomScaleLayer", keys="scale")
def scaled_sum(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Operand:
    shortcut, residual = inputs
    return shortcut + residual * config["scale"]

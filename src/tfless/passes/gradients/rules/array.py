"""Gradients of the ops that pass a tensor on, or rearrange it in a fixed way."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from tfless.ir.dtypes import INT32
from tfless.passes.gradients.rules.broadcasting import unbroadcast
from tfless.passes.gradients.shares import Gradient, Rows, dense
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import (
    Term,
    apply,
    apply_all,
    attrs_for,
    count_up,
    or_zeros,
    rank_of,
    shape_of,
)


@gradient(
    "Identity", "RefIdentity", "Snapshot", "DeepCopy", "PlaceholderWithDefault", "EnsureShape",
    "ReadVariableOp", "Enter", "RefEnter", sparse=True,
)  # fmt: skip
def identity(dy: Gradient, x: Term) -> Gradient:
    return dy


@gradient("IdentityN", all_outputs=True, sparse=True)
def identities(gradients: list[Gradient | None], inputs: list[Term]) -> list[Gradient | None]:
    return gradients


@gradient("Switch", "RefSwitch", all_outputs=True, sparse=True)
def switch(gradients: list[Gradient | None], data: Term, predicate: Term) -> Gradient:
    """The gradient of the side that was not taken is zero."""
    a, b = gradients
    if a is None or b is None:
        return a or b or dense(None, data)
    if isinstance(a, Rows) and isinstance(b, Rows):
        return Rows(*(apply("ConcatV2", parts, 0) for parts in zip(a, b)))
    return apply("AddN", [dense(a, data), dense(b, data)])


@gradient("CheckNumerics")
def check_numerics(dy: Term, x: Term, *, message: str) -> Term:
    return dy("CheckNumerics", message=f"the gradient is not finite: {message}")


@gradient("Print")
def printing(dy: Term, x: Term, data: list[Term]) -> list[Term | None]:
    return [dy, *[None] * len(data)]


@gradient("Reshape", "ExpandDims", "Squeeze")
def reshape(dy: Term, x: Term, *rest: Term) -> Term:
    return dy.reshape(shape_of(x))


@gradient("Transpose")
def transpose(dy: Term, x: Term, order: Term) -> Term:
    if (known := order.integers) is None:
        return dy("Transpose", (order.cast(INT32) % order("Size"))("InvertPermutation"))
    return dy("Transpose", np.argsort([axis % len(known) for axis in known]))


@gradient("ConjugateTranspose")
def conjugate_transpose(dy: Term, x: Term, order: Term) -> Term:
    return transpose(dy, x, order).conj()


@gradient("Fill")
def filling(dy: Term, shape: Term, value: Term) -> tuple[None, Term]:
    return None, dy.sum()


@gradient("BroadcastTo")
def broadcast_to(dy: Term, x: Term, shape: Term, *, y: Term) -> Term:
    return unbroadcast(dy, x, y)


@gradient("Tile")
def tile(dy: Term, x: Term, multiples: Term) -> Term:
    interleaved = apply("Pack", [multiples.cast(INT32), shape_of(x)], axis=1).reshape([-1])
    return dy.reshape(interleaved).sum(count_up(rank_of(x)) * 2)


@gradient("Pack")
def pack(dy: Term, parts: list[Term], *, axis: int) -> list[Term]:
    return apply_all("Unpack", dy, num=len(parts), axis=axis)


@gradient("Unpack", all_outputs=True)
def unpack(gradients: list[Term | None], x: Term, *, axis: int, outputs: list[Term]) -> Term:
    return apply("Pack", or_zeros(gradients, outputs), axis=axis)


@gradient("ConcatV2")
def concat(dy: Term, parts: list[Term], axis: Term) -> list[Term]:
    axis = axis.cast(INT32)
    sizes = [shape_of(part)[axis] for part in parts]
    return apply_all("SplitV", dy, sizes, axis, num_split=len(parts))


@gradient("Concat")
def old_concat(dy: Term, axis: Term, parts: list[Term]) -> list[Term | None]:
    return [None, *concat(dy, parts, axis)]


def _rejoined(gradients: list[Term | None], parts: list[Term], axis: Term) -> Term:
    return (
        apply("ConcatV2", or_zeros(gradients, parts), axis)
        if len(parts) > 1
        else dense(gradients[0], parts[0])
    )


gradient("Split", all_outputs=True)(lambda dy, axis, x, *, outputs: (None, _rejoined(dy, outputs, axis)))
gradient("SplitV", all_outputs=True)(lambda dy, x, sizes, axis, *, outputs: _rejoined(dy, outputs, axis))


@gradient("Slice")
def slicing(dy: Term, x: Term, begin: Term, size: Term, *, y: Term) -> Term:
    before = begin.cast(INT32)
    return dy("Pad", apply("Pack", [before, shape_of(x) - shape_of(y) - before], axis=1))


@gradient("StridedSlice")
def strided_slice(dy: Term, x: Term, begin: Term, *bounds: Term, attrs: Mapping[str, Any]) -> Term:
    shape = shape_of(x, begin.dtype)
    return shape("StridedSliceGrad", begin, *bounds, dy, **attrs_for("StridedSliceGrad", attrs))


@gradient("StridedSliceGrad")
def strided_slice_grad(dz: Term, shape: Term, *inputs: Term, attrs: Mapping[str, Any]) -> list[Term | None]:
    return [None, None, None, None, dz("StridedSlice", *inputs[:3], **attrs_for("StridedSlice", attrs))]


@gradient("Pad")
def pad(dy: Term, x: Term, margins: Term) -> Term:
    return dy("Slice", margins[:, 0], shape_of(x, margins.dtype))


@gradient("PadV2")
def pad_with_value(dy: Term, x: Term, margins: Term, value: Term) -> tuple[Term, None, Term]:
    dx = pad(dy, x, margins)
    return dx, None, (dy - dx("Pad", margins)).sum()


_TRANSPOSES = {
    "ReverseV2": "ReverseV2",
    "Reverse": "Reverse",
    "ReverseSequence": "ReverseSequence",
    "MatrixBandPart": "MatrixBandPart",
    "MirrorPad": "MirrorPadGrad",
    "MirrorPadGrad": "MirrorPad",
    "SpaceToDepth": "DepthToSpace",
    "DepthToSpace": "SpaceToDepth",
    "SpaceToBatch": "BatchToSpace",
    "BatchToSpace": "SpaceToBatch",
    "SpaceToBatchND": "BatchToSpaceND",
    "BatchToSpaceND": "SpaceToBatchND",
    "Diag": "DiagPart",
    "DiagPart": "Diag",
}
"""Linear ops whose gradient is another op, with the same other inputs and attributes."""


def _by_transpose(op: str) -> Any:
    return lambda dy, x, *others, attrs: dy(op, *others, **attrs_for(op, attrs))


for _op, _transpose in _TRANSPOSES.items():
    gradient(_op)(_by_transpose(_transpose))


@gradient("Roll")
def roll(dy: Term, x: Term, shift: Term, axis: Term) -> Term:
    return dy("Roll", -shift, axis)

"""Rewrite rules of the array ops. Inference has already refused whatever the facts prove wrong."""

from __future__ import annotations

from operator import itemgetter, methodcaller

import numpy as np

from tfless.errors import OpError
from tfless.ir.blocks import constant
from tfless.ir.dtypes import Array, is_opaque
from tfless.ir.facts import is_static
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import define_op
from tfless.kernels.array.slicing import Index, SliceMasks, strided_index
from tfless.kernels.array.values import new_axis
from tfless.kernels.registry import kernel_factory
from tfless.passes.rewriting import Emit, late_rule, rule
from tfless.passes.rules.digests import Unary, digest

define_op("_ConcatV2", ["values: N * T"], ["y: T"], {"N": "int", "T": "type", "axis": "int"})
kernel_factory("_ConcatV2")(lambda *, axis: lambda values: np.concatenate(values, axis))


def _constant_vector(value: Value) -> list[int] | None:
    return None if value.constant is None or value.constant.ndim != 1 else value.constant.tolist()


def _permutation(value: Value, x: Value) -> list[int] | None:
    """A constant that is sure to be a permutation of the axes of `x`."""
    order, rank = _constant_vector(value), x.fact.rank
    return order if order is not None and rank is not None and sorted(order) == list(range(rank)) else None


def _is_shape_of(shape: Value, x: Value) -> bool:
    if shape.node.op == "Shape":
        return shape.node.inputs[0] == x
    return x.fact.shape is not None and _constant_vector(shape) == list(x.fact.shape)


@rule("Cast")
def drop_idle_cast(emit: Emit, node: Node) -> Value | None:
    (x,) = node.inputs
    return x if x.dtype == node.attrs["DstT"] else None


@rule("Reshape", "BroadcastTo")
def drop_change_to_own_shape(emit: Emit, node: Node) -> Value | None:
    x, shape = node.inputs
    return x if _is_shape_of(shape, x) else None


@rule("Reshape")
def drop_reshape_with_free_size(emit: Emit, node: Node) -> Value | None:
    """The one size that is -1 can only be the input's own."""
    x, shape = node.inputs
    wanted = _constant_vector(shape)
    if wanted is None or x.fact.shape is None or len(wanted) != x.fact.rank or wanted.count(-1) != 1:
        return None
    return x if all(size == -1 or size == own != 0 for size, own in zip(wanted, x.fact.shape)) else None


def _surely_reshapes(node: Node) -> bool:
    """Whether the node only gives its first input another shape, and cannot fail."""
    if node.op not in ("Reshape", "ExpandDims", "Squeeze") or node.facts[0].shape is None:
        return False
    if any(value.constant is None for value in node.inputs[1:]):
        return False
    if node.op == "Reshape":
        sizes = _constant_vector(node.inputs[1])
        return sizes == [-1] or (sizes is not None and is_static(node.inputs[0].fact.shape))
    return node.op == "ExpandDims" or is_static(node.inputs[0].fact.shape)


@rule("Reshape")
def merge_reshapes(emit: Emit, node: Node) -> list[Value] | None:
    x, shape = node.inputs
    # Beside a zero, what -1 means depends on the input's sizes and not only on their product.
    sizes = _constant_vector(shape)
    if sizes is None or 0 in sizes or not _surely_reshapes(x.node):
        return None
    return emit("Reshape", x.node.inputs[0], shape)


@rule("Transpose")
def drop_idle_transpose(emit: Emit, node: Node) -> Value | None:
    x, perm = node.inputs
    order = _permutation(perm, x)
    return x if order is not None and order == sorted(order) else None


@rule("Transpose")
def merge_transposes(emit: Emit, node: Node) -> list[Value] | None:
    middle, outer = node.inputs
    if middle.node.op != "Transpose":
        return None
    x, inner = middle.node.inputs
    if _permutation(inner, x) is None or _permutation(outer, middle) is None:
        return None
    return emit("Transpose", x, constant(inner.constant[outer.constant]))


@rule("Tile")
def drop_single_tile(emit: Emit, node: Node) -> Value | None:
    x, multiples = node.inputs
    return x if x.fact.rank is not None and _constant_vector(multiples) == [1] * x.fact.rank else None


@rule("Pad")
def drop_empty_padding(emit: Emit, node: Node) -> Value | None:
    x, paddings = node.inputs
    margins = paddings.constant
    return x if margins is not None and margins.shape == (x.fact.rank, 2) and not margins.any() else None


@rule("Slice")
def drop_whole_slice(emit: Emit, node: Node) -> Value | None:
    x, begin, size = node.inputs
    shape, counts = x.fact.shape, _constant_vector(size)
    if shape is None or counts is None or _constant_vector(begin) != [0] * len(shape):
        return None
    return x if all(count in (-1, own) for count, own in zip(counts, shape, strict=True)) else None


def _constant_index(node: Node, *bounds: Array) -> Index | None:
    try:
        return strided_index(bounds[0], bounds[1], bounds[2], SliceMasks.of(node.attrs))
    except OpError:
        return None  # The kernel will report it, if the node ever runs.


@rule("StridedSlice")
def drop_whole_strided_slice(emit: Emit, node: Node) -> Value | None:
    x, *bounds = node.inputs
    if x.fact.shape is None or any(value.constant is None for value in bounds):
        return None
    index = _constant_index(node, *(value.constant for value in bounds))
    whole = (..., slice(None, None, 1), slice(0, None, 1))
    return x if index is not None and all(item in whole for item in index) else None


@digest("StridedSlice")
def bind_index(node: Node, *bounds: Array) -> Unary | None:
    index = _constant_index(node, *bounds)
    return None if index is None else itemgetter(index[0] if len(index) == 1 else index)


@digest("ExpandDims")
def bind_new_axis(node: Node, dim: Array) -> Unary | None:
    return itemgetter(new_axis(dim.item())) if dim.size == 1 else None


@digest("Squeeze")
def bind_squeezed_axes(node: Node) -> Unary | None:
    axes = node.attrs["squeeze_dims"]
    return methodcaller("squeeze", tuple(axes)) if len(axes) == 1 else None


@digest("Reshape")
def bind_shape(node: Node, shape: Array) -> Unary | None:
    if shape.ndim != 1 or ((shape < -1) | (shape == 0)).any():
        return None
    return methodcaller("reshape", tuple(shape.tolist()))


@digest("Transpose")
def bind_permutation(node: Node, perm: Array) -> Unary | None:
    return methodcaller("transpose", tuple(perm.tolist())) if perm.ndim == 1 else None


@late_rule("ConcatV2")
def bind_joined_axis(emit: Emit, node: Node) -> list[Value] | None:
    *parts, axis = node.inputs
    rank, given = node.facts[0].rank, axis.constant
    if given is None or given.ndim or not rank or not -rank <= given < rank or is_opaque(parts[0].dtype):
        return None
    return emit("_ConcatV2", *parts, axis=given.item())

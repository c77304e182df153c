"""Rewrite rules for what TensorFlow's differentiation leaves in a graph."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from tfless.ir.dtypes import VARIANT, Array, DType
from tfless.ir.facts import Fact
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import define_op
from tfless.kernels.array.creation import zeros_like
from tfless.kernels.array.shaping import broadcast_gradient_args, reshape
from tfless.kernels.checks import vector
from tfless.kernels.math.binary import add_n
from tfless.kernels.math.reductions import REDUCERS
from tfless.kernels.math.sums import Axes
from tfless.kernels.registry import kernel, kernel_factory
from tfless.passes.inference import shape_rule
from tfless.passes.rewriting import Emit, rule
from tfless.passes.rules.matching import taking_over
from tfless.passes.shapes.array import shaping
from tfless.passes.shapes.math import all_alike

define_op(
    "_Unbroadcast", ["gradient: T", "own: Tshape", "other: Tshape"], ["y: T"], {"T": "type", "Tshape": "type"}
)
shape_rule("_Unbroadcast")(lambda gradient, own, other: shaping.reshape(Fact(gradient.dtype), own))


@rule("Reshape")
def fuse_sum_over_broadcast_axes(emit: Emit, node: Node) -> list[Value] | None:
    """The gradient of an operand that may have been broadcast, where the shapes are not known beforehand."""
    total, shape = node.inputs
    if total.node.op != "Sum" or total.dtype.kind != "f":
        return None
    gradient, axes = total.node.inputs
    if axes.node.op != "BroadcastGradientArgs" or axes.node.inputs[axes.port] != shape:
        return None
    return taking_over(emit("_Unbroadcast", gradient, shape, axes.node.inputs[1 - axes.port]), total, axes)


@lru_cache(256)
def _broadcast_axes(own: tuple[int, ...], other: tuple[int, ...]) -> Axes:
    return tuple(broadcast_gradient_args(np.array(own, np.int64), np.array(other, np.int64))[0].tolist())


@kernel_factory("_Unbroadcast")
def unbroadcast(*, T: DType) -> Callable[[Array, Array, Array], Array]:
    add_up = REDUCERS["Sum"](T, True)

    def run(gradient: Array, own: Array, other: Array) -> Array:
        sizes = tuple(vector(own, "a shape"))
        if axes := _broadcast_axes(sizes, tuple(vector(other, "a shape"))):
            gradient = add_up(gradient, axes)
        return gradient if gradient.shape == sizes else reshape(gradient, own)

    return run


# The gradient of a loop adds lists. Under names of their own, these ops can be lowered as those on lists are.
define_op("_AddVariants", ["input_handle: T", "other_handle: T"], ["sum: T"], {"T": "type"})
kernel("_AddVariants")(lambda first, second: add_n([first, second]))
shape_rule("_AddVariants")(all_alike)
define_op("_ZerosLikeVariant", ["input_handle: T"], ["zeros: T"], {"T": "type"})
kernel("_ZerosLikeVariant")(zeros_like)
shape_rule("_ZerosLikeVariant")(lambda x: x.shape)


@rule("AddN")
def name_sum_of_variants(emit: Emit, node: Node) -> list[Value] | None:
    is_pair = node.attrs["T"] == VARIANT and len(node.inputs) == 2
    return emit("_AddVariants", *node.inputs) if is_pair else None


@rule("ZerosLike")
def name_zeros_of_variant(emit: Emit, node: Node) -> list[Value] | None:
    return emit("_ZerosLikeVariant", *node.inputs) if node.attrs["T"] == VARIANT else None

"""Dilated convolutions, which TensorFlow writes as a plain one between SpaceToBatchND and its inverse."""

from __future__ import annotations

from math import prod

import numpy as np

from tfless.ir.blocks import constant
from tfless.ir.facts import is_static
from tfless.ir.graph import Node, Value
from tfless.passes.rewriting import Emit, rule

_LARGEST = 1 << 31
"""A block this large overflows the sizes in between, which is an error."""


@rule("BatchToSpaceND")
def dilate_convolution(emit: Emit, node: Node) -> Value | None:
    """A convolution along one axis also has an ExpandDims before it and a Squeeze after it."""
    squeeze = node.inputs[0].node if node.inputs[0].node.op == "Squeeze" else None
    conv = (squeeze or node).inputs[0].node
    if conv.op not in ("Conv2D", "DepthwiseConv2dNative") or not _is_plain(conv):
        return None
    expand = conv.inputs[0].node if squeeze else None
    if expand is not None and expand.op != "ExpandDims":
        return None
    spread = (expand or conv).inputs[0].node
    if spread.op != "SpaceToBatchND" or spread.inputs[1] != node.inputs[1]:
        return None
    x, blocks, paddings, crops = spread.inputs[0], *(v.constant for v in (*spread.inputs[1:], node.inputs[2]))
    # With these sizes known, inference has already checked that the blocks fit.
    shapes = x.fact.shape, node.facts[0].shape, conv.inputs[1].fact.shape
    if any(item is None for item in (blocks, paddings, crops, *shapes)) or not _all_sized(x, spread, conv):
        return None
    dilations = blocks.tolist()
    if prod(dilations) >= _LARGEST:
        return None
    if x.fact.rank != len(dilations) + 2 or (paddings < crops).any() or 0 in (node.facts[0].shape or ()):
        return None
    if expand is not None and squeeze is not None:
        axis = expand.inputs[1].constant
        if axis is None or x.fact.rank != 3 or axis.item() % 4 not in (1, 2):
            return None
        if [dim % 4 for dim in squeeze.attrs["squeeze_dims"]] != [axis.item() % 4]:
            return None
        dilations.insert(axis.item() % 4 - 1, 1)
    (x,) = emit("Pad", x, constant(np.pad(paddings - crops, [(1, 1), (0, 0)]).astype(np.int64)))
    if expand is not None:
        (x,) = emit("ExpandDims", x, expand.inputs[1])
    (x,) = emit(conv.op, x, conv.inputs[1], strides=[1] * 4, padding="VALID", dilations=[1, *dilations, 1])
    return x if squeeze is None else emit("Squeeze", x, squeeze_dims=squeeze.attrs["squeeze_dims"])[0]


def _is_plain(conv: Node) -> bool:
    steps = conv.attrs["strides"] + conv.attrs["dilations"]
    return steps == [1] * 8 and (conv.attrs["padding"], conv.attrs["data_format"]) == ("VALID", "NHWC")


def _all_sized(x: Value, *nodes: Node) -> bool:
    shapes = [x.fact.shape, *(node.facts[0].shape for node in nodes)]
    return all(shape is not None and is_static(shape[1:]) for shape in shapes)

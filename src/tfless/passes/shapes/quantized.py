"""Shape rules for quantised ops. Each gives codes, and then the two ends of their range."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.ir.facts import Fact, Shape
from tfless.kernels.checks import require
from tfless.passes.inference import shape_rule
from tfless.passes.shapes import image, math, nn
from tfless.passes.shapes.array import joining, shaping
from tfless.passes.shapes.array.dims import broadcast

Shapes = tuple[Shape, Shape, Shape]


def _with_range(found: Fact | Shape) -> Shapes:
    return found.shape if isinstance(found, Fact) else found, (), ()


@shape_rule("QuantizeV2")
def quantize(x: Fact, low: Fact, high: Fact, *, axis: int) -> Shapes:
    if axis == -1:
        return _with_range(x.shape)
    require(axis >= 0 and (x.shape is None or axis < len(x.shape)), f"the input has no axis {axis}")
    slices = (None if x.shape is None else x.shape[axis],)
    return x.shape, slices, slices


@shape_rule("Requantize", "QuantizeDownAndShrinkRange", "QuantizedRelu", "QuantizedRelu6")
def elementwise(x: Fact, *ranges: Fact) -> Shapes:
    return _with_range(x.shape)


@shape_rule("RequantizationRange")
def used_range(*inputs: Fact) -> tuple[Shape, Shape]:
    return (), ()


@shape_rule("QuantizedAdd", "QuantizedMul")
def binary(x: Fact, y: Fact, *ranges: Fact) -> Shapes:
    return _with_range(broadcast(x.shape, y.shape))


@shape_rule("QuantizedBiasAdd")
def bias_add(x: Fact, bias: Fact, *ranges: Fact) -> Shapes:
    return _with_range(nn.bias_add(x, bias))


@shape_rule("QuantizedMatMul")
def mat_mul(a: Fact, b: Fact, *ranges: Fact, transpose_a: bool, transpose_b: bool) -> Shapes:
    return _with_range(math.mat_mul(a, b, transpose_a=transpose_a, transpose_b=transpose_b))


@shape_rule("QuantizedConv2D")
def conv2d(
    x: Fact, weights: Fact, *ranges: Fact, strides: Sequence[int], padding: str, dilations: Sequence[int]
) -> Shapes:
    shape = nn.conv2d(x, weights, strides=strides, padding=padding, data_format="NHWC", dilations=dilations)
    return _with_range(shape)


@shape_rule("QuantizedMaxPool", "QuantizedAvgPool")
def pool(x: Fact, *ranges: Fact, ksize: Sequence[int], strides: Sequence[int], padding: str) -> Shapes:
    return _with_range(nn.pool2d(x, ksize=ksize, strides=strides, padding=padding))


@shape_rule("QuantizedConcat")
def concat(axis: Fact, parts: list[Fact], *ranges: list[Fact]) -> Shapes:
    return _with_range(joining.concat(parts, axis))


@shape_rule("QuantizedReshape")
def reshape(x: Fact, shape: Fact, *ranges: Fact) -> Shapes:
    return _with_range(shaping.reshape(x, shape))


@shape_rule("QuantizedResizeBilinear")
def resize(images: Fact, size: Fact, *ranges: Fact) -> Shapes:
    return _with_range(image.resize(images, size))

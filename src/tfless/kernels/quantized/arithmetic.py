"""Products, sums and activations of codes. Products are summed in float64, where they are exact."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.ir.dtypes import FLOAT64, INT64, Array, DType, storage_dtype
from tfless.kernels.checks import check_min_rank, check_rank, require
from tfless.kernels.nn.convolution import convolve
from tfless.kernels.nn.windows import Sliding
from tfless.kernels.quantized.codes import Coding, Quantized
from tfless.kernels.registry import kernel

_ADD_HEADROOM, _BIAS_HEADROOM = 1 << 14, 1 << 17
"""How many times as wide the range of a sum is as that of its terms."""


def _of_products(products: Array, a: Coding, b: Coding, dtype: DType) -> Quantized:
    integers, step = np.iinfo(storage_dtype(dtype)), a.step * b.step
    return Coding(storage_dtype(dtype), step * integers.min, step * integers.max).labelled(
        products.astype(INT64)
    )


def _of_sums(a: Coding, b: Coding, headroom: int, dtype: DType) -> Coding:
    reach = max(abs(end) for end in (a.low, a.high, b.low, b.high)) * headroom
    return Coding(storage_dtype(dtype), -reach, reach)


@kernel("QuantizedMatMul")
def mat_mul(
    a: Array, b: Array, *ranges: Array, transpose_a: bool, transpose_b: bool, Toutput: DType
) -> Quantized:
    of_a, of_b = Coding.proper(a.dtype, *ranges[:2]), Coding.proper(b.dtype, *ranges[2:])
    check_rank(a, 2, "a")
    check_rank(b, 2, "b")
    left = of_a.from_zero(a.T if transpose_a else a).astype(FLOAT64)
    right = of_b.from_zero(b.T if transpose_b else b).astype(FLOAT64)
    return _of_products(left @ right, of_a, of_b, Toutput)


@kernel("QuantizedConv2D")
def conv2d(
    x: Array,
    weights: Array,
    *ranges: Array,
    strides: Sequence[int],
    padding: str,
    dilations: Sequence[int],
    out_type: DType,
) -> Quantized:
    sliding = Sliding.of(4, strides, padding, dilations=dilations)
    require(len(set(sliding.strides)) == 1, "the strides of rows and columns must be equal")
    require(sliding.dilations == (1, 1), "the dilations must be 1")
    of_x, of_weights = Coding.of(x.dtype, *ranges[:2]), Coding.of(weights.dtype, *ranges[2:])
    require(x.shape[3:] == weights.shape[2:3], "the input and the filter must have the same depth")
    sums = convolve(sliding, of_x.from_zero(x).astype(FLOAT64), of_weights.from_zero(weights).astype(FLOAT64))
    return _of_products(np.rint(sums), of_x, of_weights, out_type)


@kernel("QuantizedMul")
def multiply(x: Array, y: Array, *ranges: Array, Toutput: DType) -> Quantized:
    of_x, of_y = Coding.proper(x.dtype, *ranges[:2]), Coding.proper(y.dtype, *ranges[2:])
    return _of_products(of_x.from_zero(x) * of_y.from_zero(y), of_x, of_y, Toutput)


def _stretched(codes: Array, source: Coding, target: Coding) -> Array:
    """Into a far finer coding, along the line through the codes 0 and 1."""
    zero, one = (target.unclamped_code(source.value(code)) for code in (0, 1))
    return np.clip(zero + codes.astype(INT64) * (one - zero), target.lowest, target.highest)


@kernel("QuantizedAdd")
def add(x: Array, y: Array, *ranges: Array, Toutput: DType) -> Quantized:
    of_x, of_y = Coding.proper(x.dtype, *ranges[:2]), Coding.proper(y.dtype, *ranges[2:])
    target = _of_sums(of_x, of_y, _ADD_HEADROOM, Toutput)

    def term(codes: Array, coding: Coding, other: Array) -> Array:
        is_lone = codes.size == 1 and (codes is x or other.size != 1)
        if is_lone:
            return np.full(codes.shape, target.code(coding.value(codes.item())))
        return _stretched(codes, coding, target)

    return target.labelled(term(x, of_x, y) + term(y, of_y, x))


@kernel("QuantizedBiasAdd")
def bias_add(x: Array, bias: Array, *ranges: Array, out_type: DType) -> Quantized:
    of_x, of_bias = Coding.of(x.dtype, *ranges[:2]), Coding.of(bias.dtype, *ranges[2:])
    check_min_rank(x, 2, "the input")
    require(bias.size and bias.shape == x.shape[-1:], "there must be one bias for each channel")
    target = _of_sums(of_x, of_bias, _BIAS_HEADROOM, out_type)
    terms = target.codes(of_x.values(x)).astype(INT64), target.codes(of_bias.values(bias))
    return target.labelled(terms[0] + terms[1] + target.code(0))


@kernel("QuantizedRelu")
def relu(x: Array, low: Array, high: Array, *, out_type: DType) -> Quantized:
    coding = _unchanged_coding(x, low, high, out_type)
    return coding.labelled(np.maximum(x, coding.code(0)))


@kernel("QuantizedRelu6")
def relu6(x: Array, low: Array, high: Array, *, out_type: DType) -> Quantized:
    coding = _unchanged_coding(x, low, high, out_type)
    return coding.labelled(np.clip(x, coding.code(0), coding.code(6)))


def _unchanged_coding(x: Array, low: Array, high: Array, out_type: DType) -> Coding:
    require(storage_dtype(out_type) == x.dtype, "out_type must be the dtype of the input")
    return Coding.of(x.dtype, low, high)

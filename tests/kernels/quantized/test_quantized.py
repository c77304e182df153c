"""Codes are integers, so they must be exactly TensorFlow's."""

import numpy as np
import pytest
import tensorflow as tf

from oracle import check_op, sample

ONCE = {"modes": ["never"]}
RANGES = [tuple(map(np.float32, ends)) for ends in [(-1.3, 7.7), (0, 255), (2.5, 9), (-40, -0.1)]]


def codes(shape, dtype=tf.quint8):
    rng = np.random.default_rng(np.prod(shape, dtype=int))
    storage = np.dtype(dtype.as_numpy_dtype)
    ends = np.iinfo(storage[0])
    return np.asarray(rng.integers(ends.min, ends.max, shape, storage[0], True)).view(storage)


@pytest.mark.parametrize(
    "dtype", [tf.quint8, tf.qint8, tf.quint16, tf.qint16, tf.qint32], ids=lambda t: t.name
)
@pytest.mark.parametrize("mode", ["MIN_COMBINED", "MIN_FIRST", "SCALED"])
def test_quantize(dtype, mode):
    # At the end of qint32's range, TensorFlow overflows.
    x = np.linspace(-1.2, 2 if dtype == tf.qint32 else 12, 200, dtype=np.float32).reshape(2, 100)
    attrs = {"T": dtype, "mode": mode, **ONCE}
    check_op("QuantizeV2", x, *RANGES[0], **attrs)
    check_op("QuantizeV2", x, np.float32([-3, 1]), np.float32([4, 9]), axis=0, narrow_range=True, **attrs)


def test_quantize_ties_and_narrow_ranges():
    x, attrs = np.arange(-3, 4, 0.5, np.float32), {"T": tf.qint8, **ONCE}
    for mode in ("SCALED", "MIN_COMBINED"):
        for round_mode in ("HALF_TO_EVEN", "HALF_AWAY_FROM_ZERO"):
            check_op("QuantizeV2", x, -128.0, 127.0, mode=mode, round_mode=round_mode, **attrs)
    for low, high in [(0.0, 0.0), (2.0, 2.0), (1.0, 0.0)]:
        check_op("QuantizeV2", x, low, high, ensure_minimum_range=0.5, **attrs)


@pytest.mark.parametrize("ends", RANGES, ids=str)
def test_ranges(ends):
    wide, narrow = codes((500,), tf.qint32), codes((300,))
    check_op("RequantizationRange", wide, *ends, **ONCE)
    check_op("QuantizeDownAndShrinkRange", wide, *ends, out_type=tf.quint8, **ONCE)
    check_op("Requantize", wide, *RANGES[0], *ends, out_type=tf.quint8, **ONCE)
    for op in ("QuantizedRelu", "QuantizedRelu6"):
        check_op(op, narrow, *ends, **ONCE)
        check_op(op, wide, *ends, out_type=tf.qint32, **ONCE)
    for part in (narrow, wide):
        lows, highs = zip(ends, RANGES[0])
        check_op("QuantizedConcat", 1, [part.reshape(2, -1)] * 2, lows, highs, **ONCE)


@pytest.mark.parametrize("ends", RANGES, ids=str)
def test_arithmetic(ends):
    ranges = (*ends, *RANGES[0])
    is_turned = bool(ends[0] < 0)
    a, b = codes((9, 9)), codes((5, 9) if is_turned else (9, 5))
    check_op("QuantizedMatMul", a, b, *ranges, transpose_a=is_turned, transpose_b=is_turned)
    for op in ("QuantizedAdd", "QuantizedMul"):
        for other in ((9, 9), (9,), ()):
            check_op(op, codes(other), a, *ranges, **ONCE)
    for dtype in (tf.quint8, tf.qint8):
        check_op(
            "QuantizedBiasAdd", codes((30, 4), dtype), codes((4,), dtype), *ranges, out_type=tf.qint32, **ONCE
        )
    # Where zero lies above the range, TensorFlow pads with a code that has wrapped round.
    for padding, strides in [("SAME" if ends[1] > 0 else "VALID", [1, 2, 2, 1]), ("VALID", [1, 1, 1, 1])]:
        x, weights = codes((2, 6, 5, 3)), codes((3, 2, 3, 4))
        check_op("QuantizedConv2D", x, weights, *ranges, strides=strides, padding=padding, **ONCE)


def test_pools_and_reshaping():
    x = codes((2, 7, 6, 4))
    for op in ("QuantizedMaxPool", "QuantizedAvgPool"):
        for padding in ("SAME", "VALID"):
            check_op(op, x, *RANGES[0], ksize=[1, 3, 2, 1], strides=[1, 2, 1, 1], padding=padding, **ONCE)
        check_op(op, x, *RANGES[0], ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID", **ONCE)
    for shape in ([-1, 8], [5]):
        check_op("QuantizedReshape", x, shape, *RANGES[0], **ONCE)


@pytest.mark.parametrize("attrs", [{}, {"align_corners": True}, {"half_pixel_centers": True}], ids=str)
def test_resizing(attrs):
    shape = (1, 5, 7, 2)
    for images in (codes(shape), codes(shape, tf.qint32), sample(np.random.default_rng(0), shape)):
        check_op("QuantizedResizeBilinear", images, [9, 4], *RANGES[0], **attrs, **ONCE)


def test_refusals():
    x = codes((2, 2))
    assert check_op("QuantizedMatMul", x, x, 1.0, 1.0, 0.0, 1.0, **ONCE).code
    assert check_op("QuantizedRelu", x, np.float32([]), 1.0, **ONCE).code
    assert check_op("QuantizedBiasAdd", x, codes((3,)), 0.0, 1.0, 0.0, 1.0, out_type=tf.qint32, **ONCE).code

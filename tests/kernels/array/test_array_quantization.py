import numpy as np
import pytest
import tensorflow as tf
from kernels.array.drawing import draws

from oracle import check_graph, check_op, v1


def ranges(draw, shape):
    low = draw.values(shape)
    return low, np.asarray(low + abs(draw.values(shape)) + 0.1, np.float32)


@pytest.mark.parametrize("mode", ["MIN_COMBINED", "MIN_FIRST", "SCALED"])
def test_dequantize(mode):
    for draw in draws(10):

        def build(draw=draw):
            # TensorFlow's oneDNN rewrite leaves it without a kernel for scaled qint32.
            quantized = draw.pick(
                [tf.qint8, tf.quint8, tf.qint16, tf.quint16] + [tf.qint32] * (mode != "SCALED")
            )
            storage = np.dtype(quantized.name[1:])
            codes = v1.placeholder(storage, [3, 3])
            axis = draw.integer(-1, 1)
            low, high = ranges(draw, [] if axis == -1 else [3])
            result = tf.raw_ops.Dequantize(
                input=tf.bitcast(codes, quantized),
                min_range=low,
                max_range=high,
                mode=mode,
                narrow_range=draw.chance(),
                axis=axis,
            )
            limits = np.iinfo(storage)
            return [([result], {codes: draw.rng.integers(limits.min, limits.max, (3, 3), storage)})]

        check_graph(build)


@pytest.mark.parametrize("kind", ["Args", "Vars", "VarsPerChannel"])
def test_fake_quant(kind):
    for draw in draws(10):
        x = draw.values([*draw.shape(0, 2), 4])
        attrs = {"num_bits": draw.integer(1, 10), "narrow_range": draw.chance()}
        bounds = ranges(draw, draw.spoil([4] if kind == "VarsPerChannel" else []))
        if draw.chance(0.15):
            bounds = [np.zeros_like(bound) for bound in bounds]
        if kind == "Args":
            attrs |= {"min": float(bounds[0].sum()), "max": float(bounds[1].sum())}
            bounds = ()
        check_op(f"FakeQuantWithMinMax{kind}", x, *bounds, **attrs)
        check_op(f"FakeQuantWithMinMax{kind}Gradient", draw.values(x.shape), x, *bounds, **attrs)


def test_fake_quant_ties():
    check_op("FakeQuantWithMinMaxArgs", np.arange(-8, 8, 0.25, np.float32), min=-3.5, max=3.5, num_bits=3)


@pytest.mark.parametrize("version", ["V2", "V3", "V4"])
def test_quantize_and_dequantize(version):
    for draw in draws(10):
        x = draw.values(draw.shape(1, 3), draw.pick([np.float32, np.float64]))
        axis = draw.integer(-1, x.ndim - 1)
        inputs = [
            x,
            *(bound.astype(x.dtype) for bound in ranges(draw, [] if axis == -1 else [x.shape[axis]])),
        ]
        attrs = {name: draw.chance() for name in ("signed_input", "range_given", "narrow_range")}
        if version != "V3" and axis != -1:
            attrs["range_given"] = False  # TensorFlow refuses a range for each slice, which it once took.
        if version == "V3":
            inputs.append(draw.integer(0, 8))
        else:
            attrs |= {"num_bits": draw.integer(0, 8), "round_mode": draw.pick(["HALF_UP", "HALF_TO_EVEN"])}
        check_op(f"QuantizeAndDequantize{version}", *inputs, axis=axis, **attrs)

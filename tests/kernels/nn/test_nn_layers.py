"""Activations, losses, normalisation, recurrent cells and CTC."""

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.python.framework import test_util

from oracle import BFLOAT16, FLOATS, INTEGERS, Failure, check_graph, check_op, sample, v1

ROUNDS = 4
ACTIVATIONS = ("Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Softplus", "Softsign")


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("op", ACTIVATIONS)
def test_activations(op, dtype):
    rng = np.random.default_rng(0)
    for shape in ((), (0, 2), (3, 9)) if dtype == np.float32 else ((3, 9),):
        x = (4 * sample(rng, shape)).astype(dtype)
        check_op(op, x)
        check_op(f"{op}Grad", sample(rng, shape, dtype), x)
    check_op(op, np.array([0, 6, -200, 200], dtype))


def test_activations_of_unusual_values():
    special = np.array([np.nan, np.inf, -np.inf, -0.0, 1e-30])
    for op in ACTIVATIONS:
        check_op(op, special)
        assert isinstance(check_op(f"{op}Grad", np.ones(2), np.ones((2, 2))), Failure)
    check_op("Relu", np.tile(special, 2000).astype(np.float32), modes=("never",))
    for alpha in (0.0, -0.5, 3.0):
        check_op("LeakyRelu", np.array([-2, 0, 2, np.inf]), alpha=alpha)
    for dtype in INTEGERS:
        x = sample(np.random.default_rng(1), 9, dtype)
        for op in ("Relu", "Relu6"):
            check_op(op, x)
            check_op(f"{op}Grad", x[::-1], x)


@pytest.mark.parametrize("dtype", [BFLOAT16, np.float32, np.int8, np.complex64], ids=str)
@pytest.mark.parametrize("data_format", ["NHWC", "NCHW"])
def test_bias(data_format, dtype):
    rng = np.random.default_rng(2)
    for shape in ((3,), (2, 3), (2, 3, 4), (0, 3, 2, 1), (2, 3, 1, 2, 4)):
        x = sample(rng, shape, dtype)
        for channels in (3, 4):
            check_op("BiasAdd", x, sample(rng, channels, dtype), data_format=data_format)
        check_op("BiasAddGrad", x, data_format=data_format)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_softmax_and_losses(dtype):
    rng = np.random.default_rng(3)
    for shape in ((4,), (3, 5), (0, 3), (2, 3, 4)):
        x = sample(rng, shape, dtype)
        for op in ("Softmax", "LogSoftmax", "L2Loss"):
            check_op(op, x)
        check_op("SparseSoftmaxCrossEntropyWithLogits", x, rng.integers(0, 3, shape[:1]))
    for shape in ((3, 5), (1, 5), (3, 1), (5,), (2, 5), (1, 3, 5)):
        check_op("SoftmaxCrossEntropyWithLogits", sample(rng, (3, 5), dtype), rng.random(shape).astype(dtype))
    for label in (-1, 2):
        assert isinstance(
            check_op("SparseSoftmaxCrossEntropyWithLogits", np.ones((1, 2), dtype), [label]), Failure
        )
    check_op("Softmax", np.array([[1000, 0, -np.inf]], dtype))
    check_op("Softmax", np.zeros((2, 0), dtype))
    assert isinstance(check_op("LogSoftmax", np.zeros((), dtype)), Failure)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, BFLOAT16], ids=str)
@pytest.mark.parametrize("is_training", [True, False])
@pytest.mark.parametrize("data_format", ["NHWC", "NCHW", "NDHWC", "NCDHW"])
def test_fused_batch_norm(data_format, is_training, dtype):
    """Through a graph, since the reserved outputs are for the gradient alone and hold anything."""
    rng = np.random.default_rng(4)
    shape = [{"N": 2, "C": 3, "D": 2, "H": 4, "W": 5}[axis] for axis in data_format]
    versions = ["V3"] if len(shape) == 5 else ["V2", "V3", *([""] if dtype == np.float32 else [])]
    attrs = {"epsilon": 0.01, "data_format": data_format, "is_training": is_training}

    def build():
        x, grad = v1.placeholder(dtype, shape), sample(rng, shape, dtype)
        scale, offset, mean, variance = abs(sample(rng, (4, 3))) + np.float32(0.5)
        fetches = []
        for version, factor in zip(versions, (1.0, 0.25, 1.0)):
            y, new_mean, new_variance, *reserved = getattr(tf.raw_ops, f"FusedBatchNorm{version}")(
                x=x,
                scale=scale,
                offset=offset,
                mean=mean,
                variance=variance,
                exponential_avg_factor=factor,
                **attrs,
            )
            fetches += [y, new_mean, new_variance] if is_training else [y]
            if not is_training and data_format[1] == "C":
                continue  # TensorFlow has no such gradient on CPUs.
            if not is_training:
                reserved[:2] = mean, variance
            spaces = {f"reserve_space_{number}": value for number, value in enumerate(reserved, 1)}
            gradient = getattr(tf.raw_ops, f"FusedBatchNormGrad{version}")
            fetches += gradient(y_backprop=grad, x=x, scale=scale, **spaces, **attrs)[:3]
        return [(fetches, {x: sample(rng, shape, dtype)})]

    (results,) = check_graph(build, modes=("never", "always"))
    assert not isinstance(results, Failure)


def test_fused_batch_norm_refusals():
    x, good, bad = np.ones((1, 2, 2, 3), np.float16), np.ones(3, np.float32), np.ones(2, np.float32)
    for inputs in ((x[0], good, good, good, good), (x, bad, good, good, good), (x, good, good, good, bad)):
        assert isinstance(check_op("FusedBatchNormV3", *inputs, is_training=False), Failure)


@pytest.mark.parametrize("scaled", [True, False])
def test_global_batch_norm(scaled):
    rng = np.random.default_rng(5)

    def build():
        # TensorFlow runs these only in graphs from before they were withdrawn.
        test_util.set_producer_version(v1.get_default_graph(), 8)
        x, grad = sample(rng, (2, 2, 3, 4, 3))
        m, v, beta, gamma = abs(sample(rng, (4, 3)))
        shared = {
            "t": x,
            "m": m,
            "v": v,
            "gamma": gamma,
            "variance_epsilon": 0.1,
            "scale_after_normalization": scaled,
        }
        y = tf.raw_ops.BatchNormWithGlobalNormalization(beta=beta, **shared)
        return [[y, *tf.raw_ops.BatchNormWithGlobalNormalizationGrad(backprop=grad, **shared)]]

    assert not isinstance(check_graph(build)[0], Failure)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_local_response_normalisation(dtype):
    rng = np.random.default_rng(6)
    for radius, beta in ((0, 0.5), (1, 1.0), (2, 0.75), (9, 0.3)):
        x, grad = sample(rng, (2, 2, 2, 3, 6), dtype)
        attrs = {"depth_radius": radius, "bias": 1.5, "alpha": 0.3, "beta": beta}
        (y,) = check_op("LRN", x, **attrs)
        check_op("LRNGrad", grad, x, y, **attrs)
    assert isinstance(check_op("LRN", x[0]), Failure)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("use_peephole", [True, False])
@pytest.mark.parametrize("cell_clip", [-1.0, 0.5])
def test_lstm(cell_clip, use_peephole, dtype):
    rng = np.random.default_rng(7)
    x, *rest = (sample(rng, shape, dtype) for shape in ((4, 2, 3), (2, 5), (2, 5), (8, 20), 5, 5, 5, 20))
    attrs = {"cell_clip": cell_clip, "use_peephole": use_peephole}
    check_op("LSTMBlockCell", x[0], *rest, forget_bias=0.5, **attrs)
    check_op("BlockLSTM", np.int64(4), x, *rest, forget_bias=0.5, **attrs)
    check_op("BlockLSTMV2", np.int64(4), x, *rest, **attrs)
    assert isinstance(check_op("LSTMBlockCell", x[0, :1], *rest, **attrs), Failure)

    def shorter():
        names = ("cs_prev", "h_prev", "w", "wci", "wcf", "wco", "b")
        outputs = tf.raw_ops.BlockLSTM(seq_len_max=2, x=x, **dict(zip(names, rest)), **attrs)
        return [[outputs.cs, outputs.h]]

    check_graph(shorter)


def test_gru():
    rng = np.random.default_rng(8)
    inputs = [sample(rng, shape) for shape in ((2, 3), (2, 4), (7, 8), (7, 4), 8, 4)]
    check_op("GRUBlockCell", *inputs)
    for index in range(6):
        assert isinstance(
            check_op("GRUBlockCell", *(x[:1] if i == index else x for i, x in enumerate(inputs))), Failure
        )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("merge_repeated", [True, False])
def test_ctc_decoders(merge_repeated, dtype):
    rng = np.random.default_rng(9)
    for _ in range(ROUNDS):
        steps, classes, width = rng.integers(2, [12, 7, 9]).tolist()
        logits, lengths = 2 * sample(rng, (steps, 3, classes), dtype), rng.integers(2, steps + 1, 3, np.int32)
        check_op(
            "CTCBeamSearchDecoder",
            logits,
            lengths,
            beam_width=width,
            top_paths=2,
            merge_repeated=merge_repeated,
            rtol=1e-5,
        )
        blank = int(rng.integers(-classes, classes))
        check_op("CTCGreedyDecoder", logits, lengths - 2, merge_repeated=merge_repeated, blank_index=blank)
    for bad in (lengths + steps, lengths[:2]):
        assert isinstance(check_op("CTCGreedyDecoder", logits, bad), Failure)
    assert isinstance(check_op("CTCBeamSearchDecoder", logits, lengths, beam_width=1, top_paths=2), Failure)


@pytest.mark.parametrize(
    ("dtype", "output_dtype"),
    [(np.float32, np.float32), (np.float64, np.float64), (np.int16, np.float32), (np.int64, np.float64)],
)
def test_isotonic_regression(dtype, output_dtype):
    rng = np.random.default_rng(10)
    for shape in ((1, 1), (9, 12), (2, 3, 5), (0, 3)):
        check_op("IsotonicRegression", sample(rng, shape, dtype), output_dtype=output_dtype)


def test_accidental_hits():
    rng = np.random.default_rng(11)
    for count in (0, 1, 7):
        check_op("ComputeAccidentalHits", rng.integers(0, 6, (4, 2)), rng.integers(0, 6, count), num_true=2)
    assert isinstance(
        check_op("ComputeAccidentalHits", np.zeros((4, 2), np.int64), np.zeros(1, np.int64), num_true=1),
        Failure,
    )

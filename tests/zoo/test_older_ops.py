"""Ops that older versions of TensorFlow and its graph tools put into models."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import Failure, assert_same, check_graph, check_op, sample, strings, v1


def test_accumulate_n():
    rng = np.random.default_rng(0)
    terms = [sample(rng, (2, 3)) for _ in range(3)]

    def build():
        x = v1.placeholder(tf.float32, [2, 3])
        return [([tf.raw_ops.AccumulateNV2(inputs=[x, *terms[1:]], shape=[2, 3])], {x: terms[0]})]

    np.testing.assert_allclose(check_graph(build)[0][0], sum(terms), 1e-5)


@pytest.mark.parametrize("mode", ["REFLECT", "SYMMETRIC"])
def test_convolutions_fused_for_inference(mode):
    rng = np.random.default_rng(0)

    def build():
        x, weights = v1.placeholder(tf.float32, [None, None, 4, 3]), sample(rng, (3, 2, 3, 2))
        outputs = []
        for stride, padding, aligned in itertools.product((1, 2, 3), ("SAME", "VALID"), (False, True)):
            margins, size = (
                [[0, 0], *rng.integers(0, 3, (2, 2)).tolist(), [0, 0]],
                rng.integers(3, 9, 2).tolist(),
            )
            shared = {"input": x, "paddings": margins, "filter": weights, "mode": mode, "padding": padding}
            shared["strides"] = [1, stride, stride, 1]
            outputs += [
                tf.raw_ops.FusedPadConv2D(**shared),
                tf.raw_ops.FusedResizeAndPadConv2D(size=size, resize_align_corners=aligned, **shared),
            ]
        return [(outputs, {x: sample(rng, (1, height, 4, 3))}) for height in (5, 8)]

    assert not any(isinstance(found, Failure) for found in check_graph(build))


def test_fused_convolution_of_a_batch():
    """TensorFlow's kernel can give every picture the first one's result, so its parts are the reference."""
    rng, margins = np.random.default_rng(0), [[0, 0], [1, 2], [2, 1], [0, 0]]
    x, weights = sample(rng, (2, 5, 4, 3)), sample(rng, (3, 2, 3, 2))
    with tf.Graph().as_default() as graph:
        fused = tf.raw_ops.FusedPadConv2D(
            input=x, paddings=margins, filter=weights, mode="REFLECT", strides=[1] * 4, padding="SAME"
        )
    with tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())) as session:
        assert_same(session.run(fused.name), tf.nn.conv2d(tf.pad(x, margins, "REFLECT"), weights, 1, "SAME"))


def sequence_example(steps):
    record = tf.train.SequenceExample()
    if steps % 2:
        record.context.feature["age"].int64_list.value.append(steps)
    record.context.feature["tags"].bytes_list.value.extend([b"x"] * steps)
    for step in range(steps):
        record.feature_lists.feature_list["place"].feature.add().float_list.value.extend([step, 0.5])
        record.feature_lists.feature_list["clicks"].feature.add().int64_list.value.extend(range(step))
    return record.SerializeToString()


@pytest.mark.parametrize("may_miss", [[], ["place"]])
def test_sequence_examples(may_miss):
    attrs = {
        "context_sparse_types": [tf.string],
        "context_dense_shapes": [[]],
        "feature_list_dense_types": [tf.float32],
        "feature_list_dense_shapes": [[2]],
        "feature_list_sparse_types": [tf.int64],
    }
    keys = {
        "context_sparse_keys": ["tags"],
        "context_dense_keys": ["age"],
        "feature_list_sparse_keys": ["clicks"],
        "feature_list_dense_keys": ["place"],
    }
    counts = {f"N{name.removesuffix('_keys')}": 1 for name in keys}
    defaults, optional = [np.int64(-1)], {"feature_list_dense_missing_assumed_empty": may_miss}
    for lengths in ([3, 2], [1, 0], []):
        records = strings([sequence_example(steps) for steps in lengths])
        found = check_op(
            "ParseSequenceExample", records, strings([]), defaults, **attrs, **keys, **counts, **optional
        )
        assert isinstance(found, Failure) == (0 in lengths and not may_miss)
        for record in records:
            check_op(
                "ParseSingleSequenceExample", record, strings(may_miss), *keys.values(), defaults, "", **attrs
            )


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64])
def test_least_squares(dtype):
    rng = np.random.default_rng(0)
    for (rows, columns), fast, weight in itertools.product(
        [(6, 2), (2, 6), (3, 0)], (True, False), (0, 0.5, -1)
    ):
        matrices, sides = sample(rng, (2, rows, columns), dtype), sample(rng, (2, rows, 3), dtype)
        found = check_op("MatrixSolveLs", matrices, sides, np.float64(weight), fast=fast)
        assert isinstance(found, Failure) == (weight < 0)
    repeated = sample(rng, (4, 1), dtype).repeat(2, 1)
    check_op("MatrixSolveLs", repeated, sample(rng, (4, 1), dtype), np.float64(0), fast=False)

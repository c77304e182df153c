"""A summary has the very bytes that TensorFlow's has."""

import numpy as np
import pytest
import tensorflow as tf

from oracle import FLOATS, INTEGERS, check_graph, check_op, sample, strings, v1

ONCE = {"modes": ["never"]}


@pytest.mark.parametrize("dtype", FLOATS + INTEGERS, ids=str)
def test_scalars_and_histograms(dtype):
    values = sample(np.random.default_rng(0), (2, 20), dtype)
    check_op("ScalarSummary", ["a", "é"], values[:, 0], **ONCE)
    check_op("HistogramSummary", "weights", values, **ONCE)


def test_odd_scalars_and_histograms():
    for tags, values in [("a", 0.0), ("a", np.float32("nan")), (["a"], 1.0)]:
        check_op("ScalarSummary", tags, values, **ONCE)
    for values in ([], [0.0, 1e-13, -1e30, 1e300], [1.0, np.nan], [np.inf]):
        check_op("HistogramSummary", "h", np.float64(values), **ONCE)


@pytest.mark.parametrize(
    ("dtype", "channels"), [("uint8", 3), ("float16", 1), ("float32", 4), ("float64", 3)]
)
def test_images(dtype, channels):
    images = sample(np.random.default_rng(0), (4, 3, 5, channels), dtype)
    images[1], images[2] = abs(images[1]), 0
    if dtype != "uint8":
        images[0, 1, 2, 0] = np.nan

    def build():
        green = tf.make_tensor_proto(np.uint8([0, 255, 0, 9]))
        unshaped = v1.placeholder(dtype)
        summaries = [
            tf.raw_ops.ImageSummary(tag="tag", tensor=unshaped, **attrs)
            for attrs in ({}, {"max_images": 1, "bad_color": green})
        ]
        return [(summaries, {unshaped: given}) for given in (images, images[..., :2], images[0])]

    check_graph(build, ["python"])


def test_tensors_and_merging():
    metadata = v1.SummaryMetadata(plugin_data={"plugin_name": "text"}).SerializeToString()
    tensors = {"a": strings([["x", ""]]), "b": np.float32(2), "": np.ones((2, 0), bool)}
    a, b, untagged = (check_op("TensorSummaryV2", *pair, metadata, **ONCE)[0] for pair in tensors.items())
    for inputs in ([[a, untagged], b, untagged], [a, a], [b"\x0b"]):
        check_op("MergeSummary", inputs, **ONCE)

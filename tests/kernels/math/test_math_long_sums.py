"""Float32 sums of many terms. Added one by one, a million tenths are 1% too much."""

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import check_op, v1
from tfless.native.sparse.bags import sum_bags

COUNT = 1_000_000
TENTHS = np.full((COUNT, 2), 0.1, np.float32)
ZEROS = np.zeros(COUNT, np.int32)
raw = tf.raw_ops

SUMS = {
    "vector": lambda x, ids: tf.reduce_sum(x[:, 0]),
    "first axis": lambda x, ids: tf.reduce_sum(x, 0),
    "middle axis": lambda x, ids: tf.reduce_sum(x[None], -2, keepdims=True),
    "transposed": lambda x, ids: tf.reduce_sum(tf.transpose(x), 1),
    "two axes": lambda x, ids: tf.reduce_sum(tf.reshape(x, [-1, 2, 2]), [0, 2]),
    "complex": lambda x, ids: tf.math.real(tf.reduce_sum(tf.complex(x, x), 0)),
    "mean": lambda x, ids: tf.reduce_mean(x, 0) * COUNT,
    "norm": lambda x, ids: tf.math.reduce_euclidean_norm(x, 0) ** 2 * 10,
    "l2 loss": lambda x, ids: tf.nn.l2_loss(x) * 10,
    "einsum": lambda x, ids: tf.einsum("ij->j", x),
    "bias gradient": lambda x, ids: raw.BiasAddGrad(out_backprop=x),
    "pool": lambda x, ids: tf.nn.avg_pool2d(x[None, None], [1, COUNT], 1, "VALID") * COUNT,
    "softmax": lambda x, ids: 0.1 / tf.nn.softmax(tf.transpose(x))[:, 0],
    "sparse segments": lambda x, ids: tf.sparse.segment_sum(x, ids, ids),
    "bincount": lambda x, ids: raw.Bincount(arr=ids, size=1, weights=x[:, 0]),
    "embedding": lambda x, ids: tf.reduce_sum(tf.gather(TENTHS[:3], tf.stack([ids, ids + 1])), 1),
}


@pytest.mark.parametrize("mode", ["never", "python"])
@pytest.mark.parametrize("name", SUMS)
def test_a_long_sum_does_not_drift(name, mode):
    with tf.Graph().as_default() as graph:
        x, ids = v1.placeholder(tf.float32, TENTHS.shape), v1.placeholder(tf.int32, ZEROS.shape)
        total = SUMS[name](x, ids)
    loaded = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    with tfless.Session(loaded, compile=mode) as session:
        got = session.run(total.name, {x.name: TENTHS, ids.name: ZEROS})
    assert got.dtype == np.float32 and got.size
    np.testing.assert_allclose(got, COUNT / 10, rtol=2e-5)


def test_long_bags_that_are_interleaved_with_a_short_one():
    bags = np.append(np.arange(COUNT) % 2, 2)
    table = np.float32([[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]])
    got = sum_bags(table, bags[:, None], bags, 3, 1.0, False, 0, False)
    np.testing.assert_allclose(got, table, rtol=2e-5)


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        ("Cumsum", [TENTHS, 0]),
        ("SegmentSum", [TENTHS, ZEROS]),
        ("SegmentMean", [TENTHS, ZEROS]),
        ("UnsortedSegmentSum", [TENTHS, ZEROS, 1]),
        ("ScatterNd", [ZEROS[:, None], TENTHS, [1, 2]]),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_sums_that_tensorflow_adds_one_by_one_have_its_very_bits(op, inputs):
    check_op(op, *inputs, modes=["never"], rtol=0, atol=0)

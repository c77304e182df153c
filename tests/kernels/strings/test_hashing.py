"""Hashes and feature crosses, bit for bit."""

import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_op, sample, strings


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("buckets", [1, 5000, 2**63 - 1])
def test_hash_buckets_at_every_length(rng, buckets):
    x = strings([rng.bytes(size) for size in [*range(300), 4096, 10_001]])
    for subject in (x, x[5], x[:6].reshape(2, 3), x[:0]):
        check_op("StringToHashBucket", subject, num_buckets=buckets)
        check_op("StringToHashBucketFast", subject, num_buckets=buckets)
        check_op("StringToHashBucketStrong", subject, num_buckets=buckets, key=[-5, 2**62 + 3])
    assert isinstance(check_op("StringToHashBucketStrong", x, num_buckets=buckets, key=[1]), Failure)


@pytest.mark.parametrize("dtype", [object, np.float32, np.int8, bool, np.complex128])
def test_fingerprint(rng, dtype):
    for shape in [(), (0,), (3,), (3, 1), (2, 3, 4)]:
        check_op("Fingerprint", sample(rng, shape, dtype), "farmhash64")
    assert isinstance(check_op("Fingerprint", sample(rng, (2,), dtype), "md5"), Failure)


def ragged(rng, rows):
    splits = np.cumsum([0, *rng.integers(0, 4, rows)])
    return sample(rng, splits[-1], rng.choice([object, np.int64])), splits


def sparse_lists(rng, rows, count):
    parts = [tf.RaggedTensor.from_row_splits(*ragged(rng, rows)).to_sparse() for _ in range(count)]
    return [[getattr(part, name).numpy() for part in parts] for name in ("indices", "values", "dense_shape")]


@pytest.mark.parametrize("seed", range(12))
def test_crosses(seed):
    rng = np.random.default_rng(seed)
    rows = seed % 4
    sparse = sparse_lists(rng, rows, rng.integers(3))
    dense = [sample(rng, (rows, 2), dtype) for dtype in (object, np.int64)[: rng.integers(not sparse[0], 3)]]
    buckets, key = int(rng.choice([0, 100])), int(rng.integers(-(2**62), 2**62))
    check_op("SparseCrossV2", *sparse, dense, "+")
    check_op("SparseCrossHashed", *sparse, dense, np.int64(buckets), False, np.int64([1, -2]))
    # TensorFlow's strong hash crashes on dense integers.
    check_op("SparseCrossHashed", *sparse, dense[:1], np.int64(buckets), True, np.int64([1, -2]))
    values, splits = ragged(rng, rows)
    splits = splits.astype(rng.choice(["int32", "int64"]))
    order = "".join(rng.permutation(list("R" + "S" * len(sparse[0]) + "D" * len(dense))))
    for dtype in (tf.string, tf.int64):
        attrs = {"hashed_output": dtype == tf.int64, "num_buckets": buckets, "hash_key": key}
        check_op("SparseCross", *sparse, dense, out_type=dtype, internal_type=tf.int64, **attrs)
        attrs |= {"input_order": order, "out_values_type": dtype, "out_row_splits_type": splits.dtype}
        check_op("RaggedCross", [values], [splits], *sparse, dense, **attrs)


def test_crosses_refuse_bad_shapes(rng):
    indices, values, shapes = sparse_lists(rng, 3, 1)
    for inputs in [
        (indices, values, shapes, [np.int64([[1]])]),
        (indices, [values[0][1:]], shapes, []),
        (indices, values, [np.int64([3])], []),
        ([], [], [], [np.int64([1])]),
    ]:
        assert isinstance(check_op("SparseCrossV2", *inputs, "+"), Failure)

import numpy as np
import pytest
from kernels.array.drawing import draws, dtypes_of, int32

from oracle import assert_same, check_op
from tfless.kernels.array.searching import boosted_trees_bucketize, top_k_v1


@pytest.mark.parametrize("op", ["Unique", "UniqueWithCounts"])
def test_unique(op):
    for draw in draws(9):
        dtype = draw.pick(dtypes_of(op))
        x = draw.rng.choice(draw.values([9], dtype), draw.spoil([draw.pick([0, 7, 300])]))
        check_op(op, np.asarray(x, dtype), out_idx=draw.pick(["int32", "int64"]))
        x = draw.rng.choice(draw.values([2], dtype), draw.shape(1, 3))
        check_op(f"{op}V2", x, int32([draw.axis(x.ndim)] * draw.chance(0.8)))
    check_op(op, np.float32([np.nan, 0.0, -0.0, np.nan, 1]))
    check_op(op, np.arange(5000) % 1777 << 40)


def test_list_diff():
    for draw in draws(9):
        x = draw.values(draw.spoil([8]), draw.pick(dtypes_of("ListDiff")))
        check_op("ListDiff", x, np.concatenate([x.reshape(-1)[:2], draw.values([2], x.dtype)]))


def test_top_k():
    for draw in draws(25):
        width = draw.pick([0, 1, 6, 200, 200])
        x = draw.values([*draw.shape(0, 2), width], draw.pick(dtypes_of("TopKV2")))
        check_op("TopKV2", x, draw.integer(-1, 7), index_type=draw.pick(["int32", "int64"]))
    check_op("TopKV2", np.float32([[1, 3, 3, -np.inf]]), 4)


@pytest.mark.parametrize("k", [1, 7, 128, 129])
def test_top_k_of_long_rows_with_ties(k):
    scores = np.random.default_rng(k).integers(-40, 40, (2, 3, 300)).astype(np.float32)
    values, places = top_k_v1(scores[..., ::-1], k=k)
    wanted = np.argsort(-scores[..., ::-1], kind="stable")[..., :k]
    np.testing.assert_array_equal(places, wanted)
    np.testing.assert_array_equal(values, np.take_along_axis(scores[..., ::-1], wanted, -1))


@pytest.mark.parametrize("shape", [(40, 30), (5, 1, 11, 13)])
def test_where_in_a_large_mask(shape):
    check_op("Where", np.random.default_rng(0).random(shape[::-1]).T > 0.7)


def test_nth_element():
    for draw in draws(9):
        check_op("NthElement", draw.tensor("NthElement"), draw.integer(-1, 2), reverse=draw.chance())


def test_in_top_k():
    for draw in draws(10):
        scores = draw.values(draw.spoil([5, 4]), np.int32).astype(np.float32)
        scores[scores == 9] = draw.pick([np.nan, np.inf])
        check_op("InTopKV2", scores, draw.indices([5], 4), draw.integer(0, 4))
        check_op("InTopK", scores, draw.indices([5], 4), k=2)


@pytest.mark.parametrize("op", ["LowerBound", "UpperBound"])
def test_bounds(op):
    for draw in draws(10):
        rows = draw.tensor(op, 2, 2)
        values = draw.values(draw.spoil([len(rows), 5]), rows.dtype)
        check_op(op, np.sort(rows), values, out_type=draw.pick(["int32", "int64"]))
    check_op(op, [[1.0, 2.0, 2.0, np.inf]], [[np.nan, 2.0, np.inf, -np.inf]])


def test_bucketize():
    for draw in draws(10):
        edges = sorted(draw.values([4], np.int32) / 2)
        check_op("Bucketize", draw.tensor("Bucketize"), boundaries=draw.spoil(edges))
    check_op("Bucketize", [np.nan, np.inf, 0.1], boundaries=[0.1, 1])
    check_op("Bucketize", np.float64([0.1]), boundaries=[0.1])
    check_op("Bucketize", np.int64([2**24 + 3]), boundaries=[2**24 + 4])


def test_boosted_trees_bucketize():
    """TensorFlow has dropped this kernel. It gave the first boundary not below a value, or the last."""
    values = np.float32([-5, 1, 1.5, 2, 9, np.nan])
    buckets = boosted_trees_bucketize([values, values], [np.float32([1, 2, 3]), np.float32([])])
    assert_same(buckets, [int32([0, 0, 1, 1, 2, 0]), int32([0] * 6)])

import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_graph, check_op, sample

SEEDS = range(12)


def ragged(seed, dtype=None):
    rng = np.random.default_rng(seed)
    nested_splits, count = [], int(rng.integers(1, 5))
    for _ in range(seed % 3 + 1):
        nested_splits.append(
            np.cumsum([0, *rng.integers(0, 4, count)]).astype([np.int64, np.int32][seed % 2])
        )
        count = nested_splits[-1][-1]
    inner = [(), (), (2,), (3, 2)][seed % 4]
    return (
        rng,
        nested_splits,
        sample(rng, (count, *inner), dtype or [np.float32, object, np.int64][seed // 4 % 3]),
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_to_tensor(seed):
    rng, nested_splits, values = ragged(seed)
    dtype = nested_splits[0].dtype
    row_ids = [np.arange(len(splits) - 1, dtype=dtype).repeat(np.diff(splits)) for splits in nested_splits]
    forms = [
        (nested_splits, ["ROW_SPLITS"] * len(nested_splits)),
        (
            [dtype.type(len(nested_splits[0]) - 1), *row_ids],
            ["FIRST_DIM_SIZE"] + ["VALUE_ROWIDS"] * len(row_ids),
        ),
    ]
    for partitions, types in forms:
        chosen = np.array([*rng.choice([-1, 1, 2, 5], len(nested_splits) + 1), *values.shape[1:]])
        for shape in (np.int64(-1), chosen):
            default = sample(rng, values.shape[rng.integers(1, 4) :], values.dtype)
            check_op("RaggedTensorToTensor", shape, values, default, partitions, row_partition_types=types)


@pytest.mark.parametrize("seed", SEEDS)
def test_to_sparse_and_gather(seed):
    rng, nested_splits, values = ragged(seed)
    check_op("RaggedTensorToSparse", nested_splits, values)
    for shape in ((), (5,), (0,), (2, 3)):
        indices = np.asarray(rng.integers(0, len(nested_splits[0]) - 1, shape))
        rank = len(nested_splits) + len(shape) - 1
        check_op("RaggedGather", nested_splits, values, indices, OUTPUT_RAGGED_RANK=rank)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.float32, np.float64])
def test_range(dtype):
    rng = np.random.default_rng(0)
    for shapes in [((), (), ()), (5, 5, 5), ((), 4, ()), (0, (), 0)]:
        starts, limits, deltas = (sample(rng, shape, dtype) for shape in shapes)
        check_op("RaggedRange", starts, limits, np.where(deltas == 0, 1, deltas), Tsplits=tf.int32)
        check_op("RaggedRange", starts, limits, dtype(1))


def test_range_extremes():
    check_op("RaggedRange", [1136033460], [-2110457150], [-1849827689])
    check_op("RaggedRange", np.int64([-(2**63)]), np.int64([2**63 - 1]), np.int64([2**62]))
    check_op("RaggedRange", np.int64([2**63 - 3, 2**63 - 1]), np.int64([2**63 - 1, -(2**63)]), np.int64(1))
    check_op("RaggedRange", np.int64([0]), np.int64([2**31]), np.int64(1), Tsplits=tf.int32)
    check_op("RaggedRange", [0.0], [100.0], [0.01], rtol=0, atol=0)


@pytest.mark.parametrize("seed", SEEDS)
def test_variants(seed):
    _, nested_splits, values = ragged(seed)
    rank = len(nested_splits)

    def decode(encoded, input_rank, output_rank):
        splits, flat = tf.raw_ops.RaggedTensorFromVariant(
            encoded_ragged=encoded,
            input_ragged_rank=input_rank,
            output_ragged_rank=output_rank,
            Tvalues=tf.as_dtype(values.dtype),
            Tsplits=tf.as_dtype(nested_splits[0].dtype),
        )
        return [*splits, flat]

    def build():
        whole, rows = (
            tf.raw_ops.RaggedTensorToVariant(
                rt_nested_splits=nested_splits, rt_dense_values=values, batched_input=batched
            )
            for batched in (False, True)
        )
        steps = [
            decode(whole, rank, rank),
            decode(rows, -1, rank),
            decode(rows[0], -1, rank - 1),
            decode(rows[:0], -1, rank),
            decode(tf.stack([rows, rows]), rank - 1, rank + 1),
            decode(tf.stack([whole, whole]), -1, rank + 1),
            decode(whole, -1, rank + 1),
        ]
        if values.dtype == np.float32:
            gradient = tf.raw_ops.RaggedTensorToVariantGradient(
                encoded_ragged_grad=rows,
                row_splits=nested_splits[0],
                dense_values_shape=values.shape,
                Tvalues=tf.float32,
            )
            zeros = tf.raw_ops.ZerosLike(x=whole)
            steps += [[gradient], decode(zeros, -1, rank), decode(tf.add_n([whole, whole]), -1, rank)]
        return steps

    check_graph(build)


def test_dense_variants():
    def build():
        rows = tf.raw_ops.RaggedTensorToVariant(
            rt_nested_splits=[], rt_dense_values=np.ones((3, 2, 2), np.float32), batched_input=True
        )
        decoded = (
            tf.raw_ops.RaggedTensorFromVariant(
                encoded_ragged=rows, input_ragged_rank=-1, output_ragged_rank=rank, Tvalues=tf.float32
            )
            for rank in (0, 1)
        )
        return [[*splits, values] for splits, values in decoded]

    check_graph(build)


BY_SPLITS = {"row_partition_types": ["ROW_SPLITS"]}
BY_IDS = {"row_partition_types": ["FIRST_DIM_SIZE", "VALUE_ROWIDS"]}


@pytest.mark.parametrize(
    ("op", "inputs", "attrs"),
    [
        ("RaggedTensorToTensor", (-1, [1, 2], 0, [[1, 2]]), BY_SPLITS),
        ("RaggedTensorToTensor", (-1, [1, 2], 0, [[0, 2, 1]]), BY_SPLITS),
        ("RaggedTensorToTensor", ([2, 2, 2], [1, 2], 0, [[0, 2]]), BY_SPLITS),
        ("RaggedTensorToTensor", (-1, [1, 2], [0], [[0, 2]]), BY_SPLITS),
        ("RaggedTensorToTensor", (-1, [1, 2], 0, [2, [0, 2]]), BY_IDS),
        ("RaggedTensorToSparse", ([[0, 3]], [1, 2]), {}),
        ("RaggedTensorToSparse", ([[1, 2]], [1, 2]), {}),
        ("RaggedGather", ([[0, 2]], [1, 2], [-1]), {"OUTPUT_RAGGED_RANK": 1}),
        ("RaggedGather", ([[0, 3]], [1, 2], [0]), {"OUTPUT_RAGGED_RANK": 1}),
        ("RaggedRange", ([0], [3], [0]), {}),
        ("RaggedRange", ([0.0], [3.0], [np.nan]), {}),
        (
            "RaggedTensorToTensor",
            (-1, [1], 0, [[0, 1], [0, 1, 1]]),
            {"row_partition_types": ["ROW_SPLITS"] * 2},
        ),
        ("RaggedRange", ([0], [3, 4], 1), {}),
        ("RaggedRange", ([[0]], 3, 1), {}),
        ("RaggedRange", ([0.0], [1e30], [1.0]), {}),
    ],
)
def test_errors(op, inputs, attrs):
    assert isinstance(check_op(op, *inputs, **attrs), Failure)

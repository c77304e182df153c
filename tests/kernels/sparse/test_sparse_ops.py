import numpy as np
import pytest
import tensorflow as tf

from oracle import FLOATS, Failure, check_graph, check_op, sample

SEEDS = range(6)
NUMBERS = [np.float32, np.int32, np.float64, np.int64, np.complex64, np.float16]
REALS = [np.float32, np.int32, np.float64, np.int64, np.uint8, np.float16]
ANY = [np.float32, object, np.int64, bool, np.complex128, np.float16]


def longs(*items):
    return np.array(items, np.int64)


def pick(items, seed):
    return items[seed % len(items)]


def random_shape(rng, low=1, high=4):
    return rng.integers(1, 5, rng.integers(low, high))


def sparse(rng, shape, dtype=np.float32, shuffled=False):
    indices = np.argwhere(rng.random(shape) < rng.choice([0, 0.3, 0.6, 1], p=[0.1, 0.4, 0.4, 0.1]))
    if shuffled:
        rng.shuffle(indices)
    return indices, sample(rng, len(indices), dtype), longs(*shape)


@pytest.mark.parametrize("seed", SEEDS)
def test_layout(seed):
    rng, dtype = np.random.default_rng(seed), pick(ANY, seed)
    sizes = random_shape(rng)
    indices, values, shape = parts = sparse(rng, sizes, dtype, shuffled=seed % 2)
    default = sample(rng, (), dtype)
    for validate in (False, True):
        check_op("SparseToDense", indices, shape, values, default, validate_indices=validate)
    check_op("SparseReorder", *parts)
    _, filled, _, places = check_op("SparseFillEmptyRows", *parts, default)
    check_op("RaggedFillEmptyRows", indices[:, 0], values, shape[0], default)
    for op in ("SparseFillEmptyRowsGrad", "RaggedFillEmptyRowsGrad"):
        check_op(op, places, sample(rng, len(filled)))
    for new_shape in (longs(-1), shape[::-1], longs(1, -1, shape[0]), longs(2, -1)):
        check_op("SparseReshape", indices, shape, new_shape)
    axis = int(rng.integers(-len(shape), len(shape)))
    check_op("SparseSplit", np.int64(axis), *parts, num_split=int(rng.integers(1, shape[axis] + 1)))
    sizes[axis] += 1
    pieces = map(list, zip(parts, sparse(rng, sizes, dtype), parts))
    check_op("SparseConcat", *pieces, concat_dim=axis)
    start, size = rng.integers(0, 3, len(shape)), rng.integers(0, 5, len(shape))
    sliced, _, _ = check_op("SparseSlice", *parts, start, size)
    check_op("SparseSliceGrad", sample(rng, len(sliced)), indices, start, sliced)


@pytest.mark.parametrize("seed", SEEDS)
def test_arithmetic(seed):
    rng, dtype = np.random.default_rng(seed), pick(NUMBERS, seed)
    shape = random_shape(rng)
    a, b = sparse(rng, shape, dtype), sparse(rng, shape, dtype)
    if dtype != np.float16:
        total, values, _ = check_op("SparseAdd", *a, *b, np.abs(sample(rng, (), dtype)))
        check_op("SparseAddGrad", values, a[0], b[0], total)
    check_op("SparseTensorDenseAdd", *a, sample(rng, shape, dtype))
    dense = sample(rng, np.where(rng.random(len(shape)) < 0.5, 1, shape)[seed % 2 :], dtype)
    a, b = (sparse(rng, shape, pick(REALS, seed)) for _ in "ab")
    for op in ("SparseDenseCwiseAdd", "SparseDenseCwiseMul", "SparseDenseCwiseDiv"):
        check_op(op, *a, (np.abs(dense) + 1).astype(a[1].dtype))
    check_op("SparseSparseMaximum", *a, *b)
    check_op("SparseSparseMinimum", *a, *b)
    check_op("SparseSoftmax", *sparse(rng, random_shape(rng, 2), pick([np.float32, np.float64], seed), True))


@pytest.mark.parametrize("seed", SEEDS)
def test_products(seed):
    rng = np.random.default_rng(seed)
    dtype = pick([np.float32, np.complex64, np.int32, np.complex128, np.float64, np.float16], seed)
    flip_a, flip_b = bool(seed & 1), bool(seed & 2)
    height, inner, width = rng.integers(1, 5, 3)
    a_shape, b_shape = (height, inner)[:: -1 if flip_a else 1], (inner, width)[:: -1 if flip_b else 1]
    a = sparse(rng, a_shape, dtype, shuffled=True)
    check_op("SparseTensorDenseMatMul", *a, sample(rng, b_shape, dtype), adjoint_a=flip_a, adjoint_b=flip_b)
    check_op(
        "SparseMatMul", sample(rng, a_shape), sample(rng, b_shape), transpose_a=flip_a, transpose_b=flip_b
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("op", ["Sum", "Max", "SumSparse", "MaxSparse"])
def test_reductions(op, seed):
    rng = np.random.default_rng(seed)
    shape = random_shape(rng)
    axes = (rng.permutation(len(shape))[: rng.integers(0, 4)] - len(shape) * (seed % 2)).astype(np.int32)
    parts = sparse(rng, shape, pick(REALS, seed), shuffled=True)
    check_op(f"SparseReduce{op}", *parts, axes, keep_dims=seed % 3 == 0)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("op", ["SparseSegmentSum", "SparseSegmentMean", "SparseSegmentSqrtN"])
def test_segments(op, seed):
    rng, dtype = np.random.default_rng(seed), pick(FLOATS, seed)
    inner = pick([(3,), (), (2, 2)], seed)
    count = pick([7, 1, 12, 3, 0], seed)
    indices = rng.integers(0, 5, count).astype(pick([np.int32, np.int64], seed))
    ids = np.sort(rng.integers(0, 4, count)).astype(pick([np.int32, np.int32, np.int64], seed))
    data = sample(rng, (5, *inner), dtype)
    check_op(op, data, indices, ids)
    check_op(f"{op}WithNumSegments", data, indices, ids, 6)
    if op == "SparseSegmentSum":
        check_op(op, sample(rng, data.shape, np.int16), indices, ids)
    if count:  # With no indices, TensorFlow leaves the result uninitialised.
        check_op(f"{op}Grad", data[:4], indices, ids, 6)
    check_op(f"{op}GradV2", data[:4], indices, ids, 6)


@pytest.mark.parametrize("seed", SEEDS)
def test_bincounts(seed):
    rng, binary = np.random.default_rng(seed), seed % 3 == 0
    indices, values, shape = sparse(rng, random_shape(rng, 1, 3), np.int32)
    weights = sample(rng, 0 if binary or seed == 1 else len(values), pick(NUMBERS[:4], seed))
    check_op("SparseBincount", indices, abs(values), shape, 6, weights, binary_output=binary)
    splits = longs(0, *np.sort(rng.integers(0, len(values) + 1, 3)), len(values))
    check_op("RaggedBincount", splits, abs(values), 6, weights, binary_output=binary)


@pytest.mark.parametrize("seed", range(8))
def test_sets(seed):
    rng, dtype = np.random.default_rng(seed), pick([np.int32, object, np.uint8], seed)
    groups = random_shape(rng, 1, 3)
    operation = pick(["a-b", "b-a", "intersection", "union"], seed)
    dense = sample(rng, (*groups, 5), dtype)
    a, b = sparse(rng, (*groups, 6), dtype), sparse(rng, (*groups, 4), dtype)
    check_op("DenseToDenseSetOperation", dense, sample(rng, (*groups, 3), dtype), set_operation=operation)
    check_op("DenseToSparseSetOperation", dense, *b, set_operation=operation)
    check_op("SparseToSparseSetOperation", *a, *b, set_operation=operation)
    check_op("SetSize", *a)
    check_op("EditDistance", *a, *sparse(rng, (*(groups + seed % 2), 4), dtype), normalize=seed % 4 < 2)


@pytest.mark.parametrize("seed", SEEDS)
def test_serialization(seed):
    rng = np.random.default_rng(seed)
    parts = sparse(rng, random_shape(rng, 2), pick(ANY, seed))
    dtype = tf.as_dtype(parts[1].dtype)
    (one,) = check_op("SerializeSparse", *parts)
    (many,) = check_op("SerializeManySparse", *parts)
    for packed in (one, one[None], many, np.stack([many, many])):
        check_op("DeserializeSparse", packed, dtype=dtype)
    check_op("DeserializeManySparse", many, dtype=dtype)
    assert isinstance(check_op("DeserializeSparse", one, dtype=tf.int8), Failure)

    def through_variants():
        tensor = dict(zip(("sparse_indices", "sparse_values", "sparse_shape"), parts), out_type=tf.variant)
        return [
            list(tf.raw_ops.DeserializeSparse(serialized_sparse=pack(**tensor), dtype=dtype))
            for pack in (tf.raw_ops.SerializeSparse, tf.raw_ops.SerializeManySparse)
        ]

    check_graph(through_variants)


INDICES, VALUES, SHAPE = GOOD = longs([0, 1], [1, 0]), np.float32([1, 2]), longs(2, 2)
OUTSIDE = longs([0, 1], [2, 0]), VALUES, SHAPE
NEGATIVE = longs([-1, 1], [1, 0]), VALUES, SHAPE
UNORDERED = INDICES[::-1], VALUES, SHAPE
SHORT = INDICES, VALUES[:1], SHAPE
ZERO, DATA = np.float32(0), np.ones((3, 2), np.float32)


@pytest.mark.parametrize("size", [2**30, 2**40], ids=["large", "overflowing"])
def test_huge_dense_shapes(size):
    parts = INDICES, VALUES, longs(size, size)
    check_op("SparseReorder", INDICES[::-1], *parts[1:])
    check_op("SparseReshape", INDICES, parts[2], longs(-1, 2))
    check_op("SparseSlice", *parts, longs(0, 0), longs(1, 2))
    check_op("SparseSplit", np.int64(0), *parts, num_split=2)
    check_op("SparseConcat", *([part, part] for part in parts), concat_dim=1)
    check_op("SparseAdd", *parts, *parts, ZERO)
    check_op("SparseSoftmax", *parts)
    check_op("SparseReduceSumSparse", *parts, [0])


@pytest.mark.parametrize(
    ("op", "inputs", "attrs"),
    [
        ("SparseToDense", (NEGATIVE[0], SHAPE, VALUES, ZERO), {"validate_indices": False}),
        ("SparseToDense", (INDICES[[0, 0]], SHAPE, VALUES, ZERO), {}),
        ("SparseToDense", (INDICES, SHAPE, VALUES[:1], ZERO), {}),
        ("SparseToDense", (INDICES, SHAPE, VALUES, VALUES), {}),
        ("SparseFillEmptyRows", (*OUTSIDE, ZERO), {}),
        ("SparseFillEmptyRows", (*NEGATIVE, ZERO), {}),
        ("SparseFillEmptyRowsGrad", (longs(-1), VALUES), {}),
        ("SparseReshape", (INDICES, SHAPE, longs(-1, -1)), {}),
        ("SparseReshape", (INDICES, SHAPE, longs(-2, -2)), {}),
        ("SparseReshape", (INDICES, SHAPE, longs(0, -1)), {}),
        ("SparseReorder", SHORT, {}),
        ("SparseConcat", ([INDICES] * 2, [VALUES] * 2, [SHAPE, SHAPE + 1]), {"concat_dim": 0}),
        ("SparseConcat", ([INDICES] * 2, [VALUES] * 2, [SHAPE, longs(0, 2)]), {"concat_dim": 0}),
        ("SparseSplit", (np.int64(0), *GOOD), {"num_split": 3}),
        ("SparseSlice", (*GOOD, longs(0, 0), longs(-1, 1)), {}),
        ("SparseAdd", (*GOOD, INDICES, VALUES, SHAPE + 1, ZERO), {}),
        ("SparseDenseCwiseMul", (*GOOD, DATA), {}),
        ("SparseDenseCwiseMul", (*NEGATIVE, DATA[:2]), {}),
        ("SparseTensorDenseAdd", (*OUTSIDE, DATA[:2]), {}),
        ("SparseTensorDenseMatMul", (*GOOD, DATA), {}),
        ("SparseTensorDenseMatMul", (*NEGATIVE, DATA[:2]), {}),
        ("SparseReduceSum", (*GOOD, [2]), {}),
        ("SparseReduceSum", (*OUTSIDE, [1]), {}),
        ("SparseSparseMaximum", (*GOOD, *OUTSIDE), {}),
        ("SparseSplit", (np.int64(1), *NEGATIVE), {"num_split": 2}),
        ("SparseSlice", (*GOOD, longs(2, 0), longs(-1, 1)), {}),
        ("SparseSliceGrad", (VALUES, INDICES[:1], longs(0, 0), INDICES), {}),
        ("SparseSliceGrad", (VALUES, INDICES, longs(1, 1), INDICES), {}),
        ("EditDistance", (*GOOD, *OUTSIDE), {}),
        ("SparseSegmentSum", (DATA, [0, 1], [1, 0]), {}),
        ("SparseSegmentSum", (DATA, [0, -1], [0, 1]), {}),
        ("SparseSegmentSum", (DATA.astype(np.int32), [0, 3], [0, 1]), {}),
        ("SparseSegmentMean", (DATA, [0, 1], [-1, 0]), {}),
        ("SparseSegmentSumWithNumSegments", (DATA, [0, 1], [0, 2], 2), {}),
        ("SparseSegmentMeanGrad", (DATA, [0, 5], [0, 1], 3), {}),
        ("SparseSegmentMeanGrad", (DATA, [0, 1], [0, 3], 3), {}),
        ("SerializeManySparse", UNORDERED, {}),
        ("SetSize", (INDICES[::-1], [1, 2], SHAPE), {}),
        ("DenseToDenseSetOperation", ([[1], [2]], [[1]]), {"set_operation": "union"}),
    ],
)
def test_errors(op, inputs, attrs):
    assert isinstance(check_op(op, *inputs, **attrs), Failure)

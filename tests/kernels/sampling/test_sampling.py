"""The same seeds give the same samples as in TensorFlow."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session

from oracle import BFLOAT16, assert_same, check_graph, check_op, outcome, sample, v1

raw = tf.raw_ops
ONCE = {"modes": ["never"]}
SEED, SEEDS = np.int64([3, -7]), {"seed": 3, "seed2": 7}
WIDE_FLOATS = [np.float32, np.float64]


def check_twice(*makers, **tolerances):
    """Each op runs twice, so that its second stretch of the stream is compared too."""
    return check_graph(lambda: [tf.nest.flatten([make() for make in makers])] * 2, ["python"], **tolerances)


@pytest.mark.parametrize("dtype", [np.float16, *WIDE_FLOATS])
def test_gamma(dtype):
    alpha = dtype([[0.05, 0.7, 1], [1.2, 9, 500]])
    check_op("StatelessRandomGammaV2", [99, 2, 3], SEED, alpha, **ONCE)
    check_op("StatelessRandomGammaV3", [5], np.uint64([1]), np.uint64([2**64 - 9, 3]), 1, alpha[0, 1], **ONCE)
    check_op("StatelessRandomGammaV2", [3, 2], SEED, alpha, **ONCE)
    check_twice(lambda: raw.RandomGamma(shape=[4, 5], alpha=alpha, **SEEDS))


@pytest.mark.parametrize(
    ("given", "dtype"),
    [
        ("float32", "int64"),
        ("float64", "float16"),
        ("float16", "float64"),
        ("int32", "float32"),
        ("int64", "int32"),
    ],
)
def test_poisson_and_binomial(given, dtype):
    rates = np.array([0, 0.3, 4, 9.9, 10, 77, 3000]).astype(given)
    check_op("StatelessRandomPoisson", [99, 7], SEED, rates, dtype=dtype, **ONCE)
    check_twice(lambda: raw.RandomPoissonV2(shape=[9], rate=rates, dtype=dtype, **SEEDS))
    if rates.dtype.kind == "i":
        return  # TensorFlow has no binomial of integer probabilities
    probabilities = np.array([[0], [0.01], [0.4], [0.5], [0.8], [1]]).astype(given)
    check_op("StatelessRandomBinomial", [40, 6, 7], SEED, np.floor(rates), probabilities, dtype=dtype, **ONCE)


def test_parameters_without_a_sample():
    check_op("StatelessRandomPoisson", [2], SEED, np.float32([np.inf, -1]), dtype="float32", **ONCE)
    check_op("StatelessRandomBinomial", [2], SEED, 5.0, np.float32([np.nan, 2]), dtype="float32", **ONCE)
    session, name = open_session(lambda: tf.random.stateless_poisson([1], SEED, 1e9, tf.float16))
    assert "too large" in outcome(session.run, name).message


@pytest.mark.parametrize("dtype", WIDE_FLOATS)
def test_truncated_normals(dtype):
    """TensorFlow's samples depend on its number of threads unless there are as few as here."""
    low, high = dtype([[-4, -0.5, 5, -np.inf, -9, 1], [4, 2, np.inf, -3, -8, 9]])
    mean, deviation = dtype(0.5), dtype([2])
    check_op("StatelessParameterizedTruncatedNormal", [3, 6], SEED, mean, deviation, low, high, **ONCE)
    check_op("StatelessParameterizedTruncatedNormal", [6], SEED, mean, deviation, high, low, **ONCE)

    def stateful(shape, low, high):
        return lambda: raw.ParameterizedTruncatedNormal(
            shape=shape, means=mean, stdevs=deviation, minvals=low, maxvals=high, **SEEDS
        )

    check_twice(stateful([6, 3], low, high), stateful([7, 9], low[0], high[0]))


@pytest.mark.parametrize("dtype", [np.float16, BFLOAT16], ids=["float16", "bfloat16"])
def test_narrow_truncated_normals_have_the_right_moments(dtype):
    parameters = dict(zip(["means", "stdevs", "minvals", "maxvals"], np.array([0, 1, 1, 2]).astype(dtype)))
    session, name = open_session(
        lambda: raw.ParameterizedTruncatedNormal(shape=[20000], **parameters, **SEEDS)
    )
    samples = session.run(name)
    assert samples.dtype == dtype and 1 <= samples.min() <= samples.max() <= 2
    assert abs(samples.astype(float).mean() - 1.383) < 0.01 and abs(samples.astype(float).std() - 0.27) < 0.01


def test_generators_in_variables():
    def build():
        state = tf.Variable([-5, 1, 7], dtype=tf.int64)
        given = {"resource": state.handle, "algorithm": np.int64(1), "shape": [2, 3]}
        ops = [raw.StatefulUniform, raw.StatefulStandardNormalV2, raw.StatefulTruncatedNormal]
        draws = [op(**given, dtype=t) for op in ops for t in (tf.half, tf.bfloat16, tf.float32, tf.float64)]
        draws += [
            raw.StatefulUniformFullInt(**given, dtype=t) for t in (tf.int32, tf.int64, tf.uint32, tf.uint64)
        ]
        draws += [
            raw.StatefulUniformInt(**given, minval=t(-3), maxval=t(n))
            for t in (np.int32, np.int64)
            for n in (9, -3)
        ]
        draws.append(raw.StatefulUniform(**{**given, "algorithm": np.int64(9)}))
        return [[state.initializer], *([draw] for draw in draws), [state.read_value()]]

    check_graph(build, ["python"])


@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int64, np.uint64])
def test_index_shuffle(dtype):
    seed, largest = dtype([1, 2, 2**31 - 1]), np.iinfo(dtype).max // 3
    check_op("RandomIndexShuffle", np.arange(99, dtype=dtype), seed, dtype(98), **ONCE)
    check_op("RandomIndexShuffle", dtype(7), seed, dtype(largest), rounds=40, **ONCE)
    check_op(
        "RandomIndexShuffle", dtype(0), np.stack([seed, seed[::-1]]), dtype([0, 70000]), rounds=24, **ONCE
    )
    check_op("RandomIndexShuffle", dtype(7), seed, dtype(6), **ONCE)


@pytest.mark.parametrize("unique", [False, True])
def test_candidate_samplers(unique):
    given = {"true_classes": [[0, 5], [7, 2]], "num_true": 2, "num_sampled": 6, "unique": unique, **SEEDS}
    unigrams = np.arange(1.0, 25).tolist()
    check_twice(
        lambda: raw.UniformCandidateSampler(**given, range_max=9),
        lambda: raw.UniformCandidateSampler(**given, range_max=2**40),
        lambda: raw.LogUniformCandidateSampler(**given, range_max=50),
        lambda: raw.FixedUnigramCandidateSampler(**given, range_max=24, unigrams=unigrams, distortion=0.75),
        lambda: raw.FixedUnigramCandidateSampler(
            **given, range_max=9, unigrams=unigrams, num_reserved_ids=2, num_shards=3, shard=1
        ),
    )
    attrs = {"num_true": 1, "num_sampled": 4, "unique": unique, **ONCE}
    check_op("AllCandidateSampler", np.int64([[1], [3]]), **attrs)
    check_op("AllCandidateSampler", np.int64([[1, 2]]), **attrs)
    check_op("LogUniformCandidateSampler", np.int64([[9]]), **attrs, range_max=9, **SEEDS)


def test_unigrams_from_a_file(tmp_path):
    (tmp_path / "counts").write_bytes(b"a,b,3\r\n\nc,1.5\n7")

    def build():
        return list(
            tf.random.fixed_unigram_candidate_sampler([[1]], 1, 9, False, 3, str(tmp_path / "counts"), seed=1)
        )

    session, names = open_session(build, allow_read=tmp_path)
    with tf.Graph().as_default(), v1.Session() as reference:
        assert_same(session.run(names), reference.run(build()))


def test_distorted_boxes():
    boxes = np.float32([[[0.1, 0.2, 0.5, 0.9], [0.6, 0.6, 0.6, 0.9]]])
    narrow = {"aspect_ratio_range": [0.2, 3.0], "area_range": [0.3, 0.5], "max_attempts": 3}

    def seeded(seed, size, covered, **attrs):
        given = {"image_size": size, "bounding_boxes": boxes, "min_object_covered": covered}
        return lambda: raw.StatelessSampleDistortedBoundingBox(**given, seed=[seed, 1], **attrs)

    check_twice(
        *(seeded(seed, np.int64([480, 37 * seed + 1, 3]), 0.7) for seed in range(12)),
        *(seeded(seed, np.uint8([40, 50, 1]), 0.5, **narrow) for seed in range(12)),
        lambda: raw.SampleDistortedBoundingBox(image_size=[99, 70, 3], bounding_boxes=boxes, **SEEDS),
        lambda: raw.SampleDistortedBoundingBoxV2(
            image_size=np.int16([99, 70, 3]),
            bounding_boxes=boxes[:, :0],
            min_object_covered=0.4,
            use_image_if_no_bounding_boxes=True,
            **SEEDS,
        ),
    )
    for given in (boxes, boxes[:, :0], boxes * 2):
        check_op("StatelessSampleDistortedBoundingBox", [9, 9, 3], given, 0.1, SEED, **ONCE)


@pytest.mark.parametrize("op", ["FractionalAvgPool", "FractionalMaxPool"])
def test_fractional_pools(op):
    choices = itertools.product([False, True], repeat=2)
    for (pseudo_random, overlapping), dtype in zip(choices, [*WIDE_FLOATS, np.int32, np.int64]):
        x = sample(np.random.default_rng(0), (2, 23, 10, 2), dtype)
        attrs = {"pseudo_random": pseudo_random, "overlapping": overlapping, "deterministic": True, **SEEDS}
        for ratios in ([1, 2.3, 1.44, 1], [1, 1, 7, 1]):
            check_op(op, x, pooling_ratio=ratios, **attrs, **ONCE)
    check_op(op, x, pooling_ratio=[1, 2, 11, 1], **ONCE)
    for deterministic in (False, True):
        session, rows = open_session(
            lambda same=deterministic: getattr(raw, op)(
                value=x, pooling_ratio=[1, 1.5, 1, 1], deterministic=same
            )[1]
        )
        assert (len({session.run(rows).tobytes() for _ in range(6)}) == 1) == deterministic


@pytest.mark.parametrize(
    ("shape", "dtype", "attrs"),
    [
        ((3, 50), tf.float32, {"k": 4}),
        ((50, 3), tf.half, {"k": 2, "is_max_k": False, "reduction_dimension": 0}),
        ((2, 90), tf.bfloat16, {"k": 5, "aggregate_to_topk": False}),
        ((2, 2000), tf.float32, {"k": 9, "aggregate_to_topk": False, "recall_target": 0.96}),
        ((3000,), tf.float32, {"k": 1, "aggregate_to_topk": False}),
    ],
)
def test_approximate_top_k(shape, dtype, attrs):
    """TensorFlow has this op only in XLA."""
    x = np.random.default_rng(0).permutation(np.prod(shape)).reshape(shape).astype(dtype.as_numpy_dtype)
    want = tf.function(lambda x: raw.ApproxTopK(input=x, **attrs), jit_compile=True)(x)
    session, names = open_session(lambda: list(raw.ApproxTopK(input=x, **attrs)))
    assert_same(session.run(names), [result.numpy() for result in want])

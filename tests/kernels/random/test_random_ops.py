import multiprocessing

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import FLOATS, Failure, check_graph, check_op, sample, v1

SHAPES = [np.int32([]), np.int32([7]), np.int64([3, 0]), np.int64([5, 41])]
SEEDS = np.int64([-7, 2**40 + 3])
KEYED = np.uint64([2**63 + 5]), np.uint64([2**64 - 2, 9]), np.int32(1)
EXACT = {"rtol": 0, "atol": 0}


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("op", ["RandomUniform", "RandomStandardNormal", "TruncatedNormal"])
def test_seeded_runs_follow_the_stream(op, dtype):
    def build():
        shape = v1.placeholder(tf.int32)
        drawn = getattr(tf.raw_ops, op)(shape=shape, dtype=dtype, seed=-3, seed2=2**35)
        return [([drawn], {shape: sizes.astype(np.int32)}) for sizes in [*SHAPES, np.int32([-1]), SHAPES[1]]]

    check_graph(build, **(EXACT if op == "RandomUniform" else {}))


def test_other_seeded_runs_follow_the_stream():
    rng = np.random.default_rng(0)
    logits = sample(rng, (3, 5))
    logits[0, 1], logits[1, 0], logits[2] = -np.inf, np.nan, -np.inf
    seeds = {"seed": 0, "seed2": 4}

    def build():
        drawn = [
            tf.raw_ops.RandomUniformInt(shape=[9], minval=-(2**31), maxval=2**31 - 1, **seeds),
            tf.raw_ops.RandomUniformInt(shape=[9], minval=np.int64(-5), maxval=np.int64(2**62), **seeds),
            tf.raw_ops.RandomShuffle(value=sample(rng, (10, 2), object), **seeds),
            tf.raw_ops.RandomShuffle(value=3, **seeds),
            tf.raw_ops.Multinomial(logits=logits, num_samples=5, **seeds),
            tf.raw_ops.Multinomial(logits=np.float64(logits), num_samples=2, output_dtype=tf.int32, **seeds),
        ]
        return [drawn] * 3

    check_graph(build)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("op", ["RandomUniform", "RandomNormal", "TruncatedNormal"])
def test_stateless_floats(op, dtype):
    for shape in SHAPES:
        check_op(f"Stateless{op}", shape, SEEDS, dtype=dtype)
        check_op(f"Stateless{op}V2", shape, *KEYED, dtype=dtype)


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint32, np.uint64])
def test_stateless_integers(dtype):
    for shape in SHAPES:
        check_op("StatelessRandomUniformFullInt", shape, SEEDS, dtype=dtype)
        check_op("StatelessRandomUniformFullIntV2", shape, *KEYED, dtype=dtype)
        if np.dtype(dtype).kind == "i":
            check_op("StatelessRandomUniformInt", shape, SEEDS, dtype(-4), dtype(100))
            check_op("StatelessRandomUniformIntV2", shape, *KEYED, dtype(-4), dtype(100))


def test_other_stateless_ops():
    rng = np.random.default_rng(0)
    for seeds in (SEEDS, np.int32([-1, 2])):
        check_op("StatelessRandomGetKeyCounter", seeds)
        check_op("StatelessRandomGetKeyCounterAlg", seeds)
    check_op("StatelessRandomGetAlg")
    check_op("StatelessShuffle", sample(rng, (11, 2)), *KEYED)
    check_op("StatelessRandomUniformV2", [3], *KEYED[:2], 3)
    for shape, count in [((2, 6), 9), ((0, 3), 2), ((2, 1), 0)]:
        check_op("StatelessMultinomial", sample(rng, shape), count, SEEDS)


def test_generator_state_moves_on():
    def build():
        state = v1.Variable(np.int64([-300, 5, 77]), use_resource=True)
        skip = tf.raw_ops.RngReadAndSkip(resource=state.handle, alg=1, delta=np.uint64(3))
        jump = tf.raw_ops.RngSkip(resource=state.handle, algorithm=1, delta=2)
        return [[skip], [state.initializer], [skip], [jump], [skip], [state.read_value()]]

    check_graph(build)


@pytest.mark.parametrize(
    ("op", "inputs"),
    [
        ("RandomUniformInt", ([2], 3, 3)),
        ("RandomUniformInt", ([2], [1], 3)),
        ("Multinomial", (np.zeros((2, 0), np.float32), 1)),
        ("Multinomial", ([[1.0]], -1)),
        ("StatelessRandomUniform", ([2], [1, 2, 3])),
        ("StatelessRandomUniform", ([[2]], [1, 2])),
        ("StatelessRandomUniformV2", ([2], *KEYED[:2], 2)),
        ("StatelessRandomUniformV2", ([2], KEYED[0], KEYED[0], 1)),
    ],
)
def test_errors(op, inputs):
    assert isinstance(check_op(op, *inputs), Failure)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("seed", [0, 1])
def test_a_forked_child_repeats_only_seeded_numbers(seed):
    with tf.Graph().as_default() as graph:
        name = tf.raw_ops.RandomUniform(shape=[8], dtype=tf.float32, seed=seed).name
    forking = multiprocessing.get_context("fork")
    results = forking.SimpleQueue()
    with tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())) as session:
        session.run(name)
        child = forking.Process(target=lambda: results.put(session.run(name).tolist()))
        child.start()
        child.join()
        assert child.exitcode == 0
        assert (results.get() == session.run(name).tolist()) == bool(seed)

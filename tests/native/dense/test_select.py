"""Top k on rows that are hard to order, alone and as a ranking."""

import numpy as np
import pytest
from native.dense.programs import WIDTHS, Computation

from tfless.backends.dense.ir.arithmetic import matmul, multiply
from tfless.backends.dense.ir.making import constant
from tfless.backends.dense.lowering.indexing import largest
from tfless.native.dense.engine import STEP_KINDS

LENGTH, K = 40_003, 7
RANDOM = np.random.default_rng(0)
ROWS = {
    "rising": np.arange(LENGTH),
    "falling": -np.arange(LENGTH),
    "all equal": np.full(LENGTH, -3),
    "all lowest": np.full(LENGTH, -np.inf),
    "a few above the lowest": np.where(np.arange(LENGTH) % 19_000 == 5, -3e38, -np.inf),
    "infinities": RANDOM.choice([-np.inf, 3e38, np.inf], LENGTH, p=[0.5, 0.4999, 0.0001]),
    "zeros of both signs": RANDOM.choice([-1, -0.0, 0.0], LENGTH),
}


def assert_same_bits_as_the_interpreter(computation, first_step):
    expected = [x.tobytes() for x in computation.interpret()]
    for lanes in WIDTHS:
        for threads in (1, 2, 7):
            recording = computation.record(lanes, threads)
            assert recording.words[1] == STEP_KINDS[first_step]
            assert [x.tobytes() for x in recording.run()] == expected


@pytest.mark.parametrize("name", ROWS)
def test_top_k(name):
    row = ROWS[name].astype(np.float32)[None]
    assert_same_bits_as_the_interpreter(Computation(lambda c: largest(c.input(row), K)), "top_k")


def test_denormals_tie_with_zero_and_are_copied_as_they_are():
    row = np.float32([[-1, -1e-40, 0, 1e-40, 2]])
    values, positions = Computation(lambda c: largest(c.input(row), 4)).record(4).run()
    assert positions.tolist() == [[4, 1, 2, 3]]
    assert values.tobytes() == row[:, [4, 1, 2, 3]].tobytes()


@pytest.mark.parametrize("name", ROWS)
def test_a_ranking(name):
    """With more threads than cores, tasks are stolen, and so come out of order."""
    row = ROWS[name].astype(np.float32)

    def build(c):
        sums = matmul(c.input(np.ones((9, 1), np.float32)), constant(np.abs(row)[None]))
        return largest(multiply(sums, constant(np.copysign(np.float32(1), row))), K)

    assert_same_bits_as_the_interpreter(Computation(build), "ranking")

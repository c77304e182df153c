"""The engine refuses programs that do not fit their buffers, and declines data that it cannot follow."""

import random
from collections import Counter

import numpy as np
import pytest
from native.dense.cases import SMALL, spans_over, tied_scores, weights
from native.dense.damage import mutated, with_a_short_buffer
from native.dense.programs import WIDTHS, Computation, Stopped, computation_of

from tfless.backends.dense.ir.arithmetic import add, apply, scan
from tfless.backends.dense.ir.making import make
from tfless.backends.dense.ir.moves import gather
from tfless.backends.dense.ir.windows import convolution
from tfless.backends.dense.lowering.indexing import largest
from tfless.ir.dtypes import FLOAT32, INT32


def fault_of(recording):
    try:
        recording.prepare()
    except ValueError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", SMALL)
def test_a_buffer_that_is_one_element_short(name):
    for lanes in WIDTHS:
        recording = computation_of(SMALL[name]).record(lanes)
        assert fault_of(recording) is None
        for buffer, damaged in with_a_short_buffer(recording):
            assert fault_of(damaged) == "a tensor reaches outside its buffer", buffer


@pytest.mark.parametrize("name", SMALL)
def test_too_few_or_too_many_words(name):
    recording = computation_of(SMALL[name]).record(4)
    for length in range(1, len(recording.words), 1 + len(recording.words) // 500):
        assert fault_of(recording._replace(words=recording.words[:length])) is not None, length
    longer = recording._replace(words=np.append(recording.words, 0))
    assert fault_of(longer) == "the program goes on after its last step"


def increment():
    return Computation(lambda c: add(c.floats(5), 1)).record(4)


def test_a_constant_is_never_written():
    recording = increment()._replace(results=[], constants=[np.zeros(5, FLOAT32)])
    assert fault_of(recording) == "a read-only buffer is written"


@pytest.mark.parametrize("combiner", ["maximum", "minimum"])
def test_a_scan_that_the_engine_lacks(combiner):
    recording = Computation(lambda c: scan(combiner, c.floats(5), 0)).record(4)
    assert fault_of(recording) == "only sums and products are scanned"


@pytest.mark.parametrize("change", [{"lanes": 0}, {"lanes": 5}, {"lanes": 32}, {"threads": 0}])
def test_a_processor_that_is_not_there(change):
    assert fault_of(increment()._replace(**change)) is not None


@pytest.mark.parametrize(
    "inputs",
    [[], [np.zeros(4, FLOAT32)], [np.zeros(6, FLOAT32)], [np.zeros(5, INT32)], [np.zeros(5, FLOAT32)] * 2],
)
def test_other_inputs_than_the_program_was_made_for(inputs):
    with pytest.raises(ValueError, match=r"another (number of inputs|dtype or size)"):
        increment().prepare()(*inputs)


def test_results_of_the_callers_that_do_not_fit():
    recording = increment()
    for target in (np.zeros(4, FLOAT32), np.zeros(10, FLOAT32)[::2], np.frombuffer(bytes(20), FLOAT32)):
        with pytest.raises(ValueError, match="not a writable block"):
            recording.prepare().fill([target], *recording.inputs)


def assert_declines(build, bad_values):
    """Wherever in its first input one of these values is, and however the work is divided."""
    computation = Computation(build)
    for lanes in WIDTHS:
        for threads in (1, 3):
            recording = computation.record(lanes, threads)
            assert recording.run() is not None
            first, *others = recording.inputs
            for value in bad_values:
                for position in (0, first.size // 2, first.size - 1):
                    spoilt = first.copy()
                    spoilt.flat[position] = value
                    assert recording._replace(inputs=[spoilt, *others]).run() is None, (value, position)


@pytest.mark.parametrize("width", [1, 67])
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_an_index_out_of_range(dtype, width):
    def build(c):
        indices = c.integers(0, 7, 999, dtype=dtype)
        return gather(c.floats(7, width), indices)

    limits = np.iinfo(dtype)
    assert_declines(build, [-1, 7, limits.min, limits.max, limits.max // 2 + 1])


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_a_segment_id_out_of_range(dtype):
    def build(c):
        ids = c.integers(0, 7, 99, dtype=dtype)
        return make("segments", [c.floats(99, 515), ids], FLOAT32, (7, 515), combiner="sum")

    assert_declines(build, [7, np.iinfo(dtype).max, np.iinfo(dtype).max // 2 + 1])


def test_a_divisor_of_zero():
    assert_declines(lambda c: apply("floor_divide", 7, apply("nonzero", c.integers(1, 9, 37, 1031))), [0])


def test_nan_among_the_largest():
    assert_declines(lambda c: largest(c.floats(37, 2051), 3), [np.nan])


def test_nan_among_the_largest_products():
    assert_declines(lambda c: largest(tied_scores(c, (), 19, 4099), 3), [np.nan])


def test_nan_among_the_extremes_of_segments():
    def build(c):
        return make(
            "segments", [c.floats(99, 515), c.integers(0, 7, 99)], FLOAT32, (7, 515), combiner="maximum"
        )

    assert_declines(build, [np.nan])


def test_transforms_of_what_is_not_finite():
    def winograd(c):
        return convolution(c.floats(1, 13, 13, 17), weights(c, 3, 3, 17, 19), spans_over([13, 13], 3))

    for build in (winograd, lambda c: make("fourier", [c.floats(37, 120)], FLOAT32, (2, 37, 61))):
        assert_declines(build, [np.nan, np.inf, -np.inf])


@pytest.mark.parametrize("lanes", WIDTHS)
def test_mutated_programs_are_refused_or_run_without_a_crash(lanes):
    """`make check-sanitizers` runs many more, and sees the faults that do not crash."""
    outcomes, chance = Counter(), random.Random(lanes)
    for build in SMALL.values():
        recording = computation_of(build).record(lanes)
        for _ in range(60):
            try:
                mutated(recording, chance).run()
                outcomes["ran"] += 1
            except ValueError:
                outcomes["refused"] += 1
            except Stopped:
                outcomes["stopped"] += 1
    assert min(outcomes["ran"], outcomes["refused"]) > outcomes.total() / 10, outcomes

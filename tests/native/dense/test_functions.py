"""The bounds that `functions.h` states, at each width of vector that this processor has."""

import numpy as np
import pytest
from native.dense.programs import WIDTHS, Computation
from native.dense.sweeps import BOUNDS, Sweep

from tfless.backends.dense.ir.arithmetic import apply, cast
from tfless.ir.dtypes import FLOAT32, from_name
from tfless.native.dense.engine import OPERATIONS


@pytest.mark.parametrize("name", BOUNDS)
def test_a_function_keeps_its_stated_bound(name):
    sweep = Sweep(name)
    for lanes in WIDTHS:
        sweep.assert_within_bound(sweep.computation.record(lanes).run())


def test_every_function_that_rounds_more_than_once_states_a_bound():
    names = list(OPERATIONS)
    swept_in_test_special = {"digamma", "inverse_erf", "lgamma"}
    assert set(BOUNDS) | swept_in_test_special == set(names[names.index("hypot") : names.index("fmod")])


def assert_same_bits(build, expected):
    """Any NaN will do for another."""
    expected = expected.astype(FLOAT32)
    for lanes in WIDTHS:
        (got,) = Computation(build).record(lanes).run()
        got = got.astype(FLOAT32)
        np.testing.assert_array_equal(got, expected)
        assert (np.signbit(got) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("name", ["floor", "ceil", "rint", "sqrt"])
def test_a_function_that_is_exact(name):
    x = np.concatenate([*Sweep("exp", count=1 << 14).operands, np.arange(-99, 99, 0.25, FLOAT32)])
    with np.errstate(invalid="ignore"):
        assert_same_bits(lambda c: apply(name, c.input(x)), getattr(np, name)(x))


@pytest.mark.parametrize("name", ["tanh", "sigmoid", "erf", "sin", "cos"])
def test_a_bounded_function_is_never_beyond_one(name):
    computation = Sweep(name, count=1 << 14).computation
    for lanes in WIDTHS:
        assert np.nanmax(np.abs(computation.record(lanes).run()[0])) == 1


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_every_half_is_widened_exactly(name):
    halves = np.arange(1 << 16, dtype=np.uint16).view(from_name(name))
    with np.errstate(invalid="ignore"):
        assert_same_bits(lambda c: cast(c.input(halves), FLOAT32), halves)


@pytest.mark.parametrize("name", ["float16", "bfloat16"])
def test_floats_round_to_the_nearest_half_and_ties_to_even(name):
    ties = np.arange(1 << 20, dtype=np.uint32) << 12
    x = np.concatenate([ties[::3] - 1, ties, ties[::3] + 1]).view(FLOAT32)
    with np.errstate(all="ignore"):
        expected = x.astype(from_name(name))
        assert_same_bits(lambda c: cast(c.input(x), from_name(name)), expected)
        assert_same_bits(lambda c: apply(f"round_{name}", c.input(x)), expected)

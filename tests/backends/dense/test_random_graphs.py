"""The quick form of the property tests. `make check-random-graphs` is the long one."""

import random

import numpy as np
import pytest
from backends.dense.compiled import explained
from backends.dense.random_graphs import comparing
from backends.dense.random_graphs.bounds import Bounds
from backends.dense.random_graphs.generator import generate
from backends.dense.random_graphs.program import Program
from backends.dense.random_graphs.rules import RULES
from backends.dense.random_graphs.running import build, run_calls
from backends.dense.random_graphs.values import FLOAT32
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tfless


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def randoms():
    return st.randoms(note_method_calls=False)


@pytest.mark.parametrize("rule", RULES)
def test_the_engine_agrees_with_the_kernels(rule):
    @seeded(4 + 3 * RULES[rule].weight)
    @given(randoms())
    def check(random):
        comparing.compare_engine_with_kernels(generate(random, rule))

    check()


@seeded(120)
@given(randoms())
def test_the_kernels_agree_with_tensorflow(random):
    comparing.compare_kernels_with_tensorflow(generate(random))


def test_most_ops_of_random_graphs_run_compiled():
    compiled = others = 0
    for seed in range(150):
        session, built = comparing.compare_engine_with_kernels(generate(random.Random(seed)))
        found = explained(session, built.fetches, built.calls[0])
        compiled, others = compiled + found.compiled.total(), others + found.elsewhere.total()
    assert compiled > others


def results_and_bounds(seeds):
    for seed in seeds:
        program = generate(random.Random(seed))
        built = build(program, program.outputs)
        results = run_calls(built, tfless.Session(built.graph, compile="never"))[0]
        if not isinstance(results, str):
            yield from zip(results, Bounds().of(program, 0, program.outputs))


def test_the_bounds_hold_the_kernels_results_and_are_mostly_tight():
    shares = []
    for result, ball in results_and_bounds(range(200)):
        with np.errstate(all="ignore"):
            assert ball.holds(result).all()
            if ball.dtype == FLOAT32 and result.size:
                is_tight = ball.radius <= 1e-3 * np.abs(np.nan_to_num(ball.centre)) + 1e-30
                shares.append(is_tight.mean())
    assert np.mean(shares) > 0.8


@pytest.mark.parametrize(
    ("op", "x", "wrong"),
    [
        ("Sigmoid", -20.7, 1.0001e-9),
        ("Sigmoid", -40, 0),
        ("Neg", 0, 0),
        ("Exp", 1, np.nan),
        ("Log", 0, -1e38),
    ],
)
def test_a_wrong_value_shows_however_small_it_is(op, x, wrong):
    p = Program(random.Random(0))
    outputs = [p.map(op, p.feed_arrays([2], [np.float32([x, 30])]))]
    built = build(p, outputs)
    ((right,),) = run_calls(built, tfless.Session(built.graph, compile="never"))
    runs = {"spoilt": [[np.float32([wrong, right[1]])]], "kernels": [[right]]}
    with pytest.raises(comparing.Disagreement, match="1 of 2 values"):
        comparing.judge(p, outputs, runs, Bounds())

"""Each formula that an engine may fuse, as it is and with each single slip, gives the kernels' results."""

import random

import pytest
from backends.dense.compiled import assert_compiled
from backends.dense.random_graphs.comparing import compare_engine_with_kernels
from backends.dense.random_graphs.patterns import PATTERNS, write
from backends.dense.random_graphs.program import Program
from backends.dense.random_graphs.sizes import Unsuitable

LONG_FORMULAS = [name for name in PATTERNS if name.startswith(("attention", "lstm", "gru"))]
LARGE_SIDES = {2: 144, 3: 28, 4: 12}
"""By rank. An engine may treat small and large tensors differently."""
CASES = [(name, 4) for name in PATTERNS]
CASES += [(name, LARGE_SIDES[rank]) for name, (_, rank) in PATTERNS.items() if name not in LONG_FORMULAS]


def written(name, side, slip=None):
    """All axes are equally long, so that a formula with a wrong axis still has shapes that fit."""
    formula, rank = PATTERNS[name]
    p = Program(random.Random(0))
    y, writer = write(formula, p, p.feed([side] * rank), slip)
    p.outputs.append(y)
    return p, writer.slips_offered


@pytest.mark.parametrize(("name", "side"), CASES)
def test_the_formula_itself_runs_compiled(name, side):
    session, built = compare_engine_with_kernels(written(name, side)[0])
    assert_compiled(session, built.fetches, built.calls[0])


@pytest.mark.parametrize(("name", "side"), CASES)
def test_near_misses(name, side):
    slips, tried = written(name, side)[1], 0
    for slip in range(slips):
        try:
            program, _ = written(name, side, slip)
        except Unsuitable:
            continue
        compare_engine_with_kernels(program)
        tried += 1
    assert tried > slips * 0.7

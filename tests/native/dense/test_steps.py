"""The engine against the dense IR's interpreter, at each width of vector that this processor has."""

import re

import pytest
from native.dense.cases import CASES, LARGE, SMALL
from native.dense.coverage import covering_the_engine
from native.dense.programs import WIDTHS, assert_within_rounding, computation_of

from tfless.backends.dense.ir import tensors


@pytest.mark.parametrize("name", CASES)
def test_the_engine_agrees_with_the_interpreter(name):
    computation = computation_of(CASES[name])
    expected = computation.interpret()
    for lanes in WIDTHS:
        assert_within_rounding(computation.record(lanes).run(), expected)


@pytest.mark.parametrize("lanes", WIDTHS)
@pytest.mark.parametrize("name", LARGE)
def test_the_number_of_threads_changes_no_bit(name, lanes):
    computation = computation_of(LARGE[name])
    alone = [x.tobytes() for x in computation.record(lanes).run()]
    for threads in (2, 3, 7):
        assert [x.tobytes() for x in computation.record(lanes, threads).run()] == alone, f"{threads} threads"


def test_the_small_cases_cover_the_engine():
    with covering_the_engine():
        for build in SMALL.values():
            computation_of(build).record(4)


def test_the_cases_cover_the_ir():
    _, *rows = re.findall(r"^\| (\w.*?) \|", tensors.__doc__, re.MULTILINE)
    documented = {op for row in rows for op in row.split(", ")}
    roots = [root for build in CASES.values() for root in computation_of(build).roots]
    assert {x.op for x in tensors.in_order(roots)} == documented - {"complex"}

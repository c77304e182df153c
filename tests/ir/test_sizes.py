"""Symbolic sizes against plain integers."""

import itertools
import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tfless.ir.sizes import Size, Symbols, divides, hint_of, same, slice_bounds

_COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]
_ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.floordiv, operator.mod]
_OTHERS = [
    min,
    max,
    lambda a, b: -a,
    lambda a, b: abs(a),
    lambda a, b: a if b else 7,
    lambda a, b: a * b // b,
    lambda a, b: (a + b - 1) // b * b,
    lambda a, b: operator.index(a),
    lambda a, b: len({a, b}),
    lambda a, b: b if same(a, b) else a,
    lambda a, b: a // b * b if divides(b, a) else a,
]

_operands = st.one_of(
    st.tuples(st.just("earlier"), st.integers(0, 9)), st.tuples(st.just("number"), st.integers(-4, 6))
)
_functions = st.sampled_from([*_ARITHMETIC * 4, *_COMPARISONS, *_OTHERS])
_formulas = st.lists(st.tuples(_functions, _operands, _operands), min_size=1, max_size=8)


def work_out(formula, inputs):
    """Every value on the way, with None for a division by zero."""
    values, trace = list(inputs), []
    for function, *operands in formula:
        a, b = (values[~number % len(values)] if kind == "earlier" else number for kind, number in operands)
        try:
            values.append(function(a, b))
            trace.append(values[-1])
        except ZeroDivisionError:
            return [*trace, None]
    return trace


def symbols_for(*hints):
    symbols = Symbols()
    return symbols, *map(symbols.add_input, hints)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(_formulas, st.tuples(st.integers(-1, 12), st.integers(0, 12)))
def test_what_symbols_work_out_holds_for_all_inputs_that_bind(formula, hints):
    symbols, *sizes = symbols_for(*hints)
    trace = work_out(formula, sizes)
    assert [hint_of(x) for x in trace] == work_out(formula, hints)
    assert symbols.bind(hints) is not None
    if trace[-1] is None:  # A compilation that fails is not kept.
        return
    for inputs in itertools.product([*range(-1, 13), 97, 2**40], repeat=2):
        if (value_of := symbols.bind(inputs)) is not None:
            assert [value_of(x) for x in trace] == work_out(formula, inputs), inputs


def accepted(symbols):
    return [size for size in range(12) if symbols.bind([size]) is not None]


def test_arithmetic_leaves_no_guard():
    symbols, rows, columns = symbols_for(6, 10)
    pixels = ((rows - 3) // 2 + 1) * (columns % 4) * np.int64(5)
    assert symbols.bind([101, 7])(pixels) == 50 * 3 * 5
    assert all(symbols.bind(sizes) for sizes in itertools.product(range(2, 9), repeat=2))


@pytest.mark.parametrize(
    ("ask", "sizes"),
    [
        (lambda n: n > 4, range(5, 12)),
        (lambda n: n > 8, range(2, 9)),
        (lambda n: n % 3 == 0, [3, 6, 9]),
        (lambda n: n == 4, [2, 3, *range(5, 12)]),
        (lambda n: same(n, 4), range(2, 12)),
        (lambda n: same(n, 6), [6]),
        (lambda n: divides(4, n), range(2, 12)),
        (lambda n: divides(2, n), range(2, 12, 2)),
        (lambda n: 12 // (n - 4), [2, 3, *range(5, 12)]),
        (range, [6]),
        (hash, [6]),
        (hint_of, range(2, 12)),
    ],
)
def test_a_question_keeps_out_only_the_sizes_that_would_answer_otherwise(ask, sizes):
    symbols, size = symbols_for(6)
    ask(size)
    assert accepted(symbols) == list(sizes)


def test_what_cancels_is_a_plain_integer():
    _, a, b = symbols_for(6, 10)
    results = [a - a, (a + 3) - a, a * 0, a * b % b, (4 * a + 1) % 2, (a * a - b * b) // (a + b) - a + b]
    assert [(type(x), x) for x in results] == [(int, x) for x in (0, 3, 0, 0, 1, 0)]


def test_zero_one_and_fixed_sizes_stay_numbers():
    symbols, *sizes = symbols_for(0, 1)
    sizes.append(symbols.add_input(5, is_fixed=True))
    assert not any(isinstance(size, Size) for size in sizes)
    assert symbols.bind([0, 1, 5])
    assert not any(map(symbols.bind, ([2, 1, 5], [0, 2, 5], [0, 1, 6], [0, 1], [0, 1, 5, 5])))


def test_inputs_that_were_equal_must_stay_so():
    symbols, a, b = symbols_for(6, 6)
    assert a is b
    assert symbols.bind([9, 9])(a) == 9
    assert symbols.bind([9, 8]) is None


_ENDS = [None, *range(-8, 9)]
_SLICES = [slice(*parts) for parts in itertools.product(_ENDS, _ENDS, [None, -3, -2, -1, 1, 2, 3])]


def positions(start, count, step):
    return [start + number * step for number in range(count)]


def test_slices_of_numbers():
    for item, length in itertools.product(_SLICES, range(8)):
        assert positions(*slice_bounds(item, length)) == list(range(length)[item]), (item, length)


@pytest.mark.parametrize("hint", [2, 5, 11])
def test_slices_of_symbols(hint):
    for item in _SLICES:
        symbols, length = symbols_for(hint)
        bounds = slice_bounds(item, length)
        assert hint in accepted(symbols)
        for size in accepted(symbols):
            assert positions(*map(symbols.bind([size]), bounds)) == list(range(size)[item]), (item, size)


def test_a_slice_keeps_its_length_open():
    symbols, length = symbols_for(6)
    slice_bounds(slice(1, -1, 2), length)
    assert accepted(symbols) == list(range(2, 12))

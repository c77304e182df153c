"""Sizes as symbols.

A `Size` is a polynomial in the sizes of a computation's inputs, and stands wherever an `int` does: in a
shape, in a shape rule's arithmetic, in a stride. It also has a *hint*, its value for the inputs at hand. A
comparison is answered from the hints, and leaves a *guard*. So whatever was worked out with symbols is right
for all inputs that meet the guards, and `Symbols.bind` tells whether given ones do.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

Monomial: TypeAlias = tuple[int, ...]
"""A product of variables, by their numbers, in order."""
Polynomial: TypeAlias = tuple[tuple[Monomial, int], ...]
"""Monomials with their coefficients, the highest degree first."""

_LEAST_SYMBOL = 2
"""0 and 1 stay numbers, since a size of either changes what most ops do."""


class Symbols:
    """The variables of one compilation, and the guards on them. A variable is an input or a quotient."""

    def __init__(self) -> None:
        self._inputs: list[int | Size] = []
        self._by_hint: dict[int, Size] = {}
        self.hints: dict[int, int] = {}
        """Each variable's, by its number."""
        self._quotients: dict[tuple[Polynomial, Polynomial], Size] = {}
        self._guards: dict[tuple[Callable[[int, int], bool], Polynomial], bool] = {}

    def add_input(self, hint: int, *, is_fixed: bool = False) -> int:
        """The next of the numbers that `bind` will be given. Inputs with equal hints share a symbol."""
        size: Any = hint
        if not is_fixed and hint >= _LEAST_SYMBOL:
            if hint not in self._by_hint:
                self._by_hint[hint] = self._new_variable(hint)
            size = self._by_hint[hint]
        self._inputs.append(size)
        return size

    def bind(self, inputs: Sequence[int]) -> Callable[[int], int] | None:
        """What gives each size's value for these inputs, or None if they break a guard."""
        if len(inputs) != len(self._inputs):
            return None
        values: dict[int, int] = {}
        for size, given in zip(self._inputs, inputs):
            if not isinstance(size, Size):
                if size != given:
                    return None
            elif given < _LEAST_SYMBOL or values.setdefault(_variable_of(size), given) != given:
                return None
        for (dividend, divisor), quotient in self._quotients.items():
            if (divisor_value := _evaluate(divisor, values)) == 0:
                return None
            values[_variable_of(quotient)] = _evaluate(dividend, values) // divisor_value
        for (compare, polynomial), answer in self._guards.items():
            if compare(_evaluate(polynomial, values), 0) != answer:
                return None
        return lambda size: _evaluate(size.polynomial, values) if isinstance(size, Size) else size

    def _new_variable(self, hint: int) -> Size:
        number = len(self.hints)
        self.hints[number] = hint
        return Size(self, (((number,), 1),), hint)

    def quotient(self, dividend: int | Size, divisor: int | Size) -> Size:
        """A variable for a floor division that is not exact."""
        key = _polynomial_of(dividend), _polynomial_of(divisor)
        if key not in self._quotients:
            self._quotients[key] = self._new_variable(hint_of(dividend) // hint_of(divisor))
        return self._quotients[key]

    def compare_with_zero(self, compare: Callable[[int, int], bool], size: Size) -> bool:
        answer = self._guards[compare, size.polynomial] = compare(size.hint, 0)
        return answer


def _operator(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(size: Size, other: Any) -> Any:
        if isinstance(other, int | Size):
            return method(size, other)
        return method(size, int(other)) if isinstance(other, np.integer) else NotImplemented

    return apply


def _add(a: int | Size, b: int | Size, sign: int = 1) -> int | Size:
    terms = dict(_polynomial_of(a))
    for monomial, coefficient in _polynomial_of(b):
        terms[monomial] = terms.get(monomial, 0) + sign * coefficient
    return _from_terms(terms, hint_of(a) + sign * hint_of(b), a, b)


def _multiply(a: Size, b: int | Size) -> int | Size:
    if isinstance(b, int) and b:
        scaled = tuple([(monomial, coefficient * b) for monomial, coefficient in a.polynomial])
        return Size(a.symbols, scaled, a.hint * b)
    terms: dict[Monomial, int] = {}
    for left, left_coefficient in a.polynomial:
        for right, right_coefficient in _polynomial_of(b):
            monomial = tuple(sorted(left + right)) if right else left
            terms[monomial] = terms.get(monomial, 0) + left_coefficient * right_coefficient
    return _from_terms(terms, a.hint * hint_of(b), a, b)


def _floor_divide(a: int | Size, b: int | Size) -> int | Size:
    if isinstance(a, Size) and isinstance(b, int) and b > 0:
        return _divide_by_number(a, b)
    symbols = _symbols_of(a, b)
    if b == 0:
        raise ZeroDivisionError("a size is divided by zero")
    exact = _exact_quotient(_polynomial_of(a), _polynomial_of(b))
    return symbols.quotient(a, b) if exact is None else _from_terms(exact, hint_of(a) // hint_of(b), a, b)


def _divide_by_number(a: Size, divisor: int) -> int | Size:
    """Splits off what divides exactly, so that equal quotients are spelt alike."""
    whole = {monomial: coefficient // divisor for monomial, coefficient in a.polynomial}
    rest = {monomial: coefficient % divisor for monomial, coefficient in a.polynomial}
    if not any(coefficient for monomial, coefficient in rest.items() if monomial):
        return _from_terms(whole, a.hint // divisor, a, a)
    hints = a.symbols.hints
    remainder = _from_terms(rest, _evaluate(tuple(rest.items()), hints), a, a)
    return a.symbols.quotient(remainder, divisor) + _from_terms(
        whole, _evaluate(tuple(whole.items()), hints), a, a
    )


def _exact_quotient(dividend: Polynomial, divisor: Polynomial) -> dict[Monomial, int] | None:
    """Long division, which gives up at the first term that does not divide."""
    leading, leading_coefficient = divisor[0]
    quotient: dict[Monomial, int] = {}
    while dividend:
        monomial, coefficient = dividend[0]
        if Counter(leading) - Counter(monomial) or coefficient % leading_coefficient:
            return None
        factor = tuple(sorted((Counter(monomial) - Counter(leading)).elements()))
        quotient[factor] = coefficient // leading_coefficient
        rest = dict(dividend)
        for term, term_coefficient in divisor:
            product = tuple(sorted(term + factor))
            rest[product] = rest.get(product, 0) - term_coefficient * quotient[factor]
        dividend = _in_order(rest)
    return quotient


def _compare(compare: Callable[[int, int], bool], a: int | Size, b: int | Size) -> bool:
    difference = 0 if _polynomial_of(a) == _polynomial_of(b) else _add(a, b, -1)
    if isinstance(difference, Size):
        return difference.symbols.compare_with_zero(compare, difference)
    return compare(difference, 0)


class Size:
    """An integer that depends on the sizes of inputs. Arithmetic gives a plain `int` where they cancel."""

    __slots__ = ("hint", "polynomial", "symbols")

    def __init__(self, symbols: Symbols, polynomial: Polynomial, hint: int) -> None:
        self.symbols = symbols
        self.polynomial = polynomial
        self.hint = hint

    __add__ = __radd__ = _operator(_add)
    __sub__ = _operator(lambda a, b: _add(a, b, -1))
    __rsub__ = _operator(lambda a, b: _add(b, a, -1))
    __mul__ = __rmul__ = _operator(_multiply)
    __floordiv__ = _operator(_floor_divide)
    __rfloordiv__ = _operator(lambda a, b: _floor_divide(b, a))
    __mod__ = _operator(lambda a, b: a - a // b * b)
    __rmod__ = _operator(lambda a, b: b - b // a * a)
    __eq__ = _operator(lambda a, b: _compare(operator.eq, a, b))
    __lt__ = _operator(lambda a, b: _compare(operator.lt, a, b))
    __gt__ = _operator(lambda a, b: _compare(operator.lt, b, a))
    __le__ = _operator(lambda a, b: not a > b)
    __ge__ = _operator(lambda a, b: not a < b)

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __bool__(self) -> bool:
        return self != 0

    def __index__(self) -> int:
        """Fixes the size: from here on, the work holds for this value alone."""
        _compare(operator.eq, self, self.hint)
        return self.hint

    def __hash__(self) -> int:
        """A set would tell sizes apart without comparing them, so joining one fixes a size too."""
        return hash(self.__index__())

    def __repr__(self) -> str:
        return f"~{self.hint}"


def hint_of(size: int | Size) -> int:
    """For choices that bear on speed alone, which need no guard."""
    return size.hint if isinstance(size, Size) else size


def same(a: int, b: int) -> bool:
    """Equality, for shortcuts that need not be taken: it leaves a guard only when the answer is yes."""
    if type(a) is int and type(b) is int:
        return a == b
    return a is b or (hint_of(a) == hint_of(b) and a == b)


def divides(part: int, whole: int) -> bool:
    """Like `same`, this leaves a guard only when the answer is yes."""
    return hint_of(whole) % hint_of(part) == 0 and whole % part == 0


def is_symbolic(sizes: Sequence[Any]) -> bool:
    return Size in map(type, sizes)


def slice_bounds(item: slice, length: int) -> tuple[int, int, int]:
    """The start, count and step of a slice. Unlike `slice.indices`, this keeps symbols."""
    step = 1 if item.step is None else int(item.step)
    low, high = (0, length) if step > 0 else (-1, length - 1)

    def position(index: int | None, default: int) -> int:
        if index is None:
            return default
        return max(index + length, low) if index < 0 else min(index, high)

    start = position(item.start, low if step > 0 else high)
    stop = position(item.stop, high if step > 0 else low)
    distance = stop - start if step > 0 else start - stop
    return start, max((distance + abs(step) - 1) // abs(step), 0), step


def _polynomial_of(size: int | Size) -> Polynomial:
    if isinstance(size, Size):
        return size.polynomial
    return (((), size),) if size else ()


def _symbols_of(a: int | Size, b: int | Size) -> Symbols:
    size = a if isinstance(a, Size) else b
    assert isinstance(size, Size)
    return size.symbols


def _in_order(terms: dict[Monomial, int]) -> Polynomial:
    kept = [term for term in terms.items() if term[1]]
    return tuple(sorted(kept, key=lambda term: (-len(term[0]), term[0])) if len(kept) > 1 else kept)


def _from_terms(terms: dict[Monomial, int], hint: int, a: int | Size, b: int | Size) -> int | Size:
    """The result of an operation on `a` and `b`."""
    polynomial = _in_order(terms)
    if not polynomial or polynomial[0][0] == ():
        return hint
    return Size(_symbols_of(a, b), polynomial, hint)


def _variable_of(size: Size) -> int:
    return size.polynomial[0][0][0]


def _evaluate(polynomial: Polynomial, values: dict[int, int]) -> int:
    total = 0
    for monomial, term in polynomial:
        for variable in monomial:
            term *= values[variable]
        total += term
    return total

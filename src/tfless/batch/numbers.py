"""Numbers as people write them. What could mean two numbers is refused."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

import numpy as np

from tfless.batch.rows import shown
from tfless.ir.dtypes import Array, DType, is_float, name_of
from tfless.native.text.decimals import parse_decimals

MISSING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None"})
"""How programs write that there is no number."""

_TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0}
_SPECIALS = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)
_MARK_NAMES = {".": "point", ",": "comma"}
_SPREADSHEET_DIGITS = 11
"""A spreadsheet saves a longer integer in exponent form, without its last digits."""


def _grammar(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}'’\xa0\u202f\u2009])\d{{3}}(?:(?P=gap)\d{{3}})*"
    return re.compile(rf"[+-]?(?:{grouped}(?:[{mark}]\d*)?|(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][+-]?\d+)?)")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_LONGEST = 400
"""No number needs more characters, and the grammar is slow on far more."""


def _readings(text: str) -> dict[str, str]:
    """The number in Python's spelling, for each decimal mark with which the text is one."""
    text = text.strip().replace("−", "-")
    matches = {mark: len(text) <= _LONGEST and rule.fullmatch(text) for mark, rule in _GRAMMARS.items()}
    return {
        mark: (text.replace(match["gap"], "") if match["gap"] else text).replace(",", ".")
        for mark, match in matches.items()
        if match
    }


def is_number(text: str) -> bool:
    return bool(_readings(text))


def is_number_word(text: str) -> bool:
    """Whether a word stands for a number, or for a missing one."""
    return text in MISSING or text.lower() in _TRUTHS or bool(_SPECIALS.fullmatch(text))


class Notation(NamedTuple):
    """How one source writes its numbers. The methods raise ValueError with what is wrong."""

    mark: str | None = "."
    """The decimal mark, if it is known."""
    stated: bool = False
    """The user named the mark, so the other one may be trusted to group thousands."""

    @classmethod
    def seen_in(cls, texts: Iterable[str], otherwise: str | None) -> Notation:
        """The notation shown by the texts that are numbers with only one of the two marks."""
        mark = otherwise
        for text in texts:
            if ("." in text or "," in text) and len(readings := _readings(text)) == 1:
                (mark,) = readings
                if mark == ".":
                    break
        return cls(mark)

    def read_all(self, texts: Sequence[str], dtype: DType) -> Array:
        with contextlib.suppress(ValueError, OverflowError):
            return self._read_plain(texts, dtype)
        return as_array([self.read(text, dtype) for text in texts], dtype)

    def _read_plain(self, texts: Sequence[str], dtype: DType) -> Array:
        """Read the common spellings quickly, and raise ValueError for any other."""
        if self.mark and is_float(dtype) and (short := parse_decimals(texts, self.mark)) is not None:
            return narrowed(short, dtype)
        joined = "\n".join(texts)
        if "_" in joined or joined.count("\n") >= len(texts) or (self.mark != "." and "." in joined):
            raise ValueError
        if dtype.kind in "iu":
            whole = (joined + "\n").replace(".0\n", "\n").split("\n")[:-1] if "." in joined else texts
            return np.array(list(map(int, whole)), dtype)
        if not is_float(dtype):
            raise ValueError
        pointed = joined.replace(",", ".").split("\n") if self.mark == "," else texts
        values = narrowed(np.fromiter(map(float, pointed), np.float64, len(texts)), dtype)
        if np.isinf(values).any():
            raise ValueError
        return values

    def read(self, text: str, dtype: DType) -> int | float:
        if (truth := _TRUTHS.get(text.strip().lower())) is not None:
            return truth
        is_whole = dtype.kind in "biu"
        if not is_whole and _SPECIALS.fullmatch(text.strip()):
            return float(text)
        spelled = self._spelled(text, is_whole)
        with contextlib.suppress(InvalidOperation):
            if math.isfinite(number := float(spelled)):
                return _whole(Decimal(spelled), text) if is_whole else number
        raise ValueError(f"{shown(text)} does not fit {name_of(dtype)}")

    def _spelled(self, text: str, is_whole: bool) -> str:
        readings = _readings(text)
        if not readings:
            raise ValueError(f"{shown(text)} is not a number; write the likes of -1234.5")
        if len(set(readings.values())) == 2:
            if self.mark and (self.stated or (self.mark in text and not is_whole)):
                return readings[self.mark]
            raise ValueError(
                f"{shown(text)} is {readings['.']} with --decimal point and {readings[',']} with"
                " --decimal comma; say which"
            )
        if self.mark and self.mark not in readings:
            raise ValueError(
                f"{shown(text)} is not a number with a decimal {_MARK_NAMES[self.mark]}, as the others are"
                " taken to be; correct it, or pass --decimal " + _MARK_NAMES[next(iter(readings))]
            )
        return next(iter(readings.values()))


def _whole(number: Decimal, text: str) -> int:
    if number != number.to_integral_value():
        raise ValueError(f"{shown(text)} is not a whole number")
    if int(number.as_tuple().exponent) > 0 and number.adjusted() >= _SPREADSHEET_DIGITS:
        raise ValueError(f"{shown(text)} has lost its last digits; save the column in full, as text")
    return int(number)


def as_array(numbers: Sequence[Any], dtype: DType) -> Array:
    """Python's numbers as `dtype`, if that loses nothing but a float's precision."""
    if dtype.kind in "biu":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        for number in numbers:
            if not low <= number <= high or number != int(number):
                raise ValueError(f"{shown(number)} does not fit {name_of(dtype)}")
            if isinstance(number, float) and abs(number) > 2**53:
                raise ValueError(f"{number} has lost its last digits; write it as an integer")
        return np.array(list(map(int, numbers)), dtype)
    try:
        return narrowed(np.array(numbers, np.float64), dtype)
    except OverflowError:
        raise ValueError(f"{shown(max(numbers, key=abs))} does not fit {name_of(dtype)}") from None


def narrowed(values: Array, dtype: DType) -> Array:
    """An array of numbers as `dtype`, if that loses nothing but a float's precision."""
    if values.dtype == dtype:
        return values
    if values.dtype.kind == "c" and dtype.kind != "c":
        raise ValueError(f"complex numbers do not fit {name_of(dtype)}")
    with np.errstate(all="ignore"):
        result = values.astype(dtype)
        changed = result != values if dtype.kind in "biu" else np.isfinite(result) != np.isfinite(values)
    if changed.any():
        raise ValueError(f"{shown(values[changed].flat[0])} does not fit {name_of(dtype)}")
    return result

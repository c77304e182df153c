"""The user's values for empty cells."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless.batch.cells import CellReader
from tfless.batch.columns import Column
from tfless.batch.fields import Field
from tfless.batch.numbers import MISSING, Notation
from tfless.batch.rows import folded, listed
from tfless.batch.texts import as_text
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT64
from tfless.ir.facts import element_count

_NOTATION = Notation(".", stated=True)
"""A value means the same, however the file writes its numbers."""


class Fills(NamedTuple):
    """Values as the user spelled them."""

    by_name: Mapping[str, str] = {}
    """By the folded name of a column, an input or a feature."""
    number: str | None = None
    """For any other numeric field that needs a value."""
    text: str | None = None

    @classmethod
    def parse(cls, options: Sequence[str]) -> Fills:
        """From the likes of "0" and "city=unknown"."""
        by_name: dict[str, str] = {}
        bare: dict[str, str] = {}
        for option in options:
            name, equals, value = option.partition("=")
            if equals:
                values, key = by_name, folded(name)
            else:
                values, key, value = bare, "number" if _is_number(option) else "text", option
            if values.setdefault(key, value) != value:
                raise InvalidArgumentError(
                    f"--fill gives both {values[key]!r} and {value!r} for the same cells"
                )
        return cls(by_name, bare.get("number"), bare.get("text"))

    @classmethod
    def of(cls, fill: float | str | Mapping[str, Any] | None) -> Fills:
        """From Python's values: one for all, or one for each name."""
        if isinstance(fill, Mapping):
            return cls({folded(name): as_text(value) for name, value in fill.items()})
        if fill is None or isinstance(fill, str):
            return cls(text=fill)
        return cls(number=as_text(fill))

    def check_names(self, known: Iterable[str]) -> None:
        names = dict.fromkeys(map(folded, known)) if self.by_name else {}
        if unknown := [name for name in self.by_name if name not in names]:
            raise InvalidArgumentError(
                f"--fill names {unknown[0]!r}, which is neither an input or feature nor a column that fills"
                f" one; those are {listed(names)}"
            )

    def value_for(self, column: str, field: Field) -> Any:
        """What stands in for the column's empty cells, or None."""
        general = self.text if field.is_text else self.number
        spelled = None if field.may_be_empty else general
        if self.by_name:
            spelled = self.by_name.get(folded(column), self.by_name.get(folded(field.name), spelled))
        if spelled is None or field.is_text:
            return spelled
        try:
            value = CellReader(_NOTATION).numbers(spelled, field)
        except ValueError as error:
            raise InvalidArgumentError(f"--fill does not suit {field}: {error}") from None
        count = element_count(field.shape) or 1
        return [value.item()] * count if count > 1 and not value.ndim else value.tolist()


def _is_number(text: str) -> bool:
    try:
        _NOTATION.read(text, FLOAT64)
    except ValueError:
        return False
    return True


def filled(cells: Column, value: Any, field: Field, is_delimited: bool) -> Column:
    """The cells with `value` for each that is missing. Only CSV and TSV write a missing text as ""."""
    if isinstance(cells, np.ndarray):
        return cells
    if field.is_text:
        missing = "" if is_delimited else None
        return [value if cell == missing else cell for cell in cells]
    return [value if x is None or (isinstance(x, str) and x.strip() in MISSING) else x for x in cells]

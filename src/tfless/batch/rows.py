"""Rows on their way from a reader to a writer, held by column."""

from __future__ import annotations

import enum
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tfless.batch.columns import Column, take, without_arrow
from tfless.errors import InvalidArgumentError

_GAPS = re.compile(r"[\s_\-\u200b\ufeff]+")


class Origin(enum.Enum):
    """What kind of source the rows have, as far as it changes the meaning of columns and cells."""

    TYPED = enum.auto()
    DELIMITED = enum.auto()
    """Every cell is text, and an empty one is a missing value."""
    FILES = enum.auto()
    RECORDS = enum.auto()


FILE, CONTENT, RECORD = "file", "content", "record"
"""The columns of a folder, and the one with a TFRecord file's serialized records."""


class BadRow(NamedTuple):
    position: int
    """Its number, which is the line's in a text file."""
    place: str
    problem: str
    column: str | None = None
    values: Mapping[str, Any] = {}
    part_name: str | None = None
    """The file that holds it, if the table has several."""

    def __str__(self) -> str:
        column = f", column {self.column!r}" if self.column else ""
        return f"{self.place}{column}: {self.problem}"

    def error(self) -> InvalidArgumentError:
        return InvalidArgumentError(str(self))


@dataclass
class Rows:
    columns: dict[str, Column]
    positions: Sequence[int]
    unit: str = "row"
    """What `positions` count."""
    origin: Origin = Origin.TYPED
    named: bool = True
    """Whether the columns' names are the data's own, and not made up by the reader."""
    decimal_point: bool = True
    """Whether the format makes "1.234" a fraction, and not perhaps a thousand and more."""
    unreadable: list[BadRow] = field(default_factory=list)
    """Rows from the same chunk of the source that could not even be split into cells."""
    part_name: str | None = None
    """The file that holds them, if the table has several."""
    is_header_certain: bool = True
    """False if the first line of a CSV file was taken for its header only for want of another."""
    folder: Path | None = None
    """The folder of the file that holds them."""
    partition_columns: tuple[str, ...] = ()
    """The columns that come from the names of folders."""
    member_roots: Mapping[str, str] = field(default_factory=dict)
    """For each column with a dotted name, such as "user.age", the column that it was taken out of."""

    def __len__(self) -> int:
        return len(self.positions)

    def slice(self, start: int, stop: int) -> Rows:
        if start == 0 and stop >= len(self):
            return self
        columns = {name: column[start:stop] for name, column in self.columns.items()}
        return replace(self, columns=columns, positions=self.positions[start:stop], unreadable=[])

    def take(self, indices: Sequence[int]) -> Rows:
        columns = {name: take(column, indices) for name, column in self.columns.items()}
        return replace(self, columns=columns, positions=[self.positions[i] for i in indices], unreadable=[])

    def place(self, index: int) -> str:
        if self.origin is Origin.FILES:
            return f"file {self.columns[FILE][index]!r}"
        return in_part(f"{self.unit} {self.positions[index]}", self.part_name)

    def bad(self, index: int, problem: str, column: str | None = None) -> BadRow:
        values = {name: without_arrow(cells[index : index + 1])[0] for name, cells in self.columns.items()}
        if self.origin is Origin.FILES:
            return BadRow(self.positions[index], self.place(index), problem, None, {FILE: values[FILE]})
        return BadRow(self.positions[index], self.place(index), problem, column, values, self.part_name)


def in_part(place: str, part_name: str | None) -> str:
    """A place such as "line 3", followed by its file if the table has several."""
    return place if part_name is None else f"{place} of {part_name!r}"


def folded(name: str) -> str:
    """A name without what people vary: letter case, the form of accents, and spaces for underscores."""
    return _GAPS.sub("_", unicodedata.normalize("NFKC", name).casefold()).strip("_")


class Keys:
    """Gathers the keys of records, so that a column never goes away once it has been seen."""

    def __init__(self) -> None:
        self.spellings: dict[str, list[str]] = {}
        """The keys of each column. Keys that fold alike are one column, unless a record has both."""
        self._seen: set[str] = set()
        self._by_folded: dict[str, list[str]] = {}

    def columns(self, records: Sequence[Mapping[str, Any]]) -> dict[str, Column]:
        for record in records:
            if not record.keys() <= self._seen:
                self._add(record)
        return {
            name: [record.get(name) for record in records]
            if len(keys) == 1
            else [next((record[key] for key in keys if key in record), None) for record in records]
            for name, keys in self.spellings.items()
        }

    def _add(self, record: Mapping[str, Any]) -> None:
        for key in [key for key in record if key not in self._seen]:
            alike = self._by_folded.setdefault(folded(key), [])
            if any(other in record for other in alike):
                alike = []
            alike.append(key)
            self.spellings[alike[0]] = alike
            self._seen.add(key)


def repeated(names: Iterable[str]) -> str | None:
    """The first name that appears more than once."""
    return next((name for name, count in Counter(names).items() if count > 1), None)


def shown(value: Any) -> str:
    """A value for a message."""
    text = repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
    return text if len(text) <= 60 else text[:57] + "..."


def listed(names: Iterable[str], most: int = 20) -> str:
    texts = list(map(shown, names))
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")

"""From rows to the feeds of calls."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from tfless.batch.cells import CellReader, file_contents
from tfless.batch.columns import Column, without_arrow
from tfless.batch.field_values import FieldReader, fill_values, row_ids, tidied
from tfless.batch.fields import Field, Form
from tfless.batch.filling import Fills
from tfless.batch.interface import Interface
from tfless.batch.matching import Choices, Header, match_columns
from tfless.batch.numbers import Notation
from tfless.batch.paths import Paths
from tfless.batch.pictures import Pictures
from tfless.batch.rows import FILE, RECORD, BadRow, Origin, Rows, shown
from tfless.batch.sounds import Sounds, is_wav, read_wav
from tfless.errors import InvalidArgumentError
from tfless.ir.facts import element_count
from tfless.ir.signatures import Ragged, Sparse
from tfless.native.text.example_encoding import encode_examples

_SAMPLE_ROWS = 1024
"""How many rows are looked at for the decimal mark."""
_ROWS_SEARCHED_FOR_A_SOUND = 16


@dataclass(frozen=True)
class Feeding:
    """The user's choices of how rows become inputs."""

    columns: Choices = field(default_factory=dict)
    keep: Sequence[str] = ()
    """The columns to carry through to the output."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    """Inputs that are the same for every call."""
    batch_size: int | None = None
    decimal: str | None = None
    pictures: Pictures = field(default_factory=Pictures)
    sounds: Sounds = field(default_factory=Sounds)
    paths: Paths = field(default_factory=Paths)
    fills: Fills = field(default_factory=Fills)
    tidy_text: bool = False


class Batch(NamedTuple):
    rows: Rows
    feeds: dict[str, Any]
    size: int
    """How many rows the feeds hold. For a model of fixed size, the last row is repeated to fill them."""


class Feeder:
    """Matches the columns of `sample`, the source's first rows, and then makes batches of any of its rows."""

    def __init__(self, interface: Interface, sample: Rows, feeding: Feeding) -> None:
        self.interface, self._feeding = interface, feeding
        self.batch_size = interface.batch_size(feeding.batch_size)
        if not interface.inputs:
            raise InvalidArgumentError("the signature has no input for rows to fill; run it without --data")
        self._match(sample)
        self.sounds = feeding.sounds._replace(
            sample_rate=feeding.sounds.sample_rate or self._first_sample_rate(sample)
        )
        self._sample_notation, self._decimal_point = self._notation(sample), sample.decimal_point
        self._checks_text = not feeding.tidy_text
        self._warn_of_untidy_text(sample)
        fields = [*interface.inputs.values(), *(x for fields in interface.features.values() for x in fields)]
        columns = (name for binding in self.bindings for name in binding.columns)
        feeding.fills.check_names([*(x.name for x in fields), *columns])

    def _match(self, rows: Rows) -> None:
        header = Header(rows.columns, rows.member_roots)
        kept = [name for choice in self._feeding.keep for name in header.select(choice)]
        self.kept = list(dict.fromkeys([FILE, *kept] if rows.origin is Origin.FILES else kept))
        choices = dict(self._feeding.columns)
        if rows.origin is Origin.RECORDS and len(self.interface.features) == 1:
            choices.setdefault(next(iter(self.interface.features)), RECORD)
        self.bindings = match_columns(self.interface, rows, choices, set(self.kept))
        self._fills = [fill_values(binding, self._feeding.fills) for binding in self.bindings]
        self._names = set(rows.columns)

    def _first_sample_rate(self, sample: Rows) -> int | None:
        """A graph does not tell its rate, but it has only one, so the first sound's holds for all."""
        paths = self._feeding.paths._replace(table_folder=sample.folder)
        for _, wanted, names in self.bindings:
            if wanted.is_text or wanted.shape == () or len(names) > 1:
                continue
            for cell in without_arrow(sample.columns[names[0]][:_ROWS_SEARCHED_FOR_A_SOUND]):
                with contextlib.suppress(ValueError):  # the row's fault is reported in its turn
                    if (data := file_contents(cell, paths)) and is_wav(data):
                        return read_wav(data)[1]
        return None

    def restrict_to(self, names: Iterable[str]) -> None:
        """Expect rows with only these of the sample's columns, and keep the present matches."""
        self._names = set(names)

    def _notation(self, sample: Rows) -> Notation:
        if self._feeding.decimal:
            return Notation(self._feeding.decimal, stated=True)
        if sample.origin is not Origin.DELIMITED:
            return Notation()
        numeric = [name for x in self.bindings if not x.field.is_text for name in x.columns]
        texts = (text for name in numeric for text in sample.columns[name][:_SAMPLE_ROWS])
        return Notation.seen_in(texts, "." if sample.decimal_point else None)

    def _warn_of_untidy_text(self, rows: Rows) -> None:
        """Text is fed as it is, so warn once of what people do not see in it and models do."""
        if not self._checks_text:
            return
        for name in [name for x in self.bindings if x.field.is_text for name in x.columns]:
            cells = rows.columns[name]
            if (index := _first_untidy(cells)) is None:
                continue
            is_composed = normalize("NFC", cells[index]) == cells[index]
            odd = "outer or no-break spaces" if is_composed else "decomposed accents"
            warnings.warn(
                f"{rows.place(index)}, column {name!r}: {shown(cells[index])} has {odd}; the model gets"
                " text exactly as it is, unless you pass --tidy-text",
                stacklevel=2,
            )
            self._checks_text = False
            return

    def batches(self, rows: Rows) -> Iterator[Batch | BadRow]:
        """The good rows in batches, in order, and each bad row by itself."""
        if rows.columns.keys() != self._names:
            self._match(rows)  # records may bring new keys at any time
        self._warn_of_untidy_text(rows)
        yield from rows.unreadable
        for start in range(0, len(rows), self.batch_size):
            yield from self.convert(rows.slice(start, start + self.batch_size))

    def convert(self, rows: Rows) -> Iterator[Batch | BadRow]:
        """Batches and bad rows from rows that are few enough for one call."""
        reader = FieldReader(rows, self._cell_reader(rows), self.interface, self._feeding.tidy_text)
        values = list(map(reader.read, self.bindings, self._fills))
        if problems := reader.problems:
            yield from problems.values()
            if good := [index for index in range(len(rows)) if index not in problems]:
                yield from self.convert(rows.take(good))
        elif uneven := [arrays for arrays in values if isinstance(arrays, list)]:
            # Padding could change the answers, so each run of rows of one shape is a call of its own.
            changes = [i for i in range(1, len(rows)) if any(x[i].shape != x[i - 1].shape for x in uneven)]
            for start, stop in pairwise([0, *changes, len(rows)]):
                yield self._batch(rows.slice(start, stop), [_sliced(x, start, stop) for x in values])
        else:
            yield self._batch(rows, values)

    def _cell_reader(self, rows: Rows) -> CellReader:
        # A part with another delimiter has its own notation.
        notation = (
            self._sample_notation if rows.decimal_point == self._decimal_point else self._notation(rows)
        )
        paths = self._feeding.paths._replace(table_folder=rows.folder)
        is_delimited = rows.origin is Origin.DELIMITED
        return CellReader(notation, self._feeding.pictures, self.sounds, paths, is_delimited, is_delimited)

    def _batch(self, rows: Rows, values: list[Any]) -> Batch:
        size = self.interface.fixed_size or len(rows)
        if size > len(rows):
            values = [_padded(value, size) for value in values]
        feeds: dict[str, Any] = {}
        features: dict[str, list[Any]] = {key: [] for key, x in self.interface.features.items() if x}
        for (key, wanted, _), value in zip(self.bindings, values):
            if wanted.form is Form.FEATURE:
                features[key].append((wanted.name.encode(errors="surrogateescape"), *value))
            elif wanted.form is Form.DENSE:
                feeds[key] = value if self.interface.batched else value[0, ...]
            else:
                feeds[key] = value if wanted.form is Form.RAGGED else _sparse(value, wanted)
        for key in features.keys() - feeds.keys():
            shape = self.interface.inputs[key].shape or ()
            ones = (1,) * len(shape)
            records = encode_examples(size, features[key])
            feeds[key] = records.reshape((size, *ones) if self.interface.batched else ones)
        return Batch(rows, {**self._feeding.constants, **feeds}, size)


def _first_untidy(cells: Column) -> int | None:
    if not isinstance(cells, list | tuple) or _is_plain_text(cells):
        return None
    pairs = enumerate(zip(cells, tidied(cells)))
    return next((index for index, (cell, tidy) in pairs if isinstance(cell, str) and cell != tidy), None)


def _is_plain_text(cells: Sequence[Any]) -> bool:
    """A quick way to see that most columns need no tidying."""
    try:
        return (joined := "".join(cells)).isascii() and sum(map(len, map(str.strip, cells))) == len(joined)
    except TypeError:
        return False


def _sliced(value: Any, start: int, stop: int) -> Any:
    if isinstance(value, Ragged):
        splits = value.row_splits[start : stop + 1]
        return Ragged(value.values[splits[0] : splits[-1]], splits - splits[0])
    return np.stack(value[start:stop]) if isinstance(value, list) else value[start:stop]


def _padded(value: Any, size: int) -> Any:
    if not isinstance(value, Ragged):
        return value[np.minimum(np.arange(size), len(value) - 1)]
    values, splits = value
    last, copies = values[splits[-2] :], size + 1 - len(splits)
    more = splits[-1] + len(last) * np.arange(1, copies + 1)
    return Ragged(np.concatenate([values, np.tile(last, copies)]), np.concatenate([splits, more]))


def _sparse(lists: Ragged, wanted: Field) -> Sparse:
    values, splits = lists
    rows = row_ids(splits)
    # Graphs squeeze a column of optional values, and that needs a width even if every row lacks one.
    width = element_count(wanted.shape) or np.diff(splits).max(initial=1)
    indices = np.stack([rows, np.arange(len(values)) - splits[rows]], axis=1)
    return Sparse(indices, values, np.array([len(splits) - 1, width], np.int64))

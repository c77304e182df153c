"""Reads each field of a call from its columns, and notes the rows that are bad."""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Sequence
from itertools import chain
from typing import Any
from unicodedata import normalize

import numpy as np

from tfless.batch.cells import BadCellsError, CellReader, each_cell, fitted
from tfless.batch.columns import Column, without_arrow
from tfless.batch.fields import Field, Form
from tfless.batch.filling import Fills, filled
from tfless.batch.interface import Interface
from tfless.batch.matching import Binding
from tfless.batch.paths import is_media_path
from tfless.batch.rows import CONTENT, BadRow, Origin, Rows
from tfless.ir.dtypes import Array
from tfless.ir.signatures import Ragged


class FieldReader:
    """Reads rows that are few enough for one call."""

    def __init__(self, rows: Rows, cells: CellReader, interface: Interface, tidies_text: bool) -> None:
        self._rows, self._cells, self._interface, self._tidies_text = rows, cells, interface, tidies_text
        self.problems: dict[int, BadRow] = {}
        """The first fault of each bad row, by its index. Once there is one, the values mean nothing."""

    def read(self, binding: Binding, fills: dict[str, Any]) -> Any:
        """A field's values: a `Ragged` for a list or feature, or else an array or a list of uneven ones.

        `fills` has the values for empty cells, by column.
        """
        key, wanted, names = binding
        each = _field_of_one_column(binding)
        if len(names) == 1:
            return self._read_column(key, names[0], each, fills)
        packed = None if _takes_any_length(wanted) else self._read_texts_at_once(names, each, fills)
        if packed is None:
            parts = [self._read_column(key, name, each, fills) for name in names]
            if self.problems:
                return None
            if _takes_any_length(wanted):
                return _side_by_side(parts)
            packed = np.stack(parts, axis=1)
        if wanted.form is Form.FEATURE:
            return Ragged(packed.reshape(-1), np.arange(len(self._rows) + 1) * len(names))
        return packed.reshape(len(self._rows), *fitted((len(names),), wanted))

    def _read_texts_at_once(self, names: list[str], each: Field, fills: dict[str, Any]) -> Array | None:
        """The numbers of many CSV columns, or None if one needs care. A wide table has few rows to a call."""
        if each.is_text or self._rows.origin is not Origin.DELIMITED:
            return None
        cells = list(chain.from_iterable(self._filled(name, each, fills) for name in names))
        with contextlib.suppress(ValueError):
            numbers = self._cells.scalars(cells, each.dtype, are_texts=not fills)
            return np.ascontiguousarray(numbers.reshape(len(names), -1).T)
        return None

    def _read_column(self, key: str, name: str, wanted: Field, fills: dict[str, Any]) -> Any:
        reader, cells = self._cells, self._filled(name, wanted, fills)
        try:
            if self._rows.origin is Origin.FILES and name == CONTENT:
                cells = [self._as_fed(key, content) for content in cells]
            elif key in self._interface.media:
                cells = each_cell(cells, lambda cell: self._followed(key, cell))
            elif self._tidies_text and wanted.is_text:
                cells = tidied(cells)
            if name in fills or key in self._interface.media:
                reader = reader._replace(has_only_text=False)
            return reader.tensors(cells, wanted) if wanted.form is Form.DENSE else reader.lists(cells, wanted)
        except BadCellsError as error:
            for index, problem in error.problems.items():
                if index not in self.problems:
                    self.problems[index] = self._rows.bad(index, problem, name)
            return None

    def _filled(self, name: str, wanted: Field, fills: dict[str, Any]) -> Column:
        cells = without_arrow(self._rows.columns[name])
        return filled(cells, fills[name], wanted, self._cells.delimited) if name in fills else cells

    def _followed(self, key: str, cell: Any) -> Any:
        return self._as_fed(key, self._cells.paths.read(cell)) if is_media_path(cell) else cell

    def _as_fed(self, key: str, content: bytes) -> bytes:
        return base64.urlsafe_b64encode(content) if key in self._interface.base64 else content


def fill_values(binding: Binding, fills: Fills) -> dict[str, Any]:
    """What stands in for empty cells, in each of the binding's columns that has such a value."""
    each = _field_of_one_column(binding)
    values = {name: fills.value_for(name, each) for name in binding.columns}
    return {name: value for name, value in values.items() if value is not None}


def _field_of_one_column(binding: Binding) -> Field:
    _, wanted, names = binding
    if len(names) == 1:
        return wanted
    if _takes_any_length(wanted):
        return wanted._replace(shape=(None,))
    return Field(wanted.name, wanted.dtype, ())


def _takes_any_length(wanted: Field) -> bool:
    if wanted.form is Form.FEATURE:
        return wanted.shape == (None,)
    return wanted.form is not Form.DENSE


def tidied(cells: Column) -> list[Any]:
    return [
        normalize("NFC", cell.strip().replace("\xa0", " ")) if isinstance(cell, str) else cell
        for cell in cells
    ]


def row_ids(splits: Array) -> Array:
    return np.repeat(np.arange(len(splits) - 1), np.diff(splits))


def _side_by_side(parts: Sequence[Ragged]) -> Ragged:
    order = np.argsort(np.concatenate([row_ids(part.row_splits) for part in parts]), kind="stable")
    return Ragged(np.concatenate([part.values for part in parts])[order], sum(x.row_splits for x in parts))

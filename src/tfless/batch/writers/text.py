"""CSV, TSV and JSON Lines, in UTF-8."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import IO

from tfless.batch.columns import Column, without_arrow
from tfless.batch.fields import Output
from tfless.batch.numbers import is_number
from tfless.batch.rows import repeated
from tfless.batch.texts import as_json, as_text, is_numeric, json_texts, number_texts
from tfless.batch.writers.writer import Writer
from tfless.errors import InvalidArgumentError
from tfless.ir.facts import element_count, shape_text

_MOST_SPREAD = 4096
"""An output with more values for each row goes in one cell. Spreadsheets hold only so many columns."""
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
# A spreadsheet may split at a semicolon or tab whatever the file's delimiter, and so lay bare a formula.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = re.compile(r'[",;\t\r\n]|\0\s*[=+\-@＝＋－＠]')


class DelimitedWriter(Writer):
    """An output of a known, modest size gets a column for each of its values."""

    def __init__(self, file: IO[bytes], delimiter: str, outputs: Mapping[str, Output]) -> None:
        self._file, self._delimiter, self._started = file, delimiter, False
        self._spread = {
            name: output.shape
            for name, output in outputs.items()
            if 0 < (element_count(output.shape) or 0) <= _MOST_SPREAD
        }

    def encode(self, columns: Mapping[str, Column]) -> tuple[list[str], bytes]:
        """The columns' names, and the lines."""
        cells = [texts for name, x in columns.items() for texts in self._cells(name, without_arrow(x))]
        return list(columns), self._lines(cells)

    def append(self, encoded: tuple[list[str], bytes]) -> None:
        names, lines = encoded
        if not self._started:
            self._file.write(self._lines([[name] for name in _safe(self._header(names))]))
            self._started = True
        self._file.write(lines)

    def _header(self, names: Iterable[str]) -> list[str]:
        header: list[str] = []
        for name in names:
            sizes = [size for size in self._spread.get(name) or () if size and size > 1]
            header += ["_".join([name, *map(str, index)]) for index in product(*map(range, sizes))]
        if (twice := repeated(header)) is not None:
            raise InvalidArgumentError(
                f"two columns would be called {twice!r}; write another format than CSV"
            )
        return header

    def _cells(self, name: str, column: Column) -> list[list[str]]:
        width = element_count(self._spread.get(name, ())) or 1
        if name in self._spread:
            if column.size != width * len(column):
                raise InvalidArgumentError(
                    f"the output {name!r} has the shape {shape_text(column.shape[1:])} and not the"
                    f" {shape_text(self._spread[name])} that the model declares; write JSON Lines"
                )
            column = column.reshape(-1)
        if is_numeric(column):
            texts = number_texts(column) if column.ndim == 1 else _safe(json_texts(column))
        else:
            texts = _safe(list(column if set(map(type, column)) == {str} else map(as_text, column)))
        return [texts[start::width] for start in range(width)]

    def _lines(self, columns: Sequence[Sequence[str]]) -> bytes:
        # Readers skip a blank line, so a lone empty cell is quoted.
        return _joined([line or '""' for line in map(self._delimiter.join, zip(*columns))])


class JsonLinesWriter(Writer):
    takes_new_columns = True

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def encode(self, columns: Mapping[str, Column]) -> bytes:
        keys = [as_json(name) + ": " for name in columns]
        members = [
            [key + text for text in json_texts(without_arrow(x))] for key, x in zip(keys, columns.values())
        ]
        return _joined([f"{{{line}}}" for line in map(", ".join, zip(*members))])

    def append(self, encoded: bytes) -> None:
        self._file.write(encoded)


def _joined(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode(errors="backslashreplace")


def _safe(texts: list[str]) -> list[str]:
    return list(map(_safe_cell, texts)) if _NEEDS_CARE.search("\0" + "\0".join(texts)) else texts


def _safe_cell(text: str) -> str:
    if _FORMULA.match(text) and not is_number(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

"""Scored rows as a table for people to read."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from rich import box
from rich.table import Table
from rich.text import Text

from tfless.batch.columns import Column, without_arrow
from tfless.batch.fields import Output
from tfless.batch.ranking import CLASSES, SCORES, TOP_CLASS
from tfless.batch.texts import as_plain, as_text
from tfless.batch.writers.writer import Writer
from tfless.cli.common import console, harmless, note

_MOST_ROWS, _MOST_ITEMS, _MOST_CHARACTERS = 200, 5, 60


class TerminalTable(Writer):
    def __init__(self, outputs: Sequence[Output]) -> None:
        self._outputs = {output.name for output in outputs}
        self._hidden = {CLASSES, SCORES} & self._outputs if TOP_CLASS in self._outputs else set()
        self._table = Table(box=box.SIMPLE_HEAD, show_edge=False)
        self._rows = 0

    def append(self, columns: Mapping[str, Column]) -> None:
        self._rows += len(next(iter(columns.values()), ()))
        room = _MOST_ROWS - self._table.row_count
        shown = {
            name: without_arrow(column[:room]) for name, column in columns.items() if name not in self._hidden
        }
        if not self._table.columns:
            for name, column in shown.items():
                is_number = isinstance(column, np.ndarray) and column.ndim == 1 and column.dtype.kind in "iuf"
                self._table.add_column(
                    Text(harmless(name)), justify="right" if is_number else "left", overflow="fold"
                )
        for cells in zip(*shown.values()):
            texts = [_brief(x) if name in self._outputs else as_text(x) for name, x in zip(shown, cells)]
            self._table.add_row(*(Text(harmless(_cut(text))) for text in texts))

    def show(self) -> None:
        console().print(self._table)
        if self._rows > _MOST_ROWS:
            note(f"The first {_MOST_ROWS} of {self._rows:,} rows. Pass --out FILE for all, with every digit.")


@contextmanager
def terminal_table(outputs: Sequence[Output]) -> Iterator[TerminalTable]:
    yield (table := TerminalTable(outputs))
    table.show()


def _brief(value: Any) -> str:
    if isinstance(value, list) or getattr(value, "ndim", 0) > 0:
        if len(value) == 1:
            return _brief(value[0])
        more = [f"... {len(value):,} in all"] if len(value) > _MOST_ITEMS else []
        return f"[{', '.join([*map(_brief, value[: 3 if more else None]), *more])}]"
    value = as_plain(value)
    return f"{value:.5g}" if isinstance(value, float) else as_text(value)


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else text[: _MOST_CHARACTERS - 3] + "..."

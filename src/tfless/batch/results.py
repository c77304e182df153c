"""Puts scored rows in the output, and bad rows in their list."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless.batch.columns import Column
from tfless.batch.rows import FILE, BadRow, Origin, Rows
from tfless.batch.scoring import Scored, Scorer
from tfless.batch.texts import as_json
from tfless.batch.writers.writer import Writer
from tfless.errors import InvalidArgumentError

_PART = "part"
"""The column that names a row's file, in a table of several."""


class Encoded(NamedTuple):
    """Scored rows, ready for the writer."""

    rows: int
    kept_names: list[str]
    content: Any


def place_columns(sample: Rows, positions: Sequence[int], part_name: str | None) -> dict[str, Column]:
    """The columns that say where in the source some rows are. `sample` is the source's first chunk."""
    numbers = {sample.unit: np.array(positions, np.int64)}
    if sample.part_name is None:
        return numbers
    return {_PART: [part_name] * len(positions), **numbers}


class Results:
    """Without `rejects`, a bad row is an error. If `is_numbered`, each row starts with its place."""

    def __init__(self, sample: Rows, writer: Writer, rejects: Writer | None, *, is_numbered: bool) -> None:
        self._sample, self._writer, self._rejects, self._is_numbered = sample, writer, rejects, is_numbered
        self._kept_names: list[str] | None = None
        self._first_bad: BadRow | None = None
        self.good = self.bad = 0

    def encode(self, results: Iterable[Scored | BadRow]) -> Iterator[Encoded | BadRow]:
        """The part of writing that any process may do."""
        for result in results:
            if isinstance(result, BadRow):
                yield result
                continue
            positions, kept, outputs, part_name = result
            places = place_columns(self._sample, positions, part_name) if self._is_numbered else {}
            yield Encoded(len(positions), list(kept), self._writer.encode({**places, **kept, **outputs}))

    def add(self, result: Encoded | BadRow) -> None:
        if isinstance(result, Encoded):
            self._check_columns(result.kept_names)
            self._writer.append(result.content)
            self.good += result.rows
        elif self._rejects is None:
            raise InvalidArgumentError(f"{result} (--bad-rows FILE sets such rows aside)")
        else:
            self._rejects.write(self._listing([result]))
            self._first_bad = self._first_bad or result
            self.bad += 1

    def finish(self, scorer: Scorer) -> None:
        """A file that got no rows still gets its columns."""
        if self._first_bad and not self.good:
            raise InvalidArgumentError(f"every row is bad, such as {self._first_bad}")
        if not self.good:
            (encoded,) = self.encode([scorer.nothing(self._sample)])
            self.add(encoded)
        if self._rejects and not self.bad:
            self._rejects.write(self._listing([]))

    def _check_columns(self, names: list[str]) -> None:
        """A pattern of --keep may match a key that only later records have."""
        if self._kept_names is None:
            self._kept_names = names
        if names == self._kept_names or self._writer.takes_new_columns:
            return
        late = min(set(names).symmetric_difference(self._kept_names))
        raise InvalidArgumentError(
            f"--keep matches the key {late!r}, which first appears after {self.good:,} rows are written;"
            " write JSON Lines, or name the columns to keep"
        )

    def _listing(self, rows: list[BadRow]) -> dict[str, Column]:
        """The columns of the --bad-rows file, for rows of one part."""
        if self._sample.origin is Origin.FILES:
            places = {FILE: [row.values[FILE] for row in rows]}
        else:
            part_name = rows[0].part_name if rows else None
            places = place_columns(self._sample, [row.position for row in rows], part_name)
        return {
            **places,
            "column": [row.column or "" for row in rows],
            "problem": [row.problem for row in rows],
            "values": [as_json(row.values) for row in rows],
        }

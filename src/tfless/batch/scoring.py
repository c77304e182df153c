"""Runs a signature on rows. The command line and Spark's workers share this."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfless.batch.feeding import Batch, Feeder
from tfless.batch.outputs import Splitter
from tfless.batch.ranking import Ranking
from tfless.batch.rows import BadRow, Column, Rows
from tfless.errors import InvalidArgumentError, OutOfRangeError
from tfless.runtime.signature import Signature


class Scored(NamedTuple):
    positions: Sequence[int]
    kept: dict[str, Column]
    outputs: dict[str, Column]
    """Each an array with the rows first, or a list with an item for each row."""


class Scorer:
    """It holds no model, so it is cheap to pickle. `taken` are names that outputs must not have."""

    def __init__(self, feeder: Feeder, ranking: Ranking, taken: Iterable[str] = ()) -> None:
        self.feeder = feeder
        self._splitter = Splitter(feeder.interface, feeder.batch_size, ranking, {*feeder.kept, *taken})
        self.outputs = self._splitter.outputs

    def score(self, signature: Signature, rows: Rows) -> Iterator[Scored | BadRow]:
        """Every row once: first the good ones in order, and then the bad ones in order."""
        bad = []
        for result in self._run(signature, self.feeder.batches(rows)):
            if isinstance(result, BadRow):
                bad.append(result)
            else:
                yield result
        yield from sorted(bad, key=lambda row: row.position)

    def nothing(self, rows: Rows) -> Scored:
        """The result for no rows, which still has its columns."""
        outputs = {
            x.name: np.empty((0, *(size or 0 for size in x.shape or ())), x.dtype) for x in self.outputs
        }
        return Scored([], self._kept(rows.take([])), outputs)

    def _run(self, signature: Signature, batches: Iterable[Batch | BadRow]) -> Iterator[Scored | BadRow]:
        for batch in batches:
            if isinstance(batch, BadRow):
                yield batch
                continue
            rows = batch.rows
            if self.feeder.interface.state_change and batch.size > len(rows):
                warnings.warn(
                    "a short batch is filled with copies, which change the model's state", stacklevel=2
                )
            try:
                results = signature.run(batch.feeds)
            except (InvalidArgumentError, OutOfRangeError) as error:
                yield from self._blame(signature, rows, error)
            else:
                outputs = self._splitter.split(results, batch.size, len(rows))
                yield Scored(rows.positions, self._kept(rows), outputs)

    def _blame(
        self, signature: Signature, rows: Rows, error: InvalidArgumentError | OutOfRangeError
    ) -> Iterator[Scored | BadRow]:
        """Halve a batch that the model refuses, until the rows at fault stand alone."""
        if len(rows) == 1:
            yield rows.bad(0, f"the model refuses it: {error}")
            return
        if self.feeder.interface.state_change:
            raise type(error)(
                f"the model refuses something from {rows.place(0)} to {rows.place(len(rows) - 1)}, and cannot"
                f" be tried again, since it changes its state; --batch-size 1 finds the row: {error}"
            )
        middle = len(rows) // 2
        for half in (rows.part(0, middle), rows.part(middle, len(rows))):
            yield from self._run(signature, self.feeder.convert(half))

    def _kept(self, rows: Rows) -> dict[str, Column]:
        return {name: rows.columns[name] for name in self.feeder.kept}

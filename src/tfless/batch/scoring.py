"""Runs a signature on rows. The command line and Spark's workers share this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tfless.batch.columns import Column
from tfless.batch.feeding import Batch, Feeder
from tfless.batch.outputs import Splitter
from tfless.batch.ranking import Ranking
from tfless.batch.rows import BadRow, Rows
from tfless.errors import InvalidArgumentError, OutOfRangeError
from tfless.runtime.signature import Signature


class Scored(NamedTuple):
    positions: Sequence[int]
    kept: dict[str, Column]
    outputs: dict[str, Column]
    """Each an array with the rows first, or a list with an item for each row."""
    part_name: str | None = None
    """The file that holds the rows, if the table has several."""


class Scorer:
    """Scores rows. It holds no model, so it is cheap to pickle. Outputs avoid the names in `taken`."""

    def __init__(self, feeder: Feeder, ranking: Ranking, taken: Iterable[str] = ()) -> None:
        self.feeder = feeder
        self._splitter = Splitter(feeder.interface, ranking, {*feeder.kept, *taken})
        self.outputs = self._splitter.outputs
        self._has_checked_row_axis = False

    def score(self, signature: Signature, rows: Rows) -> Iterator[Scored | BadRow]:
        """The scores of the good rows in order, and then the bad rows in order."""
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
                problem = (
                    f"it is in a batch of {len(rows)}, and the model takes {batch.size} rows at a time;"
                    " since it changes its state, the batch cannot be filled with copies"
                )
                yield from (rows.bad(index, problem) for index in range(len(rows)))
                continue
            try:
                results = signature.run(batch.feeds)
            except (InvalidArgumentError, OutOfRangeError) as error:
                yield from self._bisect(signature, rows, error)
            else:
                outputs = self._splitter.split(results, batch.size, len(rows))
                self._check_row_axis(signature, rows)
                yield Scored(rows.positions, self._kept(rows), outputs, rows.part_name)

    def _check_row_axis(self, signature: Signature, rows: Rows) -> None:
        """An output may be as long as a batch by chance, so try a batch of another size, once."""
        interface = self.feeder.interface
        if self._has_checked_row_axis or len(rows) == 1 or interface.fixed_size or interface.state_change:
            return
        self._has_checked_row_axis = True
        other_size = 3 if len(rows) == 2 else 2  # not 1, which some graphs squeeze away
        (copies,) = self.feeder.convert(rows.take([0] * other_size))
        assert isinstance(copies, Batch)
        try:
            results = signature.run(copies.feeds)
        except (InvalidArgumentError, OutOfRangeError):
            return  # the graph wants its own batch size, as it does with a constant of that length
        self._splitter.by_row(results, other_size)

    def _bisect(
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
        for half in (rows.slice(0, middle), rows.slice(middle, len(rows))):
            yield from self._run(signature, self.feeder.convert(half))

    def _kept(self, rows: Rows) -> dict[str, Column]:
        kept = {name: rows.columns[name] for name in self.feeder.kept}
        if clash := next((output.name for output in self.outputs if output.name in kept), None):
            raise InvalidArgumentError(
                f"--keep matches the key {clash!r}, which first appears late and is also the name of an"
                " output; name the columns to keep"
            )
        return kept

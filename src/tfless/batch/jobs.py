"""A source of rows, made ready for a signature."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from tfless.batch.feeding import Feeder, Feeding
from tfless.batch.filling import Fills
from tfless.batch.interface import Interface, describe
from tfless.batch.matching import expected_names
from tfless.batch.nesting import Nesting
from tfless.batch.readers.listing import Data
from tfless.batch.readers.source import Reading, Source
from tfless.batch.readers.tables import open_table
from tfless.batch.rows import BadRow, Rows
from tfless.runtime.signature import Signature


class Job(NamedTuple):
    source: Source
    feeder: Feeder
    sample: Rows
    chunks: Iterator[Rows]
    """All the source's chunks, starting with `sample`."""


@contextmanager
def open_job(data: Data, interface: Interface, reading: Reading, feeding: Feeding) -> Iterator[Job]:
    reading = replace(
        reading,
        batch_size=interface.batch_size(feeding.batch_size),
        is_batch_size_free=not (feeding.batch_size or interface.fixed_size),
        keeps_empty_rows=feeding.fills != Fills(),
        expected=expected_names(interface, feeding.columns, feeding.keep),
        opens_records=bool(feeding.keep or feeding.columns or not interface.features),
    )
    with open_table(data, reading) as table:
        chunks = map(Nesting(reading.expected).opened, table.chunks)
        sample = next(chunks)
        yield Job(table.source, Feeder(interface, sample, feeding), sample, chain([sample], chunks))


def read_feeds(data: Data, signature: Signature, feeding: Feeding) -> Iterator[dict[str, Any]]:
    """The feeds of each call that scoring the data would make. A bad row is an error."""
    interface = describe(signature.session.graph.ir, signature.definition, feeding.constants)
    with open_job(data, interface, Reading(), feeding) as job:
        for rows in job.chunks:
            for batch in job.feeder.batches(rows):
                if isinstance(batch, BadRow):
                    raise batch.error()
                yield batch.feeds

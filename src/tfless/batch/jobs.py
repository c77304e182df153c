"""A source of rows, made ready for a signature."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from tfless.batch.feeding import Feeder, Feeding
from tfless.batch.interface import Interface, describe
from tfless.batch.matching import expected_names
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
def open_job(path: Path, interface: Interface, reading: Reading, feeding: Feeding) -> Iterator[Job]:
    reading = replace(
        reading,
        batch_size=interface.batch_size(feeding.batch_size),
        expected=expected_names(interface, feeding.columns, feeding.keep),
        opens_records=bool(feeding.keep or feeding.columns or not interface.features),
    )
    with open_table(path, reading) as (source, chunks):
        sample = next(chunks)
        yield Job(source, Feeder(interface, sample, feeding), sample, chain([sample], chunks))


def read_feeds(
    path: Path, signature: Signature, reading: Reading | None = None, feeding: Feeding | None = None
) -> Iterator[dict[str, Any]]:
    """The feeds of each call that scoring the data would make. A bad row is an error."""
    feeding = feeding or Feeding()
    interface = describe(signature.session.graph.ir, signature.definition, feeding.constants)
    with open_job(path, interface, reading or Reading(), feeding) as job:
        for rows in job.chunks:
            for batch in job.feeder.batches(rows):
                if isinstance(batch, BadRow):
                    raise batch.error()
                yield batch.feeds

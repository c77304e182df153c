"""Writes scored rows as they come."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tfless.batch.fields import Output
from tfless.batch.file_kinds import OutFormat
from tfless.batch.writers.npz import npz_writer
from tfless.batch.writers.targets import is_stream, open_target
from tfless.batch.writers.text import DelimitedWriter, JsonLinesWriter
from tfless.batch.writers.writer import Writer


@contextmanager
def open_writer(path: Path, kind: OutFormat, outputs: Sequence[Output] = ()) -> Iterator[Writer]:
    """A writer for the file at `path`. `outputs` describes the columns that are the model's."""
    described = {output.name: output for output in outputs}
    with open_target(path) as file:
        if kind is OutFormat.parquet:
            from tfless.batch.writers.parquet import parquet_writer  # pyarrow is optional

            with parquet_writer(file, described) as parquet:
                yield parquet
        elif kind is OutFormat.npz:
            with npz_writer(file, is_stream=is_stream(path)) as npz:
                yield npz
        elif kind is OutFormat.jsonl:
            yield JsonLinesWriter(file)
        else:
            yield DelimitedWriter(file, "\t" if kind is OutFormat.tsv else ",", described)
        file.flush()

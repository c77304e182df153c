"""Writes scored rows as they come. A file appears whole, or not at all."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Protocol

from tfless.batch.fields import Output
from tfless.batch.file_kinds import STANDARD_STREAM, OutFormat
from tfless.batch.rows import Column
from tfless.errors import NotFoundError
from tfless.formats.disk import replacing


class Writer(Protocol):
    def write(self, columns: Mapping[str, Column]) -> None:
        """Called at least once, each time with the same columns."""


@contextmanager
def open_writer(path: Path, kind: OutFormat, outputs: Sequence[Output] = ()) -> Iterator[Writer]:
    """`outputs` describes the columns that are the model's."""
    described = {output.name: output for output in outputs}
    with _open(path) as file:
        if kind is OutFormat.parquet:
            from tfless.batch.writers.parquet import parquet_writer

            with parquet_writer(file, described) as writer:
                yield writer
        elif kind is OutFormat.npz:
            from tfless.batch.writers.npz import npz_writer

            with npz_writer(file, is_stream=_is_stream(path)) as spooler:
                yield spooler
        else:
            from tfless.batch.writers.text import DelimitedWriter, JsonLinesWriter

            delimiter = "\t" if kind is OutFormat.tsv else ","
            yield (
                JsonLinesWriter(file)
                if kind is OutFormat.jsonl
                else DelimitedWriter(file, delimiter, described)
            )
        file.flush()


def _is_stream(path: Path) -> bool:
    """A pipe or a device is written to, and never replaced."""
    return path == STANDARD_STREAM or (path.exists() and not path.is_file())


@contextmanager
def _open(path: Path) -> Iterator[IO[bytes]]:
    if _is_stream(path):
        with nullcontext(sys.stdout.buffer) if path == STANDARD_STREAM else path.open("wb") as file:
            yield file
        return
    if not path.parent.is_dir():
        raise NotFoundError(f"there is no folder {str(path.parent)!r} to write in")
    with replacing(Path(os.path.realpath(path))) as file:
        if path.exists():
            shutil.copymode(path, file.name)  # a private file stays private
        yield file

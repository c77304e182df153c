"""A Parquet file, or a folder of its parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tfless.batch.arrow import pa, pq, rows_of
from tfless.batch.readers.folders import files_in
from tfless.batch.readers.source import Source
from tfless.batch.rows import Rows
from tfless.errors import DataLossError, InvalidArgumentError

_BUFFER_BYTES = 1 << 20


def read_parquet(source: Source) -> Iterator[Rows]:
    parts: list[Any] = [source.seekable()]
    if source.path.is_dir():
        parts = [source.path / name for name in files_in(source.path) if not name.startswith("_")]
    try:
        facts = [
            (x.num_rows, frozenset(x.schema.to_arrow_schema().names)) for x in map(pq.read_metadata, parts)
        ]
        if len({names for _, names in facts}) > 1:
            raise InvalidArgumentError(f"the files in {source} do not all have the same columns")
        source.total_rows = sum(rows for rows, _ in facts)
        done = 0
        for part in parts:
            with pq.ParquetFile(part, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
                if not source.total_rows:
                    yield rows_of(file.schema_arrow.empty_table(), 0)
                for batch in file.iter_batches(source.stretch_size(64), use_threads=False):
                    yield rows_of(batch, done)
                    done += batch.num_rows
    except (pa.ArrowException, OSError) as error:
        raise DataLossError(f"{source} is cut short, corrupt or not Parquet: {error}") from None
    if not parts:
        raise InvalidArgumentError(f"{source} has no Parquet files")

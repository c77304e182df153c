"""A Parquet file."""

from __future__ import annotations

from collections.abc import Iterator

from tfless.batch.arrow import pa, pq, rows_of
from tfless.batch.readers.source import Source
from tfless.batch.rows import Rows
from tfless.errors import DataLossError

_BUFFER_BYTES = 1 << 20


def read_parquet(source: Source) -> Iterator[Rows]:
    try:
        with pq.ParquetFile(source.seekable(), buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            source.total_rows = file.metadata.num_rows
            if not source.total_rows:
                yield rows_of(file.schema_arrow.empty_table(), 0)
            done = 0
            for batch in file.iter_batches(source.chunk_size(64), use_threads=False):
                yield rows_of(batch, done)
                done += batch.num_rows
    except (pa.ArrowException, OSError) as error:
        raise DataLossError(f"{source} is cut short, corrupt or not Parquet: {error}") from None

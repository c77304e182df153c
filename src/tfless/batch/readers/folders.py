"""Files of which each is a row."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterator, Sequence

from tfless.batch.file_kinds import STANDARD_STREAM
from tfless.batch.readers.listing import DataFile
from tfless.batch.readers.source import Source
from tfless.batch.rows import CONTENT, FILE, BadRow, Origin, Rows
from tfless.errors import OpError
from tfless.formats.disk import read_file

_MOST_BYTES = 1 << 24
"""A chunk ends early once it holds this much."""


def read_files(source: Source, files: Sequence[DataFile]) -> Generator[Rows]:
    if source.path == STANDARD_STREAM:
        yield Rows({FILE: ["-"], CONTENT: [sys.stdin.buffer.read()]}, [1], FILE, Origin.FILES)
        return
    source.total_rows = len(files)
    pending = enumerate(files, start=1)
    while (rows := _chunk(pending, source.chunk_size())) or rows.unreadable:
        yield rows


def _chunk(pending: Iterator[tuple[int, DataFile]], size: int) -> Rows:
    positions: list[int] = []
    rows, held = Rows({FILE: [], CONTENT: []}, positions, FILE, Origin.FILES), 0
    for position, (path, name) in pending:
        try:
            content = read_file(path)
        except OpError as error:
            rows.unreadable.append(BadRow(position, f"file {name!r}", str(error), None, {FILE: name}))
            continue
        positions.append(position)
        rows.columns[FILE].append(name)
        rows.columns[CONTENT].append(content)
        held += len(content)
        if len(rows) == size or held > _MOST_BYTES:
            break
    return rows

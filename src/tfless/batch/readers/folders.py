"""A folder in which each file is a row, or one such file."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Iterator
from pathlib import Path

from tfless.batch.file_kinds import STANDARD_STREAM
from tfless.batch.readers.source import Source
from tfless.batch.rows import CONTENT, FILE, BadRow, Origin, Rows
from tfless.errors import InvalidArgumentError, OpError
from tfless.formats.disk import read_file

_MOST_BYTES = 1 << 24
"""A chunk ends early once it holds this much."""
_CLUTTER = ("Thumbs.db", "desktop.ini", "__MACOSX", "__pycache__")


def files_in(folder: Path) -> list[str]:
    """The paths below the folder, in order, other than hidden ones. A link to a folder is not followed."""
    found = []
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name in _CLUTTER:
                continue
            if entry.is_dir(follow_symlinks=False):
                found += [f"{entry.name}/{name}" for name in files_in(Path(entry.path))]
            else:
                found.append(entry.name)
    return found


def read_files(source: Source) -> Generator[Rows]:
    if source.path == STANDARD_STREAM:
        yield Rows({FILE: ["-"], CONTENT: [sys.stdin.buffer.read()]}, [1], FILE, Origin.FILES)
        return
    is_folder = source.path.is_dir()
    folder, names = (source.path, files_in(source.path)) if is_folder else (Path(), [str(source.path)])
    if not names:
        raise InvalidArgumentError(f"the folder {source} has no files")
    source.total_rows = len(names)
    pending = enumerate(names, start=1)
    while (rows := _chunk(folder, pending, source.chunk_size())) or rows.unreadable:
        yield rows


def _chunk(folder: Path, pending: Iterator[tuple[int, str]], size: int) -> Rows:
    positions: list[int] = []
    rows, held = Rows({FILE: [], CONTENT: []}, positions, FILE, Origin.FILES), 0
    for position, name in pending:
        try:
            content = read_file(folder / name)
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

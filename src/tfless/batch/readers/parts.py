"""A folder whose files are the parts of one table."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Generator, Iterator
from dataclasses import replace
from pathlib import Path

from tfless.batch.file_kinds import Format, format_by_name, suffix_of
from tfless.batch.matching import Header, is_expected
from tfless.batch.readers.folders import files_in
from tfless.batch.readers.source import EmptySourceError, Source
from tfless.batch.readers.streams import read_stream
from tfless.batch.rows import Rows, in_part, listed
from tfless.errors import InvalidArgumentError
from tfless.formats.disk import open_regular

_TABLE_FORMATS = {Format.csv, Format.tsv, Format.jsonl, Format.parquet, Format.tfrecord}
_FORMATS_WITH_OPTIONAL_KEYS = {Format.jsonl, Format.json, Format.tfrecord}


def format_of_folder(folder: Path) -> Format:
    """The format of a folder's parts, or `Format.files` if each file is a row."""
    names = _data_files(folder)
    name_by_format = {_table_format(name): name for name in names}
    formats = [kind for kind in name_by_format if kind is not None]
    if not formats or any(format_by_name(Path(name)) is Format.files for name in names):
        return Format.files
    if len(name_by_format) > 1:
        raise InvalidArgumentError(
            f"the folder {str(folder)!r} mixes the likes of {listed(name_by_format.values())}; pass"
            f" --format {formats[0]} to read those files as one table, or --format files for one row a file"
        )
    return formats[0]


def read_parts(folder: Source) -> Generator[Rows]:
    """The rows of each part in turn. No chunk spans two parts."""
    names = _part_names(folder)
    first = empty = None
    for number, name in enumerate(names):
        folder.share_of_parts_read = number / len(names)
        for rows in _read_part(folder, name):
            if not (rows or rows.unreadable):
                empty = rows
                continue
            if first is None:
                first = rows
            elif folder.format not in _FORMATS_WITH_OPTIONAL_KEYS:
                rows = _with_columns_of(first, rows, folder.reading.expected)
            yield rows
    if first is None:
        if empty is None:
            raise InvalidArgumentError(f"the files in {folder} are all empty")
        yield empty


def _data_files(folder: Path) -> list[str]:
    return [name for name in files_in(folder) if not _is_bookkeeping(Path(name))]


def _is_bookkeeping(path: Path) -> bool:
    """Spark and Hadoop leave the likes of "_SUCCESS" and "_temporary/" beside a table's parts."""
    if any(folder.startswith("_") for folder in path.parent.parts):
        return True
    return path.name.startswith("_") and format_by_name(path) is None


def _table_format(name: str) -> Format | None:
    """A lone .txt file is read as CSV, but a folder of them holds documents."""
    kind = format_by_name(Path(name))
    return kind if kind in _TABLE_FORMATS and suffix_of(Path(name)) != ".txt" else None


def _part_names(folder: Source) -> list[str]:
    """The files that are named for the format or, if none is, all of them."""
    names = _data_files(folder.path)
    if not names:
        raise InvalidArgumentError(f"the folder {folder} has no files")
    parts = (
        [name for name in names if _table_format(name) is folder.format]
        or [name for name in names if format_by_name(Path(name)) is folder.format]
        or names
    )
    if others := sorted(set(names) - set(parts)):
        warnings.warn(f"{listed(others, 5)}: skipped, as not named like {folder.format} files", stacklevel=2)
    return parts


def _read_part(folder: Source, name: str) -> Iterator[Rows]:
    path = folder.path / name
    with open_regular(path) as file:
        part = Source(path, folder.format, folder.reading, file, name, folder.keys)
        try:
            for rows in read_stream(part):
                unreadable = [
                    x._replace(place=in_part(x.place, name), part_name=name) for x in rows.unreadable
                ]
                yield replace(rows, part_name=name, unreadable=unreadable)
        except EmptySourceError:
            return
        except InvalidArgumentError as error:
            if str(part) in str(error):
                raise
            raise InvalidArgumentError(f"in {part}, {error}") from None


def _with_columns_of(first: Rows, rows: Rows, expected: Collection[str]) -> Rows:
    """The rows with the first part's columns, spelled as there, since inputs were matched to those."""
    if rows.columns.keys() == first.columns.keys():
        return rows
    header = Header(rows.columns)
    own_names = {name: header.find(name) for name in first.columns}
    lacking = [name for name, own in own_names.items() if own is None]
    extra = [name for name in rows.columns if name not in own_names.values()]
    wanted_extra = [name for name in extra if not rows.named or is_expected(name, expected)]
    if lacking or wanted_extra:
        raise InvalidArgumentError(
            f"the parts {first.part_name!r} and {rows.part_name!r} do not have the same columns: only one"
            f" has {listed(lacking + wanted_extra)}"
        )
    if extra:
        warnings.warn(
            f"{listed(extra)} in {rows.part_name!r}: left out, as not in the first part", stacklevel=2
        )
    return replace(
        rows, columns={name: rows.columns[own] for name, own in own_names.items() if own is not None}
    )

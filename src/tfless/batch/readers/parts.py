"""Files that are the parts of one table."""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import replace

from tfless.batch.file_kinds import Format
from tfless.batch.matching import Header, is_expected, matches_pattern
from tfless.batch.readers.listing import DataFile
from tfless.batch.readers.partitions import partitions_of, with_partition
from tfless.batch.readers.source import EmptySourceError, Source
from tfless.batch.readers.streams import read_stream
from tfless.batch.rows import Rows, in_part, listed
from tfless.errors import InvalidArgumentError
from tfless.formats.disk import open_regular

_FORMATS_WITH_OPTIONAL_KEYS = {Format.jsonl, Format.json, Format.tfrecord}


def read_parts(table: Source, files: Sequence[DataFile]) -> Generator[Rows]:
    """The rows of each part in turn. No chunk spans two parts."""
    first = empty = None
    for number, (file, partition) in enumerate(zip(files, partitions_of(files))):
        table.share_of_parts_read = number / len(files)
        for own_rows in _read_part(table, file):
            rows = with_partition(own_rows, partition)
            if not (rows or rows.unreadable):
                empty = rows
                continue
            if first is None:
                first = rows
            elif table.format not in _FORMATS_WITH_OPTIONAL_KEYS:
                rows = _with_columns_of(first, rows, table.reading.expected)
            yield rows
    if first is None:
        if empty is None:
            raise InvalidArgumentError(f"the files in {table} are all empty")
        yield empty


def _read_part(table: Source, file: DataFile) -> Iterator[Rows]:
    path, name = file
    with open_regular(path) as stream:
        part = Source(path, repr(str(path)), table.format, table.reading, stream, name, table.keys)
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
    shared = set(own_names.values())
    extra = [name for name in rows.columns if name not in shared]
    patterns = [name for name in expected if "*" in name or "?" in name]
    wanted_extra = [
        name
        for name in extra
        if not rows.named or is_expected(name, expected) or any(matches_pattern(name, x) for x in patterns)
    ]
    if lacking or wanted_extra:
        raise InvalidArgumentError(
            f"the parts {first.part_name!r} and {rows.part_name!r} do not have the same columns: only one"
            f" has {listed(lacking + wanted_extra)}"
        )
    return replace(
        rows, columns={name: rows.columns[own] for name, own in own_names.items() if own is not None}
    )

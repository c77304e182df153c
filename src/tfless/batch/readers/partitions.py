"""Hive partitions: columns that a table keeps in its folders' names, as in "city=Paris/part-0.parquet"."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from tfless.batch.readers.listing import DataFile
from tfless.batch.rows import Origin, Rows, folded, listed
from tfless.errors import InvalidArgumentError

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partitions_of(files: Sequence[DataFile]) -> list[dict[str, str | None]]:
    """Each file's values by their columns. All the files must have the same columns."""
    partitions = list(map(_partition, files))
    for file, partition in zip(files, partitions):
        if differing := partition.keys() ^ partitions[0].keys():
            raise InvalidArgumentError(
                f"the parts {files[0].name!r} and {file.name!r} are not partitioned alike: only one has a"
                f" folder for {listed(sorted(differing))}"
            )
    return partitions


def _partition(file: DataFile) -> dict[str, str | None]:
    """The values in the unbroken run of folders named KEY=VALUE that ends at the file."""
    pairs: list[tuple[str, str | None]] = []
    for folder in reversed(file.path.parent.parts):
        key, equals, value = folder.partition("=")
        if not (key and equals):
            break
        pairs.append((unquote(key), None if value == _NULL else unquote(value)))
    return dict(reversed(pairs))


def with_partition(rows: Rows, partition: Mapping[str, str | None]) -> Rows:
    """The rows with a column for each value, unless the file holds that column itself."""
    if not partition:
        return rows
    own = set(map(folded, rows.columns))
    missing = "" if rows.origin is Origin.DELIMITED else None
    added = {
        name: [missing if value is None else value] * len(rows)
        for name, value in partition.items()
        if folded(name) not in own
    }
    return replace(rows, columns={**rows.columns, **added}, partition_columns=tuple(added))

"""From the user's paths and patterns to the files that hold the data, and their format."""

from __future__ import annotations

import glob
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tfless.batch.file_kinds import STANDARD_STREAM, Format, format_by_name, format_of, suffix_of
from tfless.batch.rows import listed
from tfless.errors import InvalidArgumentError, NotFoundError

_CLUTTER = {"Thumbs.db", "desktop.ini", "__MACOSX", "__pycache__"}
_TABLE_FORMATS = {Format.csv, Format.tsv, Format.jsonl, Format.parquet, Format.tfrecord}
_WILDCARD = re.compile(r"[*?\[]")


class DataFile(NamedTuple):
    path: Path
    name: str
    """What results and messages call it: its path within the only folder, or else its whole path."""


class Data(NamedTuple):
    """The files and folders to read, in order."""

    paths: list[Path]
    label: str
    """How messages name them all."""
    is_one_path: bool
    """False for a pattern, however few files it matches, so that the output's columns do not vary."""


def find_data(choices: Sequence[Path]) -> Data:
    """A path that exists stands for itself, even if it looks like a pattern."""
    if list(choices) == [STANDARD_STREAM]:
        return Data([STANDARD_STREAM], "standard input", is_one_path=True)
    if STANDARD_STREAM in choices:
        raise InvalidArgumentError("standard input cannot be read together with other data")
    paths = [path for choice in choices for path in ([choice] if choice.exists() else _matches(choice))]
    label = ", ".join(repr(str(choice)) for choice in choices)
    return Data(paths, label, is_one_path=len(choices) == 1 and choices[0].exists())


def _matches(pattern: Path) -> list[Path]:
    pattern = Path(os.path.expanduser(pattern))  # the quotes round it kept the shell from this
    fixed = next((i for i, part in enumerate(pattern.parts) if _WILDCARD.search(part)), None)
    if fixed is None:
        raise NotFoundError(f"there is no data at {str(pattern)!r}")
    found = set()
    for path in map(Path, glob.iglob(str(pattern), recursive=True)):
        matched = Path(*path.parts[fixed:])
        if _CLUTTER.isdisjoint(matched.parts) and not _is_bookkeeping(matched, path.is_dir()):
            found.add(path)
    if not found:
        raise NotFoundError(f"there is no data at {str(pattern)!r}: nothing matches it")
    # "**" matches a folder and also what is in it.
    return sorted(path for path in found if found.isdisjoint(path.parents))


def list_files(data: Data, kind: Format | None) -> tuple[Format, list[DataFile]]:
    """The format, unless `kind` gives it, and the files to read in that format."""
    contents = {path: _files_in(path) for path in data.paths if path.is_dir()}
    if empty := [folder for folder, names in contents.items() if not names and data.is_one_path]:
        raise InvalidArgumentError(f"the folder {str(empty[0])!r} has no files")
    kind = kind or _common_format(data, contents)
    files = []
    for path in data.paths:
        if path not in contents:
            files.append(DataFile(path, str(path)))
            continue
        for name in contents[path] if kind is Format.files else _part_names(contents[path], kind):
            files.append(DataFile(path / name, name if data.is_one_path else str(path / name)))
    if not files:
        raise InvalidArgumentError(f"there are no files in {data.label}")
    return kind, files


def _files_in(folder: Path) -> list[str]:
    """The paths below the folder, in order, other than hidden ones. A link to a folder is not followed."""
    found = []
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name in _CLUTTER:
                continue
            if entry.is_dir(follow_symlinks=False):
                found += [f"{entry.name}/{name}" for name in _files_in(Path(entry.path))]
            else:
                found.append(entry.name)
    return found


def _common_format(data: Data, contents: dict[Path, list[str]]) -> Format:
    path_by_format = {
        _format_of_folder(path, contents[path]) if path in contents else format_of(path): str(path)
        for path in data.paths
        if path not in contents or _without_bookkeeping(contents[path])
    }
    if len(path_by_format) > 1:
        raise InvalidArgumentError(
            f"{listed(path_by_format.values())} are in different formats ({', '.join(path_by_format)});"
            " score them separately, or pass --format if their names mislead"
        )
    return next(iter(path_by_format), Format.files)


def _format_of_folder(folder: Path, contents: list[str]) -> Format:
    """The format of a folder's parts, or `Format.files` if each file is a row."""
    names = _without_bookkeeping(contents)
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


def _without_bookkeeping(names: Iterable[str]) -> list[str]:
    return [name for name in names if not _is_bookkeeping(Path(name), is_folder=False)]


def _is_bookkeeping(path: Path, is_folder: bool) -> bool:
    """Spark and Hadoop leave the likes of "_SUCCESS" and "_temporary/" beside a table's parts."""
    folders = path.parts if is_folder else path.parent.parts
    if any(name.startswith("_") and "=" not in name for name in folders):
        return True
    return not is_folder and path.name.startswith("_") and format_by_name(path) is None


def _table_format(name: str) -> Format | None:
    """A lone .txt file is read as CSV, but a folder of them holds documents."""
    kind = format_by_name(Path(name))
    return kind if kind in _TABLE_FORMATS and suffix_of(Path(name)) != ".txt" else None


def _part_names(contents: list[str], kind: Format) -> list[str]:
    """The files that are named for the format or, if none is, all of them."""
    names = _without_bookkeeping(contents)
    parts = (
        [name for name in names if _table_format(name) is kind]
        or [name for name in names if format_by_name(Path(name)) is kind]
        or names
    )
    if others := sorted(set(names) - set(parts)):
        warnings.warn(f"{listed(others, 5)}: skipped, as not named like {kind} files", stacklevel=2)
    return parts

"""Cells that name a picture or a sound, in place of holding it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from tfless.batch.file_kinds import MEDIA_SUFFIXES
from tfless.batch.rows import shown
from tfless.errors import InvalidArgumentError, OpError
from tfless.formats.disk import read_file


def is_media_path(cell: Any) -> bool:
    """Only such a cell is followed, so a table cannot have any other file read."""
    return isinstance(cell, str) and cell.rstrip().lower().endswith(MEDIA_SUFFIXES)


class Paths(NamedTuple):
    """Where the files that cells name are looked for."""

    folder: Path | None = None
    """The user's choice. Otherwise it is the table's own folder, or the current one."""
    table_folder: Path | None = None
    targets: tuple[Path, ...] = ()
    """The files that the run would replace."""

    def read(self, cell: str) -> bytes:
        """The file's contents. A fault of this one file raises ValueError."""
        path = self._find(cell.strip())
        if any(target.exists() and path.samefile(target) for target in self.targets):
            raise InvalidArgumentError(f"{str(path)!r} is among what is read, so it is not overwritten")
        try:
            return read_file(path)
        except OpError as error:
            raise ValueError(str(error)) from None

    def _find(self, name: str) -> Path:
        folders = [self.folder] if self.folder else [self.table_folder or Path(), Path()]
        candidates = list(dict.fromkeys(folder / name for folder in folders))
        found = list(filter(None, map(_existing, candidates)))
        if not found:
            places = " or ".join(repr(str(path)) for path in candidates)
            fix = "" if os.path.isabs(name) else "; name the folder that the paths start from with --files-in"
            raise ValueError(f"there is no file {places}{fix}")
        if not found[0].samefile(found[-1]):
            raise ValueError(
                f"{shown(name)} is both beside the table and in the current folder; choose with --files-in"
            )
        return found[0]


def _existing(path: Path) -> Path | None:
    """The path as it is on this disk. macOS decomposes accents, and Windows writes backslashes."""
    slashed = str(path).replace("\\", "/")
    spellings = (str(path), normalize("NFC", slashed), normalize("NFD", slashed))
    return next(map(Path, filter(os.path.exists, spellings)), None)

"""Which files a session's kernels may touch."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from tfless.errors import InvalidArgumentError, PermissionDeniedError
from tfless.native.io.files import existing_real_path
from tfless.resources.memory_files import MemoryFile

AnyPath: TypeAlias = str | bytes | os.PathLike[str]

_CHECKPOINT_SUFFIX = re.compile(r"(-[\d?]+-of-[\d?]+)?(\.index|\.data-\d+-of-\d+)?")


class FileAccess:
    """Every kernel that opens a file gets its path from here, when it runs.

    A root is a folder with all that is in it, or a single file. Links are resolved before any comparison.
    """

    def __init__(
        self, allow_read: AnyPath | Iterable[AnyPath] = (), allow_write: AnyPath | Iterable[AnyPath] = ()
    ) -> None:
        self.read_roots = _roots(allow_read)
        self.write_roots = _roots(allow_write)
        self.data_files: set[Path] = set()
        """Single files that may be read. There can be too many to search as roots are."""
        self._checkpoints: list[str] = []
        self.in_memory: dict[Path, MemoryFile] = {}
        """The files of a model that came in a pickle, and the assets of one that came in an archive."""
        self.granted: set[tuple[str, str]] | None = None
        """If a set, it gathers ("read" or "write", path as spelt) for all that is allowed."""

    def readable(self, path: AnyPath) -> Path:
        roots = self.read_roots + self.write_roots
        if self.data_files and (file := resolve(path)) in self.data_files:
            roots = [file]
        return self.locate(self._grant(path, roots, "read", "allow_read"))

    def locate(self, path: Path) -> Path:
        """What to open for a path, allowed or not."""
        return self.in_memory.get(path, path) if self.in_memory else path

    def files_in(self, path: AnyPath) -> list[Path]:
        """The files in a readable folder, at any depth; or the file itself, if the path is one."""
        root = self.readable(path)
        if held := [file for file in self.in_memory if file.is_relative_to(root)]:
            return held
        return [item for item in root.rglob("*") if not item.is_dir()] if root.is_dir() else [root]

    def exists(self, path: AnyPath) -> bool:
        """Whether there is a file or folder at a readable path."""
        found = self.readable(path)
        return os.path.exists(found) or any(file.is_relative_to(found) for file in self.in_memory)

    def names_in(self, path: AnyPath) -> list[bytes]:
        """The names in a readable folder. A file has none."""
        folder = self.readable(path)
        if held := [file.relative_to(folder).parts for file in self.in_memory if file.is_relative_to(folder)]:
            return list({os.fsencode(parts[0]) for parts in held if parts})
        return os.listdir(os.fsencode(folder)) if os.path.isdir(folder) else []

    def writable(self, path: AnyPath) -> Path:
        return self._grant(path, self.write_roots, "write", "allow_write")

    def _grant(self, path: AnyPath, roots: list[Path], verb: str, option: str) -> Path:
        resolved = _confine(path, roots, verb, option)
        if self.granted is not None:
            self.granted.add((verb, os.fsdecode(path)))
        return resolved

    @contextmanager
    def restoring(self, prefix: str) -> Iterator[None]:
        """Meanwhile, restore ops may read the checkpoint with this prefix, even if its files are links."""
        prefix = prefix.removesuffix("-?????-of-?????")
        self._checkpoints.append(prefix)
        try:
            yield
        finally:
            self._checkpoints.remove(prefix)

    def checkpoint_file(self, path: str) -> Path:
        """Locate a file for a restore op, which gives out nothing that does not match its checksum."""
        for prefix in tuple(self._checkpoints):
            if path.startswith(prefix) and _CHECKPOINT_SUFFIX.fullmatch(path, len(prefix)):
                return self.locate(resolve(path))
        return self.readable(path)


def resolve(path: AnyPath) -> Path:
    if "\0" in (text := os.fsdecode(path)):
        raise InvalidArgumentError(f"the path {text!r} holds a NUL")
    return Path(os.path.realpath(text))


def _roots(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    # Taken as a list of its characters, a lone "/data" would allow "/".
    if isinstance(paths, str | bytes | os.PathLike):
        return [resolve(paths)]
    return [resolve(path) for path in paths]


@lru_cache(maxsize=256)
def _place(real_path: bytes, *roots: Path) -> tuple[Path, bool]:
    """A path without links, and whether it lies in a root."""
    resolved = Path(os.fsdecode(real_path))
    return resolved, any(map(resolved.is_relative_to, roots))


def _confine(path: AnyPath, roots: list[Path], verb: str, option: str) -> Path:
    existing = existing_real_path(path)
    resolved, is_inside = _place(existing or os.fsencode(resolve(path)), *roots)
    # At a loop of links, `resolve` gives up and leaves the rest of the path unresolved.
    if not is_inside or (existing is None and resolve(resolved) != resolved):
        raise PermissionDeniedError(f"the model may not {verb} {str(resolved)!r}; allow it with {option}")
    return resolved

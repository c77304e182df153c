"""Which files a session's kernels may touch."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from tfless.errors import InvalidArgumentError, PermissionDeniedError

AnyPath: TypeAlias = str | bytes | os.PathLike[str]


class FileAccess:
    """Every kernel that opens a file gets its path from here, when it runs."""

    def __init__(self, allow_read: Iterable[AnyPath] = (), allow_write: Iterable[AnyPath] = ()) -> None:
        self.read_roots = [_resolve(path) for path in allow_read]
        self.write_roots = [_resolve(path) for path in allow_write]

    def readable(self, path: AnyPath) -> Path:
        return _confine(path, self.read_roots + self.write_roots, "read", "allow_read")

    def writable(self, path: AnyPath) -> Path:
        return _confine(path, self.write_roots, "write", "allow_write")


def _resolve(path: AnyPath) -> Path:
    if "\0" in (text := os.fsdecode(path)):
        raise InvalidArgumentError(f"the path {text!r} holds a NUL")
    return Path(os.path.realpath(text))


def _confine(path: AnyPath, roots: list[Path], verb: str, option: str) -> Path:
    resolved = _resolve(path)
    if not any(resolved.is_relative_to(root) for root in roots):
        raise PermissionDeniedError(f"the model may not {verb} {str(resolved)!r}; allow it with {option}")
    return resolved

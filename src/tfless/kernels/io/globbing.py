"""Finding files by pattern, in the folders that a session may read."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Iterator

from tfless.formats.disk import file_errors
from tfless.resources.files import FileAccess
from tfless.resources.runs import current_run

_SPECIAL = re.compile(rb"[*?[\\]")
_ESCAPE_OR_SET = re.compile(rb"\\(.)|\[(\^?)(\]?[^]]*)\]", re.DOTALL)


def matching_paths(pattern: bytes, files: FileAccess) -> list[bytes]:
    """The files and folders that match, sorted. A folder is listed only if it may be read."""
    if not pattern:
        return []
    parts = pattern.split(b"/")
    first = next((place for place, part in enumerate(parts) if _SPECIAL.search(part)), None)
    if first is None:
        return [pattern] if files.exists(pattern) else []
    paths = [os.path.normpath(b"/".join([*parts[:first], b""]))]
    for part in filter(None, parts[first:]):
        paths = [path for folder in paths for path in _children(folder, part, files)]
    files.readable(pattern)  # so that the pattern counts among the paths that were granted
    return sorted(paths)


def _children(folder: bytes, pattern: bytes, files: FileAccess) -> Iterator[bytes]:
    current_run().check()
    with file_errors():
        names = files.names_in(folder)
    for name in fnmatch.filter(names, _ESCAPE_OR_SET.sub(_for_fnmatch, pattern)):
        yield os.path.join(folder, name)


def _for_fnmatch(match: re.Match[bytes]) -> bytes:
    """Python's patterns have no backslash, and negate a set only with an exclamation mark."""
    escaped, negation, members = match.groups()
    if escaped is not None:
        return b"[%s]" % escaped if escaped in b"*?[" else escaped
    return b"[%s%s]" % (b"!" if negation else b"", members)

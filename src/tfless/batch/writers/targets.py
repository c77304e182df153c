"""Where results go. A file appears whole or not at all; a pipe, a device or a descriptor is written to."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tfless.batch.file_kinds import STANDARD_STREAM
from tfless.errors import NotFoundError
from tfless.formats.disk import replacing


@contextmanager
def open_target(path: Path) -> Iterator[IO[bytes]]:
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
    elif (descriptor := _descriptor_named_by(path)) is not None:
        # Opening the path anew would empty a file that the shell has opened for appending.
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    elif is_stream(path):
        with path.open("wb") as stream:
            yield stream
    elif not path.parent.is_dir():
        raise NotFoundError(f"there is no folder {str(path.parent)!r} to write in")
    else:
        with replacing(Path(os.path.realpath(path))) as file:
            if path.exists():
                shutil.copymode(path, file.name)  # a private file stays private
            yield file


def is_stream(path: Path) -> bool:
    """Whether the target is written in place, and not replaced."""
    if path == STANDARD_STREAM or _descriptor_named_by(path) is not None:
        return True
    return path.exists() and not path.is_file()


def _descriptor_named_by(path: Path) -> int | None:
    """The open descriptor that the likes of /dev/stdout, /dev/fd/3 or a link to them stand for."""
    if not path.exists():  # as for a loop of links
        return None
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.name.isdecimal() else None

"""Reading and writing whole files, with the system's errors as status codes."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tfless import errors
from tfless.native.files import read_small_file

_ERRORS: dict[int | None, type[errors.OpError]] = {
    errno.ENOENT: errors.NotFoundError,
    errno.EACCES: errors.PermissionDeniedError,
    errno.EPERM: errors.PermissionDeniedError,
    errno.EROFS: errors.PermissionDeniedError,
    errno.EEXIST: errors.AlreadyExistsError,
    errno.EISDIR: errors.FailedPreconditionError,
    errno.ENOTDIR: errors.FailedPreconditionError,
    errno.ENOTEMPTY: errors.FailedPreconditionError,
    errno.ENAMETOOLONG: errors.InvalidArgumentError,
    errno.ENOSPC: errors.ResourceExhaustedError,
    errno.EMFILE: errors.ResourceExhaustedError,
    errno.ENOMEM: errors.ResourceExhaustedError,
}


@contextmanager
def file_errors() -> Iterator[None]:
    """Within this, an OSError or MemoryError becomes the OpError that TensorFlow would raise."""
    try:
        yield
    except MemoryError:
        raise errors.ResourceExhaustedError("what the file holds does not fit in memory") from None
    except OSError as error:
        where = f": {os.fsdecode(error.filename)!r}" if isinstance(error.filename, str | bytes | Path) else ""
        raise _ERRORS.get(error.errno, errors.UnknownError)(f"{error.strerror or error}{where}") from None


def open_regular(path: Path) -> IO[bytes]:
    """Open for reading. A pipe or a device is refused, since reading it might never end."""
    if not stat.S_ISREG(path.stat().st_mode):
        raise errors.FailedPreconditionError(f"{str(path)!r} is not a regular file")
    return path.open("rb")


def read_file(path: Path) -> bytes:
    if (contents := read_small_file(path)) is not None:
        return contents
    with file_errors(), open_regular(path) as file:
        return file.read()


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole and on the disk, and not before."""
    temporary = temporary_beside(path)
    with file_errors():
        try:
            with temporary.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")

"""Reading and writing whole files, with the system's errors as status codes."""

from __future__ import annotations

import errno
import fcntl
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias, TypeVar

from tfless import errors
from tfless.native.io.files import read_small_file

T = TypeVar("T")
Stamp: TypeAlias = tuple[int, int, int]
"""Differs once a file has been changed or replaced."""

_MOST_READS = 20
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


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Threads and processes take turns in this, for each folder. One that is killed ends its turn."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if a child was forked meanwhile
        os.close(descriptor)


def sync(*paths: Path) -> None:
    """Wait until these files, or these folders' lists of names, are on the disk."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def stamp_of(path: Path) -> Stamp | None:
    """The file's stamp, or None if there is no such file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def read_one_version(paths: Sequence[Path], read: Callable[[], T]) -> T:
    """Call `read` until none of these files has changed meanwhile, so that it never mixes two saves."""
    for _ in range(_MOST_READS):
        before = list(map(stamp_of, paths))
        try:
            result = read()
        except errors.OpError:
            if list(map(stamp_of, paths)) == before:
                raise
        else:
            if list(map(stamp_of, paths)) == before:
                return result
            del result
    raise errors.AbortedError(f"{str(paths[0])!r} was saved anew during each of {_MOST_READS} reads")


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")

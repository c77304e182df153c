"""Unpacks tar and zip archives from strangers.

Only folders and regular files are ever made, so no member can lead another out of the folder.
"""

from __future__ import annotations

import bz2
import gzip
import lzma
import os
import posixpath
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from tfless import limits
from tfless.errors import DataLossError, InvalidArgumentError, ResourceExhaustedError, UnimplementedError
from tfless.formats.disk import open_regular
from tfless.formats.sniffing import archive_format, head_of

_DECOMPRESSORS: dict[str | None, Callable[[IO[bytes]], Any]] = {
    "gzip": gzip.open,
    "bzip2": bz2.open,
    "xz": lzma.open,
}
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError)
_CHUNK_BYTES = 2**16
_MOST_HEADER_BYTES = 2**16
_MOST_LEVELS = 64
_MOST_LINK_BYTES = 4096
_ZIP_ENCRYPTED, _ZIP_NAME_IS_UTF8 = 0x1, 0x800


def unpack(archive: Path, folder: Path) -> None:
    """Fill the empty `folder` with the archive's members."""
    kind = archive_format(head_of(archive))
    target = _Target(archive, folder)
    try:
        with open_regular(archive) as file:
            if kind == "zip":
                _unpack_zip(file, target)
            else:
                _unpack_tar(_DECOMPRESSORS[kind](file) if kind in _DECOMPRESSORS else file, target)
    except (*_DAMAGE, RecursionError, OSError) as error:
        if isinstance(error, OSError) and error.errno is not None:  # the system's, and not a decompressor's
            raise
        raise DataLossError(f"{target.label} is cut short or corrupt: {str(error)[:200]!r}") from None
    target.make_links()


class _Target:
    """The folder that is being filled. It holds the members to their place and to the limits."""

    def __init__(self, archive: Path, folder: Path) -> None:
        self.label = f"the archive {str(archive)!r}"
        self._folder = folder
        self._most_bytes = max(limits.MAX_ARCHIVE_BYTES, limits.MAX_ARCHIVE_RATIO * archive.stat().st_size)
        self._bytes = self._members = 0
        self._links: dict[Path, Path] = {}

    def count_bytes(self, size: int) -> None:
        if size < 0:
            raise ValueError("a member has a negative size")
        self._bytes += size
        limits.check(self._bytes, self._most_bytes, f"unpacked bytes in {self.label}")

    def count_member(self) -> None:
        self._members += 1
        limits.check(self._members, limits.MAX_ARCHIVE_MEMBERS, f"files and folders in {self.label}")

    def add_folder(self, name: str) -> None:
        self._make_folder(self._place(name))

    def add_file(self, name: str, contents: IO[bytes]) -> None:
        path = self._place(name)
        self._make_folder(path.parent)
        self._links.pop(path, None)  # of two members with one name, the later counts
        with path.open("wb") as file:
            shutil.copyfileobj(contents, file, _CHUNK_BYTES)

    def add_link(self, name: str, destination: str, *, is_symbolic: bool) -> None:
        """A symbolic link starts from its own folder, and a hard one from the top of the archive."""
        start = posixpath.dirname(name) if is_symbolic else ""
        self._links[self._place(name)] = self._place(posixpath.join(start, destination), f"the link {name!r}")

    def make_links(self) -> None:
        """Give each link to a file that file's contents. Links to anything else are left out."""
        for path, destination in self._links.items():
            for _ in range(_MOST_LEVELS):
                destination = self._links.get(destination, destination)
            if destination not in self._links and destination.is_file():
                self._make_folder(path.parent)
                path.unlink(missing_ok=True)
                path.hardlink_to(destination)

    def _place(self, name: str, what: str | None = None) -> Path:
        parts = posixpath.normpath(name).split("/")
        if parts[0] in ("", "..") or "\0" in name:
            what = what or f"the member {name[:200]!r}"
            raise InvalidArgumentError(f"{what} leads out of {self.label}")
        limits.check(len(parts), _MOST_LEVELS, f"levels of folders in {self.label}")
        return self._folder.joinpath(*parts)

    def _make_folder(self, path: Path) -> None:
        if not path.is_dir():
            self._make_folder(path.parent)
            if path.exists():
                raise InvalidArgumentError(f"{path.name!r} is both a file and a folder in {self.label}")
            self.count_member()
            path.mkdir()


class _Metered:
    """A stream that gives only so many bytes, since `tarfile` reads a header of any size into memory."""

    def __init__(self, stream: IO[bytes], label: str) -> None:
        self._stream, self._label = stream, label
        self.allow(0)

    def allow(self, size: int) -> None:
        """Make way for a member of this size, the header after it, and what `tarfile` reads ahead."""
        self._allowed = size + _MOST_HEADER_BYTES + _CHUNK_BYTES

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self._allowed -= len(data)
        if self._allowed < 0:
            raise ResourceExhaustedError(f"a member's header in {self._label} is too large")
        return data


def _unpack_tar(stream: IO[bytes], target: _Target) -> None:
    if archive_format(stream.read(tarfile.BLOCKSIZE)) != "tar":
        raise UnimplementedError(f"{target.label} is one compressed file, and no tar; decompress it first")
    stream.seek(0)
    metered: Any = _Metered(stream, target.label)
    with tarfile.open(fileobj=metered, mode="r|", bufsize=_CHUNK_BYTES) as archive:
        for member in archive:
            target.count_bytes(member.size)
            metered.allow(member.size)
            target.count_member()
            if member.isdir():
                target.add_folder(member.name)
            elif member.issym() or member.islnk():
                target.add_link(member.name, member.linkname, is_symbolic=member.issym())
            elif member.isfile():
                contents = archive.extractfile(member)
                assert contents is not None
                target.add_file(member.name, contents)
    # The checksum comes at the very end, and a graph file has none of its own.
    while padding := stream.read(_CHUNK_BYTES):
        target.count_bytes(len(padding))


def _unpack_zip(file: IO[bytes], target: _Target) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                target.count_member()
                target.count_bytes(member.file_size)
            for member in archive.infolist():
                _unpack_zip_member(archive, member, target)
    except NotImplementedError as error:
        raise UnimplementedError(f"{target.label} needs {error}; unpack it first") from None


def _unpack_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: _Target) -> None:
    name = _zip_name(member)
    if member.flag_bits & _ZIP_ENCRYPTED:
        raise NotImplementedError("a password")
    # `zipfile` bounds the memory of no other method.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError("a method other than Deflate")
    if member.header_offset < 0:
        raise ValueError("a member lies before its start")
    if name.endswith("/"):
        target.add_folder(name)
        return
    with archive.open(member) as contents:
        if stat.S_ISLNK(member.external_attr >> 16):
            target.add_link(name, os.fsdecode(contents.read(_MOST_LINK_BYTES)), is_symbolic=True)
        else:
            target.add_file(name, contents)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Windows may part folders with backslashes, and macOS writes UTF-8 without saying so."""
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _ZIP_NAME_IS_UTF8:
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name

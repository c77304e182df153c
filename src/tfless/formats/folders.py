"""Replaces a SavedModel folder in one step."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tfless.errors import AlreadyExistsError
from tfless.formats.asset_checksums import CHECKSUMS_FILE
from tfless.formats.disk import file_errors, sync, temporary_beside, writing_in
from tfless.formats.finding import ASSETS_FOLDER, GRAPH_FILES

_REPLACED = {
    *GRAPH_FILES,
    ASSETS_FOLDER,
    CHECKSUMS_FILE,
    "variables",
    "fingerprint.pb",
    "keras_metadata.pb",
    "debug",
}
_EXTRA_FOLDER = "assets.extra"
_AT_FDCWD, _EXCHANGE = -100, 2


@contextmanager
def replacing_saved_model(path: Path) -> Iterator[Path]:
    """An empty folder, which takes the place of `path` once it is whole and on the disk, and not before."""
    with file_errors():
        path = Path(os.path.realpath(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing_in(path.parent):
            _extras(path)  # refuses a folder that is no model before any work is done
        staging = temporary_beside(path)
        staging.mkdir()
        try:
            yield staging
            with writing_in(path.parent):
                _take_place(staging, path)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _take_place(staging: Path, path: Path) -> None:
    for extra in _extras(path):
        if extra.is_dir() and not extra.is_symlink():
            shutil.copytree(extra, staging / extra.name, symlinks=True)
        else:
            shutil.copy2(extra, staging / extra.name, follow_symlinks=False)
    sync(*(item for item in staging.rglob("*") if not item.is_symlink()), staging)
    if path.exists():
        shutil.copymode(path, staging)
        _exchange(staging, path)
    else:
        staging.rename(path)
    sync(path.parent)


def _extras(path: Path) -> list[Path]:
    """What is kept beside the model in its folder, such as notes and warm-up requests, and so stays."""
    if not path.exists():
        return []
    if not path.is_dir() or (
        any(path.iterdir()) and not any((path / name).is_file() for name in GRAPH_FILES)
    ):
        raise AlreadyExistsError(f"{str(path)!r} exists and is not a SavedModel, so it is not replaced")
    extras = [item for item in path.iterdir() if item.name not in _REPLACED]
    for item in extras:
        if item.is_dir() and item.name != _EXTRA_FOLDER:
            raise AlreadyExistsError(
                f"{str(item)!r} is no part of a SavedModel, so its folder is not replaced"
            )
    return extras


def _exchange(first: Path, second: Path) -> None:
    """Swap two folders. A file system that cannot do so in one step is refused, and nothing changes."""
    libc = ctypes.CDLL(None, use_errno=True)
    if sys.platform == "darwin":
        failed = libc.renamex_np(bytes(first), bytes(second), _EXCHANGE)
    else:
        failed = libc.renameat2(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _EXCHANGE)
    if failed:
        number = ctypes.get_errno()
        why = f"cannot replace the folder in one step ({os.strerror(number)}); save under a new name"
        raise OSError(number, why, str(second))

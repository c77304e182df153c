"""Keeps a command from writing over a file that it reads, under whatever name."""

from __future__ import annotations

import glob
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from tfless.batch.file_kinds import STANDARD_STREAM
from tfless.errors import InvalidArgumentError
from tfless.formats.asset_checksums import CHECKSUMS_FILE
from tfless.formats.model_files import StoredModel
from tfless.ir.dtypes import STRING
from tfless.passes.pruning import needed_nodes
from tfless.passes.support import reached_nodes
from tfless.resources.files import FileAccess

_SAVED_MODEL_ENTRIES = ("*.pb", "*.pbtxt", CHECKSUMS_FILE, "assets", "assets.extra", "variables")


def refuse_overwriting(targets: Iterable[Path], sources: Iterable[Path]) -> None:
    """A source that is a folder stands for all the files in it, and "-" for a standard stream."""
    existing = {identity: x for x in targets if (identity := file_identity(x, sys.stdout))}
    if not existing:
        return
    for source in sources:
        for path in files_at(source):
            if (identity := file_identity(path, sys.stdin)) in existing:
                target = path if existing[identity] == STANDARD_STREAM else existing[identity]
                raise InvalidArgumentError(f"{str(target)!r} is among what is read, so it is not overwritten")


def model_files(path: Path, stored: StoredModel) -> Iterator[Path]:
    """The files and folders that make up the model at `path`."""
    if not path.is_dir():
        yield path
    if stored.file is not None:
        yield from filter(None, [stored.file.path, stored.file.weights])
        if stored.file.checkpoint is not None:
            yield from filter(Path.is_file, [stored.file.path.with_name("checkpoint")])
    if stored.folder is not None:
        folder = path if path.is_dir() else path.parent
        for pattern in _SAVED_MODEL_ENTRIES:
            yield from folder.glob(pattern)
    if stored.checkpoint:
        for suffix in ("", ".index", ".data-*"):
            yield from map(Path, glob.glob(glob.escape(stored.checkpoint) + suffix))
    for asset in stored.assets.values():
        yield Path(asset.path)


def files_opened_by_ops(stored: StoredModel, access: FileAccess) -> Iterator[Path]:
    """The files that `access` has seen ops read, and those that initialisers name, as vocabularies."""
    names = [name for verb, name in access.granted or () if verb == "read"]
    initializers = [stored.graph.nodes[name] for name in stored.init_ops]
    for node in reached_nodes(needed_nodes(initializers), [], initializers, stored.graph.library):
        if node.op == "Const" and (value := node.attrs["value"]).dtype == STRING and value.size == 1:
            names.append(os.fsdecode(value.item()))
    yield from map(Path, filter(os.path.isfile, names))


def file_identity(path: Path, standard: IO[Any]) -> tuple[int, int] | None:
    """The device and inode of a regular file, or None for anything else. "-" is the stream `standard`."""
    try:
        status = os.fstat(standard.fileno()) if path == STANDARD_STREAM else path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def files_at(source: Path) -> Iterable[Path]:
    return source.rglob("*") if source != STANDARD_STREAM and os.path.isdir(source) else [source]

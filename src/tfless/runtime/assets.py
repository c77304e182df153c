"""A model's assets: copied when it is saved, and compared with their checksums when it is loaded."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain, count
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from tfless.errors import DataLossError, FailedPreconditionError, PermissionDeniedError
from tfless.formats.asset_checksums import CHECKSUMS_FILE, checksum_of, read_checksums, write_checksums
from tfless.formats.disk import file_errors, open_regular
from tfless.formats.finding import ASSETS_FOLDER, EXTRA_ASSETS_FOLDER
from tfless.formats.meta_graph import SAVER_SCOPE
from tfless.formats.model_files import Asset, StoredModel
from tfless.formats.sniffing import refuse_lfs_pointer
from tfless.resources.files import FileAccess, resolve
from tfless.resources.memory_files import MemoryFile
from tfless.runtime.custom_ops import is_registered
from tfless.runtime.session import Session

if TYPE_CHECKING:
    from tfless.formats.temporary import TemporaryFolder


def check_assets(stored: StoredModel, files: FileAccess) -> None:
    _refuse_lfs_pointers(stored, files)
    # Checksums count only beside a graph of tfless's: TensorFlow leaves them when it saves over a model.
    if any(name.startswith(f"{SAVER_SCOPE}/") for name in stored.init_ops):
        _compare_checksums(stored, files)


def _refuse_lfs_pointers(stored: StoredModel, files: FileAccess) -> None:
    """A table would take the three lines of a pointer for its vocabulary."""
    own_files = FileAccess(files.read_roots)
    for asset in stored.assets.values():
        with suppress(PermissionDeniedError), file_errors():
            if os.path.isfile(asset.path):
                refuse_lfs_pointer(own_files.readable(asset.path))


def _compare_checksums(stored: StoredModel, files: FileAccess) -> None:
    folder = Path(stored.checkpoint).parents[1]
    with file_errors():
        if not (record := files.locate(folder / CHECKSUMS_FILE)).exists():
            return
        for name, checksum in read_checksums(record).items():
            path = files.readable(folder / ASSETS_FOLDER / name)
            if not path.exists() or checksum_of(path) != checksum:
                raise DataLossError(
                    f"the asset {str(path)!r} is missing, or has changed since the model was saved;"
                    f" if that was on purpose, delete {str(record)!r}"
                )
            stored.checksums[path] = checksum


def keep_assets(session: Session, stored: StoredModel, temporary: TemporaryFolder) -> None:
    """Ops and saves may yet want the assets of a model whose folder is about to go."""
    if stored.folder is None:
        return
    if may_open_assets_by_path(stored):
        temporary.keep_for(session)
        shutil.rmtree(Path(stored.checkpoint).parent, ignore_errors=True)
        return
    contents: dict[int, bytes] = {}  # by inode, since links may give one file many names
    with file_errors():
        for name in (ASSETS_FOLDER, EXTRA_ASSETS_FOLDER):
            for path in filter(Path.is_file, (Path(stored.checkpoint).parents[1] / name).rglob("*")):
                if (inode := path.stat().st_ino) not in contents:
                    contents[inode] = path.read_bytes()
                session.files.in_memory[path] = MemoryFile.holding(path, contents[inode])


def may_open_assets_by_path(stored: StoredModel) -> bool:
    """A kernel from `register_kernel` does not go through the session's files."""
    graph_def = stored.meta_graph.graph_def
    bodies = [graph_def.node, *(function.node_def for function in graph_def.library.function)]
    return bool(stored.assets) and any(is_registered(node.op) for nodes in bodies for node in nodes)


def copy_assets(session: Session, folder: Path) -> dict[str, str]:
    """Fill in a new model's folder. Gives the name of its file for each node that holds an asset's path."""
    graph = session.graph
    loaded = graph.stored.assets if graph.stored else {}
    paths = {node.name: os.fsdecode(node.attrs["value"][()]) for node in graph.assets}
    assets = loaded | {node: Asset(os.path.basename(path), path) for node, path in paths.items()}
    copier = _Copier(session, folder / ASSETS_FOLDER)
    names: dict[str, str] = {}
    for node_name, asset in assets.items():
        if asset.path not in names:
            name = names[asset.path] = _free_name(asset.name, set(names.values()))
            # A model may list an asset that it neither has nor uses.
            if node_name not in loaded or copier.knows(asset.path):
                copier.copy(asset.path, name)
    if copier.checksums:
        write_checksums(folder / CHECKSUMS_FILE, copier.checksums)
    return {node_name: names[asset.path] for node_name, asset in assets.items()}


def _free_name(wanted: str, taken: set[str]) -> str:
    path = PurePath(wanted)
    if path.is_absolute() or ".." in path.parts or not path.name:
        path = PurePath(path.name.lstrip(".") or "asset")
    names = chain([str(path)], (str(path.with_stem(f"{path.stem}_{number}")) for number in count(1)))
    return next(name for name in names if name not in taken)


class _Copier:
    """The files may have changed since the session read them, as when a newer model replaced its own."""

    def __init__(self, session: Session, folder: Path) -> None:
        self._files, self._folder = session.files, folder
        self._source_files = _source_files(session)
        self._expected = session.graph.stored.checksums if session.graph.stored else {}
        self.checksums: dict[str, int] = {}
        """Of each file written, by its path below the folder."""

    def knows(self, source: str) -> bool:
        """Whether the asset exists, or did so earlier."""
        root = resolve(source)
        earlier = (*self._source_files, *self._expected, *self._files.in_memory)
        return os.path.exists(source) or any(path.is_relative_to(root) for path in earlier)

    def copy(self, source: str, name: str) -> None:
        """Copy an asset that the model may read. Without that limit, a save could leak any file."""
        root = self._files.readable(source)
        for item in self._files.files_in(source):
            self._copy_file(self._files.readable(item), PurePath(name, item.relative_to(root)))

    def _copy_file(self, source: Path, name: PurePath) -> None:
        target = self._folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        if source in self._source_files:
            target.write_bytes(self._source_files[source])
        else:
            with open_regular(source) as original, target.open("wb") as file:
                shutil.copyfileobj(original, file)
        checksum = self.checksums[str(name)] = checksum_of(target)
        if checksum != self._expected.get(source, checksum):
            raise FailedPreconditionError(f"the asset {str(source)!r} has changed since the model was loaded")


def _source_files(session: Session) -> Mapping[Path, bytes]:
    resources = [handle.resource for handle in list(session.resources.handles.values())]
    return {
        path: data
        for resource in resources
        if resource is not None
        for path, data in resource.source_files().items()
    }

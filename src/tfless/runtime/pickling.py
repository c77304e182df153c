"""A model or signature pickles as the files of a SavedModel, so that it can go to any process or machine."""

from __future__ import annotations

import copyreg
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tfless.formats.disk import file_errors
from tfless.formats.finding import ASSETS_FOLDER, GRAPH_FILES, find_model
from tfless.formats.model_files import read_model, read_saved_model
from tfless.ir.signatures import DEFAULT_KEY
from tfless.resources.forks import delays_fork
from tfless.resources.memory_files import MEMORY_FOLDER, MemoryFile
from tfless.runtime.graph import Graph
from tfless.runtime.loading import start, start_new
from tfless.runtime.model import Model
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature


def pack(session: Session, signatures: Mapping[str, Signature] | Signature) -> tuple[dict[str, bytes], Any]:
    """The files by their relative paths, and the session's options."""
    # Every program imports this module, and few need these.
    from tfless.formats.temporary import TemporaryFolder
    from tfless.runtime.saving import write_model

    with file_errors(), TemporaryFolder() as temporary:
        folder = temporary.path / "model"
        write_model(folder, session, signatures, keeps_objects=not isinstance(signatures, Signature))
        files = {
            str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()
        }
    return files, session.options


@delays_fork
def unpack_model(files: Mapping[str, bytes], options: Mapping[str, Any]) -> Model:
    """Load a pickled model from memory, since a pool's worker is killed before it can delete files."""
    from tfless.runtime.assets import may_open_assets_by_path

    folder = Path(MEMORY_FOLDER)
    held = {folder / name: MemoryFile.holding(folder / name, data) for name, data in files.items()}
    stored = read_saved_model(held[folder / GRAPH_FILES[0]], None, folder)
    if may_open_assets_by_path(stored):
        return _unpack_on_disk(files, options)
    session = Session(Graph.from_ir(stored.graph), **options)
    session.files.in_memory = held
    model = start(session, stored)
    # Only assets can be needed again.
    session.files.in_memory = {
        path: held[path] for path in held if path.is_relative_to(folder / ASSETS_FOLDER)
    }
    return model


def _unpack_on_disk(files: Mapping[str, bytes], options: Mapping[str, Any]) -> Model:
    from tfless.formats.temporary import TemporaryFolder

    with file_errors(), TemporaryFolder() as temporary:
        for name, data in files.items():
            (temporary.path / name).parent.mkdir(parents=True, exist_ok=True)
            (temporary.path / name).write_bytes(data)
        file = find_model(temporary.path)
        file.temporary = temporary
        return start_new(read_model(file), options)


def unpack_signature(files: Mapping[str, bytes], options: Mapping[str, Any]) -> Signature:
    return unpack_model(files, options).signatures[DEFAULT_KEY]


@delays_fork
def _reduce_model(model: Model) -> tuple[Any, ...]:
    return unpack_model, pack(model.session, model.signatures)


@delays_fork
def _reduce_signature(signature: Signature) -> tuple[Any, ...]:
    return unpack_signature, pack(signature.session, signature)


copyreg.pickle(Model, _reduce_model)
copyreg.pickle(Signature, _reduce_signature)

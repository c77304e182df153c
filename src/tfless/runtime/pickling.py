"""A model or signature pickles as the files of a SavedModel, so that it can go to any process or machine."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tfless.formats.disk import file_errors
from tfless.formats.model_files import ASSETS_FOLDER
from tfless.ir.signatures import DEFAULT_KEY
from tfless.runtime.loading import load
from tfless.runtime.model import Model
from tfless.runtime.saving import save
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature


def pack(session: Session, signatures: Mapping[str, Signature] | Signature) -> tuple[dict[str, bytes], Any]:
    """The files by their relative paths, and the session's options."""
    with file_errors(), tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "model")
        save(folder, session, signatures)
        files = {
            str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()
        }
    return files, session.options


def unpack_model(files: Mapping[str, bytes], options: Mapping[str, Any]) -> Model:
    with file_errors():
        folder = Path(tempfile.mkdtemp(prefix="tfless-"))
        try:
            for name, data in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            model = load(folder, **options)
        except BaseException:
            shutil.rmtree(folder)
            raise
        # Only assets can be needed again, and a pool's worker ends without a chance to tidy up.
        if (folder / ASSETS_FOLDER).exists():
            shutil.rmtree(folder / "variables", ignore_errors=True)
            weakref.finalize(model.session, _remove, folder, os.getpid())
        else:
            shutil.rmtree(folder)
    return model


def unpack_signature(files: Mapping[str, bytes], options: Mapping[str, Any]) -> Signature:
    return unpack_model(files, options).signatures[DEFAULT_KEY]


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child leaves its parent's files alone
        shutil.rmtree(folder, ignore_errors=True)

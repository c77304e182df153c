"""A loaded model's asset."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tfless.formats.disk import file_errors
from tfless.runtime.session import Session
from tfless.saved_model.objects import Origin, SavedObject
from tfless.saved_model.tensors import Tensor, as_result


class Asset(SavedObject):
    """A file that was saved with the model. `open` takes it as it is."""

    def __init__(self, origin: Origin, saved_path: Callable[[], str]) -> None:
        super().__init__(origin)
        self._saved_path = saved_path

    @property
    def asset_path(self) -> Tensor:
        return as_result(os.fsencode(self))

    def __fspath__(self) -> str:
        """The model chose the path, so it is confined like any that its ops open."""
        session = self._origin.session
        path = Path(session.files.readable(self._saved_path()))
        if any(file.is_relative_to(path) for file in session.files.in_memory):
            path = session.resources.node_state(f"asset {path}", partial(_written_out, session, path))
        return str(path)

    def __repr__(self) -> str:
        return f"<Asset {os.path.basename(self._saved_path())!r}>"


def _written_out(session: Session, path: Path) -> Path:
    """A copy on disk of an asset that came in an archive or a pickle. It lasts as long as the session."""
    from tfless.formats.temporary import TemporaryFolder

    with file_errors(), TemporaryFolder() as temporary:
        for file in session.files.files_in(path):
            target = temporary.path / file.relative_to(path.parent)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(session.files.in_memory[file].contents)
        temporary.keep_for(session)
    session.files.read_roots.append(temporary.path)
    return temporary.path / path.name

"""A folder for files that are needed on disk only for a while."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Self


class TemporaryFolder:
    """A private folder that is deleted at the end of a `with` block, unless it has been given an owner."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="tfless-")).resolve()
        self._has_owner = False

    def keep_for(self, owner: object) -> None:
        """Delete the folder only when `owner` is collected, or the program ends."""
        weakref.finalize(owner, _remove, self.path, os.getpid())
        self._has_owner = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._has_owner:
            shutil.rmtree(self.path)


def _remove(folder: Path, process: int) -> None:
    if os.getpid() == process:  # a forked child leaves its parent's files alone
        shutil.rmtree(folder, ignore_errors=True)

"""Files that are held in memory, so that no way of ending a process can leave them behind."""

from __future__ import annotations

import io
import os
import stat
from pathlib import Path, PosixPath
from typing import Any

MEMORY_FOLDER = f"{os.devnull}/model"
"""Where such files seem to lie. Nothing on any disk can have this path."""


class MemoryFile(PosixPath):
    """A path that can be opened for reading, and then gives `contents`."""

    contents: bytes

    @classmethod
    def holding(cls, path: Path, contents: bytes) -> MemoryFile:
        file = cls(path)
        file.contents = contents
        return file

    def exists(self, **options: Any) -> bool:
        return True

    def stat(self, **options: Any) -> os.stat_result:
        mode, size = stat.S_IFREG | stat.S_IRUSR, len(self.contents)
        return os.stat_result((mode, 0, 0, 1, 0, 0, size, 0, 0, 0))

    def open(self, *arguments: Any, **options: Any) -> Any:
        return io.BytesIO(self.contents)

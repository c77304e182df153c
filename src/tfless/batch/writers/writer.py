"""What every writer offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from tfless.batch.columns import Column


class Writer(ABC):
    """Writes rows in two steps, so that other processes can do the first."""

    takes_new_columns = False
    """Whether later rows may have more columns than the first."""

    def encode(self, columns: Mapping[str, Column]) -> Any:
        """The rows, made ready for `append`. This changes nothing."""
        return columns

    @abstractmethod
    def append(self, encoded: Any) -> None:
        """Write some rows. It is called at least once."""

    def write(self, columns: Mapping[str, Column]) -> None:
        self.append(self.encode(columns))

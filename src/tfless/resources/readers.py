"""Readers, which turn units of work, usually the names of files, into records."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import TypeAlias

from tfless.errors import OpError
from tfless.resources.manager import Resource
from tfless.resources.runs import Waiting, current_run

Record: TypeAlias = tuple[bytes, bytes]
"""A key and a value."""


class RecordReader(Resource):
    """If `start` fails, its unit is dropped. If a record fails, so does each later read, until a reset."""

    def __init__(self, start: Callable[[bytes], Iterator[Record]], one_record_a_unit: bool = False) -> None:
        super().__init__()
        self._start, self._one_record_a_unit = start, one_record_a_unit
        self.reset()

    def reset(self) -> None:
        with self.lock:
            self.records_produced = self.units_completed = 0
            self._records: Iterator[Record] | None = None
            self._failure: tuple[type[OpError], str] | None = None
            self._units: deque[bytes] = deque()
            """More than one if several reads have waited for work at once."""

    def close(self) -> None:
        self.reset()

    def read(self, limit: int, next_unit: Callable[[], Waiting[bytes]]) -> Waiting[list[Record]]:
        """From one record to `limit`, all of one unit."""
        found: list[Record] = []
        while limit and not found:
            current_run().check()
            if self._records is None and not self._units:
                self._units.append((yield from next_unit()))
            with self.lock:
                if self._records is None and self._units:
                    self._records = self._start(self._units.popleft())
                while self._records is not None and len(found) < limit:
                    self._advance(self._records, found)
        return found

    def _advance(self, records: Iterator[Record], found: list[Record]) -> None:
        if self._failure is not None:
            kind, message = self._failure
            raise kind(message)
        try:
            record = next(records, None)
        except OpError as error:
            self._failure = type(error), str(error)
            raise
        if record is not None:
            found.append(record)
            self.records_produced += 1
        if record is None or self._one_record_a_unit:
            self._records = None
            self.units_completed += 1

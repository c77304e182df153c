"""Which of the engine's steps and operations some programs have."""

from contextlib import contextmanager
from unittest import mock

from tfless.backends.dense.cpu import maps, writer
from tfless.native.dense.engine import OPERATIONS, STEP_KINDS, TYPES


class _Watched(dict):
    def __init__(self, numbers, unused):
        super().__init__(numbers)
        self._unused = unused

    def __getitem__(self, name):
        self._unused.discard(name)
        return super().__getitem__(name)


@contextmanager
def covering_the_engine():
    """The programs that are compiled within this context must have every step, operation and type."""
    unused = {*STEP_KINDS, *OPERATIONS, *TYPES}
    with (
        mock.patch.object(writer, "STEP_KINDS", _Watched(STEP_KINDS, unused)),
        mock.patch.object(writer, "TYPES", _Watched(TYPES, unused)),
        mock.patch.object(maps, "OPERATIONS", _Watched(OPERATIONS, unused)),
    ):
        yield
    assert not unused, f"no program has {sorted(unused)}"

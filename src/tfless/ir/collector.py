"""Keeps Python's cycle collector out of the way while many nodes are made, or many modules imported."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_paused = False


@contextmanager
def collector_paused() -> Iterator[None]:
    """The collector would scan the growing graph again and again, and find nothing to free."""
    global _paused
    if not gc.isenabled():
        yield
        return
    _paused = True
    gc.disable()
    try:
        yield
    finally:
        _resume()


def _resume() -> None:
    global _paused
    if _paused:
        _paused = False
        gc.enable()


# The thread that would end a pause does not exist in a forked child.
os.register_at_fork(after_in_child=_resume)

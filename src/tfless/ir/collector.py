"""Keeps Python's cycle collector out of the way while many nodes are made, or many modules imported."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 5000
_paused = False
_promotions_left = 8
"""Enough for a process's start. Without a limit, young garbage could go uncollected for ever."""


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
        _promote_young()
        _resume()


def _promote_young() -> None:
    """Spare the scan that would follow the pause, by moving all objects to the oldest generation unseen."""
    global _promotions_left
    if _promotions_left <= 0 or gc.get_count()[0] < _MANY_OBJECTS:
        return
    # Python freezes a few objects itself. More mean that the program has frozen its own, which must stay so.
    if gc.get_freeze_count() < _MANY_OBJECTS:
        _promotions_left -= 1
        gc.freeze()
        gc.unfreeze()


def _resume() -> None:
    global _paused
    if _paused:
        _paused = False
        gc.enable()


# The thread that would end a pause does not exist in a forked child.
os.register_at_fork(after_in_child=_resume)

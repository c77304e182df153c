"""Pausing the cycle collector leaves a program's own use of it as it was."""

import gc
import weakref

import pytest

from tfless.ir import collector
from tfless.ir.collector import collector_paused


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture(autouse=True)
def at_the_start_of_a_process(monkeypatch):
    monkeypatch.setattr(collector, "_promotions_left", 1)
    gc.unfreeze()  # A server that another test ran in this process has frozen its modules.


def garbage_of_a_pause():
    with collector_paused():
        assert not gc.isenabled()
        cycles = [Cycle() for _ in range(10_000)]
    assert gc.isenabled()
    return weakref.ref(cycles[0])


def test_what_a_pause_made_can_still_be_collected():
    garbage = garbage_of_a_pause()
    gc.collect(1)
    assert garbage() is not None
    gc.collect()
    assert garbage() is None


def test_what_the_program_froze_stays_frozen():
    gc.freeze()
    try:
        frozen = gc.get_freeze_count()
        garbage_of_a_pause()
        assert gc.get_freeze_count() > frozen / 2
    finally:
        gc.unfreeze()

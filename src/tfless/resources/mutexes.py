"""The locks of critical sections."""

from __future__ import annotations

import weakref

from tfless.ir.dtypes import Opaque
from tfless.resources.manager import Resource
from tfless.resources.runs import Waiting, announce_change, current_run


class Mutex(Resource):
    def __init__(self) -> None:
        super().__init__()
        self._is_held = False

    def acquire(self) -> Waiting[HeldLock]:
        while True:
            with self.lock:
                if not self._is_held:
                    self._is_held = True
                    break
            yield None
        held = HeldLock(self)
        # The traceback of a failed run would keep the lock alive.
        current_run().on_failure(held.release)
        return held

    def free(self) -> None:
        self._is_held = False
        announce_change()


class HeldLock(Opaque):
    """The mutex is freed once: by `release`, or when nothing refers to this any more."""

    def __init__(self, mutex: Mutex) -> None:
        self.release = weakref.finalize(self, mutex.free)

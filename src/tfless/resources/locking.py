"""Locks that survive `fork`."""

from __future__ import annotations

import os
import threading
import weakref

_OWNERS: weakref.WeakSet[Lockable] = weakref.WeakSet()


class Lockable:
    """An object with a `lock`. A forked child gets a new one, since the thread that held it is gone."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        _OWNERS.add(self)

    def after_fork(self) -> None:
        """Runs in the child. Extend it to drop whatever else depended on the parent's threads."""
        self.lock = threading.RLock()


def _renew_locks() -> None:
    for owner in list(_OWNERS):
        owner.after_fork()


os.register_at_fork(after_in_child=_renew_locks)

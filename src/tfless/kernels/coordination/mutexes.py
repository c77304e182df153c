"""The ops of critical sections."""

from __future__ import annotations

from typing import Any

from tfless.ir.op_defs import ANONYMOUS_NAME
from tfless.kernels.checks import require
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel
from tfless.resources.manager import Handle
from tfless.resources.mutexes import HeldLock, Mutex
from tfless.resources.runs import Waiting


@kernel("MutexV2")
def mutex(*, container: str, shared_name: str, context: Context) -> Handle:
    if shared_name == ANONYMOUS_NAME:
        return Handle(name="mutex")
    return context.host.resources.handle(container, shared_name, Mutex)


@kernel("MutexLock")
def lock(handle: Handle) -> Waiting[HeldLock]:
    return (yield from handle.get_or_create(Mutex, Mutex).acquire())


@kernel("ConsumeMutexLock")
def unlock(held: Any) -> None:
    require(isinstance(held, HeldLock), "the variant is not the lock of a mutex")
    held.release()

"""Compiles and runs StableHLO with jaxlib's client for the CPU."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Container, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from jaxlib import _jax, xla_client

from tfless.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
    UnimplementedError,
)
from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Fact
from tfless.kernels.xla.stablehlo import Program
from tfless.resources.locking import Lockable

Weights: TypeAlias = dict[int, tuple[Array, Any]]
"""By its place, each constant argument and XLA's buffer for it. The executables of one node share this."""

_ERRORS: dict[str, type[OpError]] = {
    "RESOURCE_EXHAUSTED": ResourceExhaustedError,
    "UNIMPLEMENTED": UnimplementedError,
}
_LONGEST_REASON = 600
_NUMPYS_OWN = 1


class _Runtime(Lockable):
    """The process's one client. Its threads do not survive a fork, and a child would wait for them."""

    def __init__(self) -> None:
        super().__init__()
        self._client: Any = None
        self.is_orphaned = _jax_lost_its_threads()

    def client(self) -> Any:
        with self.lock:
            if self._client is None:
                self._client = xla_client.make_cpu_client(asynchronous=False, num_devices=1)
            return self._client

    def after_fork(self) -> None:
        super().after_fork()
        self.is_orphaned |= self._client is not None or _jax_lost_its_threads()
        # Freeing the client at exit would join its threads, and crash.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._client))


def _jax_lost_its_threads() -> bool:
    """Whether JAX itself has run, but in a process from which this one was forked. Only Linux tells."""
    if sys.platform != "linux" or not getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None):
        return False
    return not any("XLAEigen" in name for name in map(_thread_name, Path("/proc/self/task").iterdir()))


def _thread_name(task: Path) -> str:
    try:
        return (task / "comm").read_text(errors="replace")
    except OSError:  # the thread has just ended
        return ""


_RUNTIME = _Runtime()


def check_process() -> None:
    if _RUNTIME.is_orphaned:
        raise FailedPreconditionError(
            "XLA cannot run in a process that was forked after XLA had started; start the process with"
            " multiprocessing's 'spawn' or 'forkserver', or fork before the first run"
        )


@cache
def _register_lapack() -> None:
    """jaxlib takes the routines from SciPy, which is slow to import."""
    from jaxlib import lapack

    lapack._lapack.initialize()
    for name, routine, api_version in lapack.registrations()["cpu"]:
        xla_client.register_custom_call_target(name, routine, platform="cpu", api_version=api_version)


class _AbstractValue(NamedTuple):
    """What jaxlib needs to know of an array. Without one, it would import `jax` to make its own."""

    shape: Any
    dtype: DType
    weak_type: bool = False


def _failure(error: Exception) -> OpError:
    code, _, reason = str(error).partition(": ")
    return _ERRORS.get(code, InvalidArgumentError)(
        f"XLA cannot run the module: {(reason or code)[:_LONGEST_REASON]}"
    )


def _as_array(result: Any, value: _AbstractValue) -> Array:
    """jaxlib's method tries to import `jax` on each call, so it serves only dtypes that buffers lack."""
    if value.dtype.isbuiltin == _NUMPYS_OWN:
        return np.frombuffer(result, value.dtype).reshape(value.shape)
    return result._single_device_array_to_np_array_did_copy()[0]


class Executable:
    """A program, compiled for arguments of fixed shapes."""

    def __init__(self, program: Program, arguments: Sequence[Fact], weights: Weights) -> None:
        client = _RUNTIME.client()
        if program.calls_lapack:
            with _RUNTIME.lock:
                _register_lapack()
        self._devices = client.local_devices()
        self._sharding = _jax.GSPMDSharding(self._devices, xla_client.HloSharding.replicate())
        self._arguments = [_AbstractValue(fact.shape, fact.dtype) for fact in arguments]
        self._results = [_AbstractValue(fact.shape, fact.dtype) for fact in program.results]
        self._result_handlers = [
            _jax.array_result_handler(x, self._sharding, True, True) for x in self._results
        ]
        self._weights = weights
        options = _jax.CompileOptions()
        options.executable_build_options.use_shardy_partitioner = True
        try:
            self._loaded = client.compile_and_load(program.bytecode, self._devices, options)
        except _jax.JaxRuntimeError as error:
            raise _failure(error) from None

    def run(self, arguments: Sequence[Array], constants: Container[int]) -> list[Array]:
        """`constants` has the places of the arguments whose arrays never change."""
        check_process()
        try:
            buffers = [
                self._weight(place, x) if place in constants else self._buffer(place, x)
                for place, x in enumerate(arguments)
            ]
            results = self._loaded.execute_sharded(buffers).consume_with_handlers(self._result_handlers)
            return list(map(_as_array, results, self._results))
        except (_jax.JaxRuntimeError, BufferError) as error:
            raise _failure(error) from None

    def _buffer(self, place: int, x: Array) -> Any:
        return _jax.batched_device_put(
            self._arguments[place], self._sharding, [x], self._devices, enable_x64=True
        )

    def _weight(self, place: int, x: Array) -> Any:
        """XLA copies an array that is not aligned as it likes, which for weights must happen only once."""
        known = self._weights.get(place)
        if known is None or known[0] is not x:
            known = self._weights[place] = x, self._buffer(place, x)
        return known[1]

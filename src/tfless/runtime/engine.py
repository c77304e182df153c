"""What a session's plans and kernels share."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from tfless.backends.dataflow import Interpreter
from tfless.backends.dataflow.steps import Watch
from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.ir.facts import Fact
from tfless.ir.graph import Body, FunctionRef, Graph
from tfless.passes.pruning import instantiate
from tfless.passes.structure import Unstructured
from tfless.resources.cores import available_cores, cpu_quota
from tfless.resources.files import FileAccess
from tfless.resources.manager import ResourceManager
from tfless.resources.runs import Cancellation, finish
from tfless.runtime.compiler import compile_body, compile_on_blocks


class Engine:
    def __init__(self, graph: Graph, mode: str, threads: int | None, files: FileAccess) -> None:
        self.graph, self.library, self.mode, self.files = graph, graph.library, mode, files
        self.threads = threads or available_cores()
        self.resources = ResourceManager()
        self.cancellation = Cancellation()
        self.is_closed = False
        self.plans: weakref.WeakSet[Any] = weakref.WeakSet()
        self._callees: dict[tuple[str, str], _Callee] = {}
        if threads is not None:
            from threadpoolctl import threadpool_limits

            # BLAS has one pool for the whole process.
            threadpool_limits(threads, user_api="blas")
        elif quota := cpu_quota():
            _hold_blas_to(quota)

    def callee(self, function: FunctionRef, caller: str) -> _Callee:
        return self._callees.setdefault((function.name, caller), _Callee(self, function, caller))

    def prepare(self, body: Body) -> Callable[..., Sequence[Any]]:
        """The body as a function to call within a run: compiled, if the mode and the body allow."""
        if self.mode != "never":
            facts = [Fact(param.output_dtypes[0]) for param in body.params]
            with suppress(Unstructured):
                return compile_body(body, facts, self, self.mode).code.function
        return self.interpret(body)

    def interpret(self, body: Body, watch: Watch | None = None) -> Callable[..., Sequence[Any]]:
        start = Interpreter(body, self.library, self, watch=watch).start
        return lambda *arguments: finish(start(arguments))

    def check_open(self) -> None:
        if self.is_closed:
            raise FailedPreconditionError("the session is closed")

    def close(self) -> None:
        self.is_closed = True
        self.cancellation.cancel()
        # Other threads may be adding plans, so the set cannot be iterated.
        with suppress(KeyError):
            while True:
                self.plans.pop().close()
        self.resources.close()
        self._callees.clear()


@cache
def _hold_blas_to(quota: int) -> None:
    """BLAS counts the host's cores. A lower limit that the user has set stays."""
    from threadpoolctl import ThreadpoolController

    for library in ThreadpoolController().select(user_api="blas").lib_controllers:
        if library.num_threads > quota:
            library.set_num_threads(quota)


class _Callee:
    """A function that a kernel calls, such as a dataset's; prepared on first use."""

    def __init__(self, engine: Engine, function: FunctionRef, caller: str) -> None:
        self._engine, self._function, self._caller = engine, function, caller
        self._on_blocks: dict[Any, Callable[..., Sequence[Any]] | None] = {}

    def __call__(self, *args: Any) -> Sequence[Any]:
        if len(args) != (count := len(self.body.params)):
            raise InvalidArgumentError(f"{self._function.name!r} takes {count} tensors, not {len(args)}")
        return self._run(*args)

    def on_blocks(self, facts: Sequence[Fact], blocked: int) -> Callable[..., Sequence[Any]] | None:
        key = (blocked, *((fact.dtype, fact.shape) for fact in facts))
        if key not in self._on_blocks:
            plain = [Fact(fact.dtype, fact.shape) for fact in facts]
            self._on_blocks[key] = (
                None
                if self._engine.mode == "never"
                else compile_on_blocks(self.body, plain, blocked, self._engine)
            )
        return self._on_blocks[key]

    @cached_property
    def body(self) -> Body:
        return instantiate(self._engine.library, self._function, f"{self._caller}/{self._function.name}")

    @cached_property
    def _run(self) -> Callable[..., Sequence[Any]]:
        return self._engine.prepare(self.body)

"""One way to run a graph: for one list of feeds and one of fetches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tfless.backends.dataflow.steps import Watch
from tfless.errors import FailedPreconditionError, InvalidArgumentError, ResourceExhaustedError
from tfless.ir.back_edges import cut_loops_after
from tfless.ir.collector import collector_paused
from tfless.ir.facts import Fact
from tfless.ir.graph import Node, Value
from tfless.native.io.feeds import as_results
from tfless.passes.pruning import extract, needed_nodes
from tfless.passes.structure import Unstructured
from tfless.passes.support import reached_nodes, refuse_missing
from tfless.resources.forks import delays_fork
from tfless.resources.locking import Lockable
from tfless.resources.runs import Run, call_in_run
from tfless.resources.variables import Guard
from tfless.runtime.compiler import Compilation, compile_body
from tfless.runtime.engine import Engine
from tfless.runtime.entry import generate_entry, results_too_large
from tfless.runtime.feeds import Feed, private_copy


class Plan(Lockable):
    """`run(timeout, *feeds)` gives a list with one result for each fetch."""

    run: Callable[..., list[Any]]

    def __init__(
        self,
        engine: Engine,
        feeds: Sequence[str],
        fetches: Sequence[str],
        mode: str,
        watch: Watch | None = None,
    ) -> None:
        super().__init__()
        self._engine, self.mode, self._names, self._watch = engine, mode, (feeds, fetches), watch
        self._fed = [_fed_tensor(engine.graph.find(name)) for name in feeds]
        if len(set(self._fed)) < len(feeds):
            raise InvalidArgumentError("a tensor is fed twice")
        self._fetched = [engine.graph.find(name) for name in fetches]
        self.compilation: Compilation | None = None
        self.why_interpreted = "compile is 'never'"
        self._guard = Guard()
        try:
            self._build()
        except (MemoryError, RecursionError):
            raise ResourceExhaustedError("the graph is too large, or nested too deeply, to plan") from None
        engine.plans.add(self)
        if engine.is_closed:
            self.close()

    def watched(self, watch: Watch) -> Callable[..., list[Any]]:
        """Like `run`, on the dataflow executor, with each kernel's action passed through `watch`."""
        return Plan(self._engine, *self._names, "never", watch).run

    def close(self) -> None:
        self.run, self.compilation = _refuse, None

    @delays_fork
    @collector_paused()
    def _build(self) -> None:
        engine, fetched = self._engine, self._fetched
        tensors = [item for item in fetched if isinstance(item, Value)]
        targets = [item for item in fetched if isinstance(item, Node)]
        fed = set(self._fed)
        nodes = needed_nodes([*(value.node for value in tensors if value not in fed), *targets], fed)
        refuse_missing(list(reached_nodes(nodes, tensors, targets, engine.library)), engine.library)
        body = extract(nodes[::-1], self._fed, tensors, targets)
        cut_loops_after(body, body.nodes.values())
        self.feeds = [Feed.of(value, param.attrs["T"]) for value, param in zip(self._fed, body.params)]
        self.node_count = len(nodes)
        is_tensor = [isinstance(item, Value) for item in fetched]
        if self.mode != "never":
            guard = Guard()
            try:
                facts = [Fact(feed.dtype, feed.shape) for feed in self.feeds]
                compilation = compile_body(body, facts, engine, self.mode, guard)
            except Unstructured as reason:
                self.why_interpreted = str(reason)
            else:
                rebuild = partial(self._rebuild, guard)
                self.run = generate_entry(
                    compilation, self.feeds, is_tensor, guard, rebuild, engine.cancellation
                )
                self.compilation, self._guard = compilation, guard
                return
        self.run = partial(
            _run_interpreted, engine, engine.interpret(body, self._watch), self.feeds, is_tensor
        )

    def _rebuild(self, broken: Guard, timeout: float | None, *feeds: Any) -> list[Any]:
        """A variable that was compiled in as a constant has changed."""
        with self.lock:
            if self._guard is broken and self.run is not _refuse:
                self._build()
        return self.run(timeout, *feeds)


def _fed_tensor(found: Value | Node) -> Value:
    if isinstance(found, Node):
        raise InvalidArgumentError(f"only a tensor can be fed: write {found.name + ':0'!r}")
    return found


def _refuse(*arguments: Any) -> list[Any]:
    raise FailedPreconditionError("the session is closed")


@delays_fork
def _run_interpreted(
    engine: Engine,
    function: Callable[..., Sequence[Any]],
    feeds: Sequence[Feed],
    is_tensor: Sequence[bool],
    timeout: float | None,
    *given: Any,
) -> list[Any]:
    arguments = [private_copy(feed.convert(value)) for feed, value in zip(feeds, given, strict=True)]
    try:
        run = Run(engine.cancellation, timeout)
        results = iter(as_results(list(call_in_run(run, function, *arguments))))
    except MemoryError:
        raise results_too_large() from None
    except Exception:
        engine.cancellation.check()
        raise
    engine.cancellation.check()
    return [next(results) if wanted else None for wanted in is_tensor]

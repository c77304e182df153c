"""Runs a graph, and owns its state."""

from __future__ import annotations

import os
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from types import TracebackType
from typing import Any, Literal, Self, TypeAlias, get_args

from tfless.errors import InvalidArgumentError
from tfless.formats.model_files import Restorer
from tfless.resources.files import AnyPath, FileAccess
from tfless.resources.forks import delays_fork
from tfless.resources.runs import ConditionalCancellation
from tfless.runtime.engine import Engine
from tfless.runtime.feeds import as_mapping
from tfless.runtime.graph import Graph
from tfless.runtime.nests import leaves, mirror
from tfless.runtime.plans import Plan

CompileMode: TypeAlias = Literal["auto", "always", "python", "never"]
_MOST_CACHED_PLANS = 256


class Session:
    """Runs a graph and holds its variables, tables and other state. Thread-safe; survives `fork`.

    `compile` is "auto", "always", "python" or "never" (by default `TFLESS_COMPILE`, or "auto").
    `threads` bounds the threads of one op. `allow_read` and `allow_write` list the files and folders
    that the graph's ops may touch.
    """

    @delays_fork
    def __init__(
        self,
        graph: Graph,
        *,
        compile: CompileMode | None = None,
        threads: int | None = None,
        allow_read: Iterable[AnyPath] | AnyPath = (),
        allow_write: Iterable[AnyPath] | AnyPath = (),
    ) -> None:
        mode = compile or os.environ.get("TFLESS_COMPILE") or "auto"
        if mode not in (modes := get_args(CompileMode)):
            raise InvalidArgumentError(f"compile must be one of {', '.join(modes)}, not {mode!r}")
        if threads is not None and threads < 1:
            raise InvalidArgumentError(f"threads must be at least 1, not {threads}")
        self.graph = graph
        self.files = FileAccess(allow_read, allow_write)
        roots = {"allow_read": list(self.files.read_roots), "allow_write": list(self.files.write_roots)}
        self.options = {"compile": compile, "threads": threads, **roots}
        """The keywords with which to make a session like this one."""
        self._engine = Engine(graph.ir, mode, threads, self.files)
        self.resources = self._engine.resources
        self._plans: OrderedDict[tuple[tuple[str, ...], tuple[str, ...]], Plan] = OrderedDict()
        self._rewirings = graph.ir.rewirings
        self._assets_allowed = self._data_files_allowed = self._initialized = 0
        self._release = weakref.finalize(self, self._engine.close)
        self._release.atexit = False

    def run(self, fetches: Any, feeds: Mapping[Any, Any] | None = None, timeout: float | None = None) -> Any:
        """Compute `fetches`: a tensor, an op, or lists, tuples and dicts of them, which the result mirrors.

        Tensors and ops are given by name ("y:0", "train") or as the builder's objects. An op gives None.
        """
        if type(feeds) is not dict:
            feeds = {} if feeds is None else as_mapping(feeds, "the feeds")
        plan = self.prepare(tuple(map(self._name, feeds)), tuple(map(self._name, leaves(fetches))))
        return mirror(fetches, iter(plan.run(timeout, *feeds.values())))

    def run_once(self, fetches: Any, feeds: Mapping[Any, Any] | None = None) -> Any:
        """Like `run`, for work such as restoring that is not worth compiling or remembering."""
        feeds = feeds or {}
        plan = self._plan(tuple(map(self._name, feeds)), tuple(map(self._name, leaves(fetches))), "never")
        return mirror(fetches, iter(plan.run(None, *feeds.values())))

    def prepare(self, feed_names: tuple[str, ...], fetch_names: tuple[str, ...]) -> Plan:
        """The plan for these feeds and fetches, made on first use."""
        if self._rewirings != self.graph.ir.rewirings:
            self._plans, self._rewirings = OrderedDict(), self.graph.ir.rewirings
        key = (feed_names, fetch_names)
        if (plan := self._plans.get(key)) is None:
            plan = self._plans[key] = self._plan(feed_names, fetch_names, self._engine.mode)
            if len(self._plans) > _MOST_CACHED_PLANS:
                self._plans.popitem(last=False)
        return plan

    def initialize(self) -> None:
        """Give their first values to the variables and tables that were built since the last call."""
        while self._initialized < len(self.graph.initializers):
            self.run_once(self.graph.initializers[self._initialized].name)
            self._initialized += 1

    @delays_fork
    def save_checkpoint(self, prefix: str | os.PathLike[str]) -> None:
        """Write variables, mutable tables and iterators as a V2 checkpoint, replacing an old one whole."""
        from tfless.runtime.checkpoints import save_checkpoint

        save_checkpoint(self.graph, self._open_engine(), prefix)

    @delays_fork
    def restore_checkpoint(self, prefix: str | os.PathLike[str]) -> None:
        """Set variables, mutable tables and iterators from a checkpoint: tfless's, or the model's own."""
        from tfless.runtime.checkpoints import restore_checkpoint

        restore_checkpoint(self.graph, self._open_engine(), prefix, self._run_restorer)

    @delays_fork
    def explain(self, fetches: Any, feeds: Iterable[Any] = (), *, source: bool = False) -> str:
        """The plan as text: which nodes go where and why, and with `source` the generated Python."""
        from tfless.runtime.explanation import explain

        plan = self.prepare(tuple(map(self._name, feeds)), tuple(map(self._name, leaves(fetches))))
        return explain(plan, source=source)

    def cancel_runs_when(self, condition: Callable[[], bool]) -> None:
        """End a run with CANCELLED once `condition` is true on its thread. Call this before `prepare`.

        A run that is waiting looks at the condition again after `announce_change`.
        """
        self._engine.cancellation = ConditionalCancellation(condition)

    def close(self) -> None:
        """End the runs in progress with CANCELLED, and release all state."""
        self._release()
        self._plans.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def _plan(self, feed_names: tuple[str, ...], fetch_names: tuple[str, ...], mode: str) -> Plan:
        return Plan(self._open_engine(), feed_names, fetch_names, mode)

    def _open_engine(self) -> Engine:
        """The engine, allowed to read every file that the graph now has. A closed session raises."""
        self._engine.check_open()
        new_assets = self.graph.assets[self._assets_allowed :]
        self.files.read_roots += FileAccess(node.attrs["value"][()] for node in new_assets).read_roots
        self._assets_allowed += len(new_assets)
        new_files = self.graph.data_files[self._data_files_allowed :]
        self.files.data_files.update(FileAccess(new_files).read_roots)
        self._data_files_allowed += len(new_files)
        return self._engine

    def _run_restorer(self, restorer: Restorer, prefix: str) -> None:
        with self.files.restoring(prefix):
            self.run_once(restorer.op.partition(":")[0], {restorer.prefix_tensor: os.fsencode(prefix)})

    def _name(self, item: Any) -> str:
        if isinstance(item, str):
            return item
        if not hasattr(item, "name_in"):
            raise InvalidArgumentError(f"{item!r:.60} is not a tensor, an op or the name of one")
        return item.name_in(self.graph)

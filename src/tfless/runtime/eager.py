"""Runs ops one at a time, as they are built."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from types import TracebackType
from typing import Any, Self

import numpy as np

from tfless.backends.dataflow.functions import kernel_action
from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.ir.control_flow import DATAFLOW_OPS, FUNCTIONAL_OPS, MERGES, SWITCHES
from tfless.ir.dtypes import RESOURCE, name_of
from tfless.ir.facts import Fact
from tfless.ir.graph import Body, Node, Value
from tfless.kernels.calling import failure
from tfless.kernels.core.basics import read_ref
from tfless.kernels.core.control import switch_predicate
from tfless.kernels.registry import Effect, bind, effect_of
from tfless.native.threads.denormals import call_flushing
from tfless.passes.support import reached_nodes, refuse_missing
from tfless.resources.files import AnyPath
from tfless.resources.forks import delays_fork
from tfless.resources.manager import Handle
from tfless.resources.runs import CURRENT_RUN, QUIET, Run, finish
from tfless.runtime.graph import Graph
from tfless.runtime.session import CompileMode, Session

_MOST_REMEMBERED = 4096


@dataclass(slots=True)
class Prepared:
    """An op with its attributes bound. Its node's inputs are parameters, so it holds no tensor."""

    node: Node
    call: Callable[..., Any]
    """Takes the flat inputs."""
    is_bare: bool
    """Whether `call` gives its one result by itself, and not in a sequence."""
    kinds: Sequence[Hashable]
    """For each output, what the checks of an op that takes it depend on; None for a ref."""


def _prepared_field(name: str) -> Any:
    """A `__getattr__` would do, but it would slow every read of the node's own fields."""
    return property(attrgetter(f"prepared.node.{name}"), lambda node, x: setattr(node.prepared.node, name, x))


class EagerNode(Node):
    """An op that has run. It holds its results and not its inputs, so those are freed when nobody holds them.

    A result is None if it is the side of a Switch that was not taken, or was computed from one.
    """

    __slots__ = ("prepared", "results", "session")
    inputs = controls = ()  # type: ignore[assignment]
    pinned = False

    def __init__(self, session: EagerSession, prepared: Prepared, results: Sequence[Any]) -> None:
        self.session, self.prepared, self.results = session, prepared, results

    # All else is the prepared node's, and is not copied since that would take longer than most ops.
    name = _prepared_field("name")
    op = _prepared_field("op")
    device = _prepared_field("device")
    definition = _prepared_field("definition")
    blocks = _prepared_field("blocks")
    origin = _prepared_field("origin")
    attrs = _attrs = _prepared_field("attrs")
    output_dtypes = _output_dtypes = _prepared_field("output_dtypes")

    @property
    def facts(self) -> list[Fact]:  # type: ignore[override]
        return [
            fact._replace(shape=result.shape, value=None, entries=None) if _is_array(result) else fact
            for fact, result in zip(self.prepared.node.facts, self.results)
        ]

    def tensor(self, port: int) -> Any:
        """The result, read if it is a ref."""
        result = self.results[port]
        is_ref = isinstance(result, Handle) and self.output_dtypes[port] != RESOURCE
        return read_ref(result, []) if is_ref else result


def _is_array(result: Any) -> bool:
    return isinstance(result, np.ndarray | np.generic)


class EagerSession:
    """Given to a `Scope` in place of a graph, it runs each op as it is built, and holds the ops' state.

    The options are those of `Session`. `compile` applies to the functions that ops call.
    """

    def __init__(
        self,
        *,
        compile: CompileMode | None = None,
        threads: int | None = None,
        allow_read: Iterable[AnyPath] | AnyPath = (),
        allow_write: Iterable[AnyPath] | AnyPath = (),
    ) -> None:
        self._graph = Graph()
        """It has functions and assets, but no nodes."""
        self._session = Session(
            self._graph, compile=compile, threads=threads, allow_read=allow_read, allow_write=allow_write
        )
        self._engine = self._session._open_engine()
        self._context = QUIET.copy()
        self._context.run(CURRENT_RUN.set, Run(self._engine.cancellation))
        self._remembered: dict[Hashable, Any] = {}
        """What the builder has worked out for calls that it has seen."""

    def close(self) -> None:
        """End the ops in progress with CANCELLED, and release all state. Values keep theirs."""
        self._session.close()
        self._remembered.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def _remember(self, key: Hashable, call: Any) -> None:
        if len(self._remembered) >= _MOST_REMEMBERED:
            self._remembered.clear()
        self._remembered[key] = call

    def _run_new(self, node: Node) -> EagerNode:
        """Run a node whose inputs are eager. It is changed into one that could run again on other inputs."""
        self._session._open_engine()
        assert node.definition is not None
        takes_ref = [arg.is_ref for arg in node.definition.inputs for _ in range(arg.count(node.attrs))]
        inputs = []
        for (source, port), is_ref in zip(node.inputs, takes_ref):
            assert isinstance(source, EagerNode)
            inputs.append(source.results[port] if is_ref else source.tensor(port))
        node.inputs = [_parameter(value, index) for index, value in enumerate(node.inputs)]
        prepared = self._prepare(node)
        if node.op not in MERGES and any(tensor is None for tensor in inputs):
            return EagerNode(self, prepared, [None] * len(node.output_dtypes))
        return self._run(prepared, inputs)

    def _run(self, prepared: Prepared, inputs: list[Any]) -> EagerNode:
        try:
            results = self._context.copy().run(call_flushing, prepared.call, *inputs)
        except Exception as error:
            self._engine.cancellation.check()
            raise failure(error, prepared.node, inputs)  # noqa: B904
        return EagerNode(self, prepared, (results,) if prepared.is_bare else results)

    def _prepare(self, node: Node) -> Prepared:
        definition, library = node.definition, self._engine.library
        assert definition is not None
        refuse_missing(list(reached_nodes([node], node.outputs, [node], library)), library)
        kinds = [None if definition.has_ref_output else _kind(fact) for fact in node.facts]
        has_lists = definition.has_list_input or definition.has_list_output
        gives_numbers = len(node.facts) == 1 and not node.facts[0].dtype.hasobject
        if gives_numbers and not has_lists and effect_of(node) == Effect.PURE:
            return Prepared(node, bind(node, self._engine), True, kinds)
        return Prepared(node, self._any_op(node), False, kinds)

    def _any_op(self, node: Node) -> Callable[..., Sequence[Any]]:
        engine = self._engine
        if node.op in SWITCHES:
            return _switch
        if node.op in MERGES:
            return _merge
        if node.op in DATAFLOW_OPS:
            raise FailedPreconditionError(
                f"{node.op} needs a graph; eagerly, use while_loop or Python's loops"
            )
        if node.op in FUNCTIONAL_OPS:
            params = [value.node for value in node.inputs]
            return delays_fork(engine.prepare(Body(params, {node.name: node}, node.outputs, [node])))
        call, waits = kernel_action(node, engine)
        return delays_fork(lambda *inputs: finish(call(list(inputs))) if waits else call(list(inputs)))


def _kind(fact: Fact) -> Hashable:
    return (fact.dtype, fact.content) if fact.content else name_of(fact.dtype)


def _parameter(value: Value, index: int) -> Value:
    node = Node(f"input_{index}", "_Arg", attrs={"T": value.dtype, "index": index})
    node.facts = [Fact(value.dtype, value.fact.shape)]
    return Value(node, 0)


def _switch(data: Any, predicate: Any) -> Sequence[Any]:
    return (None, data) if switch_predicate(predicate) else (data, None)


def _merge(*inputs: Any) -> Sequence[Any]:
    live = [(tensor, np.int32(slot)) for slot, tensor in enumerate(inputs) if tensor is not None]
    return live[0] if live else (None, None)


def as_result(value: Value) -> Any:
    """An eager tensor as a session gives its results: an array of its own, a NumPy scalar or `bytes`."""
    node = value.node
    if not isinstance(node, EagerNode):
        raise InvalidArgumentError(
            f"{value.name!r} is part of a graph, so only Session.run can give its value"
        )
    tensor = node.tensor(value.port)
    if tensor is None:
        raise InvalidArgumentError(f"{value.name!r} has no value: its branch was not taken")
    if not isinstance(tensor, np.ndarray):
        return tensor
    return tensor.copy() if tensor.ndim else tensor[()]

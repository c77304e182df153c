"""A saved function, which runs the trace that fits its arguments."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.formats.structures import TensorType
from tfless.ir.dtypes import STRING
from tfless.ir.signatures import Ragged
from tfless.resources.forks import delays_fork
from tfless.runtime.session import Session
from tfless.saved_model.composites import tensor_types
from tfless.saved_model.matching import best_matches
from tfless.saved_model.objects import Origin, SavedObject, printable
from tfless.saved_model.shortcuts import Planned, Shortcuts, generate_assembler
from tfless.saved_model.traces import Callee, Trace

_DEEPEST_DESCRIBED, _MOST_DESCRIBED = 4, 6


class ArgumentError(InvalidArgumentError, ValueError, TypeError):
    """No trace of a function fits a call. TensorFlow raises a ValueError or TypeError, so this is both."""


class Function(SavedObject):
    """A `tf.function`, concrete function or signature of a loaded model."""

    def __init__(self, origin: Origin, name: str, traces: Callable[[], list[Trace]]) -> None:
        super().__init__(origin)
        self.__name__ = name
        self._dispatcher = _Dispatcher(self, origin.session, name, traces)
        self._call: Callable[..., Any] = self._dispatcher.call

    if TYPE_CHECKING:

        def __call__(self, /, *args: Any, **kwargs: Any) -> Any: ...

    else:
        # This lets a generated function stand in the method's place, with no frame between.
        __call__ = property(attrgetter("_call"))

    @property
    def concrete_functions(self) -> list[Function]:
        """One function for each trace."""
        count = len(self._dispatcher.listed)
        return [_concrete_function(self, position) for position in range(count)]

    @property
    def structured_input_signature(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The positional and keyword arguments of the only trace."""
        return self._only_callee.args, self._only_callee.kwargs

    @property
    def structured_outputs(self) -> Any:
        return self._only_callee.outputs

    @property
    def inputs(self) -> list[TensorType]:
        return list(tensor_types(self.structured_input_signature))

    @property
    def outputs(self) -> list[TensorType]:
        return list(tensor_types(self.structured_outputs))

    @property
    def _only_callee(self) -> Callee:
        if len(traces := self._dispatcher.listed) != 1:
            raise InvalidArgumentError(f"the function has {len(traces)} traces; see its concrete_functions")
        return traces[0].callee

    def _summary(self) -> list[str]:
        return self._dispatcher.descriptions() or ["a function that was saved without traces"]

    def _help(self) -> str:
        return "\n".join(self._summary())

    def __repr__(self) -> str:
        return f"<Function {'; '.join(self._summary())}>"


def _concrete_function(function: Function, position: int) -> Function:
    origin = Origin(function._origin.session, {}, (_concrete_function, (function, position)))
    trace = function._dispatcher.listed[position]
    return Function(origin, function.__name__, lambda: [trace.with_values_fixed()])


class _Dispatcher:
    """It refers to its function weakly, so that a model that is dropped is freed at once."""

    def __init__(
        self, function: Function, session: Session, name: str, traces: Callable[[], list[Trace]]
    ) -> None:
        self._function, self._session, self._name = weakref.ref(function), session, name
        self._read_traces = traces
        self._planned: dict[tuple[Callee, int], Planned] = {}
        self._shortcuts = Shortcuts(session)

    @cached_property
    def _traces(self) -> list[Trace]:
        return self._read_traces()

    @property
    def listed(self) -> list[Trace]:
        return [trace for trace in self._traces if not trace.is_alias]

    def descriptions(self, traces: Sequence[Trace] | None = None) -> list[str]:
        return list(dict.fromkeys(f"{printable(self._name)}{trace}" for trace in traces or self.listed))

    def call(self, /, *args: Any, **kwargs: Any) -> Any:
        planned, tensors = self._prepare(args, kwargs)
        return planned.assemble(planned.plan.run(None, *planned.feeds(tensors)))

    @delays_fork
    def _prepare(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Planned, list[Any]]:
        matches = best_matches(self._traces, args, kwargs)
        if len(matches) != 1:
            raise ArgumentError(self._refusal(args, kwargs, [trace for trace, _ in matches]))
        trace, match = matches[0]
        key = trace.callee, self._session.graph.ir.rewirings
        if (planned := self._planned.get(key)) is None:
            planned = self._planned[key] = _plan(trace.callee, self._session)
        function, shortcuts = self._function(), self._shortcuts
        if function is not None and shortcuts.add(self._traces, trace, match.fit, planned, args, kwargs):
            function._call = shortcuts.generate(self.call)
        return planned, match.tensors

    def _refusal(self, args: Sequence[Any], kwargs: Mapping[str, Any], fitting: Sequence[Trace]) -> str:
        if not self._traces:
            return f"the function {self._name!r} was saved without traces, since its author never called it"
        given = [*map(_described, args), *(f"{name}={_described(item)}" for name, item in kwargs.items())]
        call = f"{printable(self._name)}({', '.join(given)})"
        if fitting:
            heading = f"{call} could be converted for several traces; give it the dtypes of one:"
        else:
            heading = f"no trace fits {call}. The function was saved with:"
        return "\n  ".join([heading, *self.descriptions(fitting)])


def _plan(callee: Callee, session: Session) -> Planned:
    ends = callee.connect()
    # Where two arguments name one tensor, the later one counts.
    places = {name: place for place, name in enumerate(ends.feeds)}
    plan = session.prepare((*places, *ends.datasets), tuple(ends.fetches))
    once = session.resources.node_state
    datasets = [once(f"dataset {name}", partial(session.run_once, name)) for name in ends.datasets]
    return Planned(plan, list(places.values()), datasets, generate_assembler(callee.outputs, session))


def _described(given: Any, depth: int = 0) -> str:
    """An argument for an error message, with types in place of its arrays."""
    if isinstance(given, Ragged):
        return f"Ragged({_described(given.values, depth + 1)}, {_described(given.row_splits, depth + 1)})"
    if isinstance(given, np.ndarray | np.generic):
        is_text = given.dtype.kind in "OSUT"
        return repr(TensorType(STRING if is_text else given.dtype, given.shape))
    if isinstance(given, Mapping) and depth < _DEEPEST_DESCRIBED:
        return f"{{{', '.join(f'{key!r}: {_described(item, depth + 1)}' for key, item in given.items())}}}"
    if isinstance(given, list | tuple) and depth < _DEEPEST_DESCRIBED:
        items = [_described(item, depth + 1) for item in given[:_MOST_DESCRIBED]]
        if len(given) > len(items):
            items.append("...")
        brackets = "[{}]" if isinstance(given, list) else "({})"
        return (type(given).__name__ if hasattr(given, "_fields") else "") + brackets.format(", ".join(items))
    return f"{given!r:.60}"

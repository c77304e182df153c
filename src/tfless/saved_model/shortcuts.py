"""Generated Python that takes a call straight to its plan, if it is of a form that was matched before.

Keys and values are globals of the code, so that nothing from a model or a caller is pasted into source.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.formats.structures import TensorType
from tfless.runtime.plans import Plan
from tfless.runtime.session import Session
from tfless.saved_model.composites import CompositeType, RaggedType, tensor_types
from tfless.saved_model.matching import Fit, Match, are_alike, item_keys, items_of
from tfless.saved_model.tensors import Tensor, as_result
from tfless.saved_model.traces import Trace

_MOST_SHORTCUTS = 16
_NUMBERS = count()
"""Keeps the names of all generated code apart."""
_PLAIN_VALUES = (type(None), bool, int, float, str)


class Planned(NamedTuple):
    """A callee that is ready to run."""

    plan: Plan
    fed: Sequence[int]
    """For each of the plan's first feeds, its place among the arguments' tensors."""
    datasets: Sequence[Any]
    """The plan's other feeds."""
    assemble: Callable[[list[Any]], Any]

    def feeds(self, tensors: Sequence[Any]) -> list[Any]:
        return [*(tensors[place] for place in self.fed), *self.datasets]


class _Code:
    """The globals of some generated code."""

    def __init__(self, **names: Any) -> None:
        self.namespace = {"ndarray": np.ndarray, "Tensor": Tensor, "as_result": as_result, **names}

    def constant(self, value: Any) -> str:
        name = f"constant{next(_NUMBERS)}"
        self.namespace[name] = value
        return name


def generate_assembler(outputs: Any, session: Session) -> Callable[[list[Any]], Any]:
    """A function from a plan's results to the nest that the caller gets."""
    code = _Code(session=session)
    return eval(f"lambda results: {_assembly(outputs, count(), code)}", code.namespace)


def _assembly(nest: Any, places: Iterator[int], code: _Code) -> str:
    if isinstance(nest, TensorType):
        result = f"results[{next(places)}]"
        return f"({result}.view(Tensor) if type({result}) is ndarray else as_result({result}))"
    if isinstance(nest, CompositeType):
        return f"{code.constant(nest.join)}({_assembly(nest.parts, places, code)}, session)"
    if isinstance(nest, dict):
        items = [
            f"{code.constant(key)}: {_assembly(nest[key], places, code)}" for key in sorted(nest, key=str)
        ]
        return f"{{{', '.join(items)}}}"
    if not isinstance(nest, list | tuple):
        return code.constant(nest)
    listed = "".join(f"{_assembly(item, places, code)}, " for item in nest)
    if hasattr(nest, "_make"):
        return f"{code.constant(nest._make)}([{listed}])"
    return f"[{listed}]" if isinstance(nest, list) else f"({listed})"


class Shortcuts:
    """The forms of call that one function has seen."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._branches: list[tuple[str, _Code]] = []

    def add(
        self,
        traces: Sequence[Trace],
        chosen: Trace,
        fit: Fit,
        planned: Planned,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
    ) -> bool:
        """Learn from a call that matched. False if its form does not decide which trace it takes."""
        if len(self._branches) >= _MOST_SHORTCUTS:
            return False
        rivals = [x for x in traces if not _differ(chosen.inputs, x.inputs) and not are_alike(chosen, x)]
        graph = self._session.graph.ir
        code = _Code(session=self._session, graph=graph, Invalid=InvalidArgumentError, fits=_fits)
        form = _Form(code, [chosen, *rivals] if rivals else [])
        # Values may have kept a better trace from fitting.
        if (rivals and fit is Fit.LOOSE) or not form.add_call(chosen, args, kwargs):
            return False
        feeds = [form.tensors[place] for place in planned.fed] + list(map(code.constant, planned.datasets))
        plan, tests = code.constant(planned.plan), [f"graph.rewirings == {graph.rewirings}", *form.tests]
        branch = f"""
    if {" and ".join(tests)}:
        try:
            results = {plan}.run(None, {", ".join(feeds)})
        except Invalid:
            if fits({plan}, [{", ".join(feeds)}]):
                raise
        else:
            return {_assembly(chosen.callee.outputs, count(), code)}"""
        self._branches.append((branch, code))
        return True

    def generate(self, fallback: Callable[..., Any]) -> Callable[..., Any]:
        """A function that tries the shortcuts, and passes any other call on."""
        source, namespace = "def call(*args, **kwargs):", {"fallback": fallback}
        for branch, code in list(self._branches):
            source += branch
            namespace |= code.namespace
        exec(source + "\n    return fallback(*args, **kwargs)", namespace)
        return namespace.pop("call")


def _fits(plan: Plan, feeds: Sequence[Any]) -> bool:
    """Whether the plan takes these feeds. If not, it has run nothing."""
    try:
        for feed, value in zip(plan.feeds, feeds):
            feed.convert(value)
    except InvalidArgumentError:
        return False
    return True


def _differ(one: Any, other: Any) -> bool:
    """Whether a Python value tells two traces' inputs apart, so that no call can fit both."""
    if isinstance(one, dict) and isinstance(other, dict):
        return any(_differ(one[key], other[key]) for key in one.keys() & other.keys())
    return type(one) in _PLAIN_VALUES and type(other) in _PLAIN_VALUES and one != other


class _Form:
    """Tests that pass only for calls like one that matched, and an expression for each of their tensors.

    The plan checks its own feeds, so dtypes and sizes are tested only if there are `rivals` to choose among.
    """

    def __init__(self, code: _Code, rivals: Sequence[Trace]) -> None:
        self._code, self._has_rivals = code, bool(rivals)
        types = tensor_types([trace.inputs for trace in rivals])
        shapes = [item.shape for item in types if isinstance(item, TensorType) and item.shape]
        self._fixed_sizes = {
            (len(x), axis, size) for x in shapes for axis, size in enumerate(x) if size is not None
        }
        self.tests: list[str] = []
        self.tensors: list[str] = []

    def add_call(self, trace: Trace, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
        names = {name: self._code.constant(name) for name in kwargs}
        self.tests += [f"len(args) == {len(args)}", f"len(kwargs) == {len(kwargs)}"]
        self.tests += [f"{name} in kwargs" for name in names.values()]
        given = trace.bind(
            [(f"args[{position}]", item) for position, item in enumerate(args)],
            {name: (f"kwargs[{names[name]}]", item) for name, item in kwargs.items()},
        )
        if given is None or given.keys() - trace.inputs.keys():
            return False
        for key, expected in trace.inputs.items():
            if key not in given:
                default = Match()
                default.add(expected, trace.parameters.defaults[key])
                self.tensors += map(self._code.constant, default.tensors)
            elif not self._add(expected, *given[key]):
                return False
        return True

    def _add(self, expected: Any, expression: str, given: Any) -> bool:
        constant, name = self._code.constant, f"item{next(_NUMBERS)}"
        self.tests.append(f"type({name} := {expression}) is {constant(type(given))}")
        if isinstance(expected, TensorType):
            self.tensors.append(f"{name}.view(ndarray)" if type(given) is Tensor else name)
            return not self._has_rivals or self._test_tensor(expected, name, given)
        if isinstance(expected, CompositeType):
            if self._has_rivals and not isinstance(expected, RaggedType):
                return False  # whether a rival takes it depends on more than the shapes of its parts
            parts = f"{constant(expected.split)}({name})"
            return self._add(expected.parts, parts, expected.split(given))
        if not isinstance(expected, list | tuple | dict):
            self.tests.append(f"{name} == {constant(given)}")
            return type(given) in _PLAIN_VALUES
        if not isinstance(given, list | tuple | dict):
            return False
        keys = [(constant(key), key) for key in item_keys(expected, given) or ()]
        self.tests.append(f"len({name}) == {len(given)}")
        if isinstance(given, dict):
            self.tests += [f"{spelling} in {name}" for spelling, _ in keys]
        items = zip(items_of(expected), keys)
        return all(self._add(item, f"{name}[{spelling}]", given[key]) for item, (spelling, key) in items)

    def _test_tensor(self, expected: TensorType, name: str, given: Any) -> bool:
        """A Python list may fit one trace or another, and a scalar may be a rival's Python value."""
        if not isinstance(given, np.ndarray | np.generic):
            return False
        if given.ndim == 0 and given.dtype != expected.dtype:
            return False
        self.tests += [f"{name}.dtype == {self._code.constant(given.dtype)}", f"{name}.ndim == {given.ndim}"]
        for axis, size in enumerate(given.shape):
            fixed = {x for rank, at, x in self._fixed_sizes if (rank, at) == (given.ndim, axis)}
            if size in fixed:
                self.tests.append(f"{name}.shape[{axis}] == {size}")
            elif fixed:
                self.tests.append(f"{name}.shape[{axis}] not in {self._code.constant(fixed)}")
        return True

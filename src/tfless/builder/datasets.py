"""Datasets: sequences of elements that are computed as they are asked for."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

from numpy.typing import DTypeLike

from tfless.builder.arguments import add_op, build
from tfless.builder.branches import check_scalar
from tfless.builder.facts import fact_of
from tfless.builder.functions import Tracing, varying
from tfless.builder.operands import Operand, OperandLike, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError, OutOfRangeError
from tfless.ir.dtypes import BOOL, VARIANT
from tfless.ir.facts import Fact, compatible, relax, shape_text
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import op_def
from tfless.runtime.nests import mirror
from tfless.runtime.session import Session


class Dataset(Operand):
    """An element is a tensor, or a tuple or dict of them. A callable gets a tuple's items as its arguments.

    Start with `range`, `from_tensor_slices` or `zip`. As an operand, a dataset is its `handle`.
    """

    def __init__(self, handle: Output, form: Any, facts: Sequence[Fact]) -> None:
        self.handle, self._form, self._facts = handle, form, facts
        self._scope = cast(Scope, handle.operation._scope)._plain()

    @classmethod
    def range(
        cls,
        scope: Scope,
        start: OperandLike,
        stop: OperandLike | None = None,
        step: OperandLike = 1,
        dtype: DTypeLike = "int64",
    ) -> Dataset:
        """The numbers of Python's `range`."""
        start, stop = (0, start) if stop is None else (start, stop)
        return cls.from_handle(build(scope, "RangeDataset", start, stop, step, output_types=[dtype]))

    @classmethod
    def from_tensor_slices(cls, scope: Scope, tensors: Any) -> Dataset:
        """The rows of a tensor, or of each tensor of a tuple or dict. A list is one tensor."""
        form = _form_of(tensors)
        outputs = as_outputs(scope, _tensors_of(tensors), "the tensors to slice")
        rows = [output.shape[:1] for output in outputs if output.shape is not None]
        if () in rows or not all(compatible(rows[0], other) for other in rows):
            shapes = ", ".join(shape_text(output.shape) for output in outputs)
            raise InvalidArgumentError(f"the tensors to slice must have one number of rows, but are {shapes}")
        facts = [Fact(output.dtype, output.shape and output.shape[1:]) for output in outputs]
        return cls(
            build(scope, "TensorSliceDataset", outputs, output_shapes=[x.shape for x in facts]), form, facts
        )

    @classmethod
    def from_handle(cls, handle: Operand) -> Dataset:
        """The dataset that a raw op gives, such as `ops.RangeDataset`."""
        output = handle.as_output().expect(VARIANT)
        attrs = output.operation.attrs
        dtypes = attrs.get("output_types") or attrs.get("Toutput_types")
        if not dtypes or "output_shapes" not in attrs:
            raise InvalidArgumentError(f"{output.name!r} does not say what its elements are")
        facts = [Fact(dtype, shape) for dtype, shape in builtins.zip(dtypes, attrs["output_shapes"])]
        return cls(output, None if len(facts) == 1 else (None,) * len(facts), facts)

    def as_output(self) -> Output:
        return self.handle

    def zip(self, *others: Dataset) -> Dataset:
        """Tuples of one element from each dataset, until one of them ends."""
        datasets = (self, *others)
        facts = [fact for dataset in datasets for fact in dataset._facts]
        handle = build(self._scope, "ZipDataset", datasets, **_element_attrs(facts))
        return Dataset(handle, tuple(dataset._form for dataset in datasets), facts)

    def map(self, function: Callable[..., Any]) -> Dataset:
        tracing = Tracing(self._scope, self._facts)
        returned = tracing.trace(lambda: self._apply(function, tracing.arguments), "map's result")
        facts = [varying(fact_of(result._value)) for result in tracing.results]
        if not facts:
            raise InvalidArgumentError("map's function must return at least one tensor")
        reference, captures = _define(tracing, "map")
        form = _form_of(tuple(returned) if isinstance(returned, list) else returned)
        handle = build(self._scope, "MapDataset", self, captures, f=reference, **_element_attrs(facts))
        return Dataset(handle, form, facts)

    def filter(self, predicate: Callable[..., Any]) -> Dataset:
        tracing = Tracing(self._scope, self._facts)
        tracing.trace(lambda: self._apply(predicate, tracing.arguments), "filter's result", [BOOL])
        check_scalar(tracing.results[0], "filter's result")
        reference, captures = _define(tracing, "filter")
        return self._stage("FilterDataset", self._facts, captures, predicate=reference)

    def batch(self, size: OperandLike, drop_remainder: bool = False) -> Dataset:
        rows = size if drop_remainder and isinstance(size, int) else None
        facts = [Fact(x.dtype, None if x.shape is None else (rows, *x.shape)) for x in self._facts]
        return self._stage("BatchDatasetV2", facts, size, drop_remainder)

    def repeat(self, count: OperandLike | None = None) -> Dataset:
        """Repeat the elements; by default, for ever."""
        return self._stage("RepeatDataset", self._facts, -1 if count is None else count)

    def take(self, count: OperandLike) -> Dataset:
        return self._stage("TakeDataset", self._facts, count)

    def skip(self, count: OperandLike) -> Dataset:
        return self._stage("SkipDataset", self._facts, count)

    def cardinality(self) -> Output:
        """The number of elements; -1 if they never end, and -2 if only running them would tell."""
        return build(self._scope, "DatasetCardinality", self)

    def reduce(self, initial: Any, function: Callable[[Any, Any], Any]) -> Any:
        """The last state, where `function(state, element)` gives the next. States nest as elements do."""
        form, states = _form_of(initial), as_outputs(self._scope, _tensors_of(initial), "the initial state")
        dtypes = [state.dtype for state in states]
        tracing = Tracing(self._scope, [*(Fact(x.dtype, x.shape) for x in states), *self._facts])
        arguments = iter(tracing.arguments)
        state, element = mirror(form, arguments), mirror(self._form, arguments)
        tracing.trace(lambda: function(state, element), "reduce's result", dtypes)
        reference, captures = _define(tracing, "reduce")
        facts = [Fact(x.dtype, relax(x.shape, y.shape)) for x, y in builtins.zip(states, tracing.results)]
        attrs = {"f": reference, **_element_attrs(facts)}
        return mirror(
            form, iter(add_op(self._scope, op_def("ReduceDataset"), [self, states, captures], attrs).outputs)
        )

    def elements(self, session: Session, feeds: Any = None) -> Iterator[Any]:
        """Iterate from Python, with the session's variables and tables. Each call starts afresh."""
        iterator, start, element = self._iteration
        given = {iterator: session.run([iterator, start], feeds)[0]}
        while True:
            try:
                yield mirror(self._form, iter(session.run(element, given)))
            except OutOfRangeError as error:
                if error.op != "IteratorGetNext":
                    raise
                return

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        """Iterate in a newly initialised session of its own."""
        with Session(self._scope.graph) as session:
            session.initialize()
            yield from self.elements(session)

    @cached_property
    def _iteration(self) -> tuple[Output, Any, list[Output]]:
        scope, attrs = self._scope.with_sub_scope("iteration"), _element_attrs(self._facts)
        iterator = build(scope, "AnonymousIteratorV3", **attrs)
        start = add_op(scope, op_def("MakeIterator"), [self, iterator], {})
        return iterator, start, add_op(scope, op_def("IteratorGetNext"), [iterator], attrs).outputs

    def _apply(self, function: Callable[..., Any], arguments: list[Output]) -> Any:
        element = mirror(self._form, iter(arguments))
        return function(*element) if type(element) is tuple else function(element)

    def _stage(self, op: str, facts: Sequence[Fact], *inputs: Any, **attrs: Any) -> Dataset:
        return Dataset(
            build(self._scope, op, self, *inputs, **attrs, **_element_attrs(facts)), self._form, facts
        )


def _define(tracing: Tracing, kind: str) -> tuple[FunctionRef, list[Output]]:
    captures = list(tracing.imported)
    return tracing.define(kind, captures), tracing.outside(captures)


def _element_attrs(facts: Sequence[Fact]) -> dict[str, Any]:
    return {"output_types": [fact.dtype for fact in facts], "output_shapes": [fact.shape for fact in facts]}


def _form_of(element: Any) -> Any:
    """The element's tuples and dicts, with None for each tensor."""
    if isinstance(element, dict):
        return {key: _form_of(item) for key, item in element.items()}
    if isinstance(element, tuple):
        return getattr(element, "_make", tuple)(map(_form_of, element))
    return None


def _tensors_of(element: Any) -> list[Any]:
    if isinstance(element, dict):
        return [tensor for key in sorted(element, key=str) for tensor in _tensors_of(element[key])]
    return (
        [tensor for item in element for tensor in _tensors_of(item)]
        if isinstance(element, tuple)
        else [element]
    )

"""Datasets: sequences of elements that are computed as they are asked for."""

from __future__ import annotations

import builtins
import glob
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike

from tfless.builder.arguments import add_op, build
from tfless.builder.branches import check_scalar
from tfless.builder.elements import Elements, components_of, spread
from tfless.builder.facts import fact_of
from tfless.builder.functions import Tracing, varying
from tfless.builder.iterators import DatasetIterator
from tfless.builder.literals import as_shape
from tfless.builder.operands import Operand, OperandLike, Output
from tfless.builder.results import as_outputs
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError, NotFoundError, OutOfRangeError
from tfless.ir.dtypes import BOOL, INT64, STRING, VARIANT, as_dtype, string_array
from tfless.ir.facts import Fact, Shape, compatible, relax, shape_text
from tfless.ir.graph import FunctionRef
from tfless.ir.op_defs import op_def
from tfless.resources.files import AnyPath
from tfless.resources.tensors import zeros
from tfless.runtime.nests import mirror
from tfless.runtime.session import Session

Paths: TypeAlias = AnyPath | Sequence[AnyPath] | Operand

_AUTOTUNE = -1
_GRAPH_SEED = 87654321
"""What TensorFlow pairs with an op's seed when there is no global one."""

_BUFFER_BYTES = 1 << 18
_LEADING_BYTE_ORDER_MARK = "^\ufeff"
_STRINGS = Elements(None, [Fact(STRING, ())])


class Dataset(Operand):
    """An element is a tensor, or a tuple or dict of them. A callable gets a tuple's items as its arguments.

    Start with `range`, `list_files` or a `from_` method. As an operand, a dataset is its `handle`.
    """

    def __init__(self, handle: Output, elements: Elements) -> None:
        self.handle, self._elements = handle, elements
        self._form, self._facts = elements.form, elements.facts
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
        outputs = as_outputs(scope, components_of(tensors), "the tensors to slice")
        rows = [output.shape[:1] for output in outputs if output.shape is not None]
        if () in rows or not all(compatible(rows[0], other) for other in rows):
            shapes = ", ".join(shape_text(output.shape) for output in outputs)
            raise InvalidArgumentError(f"the tensors to slice must have one number of rows, but are {shapes}")
        facts = [Fact(output.dtype, output.shape and output.shape[1:]) for output in outputs]
        handle = build(scope, "TensorSliceDataset", outputs, output_shapes=[x.shape for x in facts])
        return cls(handle, Elements(_form_of(tensors), facts))

    @classmethod
    def from_handle(cls, handle: Operand) -> Dataset:
        """The dataset that a raw op gives, such as `ops.RangeDataset`."""
        output = handle.as_output().expect(VARIANT)
        attrs = output.operation.attrs
        dtypes = attrs.get("output_types") or attrs.get("Toutput_types")
        if not dtypes or "output_shapes" not in attrs:
            raise InvalidArgumentError(f"{output.name!r} does not say what its elements are")
        facts = [Fact(dtype, shape) for dtype, shape in builtins.zip(dtypes, attrs["output_shapes"])]
        return cls(output, Elements(None if len(facts) == 1 else (None,) * len(facts), facts))

    @classmethod
    def list_files(cls, scope: Scope, pattern: AnyPath) -> Dataset:
        """The paths of the files that match a pattern now, sorted. The graph may read them."""
        paths = sorted(filter(os.path.isfile, glob.glob(os.fsdecode(pattern))))
        if not paths:
            raise NotFoundError(f"no file matches {os.fsdecode(pattern)!r}")
        return cls.from_tensor_slices(scope, _file_names(scope, paths))

    @classmethod
    def from_tfrecords(cls, scope: Scope, paths: Paths, compression: str | None = None) -> Dataset:
        """The records of TFRecord files. `compression` may be "GZIP" or "ZLIB"."""
        inputs = _file_names(scope, paths), _compression(compression), _BUFFER_BYTES
        return cls(build(scope, "TFRecordDataset", *inputs), _STRINGS)

    @classmethod
    def from_text_lines(cls, scope: Scope, paths: Paths, compression: str | None = None) -> Dataset:
        """The lines of text files, without line ends or a byte order mark."""
        inputs = _file_names(scope, paths), _compression(compression), _BUFFER_BYTES
        lines = cls(build(scope, "TextLineDataset", *inputs), _STRINGS)
        attrs = {"pattern": _LEADING_BYTE_ORDER_MARK, "rewrite": ""}
        return lines.map(lambda line: build(lines._scope, "StaticRegexReplace", line, **attrs))

    @classmethod
    def from_csv(
        cls,
        scope: Scope,
        paths: Paths,
        defaults: Sequence[Any],
        *,
        header: bool = False,
        delimiter: str = ",",
        quoting: bool = True,
        na_value: str = "",
        columns: Sequence[int] = (),
        compression: str | None = None,
    ) -> Dataset:
        """The rows of CSV files, as tuples of scalars: all their fields, or those numbered in `columns`.

        Each of `defaults` is the value for an empty field. A type, such as `np.float32`, allows none.
        """
        fills = [np.empty(0, as_dtype(x)) if isinstance(x, type | np.dtype) else x for x in defaults]
        outputs = as_outputs(scope, fills, "the defaults")
        elements = Elements((None,) * len(outputs), [Fact(output.dtype, ()) for output in outputs])
        source = _file_names(scope, paths), _compression(compression), _BUFFER_BYTES
        dialect = header, delimiter, quoting, na_value, np.array(columns, INT64)
        shapes = [()] * len(outputs)
        return cls(build(scope, "CSVDataset", *source, *dialect, outputs, output_shapes=shapes), elements)

    def as_output(self) -> Output:
        return self.handle

    def zip(self, *others: Dataset) -> Dataset:
        """Tuples of one element from each dataset, until one of them ends."""
        datasets = (self, *others)
        facts = [fact for dataset in datasets for fact in dataset._facts]
        elements = Elements(tuple(dataset._form for dataset in datasets), facts)
        return Dataset(build(self._scope, "ZipDataset", datasets, **elements.attrs), elements)

    def map(self, function: Callable[..., Any]) -> Dataset:
        tracing, returned = self._trace(function, "map's result")
        facts = [varying(fact_of(result._value)) for result in tracing.results]
        if not facts:
            raise InvalidArgumentError("map's function must return at least one tensor")
        reference, captures = _define(tracing, "map")
        form = _form_of(tuple(returned) if isinstance(returned, list) else returned)
        return self._stage("MapDataset", Elements(form, facts), captures, f=reference)

    def flat_map(self, function: Callable[..., Dataset]) -> Dataset:
        """The elements of the datasets that `function` gives, one dataset after another."""
        return self._expand("FlatMapDataset", function, "flat_map")

    def interleave(
        self, function: Callable[..., Dataset], cycle_length: OperandLike, block_length: OperandLike = 1
    ) -> Dataset:
        """Like `flat_map`, but takes `block_length` elements from each of `cycle_length` datasets in turn."""
        return self._expand("InterleaveDataset", function, "interleave", cycle_length, block_length)

    def filter(self, predicate: Callable[..., Any]) -> Dataset:
        tracing, _ = self._trace(predicate, "filter's result", [BOOL])
        check_scalar(tracing.results[0], "filter's result")
        reference, captures = _define(tracing, "filter")
        return self._stage("FilterDataset", self._elements, captures, predicate=reference)

    def batch(self, size: OperandLike, drop_remainder: bool = False) -> Dataset:
        elements = self._batched(size, drop_remainder, [fact.shape for fact in self._facts])
        return self._stage("BatchDatasetV2", elements, size, drop_remainder)

    def padded_batch(
        self,
        size: OperandLike,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: bool = False,
    ) -> Dataset:
        """Batch tensors of different sizes, padded to the largest in the batch with zeros or empty strings.

        `padded_shapes` and `padding_values` nest as elements do. A shape is a list; None means largest.
        """
        shapes = list(map(_padded_shape, self._facts, spread(self._form, padded_shapes)))
        sizes = [np.array([-1 if size is None else size for size in shape], INT64) for shape in shapes]
        dtypes = [fact.dtype for fact in self._facts]
        values = list(map(_padding_value, self._facts, spread(self._form, padding_values)))
        fills = as_outputs(self._scope, values, "the padding values", dtypes)
        elements = self._batched(size, drop_remainder, shapes)
        inputs = self, size, sizes, fills, drop_remainder
        declared = elements.attrs["output_shapes"]
        return Dataset(build(self._scope, "PaddedBatchDatasetV2", *inputs, output_shapes=declared), elements)

    def window(
        self,
        size: OperandLike,
        shift: OperandLike | None = None,
        stride: OperandLike = 1,
        drop_remainder: bool = False,
    ) -> Dataset:
        """Runs of `size` elements, one every `shift`. Each tensor becomes a dataset, for `flat_map`."""
        windows = [
            Elements(leaf, [fact]) for leaf, fact in builtins.zip(components_of(self._form), self._facts)
        ]
        elements = Elements(mirror(self._form, iter(windows)), [Fact(VARIANT, ())] * len(windows))
        shift = size if shift is None else shift
        return self._stage("WindowDataset", elements, size, shift, stride, drop_remainder)

    def shuffle(
        self, buffer_size: OperandLike, seed: int | None = None, reshuffle_each_iteration: bool = True
    ) -> Dataset:
        """Draw each element from the next `buffer_size`. A `seed` gives the order that it does in tf.data."""
        seeds = (0, 0) if seed is None else (_GRAPH_SEED, seed % (2**31 - 1))
        attrs = {"reshuffle_each_iteration": reshuffle_each_iteration}
        return self._stage("ShuffleDataset", self._elements, buffer_size, *seeds, **attrs)

    def repeat(self, count: OperandLike | None = None) -> Dataset:
        """Repeat the elements; by default, for ever."""
        return self._stage("RepeatDataset", self._elements, -1 if count is None else count)

    def take(self, count: OperandLike) -> Dataset:
        return self._stage("TakeDataset", self._elements, count)

    def skip(self, count: OperandLike) -> Dataset:
        return self._stage("SkipDataset", self._elements, count)

    def shard(self, num_shards: OperandLike, index: OperandLike) -> Dataset:
        """One element in `num_shards`, starting at `index`."""
        return self._stage("ShardDataset", self._elements, num_shards, index)

    def prefetch(self, buffer_size: OperandLike | None = None) -> Dataset:
        """Make elements ahead of their use, in a thread."""
        return self._stage(
            "PrefetchDataset", self._elements, _AUTOTUNE if buffer_size is None else buffer_size
        )

    def cache(self, prefix: AnyPath | None = None) -> Dataset:
        """Keep the first whole pass for later ones: in memory, or in files, which need `allow_write`."""
        filename = b"" if prefix is None else os.fsencode(os.path.abspath(prefix))
        return self._stage("CacheDataset", self._elements, filename)

    def cardinality(self) -> Output:
        """The number of elements; -1 if they never end, and -2 if only running them would tell."""
        return build(self._scope, "DatasetCardinality", self)

    def reduce(self, initial: Any, function: Callable[[Any, Any], Any]) -> Any:
        """The last state, where `function(state, element)` gives the next. States nest as elements do."""
        form, states = _form_of(initial), as_outputs(self._scope, components_of(initial), "the initial state")
        dtypes = [state.dtype for state in states]
        tracing = Tracing(self._scope, [*(Fact(x.dtype, x.shape) for x in states), *self._facts])
        state = mirror(form, iter(tracing.arguments))
        element = self._element(tracing.arguments[len(states) :])
        tracing.trace(lambda: function(state, element), "reduce's result", dtypes)
        reference, captures = _define(tracing, "reduce")
        facts = [Fact(x.dtype, relax(x.shape, y.shape)) for x, y in builtins.zip(states, tracing.results)]
        attrs = {"f": reference, **Elements(form, facts).attrs}
        return mirror(
            form, iter(add_op(self._scope, op_def("ReduceDataset"), [self, states, captures], attrs).outputs)
        )

    def iterator(self, scope: Scope | None = None) -> DatasetIterator:
        """A place in the dataset from which each run can read on. `scope` may give it a name."""
        self._check_flat()
        return DatasetIterator(scope or self._scope, self, self._elements)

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

    def __iter__(self) -> Iterator[Any]:
        """Iterate in a newly initialised session of its own. In an eager session, it gives operands."""
        if self._scope._runs_now:
            yield from self._eager_elements()
            return
        with Session(self._scope.graph) as session:
            session.initialize()
            yield from self.elements(session)

    def _eager_elements(self) -> Iterator[Any]:
        self._check_flat()
        scope, attrs = self._scope, self._elements.attrs
        iterator = build(scope, "AnonymousIteratorV3", **attrs)
        add_op(scope, op_def("MakeIterator"), [self, iterator], {})
        while True:
            try:
                element = add_op(scope, op_def("IteratorGetNext"), [iterator], attrs).outputs
            except OutOfRangeError as error:
                if error.op != "IteratorGetNext":
                    raise
                return
            yield mirror(self._form, iter(element))

    @cached_property
    def _iteration(self) -> tuple[Output, Any, list[Output]]:
        self._check_flat()
        scope, attrs = self._scope.with_sub_scope("iteration"), self._elements.attrs
        iterator = build(scope, "AnonymousIteratorV3", **attrs)
        start = add_op(scope, op_def("MakeIterator"), [self, iterator], {})
        return iterator, start, add_op(scope, op_def("IteratorGetNext"), [iterator], attrs).outputs

    def _check_flat(self) -> None:
        if any(components_of(self._form)):
            raise InvalidArgumentError("these elements hold datasets; read those with flat_map or interleave")

    def _element(self, tensors: Sequence[Output]) -> Any:
        pairs = builtins.zip(tensors, components_of(self._form))
        return mirror(self._form, (Dataset(x, inner) if inner else x for x, inner in pairs))

    def _trace(self, function: Callable[..., Any], what: str, dtypes: Any = None) -> tuple[Tracing, Any]:
        """Build a function of one element. Also gives what the callable returned, as it was."""
        tracing = Tracing(self._scope, self._facts)
        returned = None

        def call() -> Any:
            nonlocal returned
            element = self._element(tracing.arguments)
            returned = function(*element) if type(element) is tuple else function(element)
            return returned

        tracing.trace(call, what, dtypes)
        return tracing, returned

    def _expand(self, op: str, function: Callable[..., Dataset], kind: str, *inputs: Any) -> Dataset:
        tracing, returned = self._trace(function, f"{kind}'s result")
        if not isinstance(returned, Dataset):
            raise InvalidArgumentError(f"{kind}'s function must return a Dataset")
        reference, captures = _define(tracing, kind)
        return self._stage(op, returned._elements, captures, *inputs, f=reference)

    def _batched(self, size: OperandLike, drop_remainder: bool, shapes: Sequence[Shape]) -> Elements:
        self._check_flat()
        rows = size if drop_remainder and isinstance(size, int) else None
        batched = [None if shape is None else (rows, *shape) for shape in shapes]
        return Elements(self._form, [Fact(x.dtype, shape) for x, shape in builtins.zip(self._facts, batched)])

    def _stage(self, op: str, elements: Elements, *inputs: Any, **attrs: Any) -> Dataset:
        return Dataset(build(self._scope, op, self, *inputs, **attrs, **elements.attrs), elements)


def _define(tracing: Tracing, kind: str) -> tuple[FunctionRef, list[Output]]:
    captures = list(tracing.imported)
    return tracing.define(kind, captures), tracing.outside(captures)


def _form_of(element: Any) -> Any:
    if isinstance(element, dict):
        return {key: _form_of(item) for key, item in element.items()}
    if isinstance(element, tuple):
        return getattr(element, "_make", tuple)(map(_form_of, element))
    return element._elements if isinstance(element, Dataset) else None


def _file_names(scope: Scope, paths: Paths) -> OperandLike:
    """Paths that the program gives may be read. Those that an operand gives need permission of their own."""
    if isinstance(paths, Operand):
        return paths
    listed = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    names = [os.path.abspath(os.fsdecode(path)) for path in listed]
    for name in names:
        if not os.path.isfile(name):
            raise NotFoundError(f"there is no file {name!r}")
    scope.graph.data_files += names
    return string_array(list(map(os.fsencode, names)))


def _compression(name: str | None) -> str:
    if name and name.upper() not in ("GZIP", "ZLIB"):
        raise InvalidArgumentError(f"the compression must be 'GZIP', 'ZLIB' or None, not {name!r}")
    return (name or "").upper()


def _padded_shape(fact: Fact, given: Any) -> tuple[int | None, ...]:
    shape = fact.shape if given is None else as_shape(given)
    if shape is None:
        raise InvalidArgumentError(f"the rank of {fact} is unknown, so it needs a padded shape")
    if fact.rank not in (None, len(shape)):
        raise InvalidArgumentError(f"{fact} cannot be padded to {shape_text(shape)}")
    return shape


def _padding_value(fact: Fact, given: Any) -> Any:
    return zeros((), fact.dtype) if given is None else given

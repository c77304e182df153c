"""An object's functions as signatures, so that the commands can score, serve and inspect them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, count, islice
from typing import Any, TypeAlias

import numpy as np

from tfless.errors import InvalidArgumentError, NotFoundError, UnimplementedError
from tfless.formats.model_files import StoredModel
from tfless.formats.object_graph import FUNCTION_KINDS, ROOT, has_objects
from tfless.formats.structures import TensorType
from tfless.ir.dtypes import Array, is_opaque
from tfless.ir.signatures import Ragged, SignatureDef, Sparse, TensorSpec
from tfless.runtime.bindings import Bindings
from tfless.saved_model.composites import CompositeType, ExtensionType, RaggedType, SparseType
from tfless.saved_model.matching import Match, are_alike
from tfless.saved_model.objects import is_public
from tfless.saved_model.parameters import Key
from tfless.saved_model.traces import Trace, has_tensors, saved_traces

_CALL = "__call__"
_UNLISTED = ("signatures", "keras_api")
"""Children whose functions are all to be had by other names."""
_MOST_SUGGESTED = 8

Keys: TypeAlias = tuple[str | int, ...]


class Callables:
    """The functions of a model's objects. A path such as "encoder.tokenize" names one. It runs nothing."""

    def __init__(self, stored: StoredModel) -> None:
        if not has_objects(stored.meta_graph):
            raise NotFoundError(
                "the model has no callables, since it was not saved from TensorFlow 2's objects"
            )
        self._bindings = Bindings(stored)
        self._objects = self._bindings.objects

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The public functions that have traces, under the shortest path to each object that holds one."""
        objects = self._objects
        if objects.trace_names(ROOT):
            return {_CALL: ROOT}
        found: dict[str, int] = {}
        queue, seen = [("", ROOT)], {ROOT}
        for prefix, parent in queue:
            for name, child in sorted(objects.children(parent).items(), key=lambda item: item[0] != _CALL):
                if not is_public(name) or name in _UNLISTED:
                    continue
                if objects.trace_names(child):
                    found[prefix + name] = child
                elif objects.kinds[child] not in FUNCTION_KINDS and child not in seen:
                    seen.add(child)
                    queue.append((f"{prefix}{name}.", child))
        return found

    @property
    def default(self) -> str | None:
        """The model's own `__call__`, or else its only function."""
        if _CALL in self.numbers:
            return _CALL
        return next(iter(self.numbers)) if len(set(self.numbers.values())) == 1 else None

    def traces(self, path: str) -> list[Trace]:
        """A function's traces, without those that repeat another under other names."""
        distinct: list[Trace] = []
        for trace in saved_traces(self._bindings, self._number(path)):
            if not any(are_alike(trace, other) for other in distinct):
                distinct.append(trace)
        return distinct

    def usual_traces(self, path: str) -> list[Trace]:
        """The only trace, or else those whose Python values are the function's defaults."""
        traces = self.traces(path)
        return traces if len(traces) == 1 else list(filter(_keeps_defaults, traces))

    def signature(self, choice: str | None) -> SignatureDef:
        """`choice` is a function's path, which may end in the number of a trace, as in "pool:2"."""
        if choice is None and (choice := self.default) is None:
            raise InvalidArgumentError(f"the model has no signature; {self._suggestion()}")
        path, colon, number = choice.rpartition(":")
        if not (colon and number.isdecimal() and len(number) < 10) or choice in self.numbers:
            if len(usual := self.usual_traces(choice)) != 1:
                traces = self.traces(choice)
                raise InvalidArgumentError(f"choose a trace with --callable: {_numbered(choice, traces)}")
            return _signature_of(usual[0])
        traces = self.traces(path)
        if not 1 <= int(number) <= len(traces):
            raise NotFoundError(f"there is no trace {choice!r}; there are {_numbered(path, traces)}")
        return _signature_of(traces[int(number) - 1])

    def _suggestion(self) -> str:
        paths = list(self.numbers)
        if not paths:
            return "it has no function with a trace"
        more = " (`tfless show --all` lists them all)" if paths[_MOST_SUGGESTED:] else ""
        return f"choose one of {paths[:_MOST_SUGGESTED]} with --callable{more}"

    def _number(self, path: str) -> int:
        number = self.numbers.get(path, self._objects.find(path.split(".") if path else ()))
        if number is not None and self._objects.kinds[number] not in FUNCTION_KINDS:
            number = self._objects.children(number).get(_CALL)
        if number is None or not self._objects.trace_names(number):
            raise NotFoundError(f"the model has no callable {path!r}; {self._suggestion()}")
        return number


def _numbered(path: str, traces: Sequence[Trace]) -> str:
    return "; ".join(f"{f'{path}:{number}'!r} for {trace}" for number, trace in enumerate(traces, 1))


def _keeps_defaults(trace: Trace) -> bool:
    """Whether a call can reach the trace without the arguments that have defaults."""
    defaults = trace.parameters.defaults
    return all(
        Match().add(nest, defaults[key]) if key in defaults else has_tensors(nest)
        for key, nest in trace.inputs.items()
    )


def _signature_of(trace: Trace) -> SignatureDef:
    ends = trace.callee.connect()
    feeds, fetches = iter(ends.feeds), iter(ends.fetches)
    arguments = {key: nest for key, nest in trace.inputs.items() if has_tensors(nest)}
    inputs: dict[str, TensorSpec] = {}
    defaults = {}
    for key, nest in arguments.items():
        # The keys of a lone dict are the names of a table's columns.
        is_record = len(arguments) == 1 and (isinstance(nest, dict) or hasattr(nest, "_fields"))
        own_name = nest.name if isinstance(nest, TensorType) else ""
        for path, item in _tensors(nest, () if is_record else (own_name or key,)):
            name = _add(inputs, _name_of(path, "input"), _spec(item, feeds))
            if isinstance(nest, TensorType) and (default := _default_tensor(trace, key)) is not None:
                defaults[name] = default
    outputs: dict[str, TensorSpec] = {}
    for path, item in _tensors(trace.callee.outputs, ()):
        _add(outputs, _name_of(path or (0,), "output"), _spec(item, fetches))
    return SignatureDef(inputs, outputs, defaults, dict(zip(["effects"], fetches)))


def _default_tensor(trace: Trace, key: Key) -> Array | None:
    match, defaults = Match(), trace.parameters.defaults
    fits = key in defaults and match.add(trace.inputs[key], defaults[key])
    return np.asarray(match.tensors[0]) if fits else None


def _tensors(nest: Any, path: Keys) -> Iterator[tuple[Keys, Any]]:
    """The dense, sparse and ragged tensors of a nest of types, each with the keys that lead to it."""
    is_plain_ragged = isinstance(nest, RaggedType) and isinstance(nest.values, TensorType)
    if is_plain_ragged or isinstance(nest, TensorType | SparseType):
        yield path, nest
    elif isinstance(nest, CompositeType):
        names: Iterable[str | int] = nest.fields if isinstance(nest, ExtensionType) else count()
        for name, part in zip(names, nest.parts):
            yield from _tensors(part, (*path, name))
    elif isinstance(nest, dict):
        for key in sorted(nest):
            yield from _tensors(nest[key], (*path, key))
    elif isinstance(nest, list | tuple):
        for key, item in zip(getattr(nest, "_fields", range(len(nest))), nest):
            yield from _tensors(item, (*path, key))


def _name_of(path: Keys, side: str) -> str:
    return "_".join(map(str, (side, *path) if isinstance(path[0], int) else path))


def _add(specs: dict[str, TensorSpec], wanted: str, spec: TensorSpec) -> str:
    names = chain([wanted], (f"{wanted}_{number}" for number in count(1)))
    name = next(name for name in names if name not in specs)
    specs[name] = spec
    return name


def _spec(item: Any, names: Iterator[str]) -> TensorSpec:
    if isinstance(item, SparseType):
        return TensorSpec(Sparse(next(names), next(names), next(names)), item.dtype, item.shape)
    if isinstance(item, RaggedType):
        values: Any = next(names)
        splits = list(islice(names, item.ragged_rank))
        return TensorSpec(reduce(Ragged, reversed(splits), values), item.values.dtype, item.shape)
    if is_opaque(item.dtype):
        raise UnimplementedError(
            "only Python can call a function that takes or gives a variable or a dataset"
        )
    return TensorSpec(next(names), item.dtype, item.shape)

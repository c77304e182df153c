"""Iterators, optionals, and the ops that consume a dataset."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError, OutOfRangeError
from tfless.formats.checkpoints.variants import StoredVariant
from tfless.ir.dtypes import INT64, Array, DType
from tfless.ir.facts import Shape
from tfless.ir.graph import FunctionRef
from tfless.kernels.checks import scalar
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import as_dataset, declared_spec, function_of
from tfless.kernels.registry import Effect, kernel
from tfless.resources.datasets.base import INFINITE, Element, Spec, check_spec, raising
from tfless.resources.datasets.states import CURRENT_PASS, Pass, call_in_pass
from tfless.resources.iterators import Iterator, find_iterator
from tfless.resources.lists import Optional
from tfless.resources.manager import Handle
from tfless.resources.tensors import EMPTY_VARIANT, check_components

_MODERATE_EFFORT = "\x08\x02"
"""A CardinalityOptions message whose compute level is "moderate"."""


@kernel("Iterator", "IteratorV2")
def iterator(*, container: str, shared_name: str, context: Context) -> Handle:
    """A node makes its iterator once, so it stays destroyed if it is destroyed."""

    def make() -> Handle:
        spec, handle = declared_spec(context), Handle(name=context.name)
        if shared_name:
            handle = context.host.resources.handle(container, shared_name, Iterator)
        check_spec(handle.get_or_create(Iterator, lambda: Iterator(spec)).spec, spec)
        return handle

    return context.state(make)


@kernel("AnonymousIterator", "AnonymousIteratorV3")
def anonymous_iterator(*, context: Context) -> Handle:
    return Handle(name="iterator", resource=Iterator(declared_spec(context)))


@kernel("AnonymousIteratorV2")
def anonymous_iterator_with_deleter(*, context: Context) -> tuple[Handle, Any]:
    return anonymous_iterator(context=context), EMPTY_VARIANT


@kernel("DeleteIterator")
def delete_iterator(handle: Handle, deleter: Any) -> None:
    if handle.resource is not None:
        handle.destroy()


@kernel("OneShotIterator")
def one_shot_iterator(
    *, dataset_factory: FunctionRef, container: str, shared_name: str, context: Context
) -> Handle:
    def make_dataset() -> Any:
        results = context.callee(dataset_factory)()
        return as_dataset(results[0] if len(results) == 1 else None)

    handle = iterator(container=container, shared_name=shared_name, context=context)
    handle.get(Iterator).start_once(make_dataset)
    return handle


@kernel("MakeIterator", effect=Effect.CALLS)
def make_iterator(dataset: Any, handle: Handle) -> None:
    handle.get(Iterator).start(as_dataset(dataset))


@kernel("IteratorGetNext", "IteratorGetNextSync", effect=Effect.CALLS)
def get_next(
    handle: Handle, *, output_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Sequence[Any]:
    if (element := handle.get(Iterator).next()) is None:
        raise OutOfRangeError("End of sequence")
    return check_components(element, output_types, output_shapes)


@kernel("IteratorGetNextAsOptional", effect=Effect.CALLS)
def get_next_as_optional(
    handle: Handle, *, output_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Optional:
    element = handle.get(Iterator).next()
    return Optional(None if element is None else check_components(element, output_types, output_shapes))


@kernel("SerializeIterator")
def serialize_iterator(handle: Handle) -> Array:
    """A position holds no state from outside the dataset, so `external_state_policy` has nothing to steer."""
    return np.array([StoredVariant(handle.get(Iterator).save().tobytes())], object)


@kernel("DeserializeIterator", effect=Effect.CALLS)
def deserialize_iterator(handle: Handle, serialized: Any) -> None:
    if serialized.shape != (1,) or not isinstance(serialized[0], StoredVariant):
        raise InvalidArgumentError("the variant is not the position of an iterator")
    handle.get(Iterator).restore(np.frombuffer(serialized[0].data, INT64))


@kernel("IteratorToStringHandle")
def to_string_handle(handle: Handle) -> bytes:
    return handle.get(Iterator).token()


@kernel("IteratorFromStringHandle", "IteratorFromStringHandleV2")
def from_string_handle(
    token: Array, *, output_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Handle:
    found = find_iterator(scalar(token, "string_handle"))
    check_spec(found.spec, Spec(output_types or found.spec.dtypes, output_shapes or found.spec.shapes))
    return Handle(name="iterator", resource=found)


@kernel("DatasetCardinality", effect=Effect.CALLS)
def cardinality(dataset: Any, *, cardinality_options: str) -> np.int64:
    count = as_dataset(dataset).cardinality(thorough=cardinality_options == _MODERATE_EFFORT)
    return np.int64(count if count < 2**63 else INFINITE)


@kernel("GetElementAtIndex", effect=Effect.CALLS)
def element_at(
    dataset: Any, index: Array, *, output_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Sequence[Any]:
    return check_components(as_dataset(dataset).at(scalar(index, "index")), output_types, output_shapes)


def _nested_pass(context: Context) -> Pass:
    """A pass that can be repeated along with the one in whose function it is made, if there is one."""
    outer = CURRENT_PASS.get()
    return Pass(None if outer is None else outer.seeds_for(context.node.name)[0])


@kernel("DatasetToSingleElement", effect=Effect.CALLS)
def single_element(dataset: Any, *, context: Context) -> Sequence[Any]:
    found: list[Any] = call_in_pass(
        _nested_pass(context), list, itertools.islice(raising(as_dataset(dataset).open()), 2)
    )
    if len(found) != 1:
        raise InvalidArgumentError(
            "the dataset has more than one element" if found else "the dataset is empty"
        )
    return check_components(found[0], *declared_spec(context))


@kernel("ReduceDataset")
def reduce(dataset: Any, initial: list[Any], captured: list[Any], *, context: Context) -> Sequence[Any]:
    function = function_of(context, "f", captured)

    def fold(state: Element) -> Element:
        for element in raising(as_dataset(dataset).open()):
            state = function(state + element)
            if len(state) != len(initial):
                raise InvalidArgumentError(f"the function gave {len(state)} values, not {len(initial)}")
        return state

    return check_components(
        call_in_pass(_nested_pass(context), fold, tuple(initial)), *declared_spec(context)
    )


def _as_optional(handle: Any) -> Optional:
    if type(handle) is not Optional:
        raise InvalidArgumentError("the input is not a single optional")
    return handle


@kernel("OptionalNone")
def optional_none() -> Optional:
    return Optional()


@kernel("OptionalFromValue")
def optional_from_value(components: list[Any]) -> Optional:
    return Optional(components)


@kernel("OptionalHasValue")
def optional_has_value(handle: Any) -> np.bool_:
    return np.bool_(_as_optional(handle).components is not None)


@kernel("OptionalGetValue")
def optional_get_value(
    handle: Any, *, output_types: Sequence[DType], output_shapes: Sequence[Shape]
) -> Sequence[Any]:
    if (components := _as_optional(handle).components) is None:
        raise InvalidArgumentError("the optional has no value")
    return check_components(components, output_types, output_shapes)

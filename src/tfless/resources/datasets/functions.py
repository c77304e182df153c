"""A function of the graph, as a dataset applies it to elements and chunks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from tfless.errors import InternalError, InvalidArgumentError, OpError, OutOfRangeError
from tfless.ir.dtypes import DType, is_opaque
from tfless.ir.facts import Fact
from tfless.resources.datasets.base import Chunk, Dataset, Element
from tfless.resources.manager import Handle
from tfless.resources.runs import current_run
from tfless.resources.tables import HashTable

Call: TypeAlias = Callable[..., Sequence[Any]]

_SHORTEST_CHUNK = 32
"""Fewer elements than this do not pay for compiling the function again."""

_MOST_VERSIONS = 8
"""Of one function, for elements of different shapes."""


class Versions:
    """A function, and the forms of it that work on whole chunks. They outlive any one dataset."""

    def __init__(self, call: Call, on_blocks: Callable[[Sequence[Fact], int], Call | None]) -> None:
        self.call = call
        self._on_blocks = on_blocks
        self._blocked: dict[tuple[Fact, ...], Call | None] = {}

    def blocked(self, facts: tuple[Fact, ...], count: int, worth_compiling: bool) -> Call | None:
        if worth_compiling and facts not in self._blocked and len(self._blocked) < _MOST_VERSIONS:
            self._blocked[facts] = self._on_blocks(facts, count)
        return self._blocked.get(facts)


def _never_changes(tensor: Any) -> bool:
    return not isinstance(tensor, Handle) or isinstance(tensor.resource, HashTable)


class Function:
    """Takes an element's components, then the tensors that it captured."""

    def __init__(self, versions: Versions, captured: Element, captured_dtypes: Sequence[DType]) -> None:
        self._versions, self._captured = versions, captured
        self._captured_facts = [Fact(dtype, x.shape) for dtype, x in zip(captured_dtypes, captured)]

    def __call__(self, element: Sequence[Any]) -> Element:
        current_run().check()
        return tuple(self._versions.call(*element, *self._captured))

    def strictly(self, element: Sequence[Any]) -> Element:
        """Raises no error that could be mistaken for the end of the data."""
        try:
            return self(element)
        except OutOfRangeError as error:
            raise InternalError(f"a dataset's function ran out of range: {error}") from None

    def attempt(self, element: Sequence[Any]) -> Element | OpError:
        try:
            return self.strictly(element)
        except OpError as error:
            return error

    def dataset_for(self, item: Element | OpError) -> Dataset | OpError:
        """The result of a function that gives one dataset. An error is passed on."""
        result = item if isinstance(item, OpError) else self.attempt(item)
        if isinstance(result, OpError):
            return result
        if len(result) != 1 or not isinstance(result[0], Dataset):
            return InvalidArgumentError("the function must return one dataset")
        return result[0]

    def captured_datasets(self) -> list[Dataset]:
        return [tensor for tensor in self._captured if isinstance(tensor, Dataset)]

    def on_chunk(self, chunk: Chunk, dtypes: Sequence[DType]) -> Sequence[Any] | None:
        """The stacked results, or None if the elements must be taken one by one."""
        if any(map(is_opaque, dtypes)) or not all(map(_never_changes, self._captured)):
            return None
        facts = [Fact(dtype, column.shape[1:]) for dtype, column in zip(dtypes, chunk.columns)]
        try:
            current_run().check()
            key = (*facts, *self._captured_facts)
            call = self._versions.blocked(key, len(facts), chunk.length >= _SHORTEST_CHUNK)
            return None if call is None else call(*chunk.columns, *self._captured)
        except OpError:
            # The function is pure, so running it again finds the element at fault.
            return None

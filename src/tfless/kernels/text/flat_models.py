"""What the ops share that take their vocabulary as a FlatBuffer, in a tensor of bytes."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.native.text.prefixes import Prefixes

if TYPE_CHECKING:
    from tfless.formats.flat_buffers import FlatTable

T = TypeVar("T")


class LatestModel(Generic[T]):
    """Reads a node's model again only when it changes, which a constant never does."""

    def __init__(self, read: Callable[[FlatTable], T]) -> None:
        self._read = read
        self._latest: tuple[Array | None, bytes, T] | None = None

    def __call__(self, tensor: Array) -> T:
        latest = self._latest
        if latest is not None and latest[0] is tensor:
            return latest[2]
        data = tensor.tobytes()
        if latest is not None and latest[1] == data:
            model = latest[2]
        else:
            from tfless.formats.flat_buffers import FlatTable

            model = self._read(FlatTable(data))
        self._latest = (tensor if _is_constant(tensor) else None, data, model)
        return model


def _is_constant(tensor: object) -> bool:
    """Whether nothing can write to an array, nor to what it is a view of."""
    while isinstance(tensor, np.ndarray) and not tensor.flags.writeable:
        tensor = tensor.base
    return tensor is None or isinstance(tensor, bytes)


def read_trie(model: FlatTable, field: int) -> Prefixes:
    """A trie that has a table to itself. One that the model lacks is empty."""
    table = model.table(field)
    return Prefixes(np.empty(0, np.uint32) if table is None else table.vector(0, "<u4"))


def check_ids(ids: Array, vocabulary_size: int) -> None:
    outside = ids[(ids < 0) | (ids >= vocabulary_size)]
    if outside.size:
        raise InvalidArgumentError(
            f"the id {outside[0]} is not in a vocabulary of {vocabulary_size:,} tokens"
        )

"""What an object's functions give: NumPy arrays that also answer TensorFlow's `numpy()`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import STRING, Array, is_opaque
from tfless.ir.signatures import Ragged
from tfless.runtime.feeds import as_tensor


class Tensor(np.ndarray[Any, np.dtype[Any]]):
    """A NumPy array. It has `numpy()`, and so have its rows and elements."""

    __slots__ = ()

    def numpy(self) -> Any:
        """A plain array, which shares this one's memory. A scalar gives a NumPy scalar or `bytes`."""
        array = self.view(np.ndarray)
        return array if array.ndim else array[()]

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return item if isinstance(item, np.ndarray) else _as_element(item)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        # A reduction has no context. It gives a scalar, as it does for any other array.
        if return_scalar and context is None:
            return array.view(np.ndarray)[()]
        return array.view(Tensor)

    def __round__(self, digits: int | None = None) -> Any:
        return round(self.item(), digits)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __str__(self) -> str:
        return str(self.view(np.ndarray))


def as_result(value: Any) -> Any:
    """A run's result as a `Tensor`. A resource or variant stays as it is."""
    if isinstance(value, bytes):
        return np.array(value, STRING).view(Tensor)
    return value if is_opaque(value.dtype) else np.asarray(value).view(Tensor)


def _as_element(item: Any) -> Any:
    if isinstance(item, bytes) or (isinstance(item, np.number) and item.dtype.kind in "iufc"):
        scalar: Any = type(item)
        return _element_class(scalar)(item)
    # NumPy's bool and the small floats cannot have subclasses.
    return as_result(item) if isinstance(item, np.generic) and item.dtype.kind in "bV" else item


@cache
def _element_class(scalar: Any) -> Any:
    """A subclass of a scalar type that adds `numpy()`."""
    members = {
        "__slots__": (),
        "numpy": lambda self: scalar(self),
        "__reduce__": lambda self: (
            (scalar, (scalar(self),)) if scalar is bytes else scalar(self).__reduce__()
        ),
    }
    return scalar if hasattr(scalar, "numpy") else type(scalar.__name__, (scalar,), members)


class RaggedTensor(Ragged):
    """A `Ragged` that acts as TensorFlow's does: its length, indices and iteration go by rows."""

    __slots__ = ()

    @property
    def flat_values(self) -> Any:
        return self.values.flat_values if isinstance(self.values, RaggedTensor) else self.values

    @property
    def nested_row_splits(self) -> tuple[Any, ...]:
        inner = self.values.nested_row_splits if isinstance(self.values, RaggedTensor) else ()
        return self.row_splits, *inner

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    @property
    def dtype(self) -> Any:
        return self.flat_values.dtype

    @property
    def shape(self) -> tuple[int | None, ...]:
        return len(self), None, *self.values.shape[1:]

    def nrows(self) -> Any:
        return as_result(self.row_splits.dtype.type(len(self)))

    def row_lengths(self) -> Any:
        return np.diff(self.row_splits)

    def bounding_shape(self) -> Any:
        widths = [np.diff(splits).max(initial=0) for splits in self.nested_row_splits]
        return as_result(np.array([len(self), *widths, *self.flat_values.shape[1:]], self.row_splits.dtype))

    def to_list(self) -> list[Any]:
        items = self.values.to_list() if isinstance(self.values, RaggedTensor) else self.values.tolist()
        return [items[start:end] for start, end in pairwise(self.row_splits.tolist())]

    def numpy(self) -> Array:
        """An array of the rows. Unless they are of one length, it is an object array of arrays."""
        values, splits = self.values.numpy(), self.row_splits.tolist()
        lengths = {end - start for start, end in pairwise(splits)}
        if len(lengths) <= 1:
            return values.reshape(len(self), max(lengths, default=0), *values.shape[1:])
        rows = np.empty(len(self), object)
        for number, (start, end) in enumerate(pairwise(splits)):
            rows[number] = values[start:end]
        return rows

    def to_tensor(self, default_value: Any = None, *, shape: Sequence[int | None] | None = None) -> Tensor:
        """The rows, padded with `default_value`. A size that `shape` gives cuts or pads that axis."""
        sizes = self.bounding_shape().tolist()
        if shape is not None:
            if len(shape) != len(sizes):
                raise InvalidArgumentError(f"the shape {list(shape)} is not of rank {len(sizes)}")
            sizes = [size if wanted is None or wanted < 0 else wanted for size, wanted in zip(sizes, shape)]
        if default_value is None:
            default_value = b"" if self.dtype == STRING else 0
        dense = np.empty(sizes, self.dtype)
        dense[...] = as_tensor(default_value, self.dtype)
        values, places = self.flat_values.numpy(), self._places()
        fits = np.all([place < size for place, size in zip(places, sizes)], axis=0)
        inner = [slice(min(pair)) for pair in zip(values.shape[1:], sizes[len(places) :])]
        outer = [place[fits] for place in places]
        target: Any = (*outer, *inner)
        dense[target] = values[fits, *inner]
        return dense.view(Tensor)

    def _places(self) -> list[Array]:
        """Where the flat values stand, as an array of indices for each of the outer axes."""
        places = [np.arange(len(self))]
        for splits in map(np.asarray, self.nested_row_splits):
            lengths = np.diff(splits)
            within_row = np.arange(splits[-1]) - np.repeat(splits[:-1], lengths)
            places = [*(np.repeat(place, lengths) for place in places), within_row]
        return places

    def __len__(self) -> int:
        return len(self.row_splits) - 1

    def __iter__(self) -> Iterator[Any]:
        return (self.values[start:end] for start, end in pairwise(self.row_splits.tolist()))

    def __getitem__(self, index: Any) -> Any:
        """One row, or a slice of adjacent rows."""
        rows = range(len(self))[index]
        if isinstance(rows, int):
            return self.values[self.row_splits[rows] : self.row_splits[rows + 1]]
        if rows.step != 1:
            raise InvalidArgumentError("a slice of a ragged tensor cannot have a step")
        splits = self.row_splits[rows.start : rows.start + len(rows) + 1]
        return RaggedTensor(self.values[splits[0] : splits[-1]], splits - splits[0])

    def __reduce__(self) -> tuple[Any, ...]:
        return RaggedTensor, (self.values, self.row_splits)

    def __repr__(self) -> str:
        return f"<RaggedTensor {self.to_list()}>"

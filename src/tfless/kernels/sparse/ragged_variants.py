"""Ragged tensors packed into variants, the form in which lists and datasets carry them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, Opaque, name_of, storage_dtype
from tfless.kernels.checks import check_rank
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import splits_of
from tfless.kernels.sparse.ragged import check_splits, uniform_splits


class RaggedVariant(Opaque):
    """A whole ragged tensor as a scalar. With no splits, it is a dense tensor."""

    __slots__ = ("nested_splits", "values")

    def __init__(self, nested_splits: Sequence[Array], values: Array) -> None:
        self.nested_splits, self.values = nested_splits, values

    def zeros_like(self) -> RaggedVariant:
        return RaggedVariant(self.nested_splits, np.zeros_like(self.values))

    def add(self, other: Opaque) -> RaggedVariant:
        if not (
            isinstance(other, RaggedVariant)
            and (self.values.dtype, self.values.shape) == (other.values.dtype, other.values.shape)
            and len(self.nested_splits) == len(other.nested_splits)
            and all(map(np.array_equal, self.nested_splits, other.nested_splits))
        ):
            raise InvalidArgumentError("only ragged tensors of one dtype and shape can be added")
        return RaggedVariant(self.nested_splits, self.values + other.values)

    def rows(self) -> list[RaggedVariant]:
        if not self.nested_splits:
            return [RaggedVariant((), self.values[row, ...]) for row in range(self.values.shape[0])]
        return [self._between(*bounds) for bounds in pairwise(self.nested_splits[0].tolist())]

    def _between(self, start: int, stop: int) -> RaggedVariant:
        nested_splits = []
        for splits in self.nested_splits[1:]:
            nested_splits.append(splits[start : stop + 1] - splits[start])
            start, stop = splits[start], splits[stop]
        return RaggedVariant(nested_splits, self.values[start:stop])


def _items(encoded: Any) -> list[Any]:
    return [encoded] if isinstance(encoded, Opaque) else encoded.ravel().tolist()


@kernel("RaggedTensorToVariant")
def ragged_to_variant(nested_splits: list[Array], values: Array, *, batched_input: bool) -> Array | Opaque:
    for splits in nested_splits:
        check_rank(splits, 1, "row splits")
    # Copied, since the variant may outlive a feed.
    whole = RaggedVariant([splits.copy() for splits in nested_splits], np.array(values))
    if not batched_input:
        return whole
    check_splits(nested_splits, values)
    return np.array(whole.rows(), dtype=object)


def _check_part(part: Any, ragged_rank: int, values_dtype: DType, splits_dtype: DType) -> None:
    if not isinstance(part, RaggedVariant):
        raise InvalidArgumentError("the variant does not hold a ragged tensor")
    if len(part.nested_splits) != ragged_rank:
        raise InvalidArgumentError(f"a part has ragged rank {len(part.nested_splits)}, not {ragged_rank}")
    if part.values.dtype != values_dtype:
        raise InvalidArgumentError(
            f"the values are {name_of(part.values.dtype)}, not {name_of(values_dtype)}"
        )
    if any(splits.dtype != splits_dtype for splits in part.nested_splits):
        raise InvalidArgumentError(f"the row splits are not {name_of(splits_dtype)}")


@kernel("RaggedTensorFromVariant")
def ragged_from_variant(
    encoded: Any, *, input_ragged_rank: int, output_ragged_rank: int, Tvalues: DType, Tsplits: DType
) -> tuple[list[Array], Array]:
    if input_ragged_rank == -1:
        input_ragged_rank = max(output_ragged_rank - encoded.ndim, 0)
    if output_ragged_rank not in (0, encoded.ndim + input_ragged_rank):
        raise InvalidArgumentError("the output's ragged rank must be the parts' plus the rank of the variant")
    parts, dtype = _items(encoded), storage_dtype(Tvalues)
    for part in parts:
        _check_part(part, input_ragged_rank, dtype, Tsplits)
    if output_ragged_rank == 0 and input_ragged_rank:
        raise InvalidArgumentError("ragged parts cannot make a dense tensor")
    if not encoded.ndim:
        return list(parts[0].nested_splits), parts[0].values
    values = [part.values for part in parts]
    if output_ragged_rank == 0:
        return [], np.stack(values) if parts else np.empty(0, dtype)
    row_counts = [
        len(part.nested_splits[0]) - 1 if input_ragged_rank else part.values.shape[0] for part in parts
    ]
    nested_splits = [*uniform_splits(encoded.shape, Tsplits), splits_of(row_counts, Tsplits)]
    for level in range(input_ragged_rank):
        lengths = [np.diff(part.nested_splits[level]) for part in parts]
        nested_splits.append(splits_of(np.concatenate(lengths) if parts else [], Tsplits))
    # A part with no rows may not know the shape of a value.
    values = [tensor for tensor in values if len(tensor)] or values[:1]
    return nested_splits, np.concatenate(values) if parts else np.empty(0, dtype)


@kernel("RaggedTensorToVariantGradient")
def ragged_to_variant_gradient(encoded: Any, row_splits: Array, shape: Array, *, Tvalues: DType) -> Array:
    check_rank(shape, 1, "the shape of the values")
    sizes = shape.tolist()
    pieces = [np.empty(0, Tvalues)]
    for row, part in enumerate(_items(encoded)):
        if isinstance(part, RaggedVariant):
            pieces.append(part.values.ravel())
        else:
            # A row that nothing used has no gradient.
            pieces.append(np.zeros((row_splits[row + 1] - row_splits[row], *sizes[1:]), Tvalues).ravel())
    return np.concatenate(pieces, dtype=Tvalues, casting="no").reshape(sizes)

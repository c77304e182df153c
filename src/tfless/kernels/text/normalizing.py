"""Unicode normalization and case folding, and the way back from an offset in the result."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, Opaque
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.text.rows import row_lengths, row_numbers
from tfless.kernels.text.unicode_data import normalizer
from tfless.native.text.normalization import Normalizer

_FORMS = ("NFC", "NFD", "NFKC", "NFKD")
_CHANGE = np.dtype((np.int64, 4))
"""A start and end in the source, and then in the result."""
_NO_CHANGE = bytes(_CHANGE.itemsize)
_OFFSET_BITS = 32


class OffsetMap(Opaque):
    """How one string changed. Its changes are held as bytes, which cost far less to join than arrays do."""

    __slots__ = ("changes", "source_size")

    def __init__(self, changes: bytes, source_size: int) -> None:
        self.changes, self.source_size = changes, source_size


def _normalizer(form: str) -> Normalizer:
    if form.upper() not in _FORMS:
        raise InvalidArgumentError(
            f"the normalization form is {form!r}, but must be one of {', '.join(_FORMS)}"
        )
    return normalizer(form.upper())


@kernel("CaseFoldUTF8")
def case_fold(strings: Array) -> Array:
    return normalizer("NFKC_CF").normalize(strings)


@kernel_factory("NormalizeUTF8")
def normalize(*, normalization_form: str) -> Callable[[Array], Array]:
    return _normalizer(normalization_form).normalize


@kernel("NormalizeUTF8WithOffsetsMap")
def normalize_with_offsets_map(strings: Array, *, normalization_form: str) -> tuple[Array, Array]:
    normalized, changes, splits = _normalizer(normalization_form).normalize_with_changes(strings)
    data, bounds = changes.tobytes(), pairwise((splits * _CHANGE.itemsize).tolist())
    maps = [OffsetMap(data[start:end], len(item)) for item, (start, end) in zip(strings.flat, bounds)]
    return normalized, np.fromiter(maps, object).reshape(strings.shape)


@kernel("FindSourceOffsets")
def find_source_offsets(offset_maps: Any, offsets: Array, splits: Array) -> Array:
    """An offset inside a change leads to that change's end."""
    maps = np.asarray(offset_maps, object).ravel().tolist()
    if not all(isinstance(item, OffsetMap) for item in maps):
        raise InvalidArgumentError("the variant is not an offset map")
    lengths = row_lengths(splits, offsets.size)
    lengths = lengths[lengths > 0]  # TensorFlow gives no map to a row without offsets
    if len(lengths) != len(maps):
        raise InvalidArgumentError(
            f"there are {len(maps)} offset maps for {len(lengths)} rows that have offsets"
        )
    if not maps:
        return np.empty(0, np.int64)
    # An empty change starts each string's, so that every offset has one at or before it.
    changes = np.frombuffer(b"".join([_NO_CHANGE + item.changes for item in maps]), _CHANGE)
    source_starts, source_ends, starts, ends = changes.T
    change_rows = row_numbers(np.array([len(item.changes) for item in maps]) // _CHANGE.itemsize + 1)
    rows, offsets = row_numbers(lengths), np.maximum(offsets.ravel().astype(np.int32), 0)
    keys = (change_rows << _OFFSET_BITS) + starts
    latest = keys.searchsorted((rows << _OFFSET_BITS) + offsets, "right") - 1
    past_change = source_ends[latest] + np.maximum(offsets - ends[latest], 0)
    sources = np.where(offsets == starts[latest], source_starts[latest], past_change)
    return np.minimum(sources, np.array([item.source_size for item in maps])[rows])

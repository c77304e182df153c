"""Splitting strings into tokens, and joining them again."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tfless.errors import InvalidArgumentError, OutOfRangeError
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.strings.elementwise import scalar_string
from tfless.native.text import strings as native_strings


def _vector(strings: Array) -> Array:
    if strings.ndim != 1:
        raise InvalidArgumentError("the strings to split must be a vector")
    return strings


@kernel("StringSplit")
def string_split(strings: Array, delimiters: Array, *, skip_empty: bool) -> tuple[Array, Array, Array]:
    return native_strings.split_at_any(_vector(strings), scalar_string(delimiters, "delimiter"), skip_empty)


@kernel("StringSplitV2")
def string_split_v2(strings: Array, separator: Array, *, maxsplit: int) -> tuple[Array, Array, Array]:
    return native_strings.split(_vector(strings), scalar_string(separator, "sep"), maxsplit)


@kernel_factory("StringNGrams")
def string_ngrams(
    *,
    separator: str,
    ngram_widths: list[int],
    left_pad: str,
    right_pad: str,
    pad_width: int,
    preserve_short_sequences: bool,
) -> Callable[[Array, Array], tuple[Array, Array]]:
    if abs(pad_width) >= 2**31:
        raise InvalidArgumentError("pad_width must fit an int32")
    glue, left, right = map(attr_bytes, (separator, left_pad, right_pad))
    make = native_strings.NGrams(ngram_widths, glue, left, right, pad_width, preserve_short_sequences)

    def run(tokens: Array, splits: Array) -> tuple[Array, Array]:
        if tokens.ndim != 1 or splits.ndim != 1:
            raise InvalidArgumentError("data and data_splits must be vectors")
        if not tokens.size and not splits.any():
            return tokens, splits
        ngrams, ngram_splits = make(tokens, splits)
        return ngrams, ngram_splits.astype(splits.dtype, copy=False)

    return run


def _join_trailing(strings: Array, kept: int, separator: bytes) -> Array:
    """Join along all axes after the first `kept`."""
    splits = np.arange(math.prod(strings.shape[:kept]) + 1) * math.prod(strings.shape[kept:])
    return native_strings.join_rows(strings, splits, separator).reshape(strings.shape[:kept])


@kernel("StringJoin")
def string_join(parts: list[Array], *, separator: str) -> Array:
    return native_strings.join_each(parts, attr_bytes(separator))


@kernel("ReduceJoin")
def reduce_join(strings: Array, indices: Array, *, keep_dims: bool, separator: str) -> Array:
    axes = indices.reshape(-1).tolist()
    if any(not -strings.ndim <= axis < strings.ndim for axis in axes):
        raise OutOfRangeError(f"the axes {axes} are out of range")
    axes = [axis % strings.ndim for axis in axes]
    kept = [axis for axis in range(strings.ndim) if axis not in axes]
    # The axis that is named first varies fastest.
    joined = _join_trailing(strings.transpose(kept + axes[::-1]), len(kept), attr_bytes(separator))
    return np.expand_dims(joined, axes) if keep_dims else joined


@kernel("UnsortedSegmentJoin")
def unsorted_segment_join(strings: Array, ids: Array, num_segments: Array, *, separator: str) -> Array:
    if num_segments.ndim or (count := int(num_segments)) < 0:
        raise InvalidArgumentError("num_segments must be a scalar, and not negative")
    if not ids.ndim or strings.shape[: ids.ndim] != ids.shape:
        raise InvalidArgumentError("the shape of segment_ids must begin that of the inputs")
    if ids.size and not 0 <= ids.min() <= ids.max() < count:
        raise InvalidArgumentError(f"segment ids must be in [0, {count})")
    inner = strings.shape[ids.ndim :]
    width = math.prod(inner)
    targets = (ids.reshape(-1, 1).astype(np.int64) * width + np.arange(width)).reshape(-1)
    order = targets.argsort(kind="stable")
    targets, parts = targets[order], strings.reshape(-1)[order]
    # No separator follows a result that is still empty, so a segment's leading empty strings vanish.
    filled = native_strings.lengths(parts, False) > 0
    latest_filled = np.maximum.accumulate(np.where(filled, targets, -1))
    used = latest_filled == targets
    splits = targets[used].searchsorted(np.arange(count * width + 1))
    return native_strings.join_rows(parts[used], splits, attr_bytes(separator)).reshape(count, *inner)

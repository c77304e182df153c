"""N-grams of ragged rows, and trimming rows to a length that they share."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from tfless.errors import InternalError
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels import checks
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.sparse.entries import splits_of
from tfless.kernels.text.rows import row_lengths
from tfless.native.text.strings import NGrams


@kernel_factory("TFText>NgramsStringJoin")
def join_ngrams(
    *, width: int, axis: int, string_separator: str
) -> Callable[[Array, list[Array]], tuple[Array, list[Array]]]:
    if axis != -1:
        raise InternalError(f"n-grams run along the axis -1, not {axis}")
    ngrams = NGrams([width], attr_bytes(string_separator), b"", b"", 0, False)

    def run(tokens: Array, nested_splits: list[Array]) -> tuple[Array, list[Array]]:
        if nested_splits:
            joined, splits = ngrams(tokens, nested_splits[-1])
            return joined, [*nested_splits[:-1], splits]
        checks.check_min_rank(tokens, 1, "the tokens")
        *batch, length = tokens.shape
        joined, _ = ngrams(tokens, np.arange(math.prod(batch) + 1) * length)
        return joined.reshape(*batch, max(length - width + 1, 0)), []

    return run


def _round_robin(budget: Array, segments: list[Array], splits: list[Array]) -> tuple[Array, Array]:
    """Deal each row's budget to its segments in turn. Gives each segment's lengths before and after."""
    most = max(checks.single(budget, "max_sequence_length"), 0)
    checks.require(len({x.shape for x in splits}) == 1, "the segments must have the same number of rows")
    lengths = np.array(
        [row_lengths(bounds, values.size) for values, bounds in zip(segments, splits)], np.int64
    )
    # The whole rounds that the budget pays for, once the shorter segments have had all that they can take.
    ascending = np.sort(lengths, axis=0)
    left = most - (ascending.cumsum(axis=0) - ascending)
    rounds = (left // np.arange(len(segments), 0, -1)[:, None]).max(axis=0)
    kept = np.minimum(lengths, rounds)
    wants_more = lengths > kept
    return lengths, kept + (wants_more & (wants_more.cumsum(axis=0) <= most - kept.sum(axis=0)))


def _mask(lengths: Array, kept: Array, splits: Array) -> Array:
    return np.arange(splits[-1]) < (splits[:-1] + kept).repeat(lengths)


@kernel("TFText>RoundRobinGenerateMasks")
def round_robin_masks(budget: Array, segments: list[Array], splits: list[Array]) -> list[Array]:
    return list(map(_mask, *_round_robin(budget, segments, splits), splits))


@kernel("TFText>RoundRobinTrim")
def round_robin_trim(
    budget: Array, segments: list[Array], splits: list[Array]
) -> tuple[list[Array], list[Array]]:
    lengths, kept = _round_robin(budget, segments, splits)
    trimmed = [values.ravel()[mask] for values, mask in zip(segments, map(_mask, lengths, kept, splits))]
    return trimmed, [splits_of(row, splits[0].dtype) for row in kept]

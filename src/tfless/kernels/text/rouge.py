"""ROUGE-L, which scores two sequences by the longest subsequence that they share."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.kernels.text.rows import to_lists

_TINY = 1e-12


def _longest_common_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """Hyyrö's bit-parallel method: a row of the usual table is an integer, with a 0 at each rise."""
    places: dict[Hashable, int] = {}
    for place, item in enumerate(first):
        places[item] = places.get(item, 0) | 1 << place
    row = ones = (1 << len(first)) - 1
    for item in second:
        matches = row & places.get(item, 0)
        row = ((row + matches) | (row - matches)) & ones
    return len(first) - row.bit_count()


@kernel("RougeL")
def rouge_l(
    hypotheses: Array, hypothesis_splits: Array, references: Array, reference_splits: Array, alpha: Array
) -> tuple[Array, ...]:
    weight = checks.scalar(alpha, "alpha")
    checks.require(weight <= 1, "alpha must be at most 1")
    checks.check_rank(hypotheses, 1, "the hypotheses")
    checks.check_rank(references, 1, "the references")
    checks.check_same_shape(hypothesis_splits, reference_splits, "the two row splits")
    rows = to_lists(hypotheses, hypothesis_splits), to_lists(references, reference_splits)
    common = np.array(list(map(_longest_common_length, *rows)), np.float64)
    precision = common / (np.diff(hypothesis_splits) + _TINY)
    recall = common / (np.diff(reference_splits) + _TINY)
    if weight < 0:  # Tensor2Tensor's formula
        beta_squared = np.square(precision / (recall + _TINY))
        numerator, denominator = (1 + beta_squared) * recall * precision, recall + beta_squared * precision
    else:
        numerator, denominator = recall * precision, weight * recall + (1 - weight) * precision
    f_measure = np.divide(numerator, denominator, out=np.zeros_like(common), where=denominator > 0)
    return tuple(x.astype(np.float32) for x in (f_measure, precision, recall))

"""ApproxTopK. As in TensorFlow on a CPU, its results are exact."""

from __future__ import annotations

import math

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.array.searching import top_k_v1
from tfless.kernels.checks import axis_index, require
from tfless.kernels.registry import kernel


def result_length(
    length: int, rank: int, k: int, recall_target: float, size_override: int, aggregate: bool
) -> int:
    """Unless they are aggregated to `k`, there are as many results as a TPU would need for the recall."""
    require(0 < recall_target <= 1, "recall_target must be in (0, 1]")
    require(k <= length, f"k is {k}, but the axis has only {length} values")
    tile = 1024 if rank == 1 else 128
    if aggregate or length <= tile:
        return k if aggregate else length
    require(not 0 <= size_override < length, "reduction_input_size_override is less than the axis")
    if k == 1 or recall_target == 1:
        return tile if k == 1 else length
    windows = min(max(int((1 - k) / math.log(recall_target)), tile), length)
    halvings = (max(size_override, length) // windows).bit_length() - 1
    if not halvings:
        return length
    halvings = min(halvings, (length // tile - 1).bit_length())
    return math.ceil(math.ceil(length / tile) / 2**halvings) * tile


@kernel("ApproxTopK")
def approximate_top_k(
    x: Array,
    *,
    k: int,
    reduction_dimension: int,
    recall_target: float,
    is_max_k: bool,
    reduction_input_size_override: int,
    aggregate_to_topk: bool,
) -> tuple[Array, Array]:
    axis = axis_index(reduction_dimension, x.ndim, "reduction_dimension")
    length = x.shape[axis]
    count = result_length(length, x.ndim, k, recall_target, reduction_input_size_override, aggregate_to_topk)
    rows = np.ascontiguousarray(x.swapaxes(axis, -1))
    values, indices = top_k_v1(rows if is_max_k else -rows, k=count)
    return (values if is_max_k else -values).swapaxes(axis, -1), indices.swapaxes(axis, -1)

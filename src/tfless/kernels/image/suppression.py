"""Non-max suppression: choosing the best of boxes that overlap."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import INT32, Array
from tfless.kernels.checks import check_rank, non_negative, require, scalar
from tfless.kernels.math.precision import widened
from tfless.kernels.registry import kernel
from tfless.native.numeric.suppression import suppress, suppress_by_class, suppress_softly


def _candidates(scores: Array, least_score: float) -> Array:
    """The indices of the scores above `least_score`, best first, and earliest first among equals."""
    (indices,) = (scores > least_score).nonzero()
    return indices[np.argsort(-scores[indices], kind="stable")]


def _limit(max_output_size: Array) -> int:
    return non_negative(max_output_size, "max_output_size")


def _threshold(threshold: Array, scores: Array, name: str) -> float:
    """As rounded to the dtype of the scores."""
    return float(scalar(threshold.astype(scores.dtype), name))


def _select(
    boxes: Array, scores: Array, limit: int, iou_threshold: Array, least_score: float, sigma: float = 0
) -> tuple[Array, Array]:
    overlap = _threshold(iou_threshold, scores, "iou_threshold")
    require(0 <= overlap <= 1, "iou_threshold must be in [0, 1]")
    require(scores.ndim == 1 and boxes.shape == (scores.size, 4), "each score needs a box of 4 coordinates")
    if sigma > 0:
        chosen, lowered = suppress_softly(widened(boxes), widened(scores), limit, least_score, sigma)
        return np.array(chosen, INT32), np.array(lowered, scores.dtype)
    indices = suppress(widened(boxes), widened(scores), limit, overlap, least_score)
    return indices, scores[indices]


@kernel("NonMaxSuppression")
def non_max_suppression(
    boxes: Array, scores: Array, max_output_size: Array, *, iou_threshold: float
) -> Array:
    return non_max_suppression_v2(boxes, scores, max_output_size, np.array(iou_threshold))


@kernel("NonMaxSuppressionV2")
def non_max_suppression_v2(
    boxes: Array, scores: Array, max_output_size: Array, iou_threshold: Array
) -> Array:
    return _select(boxes, scores, _limit(max_output_size), iou_threshold, np.finfo(scores.dtype).min)[0]


@kernel("NonMaxSuppressionV3")
def non_max_suppression_v3(
    boxes: Array, scores: Array, max_output_size: Array, iou_threshold: Array, score_threshold: Array
) -> Array:
    least_score = _threshold(score_threshold, scores, "score_threshold")
    return _select(boxes, scores, _limit(max_output_size), iou_threshold, least_score)[0]


def _padded(values: Array, size: int) -> Array:
    result = np.zeros(size, values.dtype)
    result[: values.size] = values
    return result


@kernel("NonMaxSuppressionV4")
def non_max_suppression_v4(*inputs: Array, pad_to_max_output_size: bool) -> tuple[Array, np.int32]:
    indices = non_max_suppression_v3(*inputs)
    return _padded(indices, int(inputs[2])) if pad_to_max_output_size else indices, np.int32(indices.size)


@kernel("NonMaxSuppressionV5")
def non_max_suppression_v5(
    boxes: Array,
    scores: Array,
    max_output_size: Array,
    iou_threshold: Array,
    score_threshold: Array,
    soft_nms_sigma: Array,
    *,
    pad_to_max_output_size: bool,
) -> tuple[Array, Array, np.int32]:
    limit, sigma = _limit(max_output_size), scalar(soft_nms_sigma, "soft_nms_sigma")
    require(sigma >= 0, "soft_nms_sigma cannot be negative")
    least_score = scalar(score_threshold, "score_threshold")
    indices, kept_scores = _select(boxes, scores, limit, iou_threshold, least_score, sigma)
    size = limit if pad_to_max_output_size else indices.size
    return _padded(indices, size), _padded(kept_scores, size), np.int32(indices.size)


@kernel("NonMaxSuppressionWithOverlaps")
def non_max_suppression_with_overlaps(
    overlaps: Array, scores: Array, max_output_size: Array, overlap_threshold: Array, score_threshold: Array
) -> Array:
    require(scores.ndim == 1 and overlaps.shape == scores.shape * 2, "overlaps must be [scores, scores]")
    limit, threshold = _limit(max_output_size), scalar(overlap_threshold, "overlap_threshold")
    waiting = _candidates(scores, scalar(score_threshold, "score_threshold"))
    chosen: list[int] = []
    while waiting.size and len(chosen) < limit:
        best, waiting = waiting[0], waiting[1:]
        chosen.append(best)
        waiting = waiting[overlaps[waiting, best] <= threshold]
    return np.array(chosen, INT32)


@kernel("CombinedNonMaxSuppression")
def combined_non_max_suppression(
    boxes: Array,
    scores: Array,
    max_output_size_per_class: Array,
    max_total_size: Array,
    iou_threshold: Array,
    score_threshold: Array,
    *,
    pad_per_class: bool,
    clip_boxes: bool,
) -> tuple[Array, Array, Array, Array]:
    check_rank(scores, 3, "scores")
    check_rank(boxes, 4, "boxes")
    each, size = (
        scalar(max_output_size_per_class, "max_output_size_per_class"),
        scalar(max_total_size, "max_total_size"),
    )
    require(each > 0 and size > 0, "both maximum sizes must be positive")
    overlap, least_score = scalar(iou_threshold, "iou_threshold"), scalar(score_threshold, "score_threshold")
    require(0 <= overlap <= 1, "iou_threshold must be in [0, 1]")
    if pad_per_class:
        size = min(size, each * scores.shape[2])
    return suppress_by_class(boxes, scores, each, size, overlap, least_score, clip_boxes)

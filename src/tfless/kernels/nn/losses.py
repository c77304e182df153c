"""Softmax, the losses, and what they are built from."""

from __future__ import annotations

import math

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, INT32, Array, DType
from tfless.kernels.checks import check_min_rank, check_rank, require
from tfless.kernels.math.precision import widened
from tfless.kernels.math.sums import add_up
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel
from tfless.native.numeric.greedy import pool_violators


def _shifted(logits: Array) -> Array:
    """A new array whose rows each have a maximum of zero."""
    if logits.ndim == 0:
        raise InvalidArgumentError("logits need rank 1 or more")
    x = widened(logits)
    return x - np.maximum.reduce(x, -1, keepdims=True, initial=-np.inf)


@kernel("Softmax")
def softmax(logits: Array) -> Array:
    x = _shifted(logits)
    np.exp(x, out=x)
    x /= add_up(x, (-1,), keepdims=True)
    return narrow(x, logits.dtype)


@kernel("LogSoftmax")
def log_softmax(logits: Array) -> Array:
    x = _shifted(logits)
    x -= np.log(add_up(np.exp(x), (-1,), keepdims=True))
    return narrow(x, logits.dtype)


@kernel("SoftmaxCrossEntropyWithLogits")
def softmax_cross_entropy(features: Array, labels: Array) -> tuple[Array, Array]:
    if features.shape != labels.shape:
        features, labels = np.broadcast_arrays(features, labels)
    if features.ndim != 2:
        raise InvalidArgumentError("logits and labels must broadcast to a matrix")
    x, targets = _shifted(features), widened(labels)
    powers = np.exp(x)
    totals = add_up(powers, (1,), keepdims=True)
    loss = add_up(targets * (np.log(totals) - x), (1,))
    return narrow(loss, features.dtype), narrow(powers / totals - targets, features.dtype)


@kernel("SparseSoftmaxCrossEntropyWithLogits")
def sparse_softmax_cross_entropy(features: Array, labels: Array) -> tuple[Array, Array]:
    if features.ndim != 2 or labels.shape != features.shape[:1] or features.shape[1] == 0:
        raise InvalidArgumentError("logits must be a matrix with some classes, and one label for each row")
    if labels.size and not 0 <= labels.min() <= labels.max() < features.shape[1]:
        raise InvalidArgumentError(f"a label is outside [0, {features.shape[1]})")
    x, chosen = _shifted(features), (np.arange(labels.size), labels)
    backprop = np.exp(x)
    totals = add_up(backprop, (1,))
    backprop /= totals[:, None]
    backprop[chosen] -= 1
    return narrow(np.log(totals) - x[chosen], features.dtype), narrow(backprop, features.dtype)


@kernel("L2Loss")
def l2_loss(t: Array) -> Array:
    return narrow(np.square(widened(t)).sum() * 0.5, t.dtype)


@kernel("ComputeAccidentalHits")
def compute_accidental_hits(
    true_classes: Array, candidates: Array, *, num_true: int
) -> tuple[Array, Array, Array]:
    require(true_classes.shape[1:] == (num_true,), "true_classes must be [batch, num_true]")
    check_rank(candidates, 1, "sampled_candidates")
    rows, columns = np.isin(true_classes, candidates).nonzero()
    order = candidates.argsort(kind="stable")
    last_places = order[candidates[order].searchsorted(true_classes[rows, columns], "right") - 1]
    return rows.astype(INT32), last_places, np.full(rows.size, np.finfo(FLOAT32).min)


@kernel("IsotonicRegression")
def isotonic_regression(x: Array, *, output_dtype: DType) -> tuple[Array, Array]:
    check_min_rank(x, 1, "input")
    fitted, segments = pool_violators(x.astype(np.float64).reshape(math.prod(x.shape[:-1]), x.shape[-1]))
    return fitted.astype(output_dtype).reshape(x.shape), segments.reshape(x.shape)

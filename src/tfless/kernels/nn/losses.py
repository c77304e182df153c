"""Softmax, and the losses."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.nn.precision import narrow, widen
from tfless.kernels.registry import kernel


def _shifted(logits: Array) -> Array:
    """A new array whose rows each have a maximum of zero."""
    if logits.ndim == 0:
        raise InvalidArgumentError("logits need rank 1 or more")
    x = widen(logits)
    return x - np.maximum.reduce(x, -1, keepdims=True, initial=-np.inf)


@kernel("Softmax")
def softmax(logits: Array) -> Array:
    x = _shifted(logits)
    np.exp(x, out=x)
    x /= np.add.reduce(x, -1, keepdims=True)
    return narrow(x, logits.dtype)


@kernel("LogSoftmax")
def log_softmax(logits: Array) -> Array:
    x = _shifted(logits)
    x -= np.log(np.add.reduce(np.exp(x), -1, keepdims=True))
    return narrow(x, logits.dtype)


@kernel("SoftmaxCrossEntropyWithLogits")
def softmax_cross_entropy(features: Array, labels: Array) -> tuple[Array, Array]:
    if features.shape != labels.shape:
        features, labels = np.broadcast_arrays(features, labels)
    if features.ndim != 2:
        raise InvalidArgumentError("logits and labels must broadcast to a matrix")
    x, targets = _shifted(features), widen(labels)
    powers = np.exp(x)
    totals = powers.sum(1, keepdims=True)
    loss = (targets * (np.log(totals) - x)).sum(1)
    return narrow(loss, features.dtype), narrow(powers / totals - targets, features.dtype)


@kernel("SparseSoftmaxCrossEntropyWithLogits")
def sparse_softmax_cross_entropy(features: Array, labels: Array) -> tuple[Array, Array]:
    if features.ndim != 2 or labels.shape != features.shape[:1] or features.shape[1] == 0:
        raise InvalidArgumentError("logits must be a matrix with some classes, and one label for each row")
    if labels.size and not 0 <= labels.min() <= labels.max() < features.shape[1]:
        raise InvalidArgumentError(f"a label is outside [0, {features.shape[1]})")
    x, chosen = _shifted(features), (np.arange(labels.size), labels)
    backprop = np.exp(x)
    totals = backprop.sum(1)
    backprop /= totals[:, None]
    backprop[chosen] -= 1
    return narrow(np.log(totals) - x[chosen], features.dtype), narrow(backprop, features.dtype)


@kernel("L2Loss")
def l2_loss(t: Array) -> Array:
    return narrow(np.square(widen(t)).sum() * 0.5, t.dtype)

"""How the leaves that a row reaches become its prediction."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tfless.formats.columns import Repeated
from tfless.formats.forests import Bagging, Boosting, Loss, StoredForest, Task
from tfless.ir.dtypes import FLOAT32, INT32, Array

_LARGEST_POISSON_LOGIT = 19


class Predictor(NamedTuple):
    """A row's sums start at `initial`. Each leaf adds its values to them, from its column on."""

    initial: Array
    leaf_values: Array
    leaf_columns: Array
    finish: Callable[[Array], Array]
    """From the sums to the predictions."""


def predictor_of(stored: StoredForest, tree_of_leaf: Array) -> Predictor:
    if isinstance(stored.ensemble, Boosting):
        return _boosted(stored, stored.ensemble, tree_of_leaf)
    return _bagged(stored, stored.ensemble)


def _bagged(stored: StoredForest, bagging: Bagging) -> Predictor:
    leaves, classes = stored.leaves, stored.class_count
    columns = np.zeros(len(leaves), INT32)
    if stored.task in (Task.CATEGORICAL_UPLIFT, Task.NUMERICAL_UPLIFT):
        values = _as_rows(leaves.treatment_effects(), 1)
    elif stored.task != Task.CLASSIFICATION:
        values = leaves.values()[:, None]
    elif bagging.winner_takes_all:
        values, columns = np.ones((len(leaves), 1)), (leaves.top_classes() - 1).astype(INT32)
    else:
        weights, totals = leaves.class_weights()
        values = _as_rows(weights, classes + 1)[:, 1:] / totals[:, None]
    shares = (values / stored.tree_count).astype(FLOAT32)
    if stored.task == Task.CLASSIFICATION:
        return Predictor(np.zeros(classes, FLOAT32), shares, columns, _at_most_one)
    return Predictor(np.zeros(1, FLOAT32), shares, columns, _unchanged)


def _as_rows(repeated: Repeated, width: int) -> Array:
    if (repeated.counts != width).any():
        raise ValueError(f"a leaf does not have {width} values")
    return repeated.values.reshape(-1, width)


def _boosted(stored: StoredForest, boosting: Boosting, tree_of_leaf: Array) -> Predictor:
    width = boosting.trees_per_iteration
    if width < 1 or len(boosting.initial) != width or stored.tree_count % width:
        raise ValueError("the trees do not divide among the outputs")
    finish = _unchanged if boosting.gives_logits else _ACTIVATIONS.get(boosting.loss, _unchanged)
    columns = (tree_of_leaf % width).astype(INT32)
    return Predictor(boosting.initial, stored.leaves.values()[:, None], columns, finish)


def _unchanged(sums: Array) -> Array:
    return sums


def _at_most_one(sums: Array) -> Array:
    return np.minimum(sums, 1, out=sums)


def _two_classes(logits: Array) -> Array:
    positive = 1 / (1 + np.exp(-logits))
    return np.concatenate([1 - positive, positive], axis=1)


def _softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _rate(logits: Array) -> Array:
    return np.exp(logits.clip(-_LARGEST_POISSON_LOGIT, _LARGEST_POISSON_LOGIT))


_ACTIVATIONS: dict[Loss, Callable[[Array], Array]] = {
    Loss.BINOMIAL_LOG_LIKELIHOOD: _two_classes,
    Loss.BINARY_FOCAL_LOSS: _two_classes,
    Loss.MULTINOMIAL_LOG_LIKELIHOOD: _softmax,
    Loss.POISSON: _rate,
}

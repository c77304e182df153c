"""The loss of a connectionist temporal classifier (Graves et al., 2006). The last class is the blank.

A path runs through *states*: the labels, with a blank before, between and after them.
"""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import FLOAT64, Array
from tfless.kernels.checks import check_indices, check_rank, require, vector
from tfless.kernels.nn.losses import log_softmax
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import check_order


def _label_rows(indices: Array, values: Array, batch: int) -> list[Array]:
    require(values.ndim == 1 and indices.shape == (len(values), 2), "each label needs a pair of indices")
    require((indices >= 0).all(), "the labels have a negative index")
    check_indices(indices[:, 0], batch, "the labels' first index")
    check_order(indices)
    return np.split(values, indices[:, 0].searchsorted(np.arange(1, batch)))


def _targets(labels: Array, blank: int, collapse_repeated: bool) -> Array:
    """Labels from the blank's number up are padding."""
    require(labels.size, "a sequence has no labels")
    if collapse_repeated:
        labels = labels[np.append(True, labels[1:] != labels[:-1])]
    is_real = labels < blank
    require((is_real[:-1] >= is_real[1:]).all(), f"a label follows one that is not below {blank}, the blank")
    require((labels >= 0).all(), "a label is negative")
    return labels[is_real]


def _arrivals(scores: Array, states: Array, blank: int, merge_repeated: bool) -> Array:
    """[time, batch, state]: the log probability of reaching each state, before its own score is counted."""
    is_blank = states == blank
    may_skip = ~is_blank[:, 2:]
    if merge_repeated:
        may_skip &= states[:, 2:] != states[:, :-2]
    stay, skip = np.where(is_blank | merge_repeated, 0, -np.inf), np.where(may_skip, 0, -np.inf)
    arrivals = np.full(scores.shape, -np.inf)
    arrivals[0, :, :2] = 0
    for time in range(1, len(scores)):
        before, now = arrivals[time - 1] + scores[time - 1], arrivals[time]
        np.add(before, stay, out=now)
        np.logaddexp(now[:, 1:], before[:, :-1], out=now[:, 1:])
        np.logaddexp(now[:, 2:], before[:, :-2] + skip, out=now[:, 2:])
    return arrivals


def _reversal(lengths: Array, size: int) -> Array:
    """[batch, size]: the indices that reverse the first `lengths` of each row, and leave its padding."""
    places = np.arange(size)
    return np.where(places < lengths[:, None], lengths[:, None] - 1 - places, places)


def _likelihoods(
    log_probabilities: Array, lengths: Array, targets: list[Array], merge_repeated: bool
) -> tuple[Array, Array]:
    """The log likelihood of each target, and the share of its paths that give each class at each time."""
    steps, batch, classes = log_probabilities.shape
    blank, rows = classes - 1, np.arange(batch)[:, None]
    counts = np.array([2 * len(target) + 1 for target in targets])
    states = np.full((batch, counts.max()), blank)
    for row, target in zip(states, targets):
        row[1 : 2 * len(target) : 2] = target
    is_used = (np.arange(steps)[:, None] < lengths)[..., None] & (np.arange(counts.max()) < counts[:, None])
    scores = np.where(is_used, log_probabilities[:, rows, states], -np.inf)

    # The way from a state to the end is the way to it in the problem reversed.
    state_order = _reversal(counts, states.shape[1])
    reverse = _reversal(lengths, steps).T[..., None], rows, state_order
    forward = _arrivals(scores, states, blank, merge_repeated)
    backward = _arrivals(scores[reverse], states[rows, state_order], blank, merge_repeated)[reverse]
    through = forward + scores + backward
    totals = np.logaddexp.reduce(through[0], axis=1)
    shares = np.zeros(log_probabilities.shape)
    weights = np.exp(through - np.where(totals == -np.inf, 0, totals)[:, None])
    times = np.arange(len(shares))[:, None, None]
    np.add.at(shares, (times, rows, states), weights)
    return totals, shares


@kernel("CTCLoss")
def ctc_loss(
    inputs: Array,
    label_indices: Array,
    label_values: Array,
    sequence_length: Array,
    *,
    preprocess_collapse_repeated: bool,
    ctc_merge_repeated: bool,
    ignore_longer_outputs_than_inputs: bool,
) -> tuple[Array, Array]:
    check_rank(inputs, 3, "inputs")
    require(inputs.size, "inputs cannot be empty")
    steps, batch, classes = inputs.shape
    require(len(vector(sequence_length, "sequence_length")) == batch, "each sequence needs a length")
    require(0 <= sequence_length.min() <= sequence_length.max() <= steps, f"a length is not in [0, {steps}]")
    labels = _label_rows(label_indices, label_values, batch)
    targets = [_targets(row, classes - 1, preprocess_collapse_repeated) for row in labels]
    is_short = np.array(list(map(len, labels))) > sequence_length
    require(ignore_longer_outputs_than_inputs or not is_short.any(), "a sequence is shorter than its labels")
    lengths = np.where(is_short, 0, sequence_length)

    log_probabilities = log_softmax(inputs.astype(FLOAT64))
    totals, shares = _likelihoods(log_probabilities, lengths, targets, ctc_merge_repeated)
    is_read = (np.arange(steps)[:, None] < lengths)[..., None]
    gradient = np.where(is_read, np.exp(log_probabilities) - shares, 0)
    return np.where(lengths > 0, -totals, 0).astype(inputs.dtype), gradient.astype(inputs.dtype)

"""The best sequence of states under weights and bans on their transitions, found greedily or by Viterbi."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import splits_of

_NO_STATE = -1
_LOWEST = np.finfo(np.float32).min
_OUTSIDE = -1
"""The last row and column of the transitions, which are those from the start and to the end."""


class _Transitions(NamedTuple):
    allowed: Array
    weights: Array
    combine: np.ufunc
    """Addition for logarithms, and otherwise multiplication."""


def _with_outside(matrix: Array, states: int, has_outside: bool, neutral: np.generic, name: str) -> Array:
    """A matrix with a row and column for the start and end. What is not given changes no score."""
    whole = np.full((states + 1, states + 1), neutral)
    if matrix.size:
        size = states + has_outside
        checks.require(matrix.shape == (size, size), f"{name} must have the shape [{size}, {size}]")
        whole[:size, :size] = matrix
    return whole


def _best(scores: Array, allowed: Array) -> tuple[Array, Array]:
    """Along the last axis, the last of the best allowed places and its score. NaN and -inf are never best."""
    scores = np.where(allowed & (scores >= _LOWEST), scores, -np.inf)
    highest = scores.max(axis=-1)
    places = scores.shape[-1] - 1 - scores[..., ::-1].argmax(axis=-1)
    return np.where(highest >= _LOWEST, places, _NO_STATE), np.maximum(highest, _LOWEST)


def _greedy(scores: Array, lengths: Array, transitions: _Transitions) -> Array:
    allowed, weights, combine = transitions
    states = np.empty(scores.shape[:2], np.int32)
    previous, is_alive = np.full(len(scores), _OUTSIDE), np.ones((len(scores), 1), bool)
    for step in range(scores.shape[1]):
        is_last = (lengths == step + 1)[:, None]
        totals = combine(scores[:, step], weights[previous, :-1])
        totals = np.where(is_last, combine(totals, weights[:-1, _OUTSIDE]), totals)
        previous, _ = _best(totals, is_alive & allowed[previous, :-1] & (allowed[:-1, _OUTSIDE] | ~is_last))
        states[:, step], is_alive = previous, (previous != _NO_STATE)[:, None]
    return states


def _rescaled(totals: Array, combine: np.ufunc) -> Array:
    """Keeps products from vanishing. TensorFlow holds totals as doubles, and each step's as floats."""
    totals = totals.astype(np.float64)
    if combine is np.add:
        return totals
    # TensorFlow's maximum passes over a NaN, unless that comes first.
    highest = np.maximum(totals[:, :1], np.fmax.reduce(totals, axis=1, keepdims=True))
    return totals / np.where(highest > 0, highest, 1)


def _viterbi(scores: Array, lengths: Array, transitions: _Transitions) -> Array:
    allowed, weights, combine = transitions
    batch, steps, _ = scores.shape
    sources = np.empty(scores.shape, np.int32)
    is_reached = np.broadcast_to(allowed[_OUTSIDE, :-1], scores[:, 0].shape)
    totals = _rescaled(np.where(is_reached, combine(scores[:, 0], weights[_OUTSIDE, :-1]), _LOWEST), combine)
    for step in range(1, steps):
        # The axes are the row, the state and the state before it.
        paths = combine(scores[:, step, :, None], totals[:, None, :]).astype(np.float32)
        sources[:, step], best = _best(
            combine(paths, weights[:-1, :-1].T), is_reached[:, None] & allowed[:-1, :-1].T
        )
        goes_on = (step < lengths)[:, None]
        totals = np.where(goes_on, _rescaled(best, combine), totals)
        is_reached = np.where(goes_on, sources[:, step] != _NO_STATE, is_reached)
    finals = combine(totals.astype(np.float32), weights[:-1, _OUTSIDE])
    state, _ = _best(finals, is_reached & allowed[:-1, _OUTSIDE])
    states = np.empty((batch, steps), np.int32)
    for step in range(steps - 1, 0, -1):
        states[:, step] = state
        state = np.where(
            (step < lengths) & (state != _NO_STATE), sources[np.arange(batch), step, state], state
        )
    states[:, 0] = state
    return states


@kernel("ConstrainedSequence")
def constrained_sequence(
    scores: Array,
    lengths: Array,
    allowed: Array,
    weights: Array,
    *,
    use_viterbi: bool,
    use_log_space: bool,
    use_start_and_end_states: bool,
    Tsplits: DType,
) -> tuple[Array, Array]:
    checks.require(scores.ndim in (2, 3), "the scores must have rank 2 or 3")
    scores, lengths = scores if scores.ndim == 3 else scores[None], lengths.ravel()
    batch, steps, count = scores.shape
    checks.require(len(lengths) == batch, f"there are {len(lengths)} lengths for {batch} sequences")
    checks.check_indices(lengths, steps + 1, "the tensor of lengths")
    combine: np.ufunc = np.add if use_log_space else np.multiply
    transitions = _Transitions(
        _with_outside(allowed, count, use_start_and_end_states, np.True_, "allowed_transitions"),
        _with_outside(
            weights, count, use_start_and_end_states, np.float32(combine.identity), "transition_weights"
        ),
        combine,
    )
    checks.require(use_log_space or (weights >= 0).all(), "outside log space, no weight may be negative")
    splits, longest = splits_of(lengths, Tsplits), lengths.max(initial=0)
    if not longest or not count:
        return np.full(splits[-1], _NO_STATE, np.int32), splits
    states = (_viterbi if use_viterbi else _greedy)(scores[:, :longest], lengths, transitions)
    return states[np.arange(longest) < lengths[:, None]], splits

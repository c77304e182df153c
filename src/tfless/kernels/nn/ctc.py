"""Decoding the labels of a connectionist temporal classifier."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Sequence

import numpy as np

from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import INT64, Array
from tfless.kernels.checks import check_rank, require, vector
from tfless.kernels.nn.losses import log_softmax
from tfless.kernels.registry import kernel
from tfless.native.numeric.ranking import best_paths

_NEVER = -math.inf


def _lengths(inputs: Array, sequence_length: Array) -> list[int]:
    check_rank(inputs, 3, "inputs")
    require(inputs.size, "inputs cannot be empty")
    lengths = vector(sequence_length, "sequence_length")
    if len(lengths) != inputs.shape[1] or max(lengths, default=0) > len(inputs):
        raise FailedPreconditionError(f"each sequence needs a length, of at most {len(inputs)}")
    return [max(length, 0) for length in lengths]


def _sparse(rows: Sequence[Array]) -> tuple[Array, Array, Array]:
    sizes = np.array([row.size for row in rows], INT64)
    width = sizes.max(initial=0)
    indices = np.argwhere(np.arange(width) < sizes[:, None])
    return indices, np.concatenate([np.zeros(0, INT64), *rows]), np.array([len(rows), width], INT64)


def _merge_repeats(labels: Array) -> Array:
    return labels[np.diff(labels, prepend=-1) != 0]


@kernel("CTCGreedyDecoder")
def greedy_decoder(
    inputs: Array, sequence_length: Array, *, merge_repeated: bool, blank_index: int
) -> tuple[Array, ...]:
    lengths, classes = _lengths(inputs, sequence_length), inputs.shape[2]
    require(-classes <= blank_index < classes, f"blank_index must be in [{-classes}, {classes})")
    return best_paths(inputs, lengths, blank_index % classes, merge_repeated)


def _log_add(a: float, b: float) -> float:
    return max(a, b) if _NEVER in (a, b) else max(a, b) + math.log1p(math.exp(-abs(a - b)))


class _Prefix:
    """A sequence of labels, and the log probabilities of the paths that spell it, by how they end."""

    __slots__ = ("children", "in_blank", "in_label", "label", "parent", "total")

    def __init__(self, parent: _Prefix | None, label: int) -> None:
        self.parent, self.label = parent, label
        self.children: dict[int, _Prefix] = {}
        self.set(_NEVER, _NEVER)

    def set(self, in_blank: float, in_label: float) -> None:
        self.in_blank, self.in_label, self.total = in_blank, in_label, _log_add(in_blank, in_label)

    def labels(self) -> Array:
        labels, prefix = [], self
        while prefix.parent is not None:
            labels.append(prefix.label)
            prefix = prefix.parent
        return np.array(labels[::-1], INT64)


def _advance(beam: list[_Prefix], scores: Array, width: int) -> list[_Prefix]:
    """The beam after one more time step. Both are best first, and the last class is the blank."""
    before = {prefix: (prefix.in_blank, prefix.total) for prefix in beam}
    *label_scores, blank_score = scores.tolist()
    for prefix in beam:
        in_label = prefix.in_label
        if (parent := prefix.parent) is not None:
            if parent in before:
                parent_in_blank, parent_total = before[parent]
                is_repeat = prefix.label == parent.label
                in_label = _log_add(in_label, parent_in_blank if is_repeat else parent_total)
            in_label += label_scores[prefix.label]
        prefix.set(prefix.total + blank_score, in_label)

    arrival = itertools.count(step=-1)
    kept = sorted((prefix.total, next(arrival), prefix) for prefix in beam)

    def bar() -> float:
        return kept[0][0] if len(kept) == width else _NEVER

    for prefix in beam:
        in_blank, total = before[prefix]
        if total <= bar():
            continue
        promising = set(np.flatnonzero(scores[:-1] > bar() - total).tolist())
        for label in sorted(
            promising.union(child.label for child in prefix.children.values() if child in before)
        ):
            child = prefix.children.get(label)
            if child is not None and child.total > _NEVER:
                continue
            score = label_scores[label] + (in_blank if label == prefix.label else total)
            if score > bar():
                child = prefix.children[label] = child or _Prefix(prefix, label)
                child.set(_NEVER, score)
                if len(kept) == width:
                    heapq.heappop(kept)[2].set(_NEVER, _NEVER)
                heapq.heappush(kept, (score, next(arrival), child))
            elif child in before:
                # As in TensorFlow, a prefix that has dropped out and fails to return is not extended.
                before[child] = (_NEVER, _NEVER)
    return [prefix for _, _, prefix in sorted(kept, reverse=True)]


@kernel("CTCBeamSearchDecoder")
def beam_search_decoder(
    inputs: Array, sequence_length: Array, *, beam_width: int, top_paths: int, merge_repeated: bool
) -> tuple[list[Array], list[Array], list[Array], Array]:
    lengths = _lengths(inputs, sequence_length)
    scores = log_softmax(inputs).astype(np.float64)
    paths: list[list[Array]] = [[] for _ in range(top_paths)]
    totals = np.empty((len(lengths), top_paths), inputs.dtype)
    for row, length in enumerate(lengths):
        beam = [_Prefix(None, -1)]
        beam[0].set(0, _NEVER)
        for step in range(length):
            beam = _advance(beam, scores[step, row], beam_width)
        require(len(beam) >= top_paths, f"the beam holds only {len(beam)} paths")
        for rank, prefix in enumerate(beam[:top_paths]):
            paths[rank].append(_merge_repeats(prefix.labels()) if merge_repeated else prefix.labels())
            totals[row, rank] = prefix.total
    indices, values, shapes = map(list, zip(*map(_sparse, paths)))
    return indices, values, shapes, totals

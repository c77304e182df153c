"""The maximum spanning tree of a directed graph, as dependency parsers use it, by Chu, Liu and Edmonds."""

from __future__ import annotations

import numpy as np

from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel


def _find_cycle(sources: list[int]) -> list[int]:
    """A cycle of two nodes or more, or else nothing. A root is its own source."""
    walk_of = [-1] * len(sources)
    for walk in range(len(sources)):
        node, path = walk, []
        while walk_of[node] < 0:
            walk_of[node] = walk
            path.append(node)
            node = sources[node]
        if walk_of[node] == walk and sources[node] != node:
            return path[path.index(node) :]
    return []


def _best_sources(scores: Array, is_forest: bool) -> Array:
    """Each node's best source. For one tree, a node is a root only if no arc leads to it."""
    if not is_forest:
        arcs = np.where(np.eye(len(scores), dtype=bool), -np.inf, scores)
        scores = np.where(np.isfinite(arcs).any(axis=1, keepdims=True), arcs, scores)
    if not np.isfinite(scores.max(axis=1)).all():
        raise FailedPreconditionError("the graph has no spanning tree: nothing leads to one of its nodes")
    return scores.argmax(axis=1)


def _solve(scores: Array, is_forest: bool) -> Array:
    """`scores[target, source]` is that of an arc, or on the diagonal that of a root, and -inf for none."""
    contractions = []
    sources = _best_sources(scores, is_forest)
    while found := _find_cycle(sources.tolist()):
        # The cycle becomes the last node. An arc into it scores what it gains over the arc that it displaces.
        cycle, rest = np.array(found), np.setdiff1d(np.arange(len(scores)), found)
        gains = scores[cycle] - scores[cycle, sources[cycle]][:, None]
        entering = np.column_stack([gains[:, rest], gains[np.arange(len(cycle)), cycle]])
        leaving = scores[np.ix_(rest, cycle)]
        contractions.append((sources, rest, cycle[entering.argmax(axis=0)], cycle[leaving.argmax(axis=1)]))
        others = np.column_stack([scores[np.ix_(rest, rest)], leaving.max(axis=1)])
        scores = np.vstack([others, entering.max(axis=0)])
        sources = _best_sources(scores, is_forest)
    for expanded, rest, entries, exits in reversed(contractions):
        entry = entries[sources[-1]]
        originals = np.append(rest, entry)
        expanded[rest] = np.where(sources[:-1] == len(rest), exits, originals[sources[:-1]])
        expanded[entry] = originals[sources[-1]]
        sources = expanded
    if not is_forest and (sources == np.arange(len(sources))).sum() > 1:
        raise FailedPreconditionError("the graph has no spanning tree: it needs more than one root")
    return sources


@kernel("MaxSpanningTree")
def max_spanning_tree(node_counts: Array, scores: Array, *, forest: bool) -> tuple[Array, Array]:
    checks.check_rank(scores, 3, "scores")
    batch, size, _ = scores.shape
    checks.require(node_counts.shape == (batch,), f"num_nodes must have the shape [{batch}]")
    checks.require(scores.shape[2] == size, "the scores of each graph must be square")
    totals, sources = np.zeros(batch, scores.dtype), np.full((batch, size), -1, np.int32)
    for row, count in enumerate(node_counts.tolist()):
        checks.require(0 < count <= size, f"a graph has {count} nodes, but must have from 1 to {size}")
        graph = scores[row, :count, :count]
        sources[row, :count] = _solve(np.where(np.isfinite(graph), graph.astype(np.float64), -np.inf), forest)
        totals[row] = graph[np.arange(count), sources[row, :count]].sum(dtype=scores.dtype)
    return totals, sources

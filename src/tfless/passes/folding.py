"""Computes at compile time what depends on constants alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.ir.facts import element_count
from tfless.ir.graph import Node
from tfless.kernels.calling import flatten
from tfless.kernels.registry import bind, find_kernel
from tfless.resources.runs import QUIET

_MOST_NEW_ELEMENTS = 2**20
"""A fold may hold this many elements more than its inputs do. More is computed in each run."""


def fold(node: Node) -> Sequence[Any] | None:
    """The outputs of a pure node, or None if it must stay: also if it fails, so that the run reports that."""
    inputs = [value.constant for value in node.inputs]
    entry, definition = find_kernel(node.op), node.definition
    if entry is None or definition is None or "context" in entry.keywords or any(x is None for x in inputs):
        return None
    # Lists and other variants stay visible to the back ends.
    if any(dtype.kind == "V" and dtype.hasobject for dtype in node.output_dtypes):
        return None
    most = _MOST_NEW_ELEMENTS + sum(value.constant.size for value in set(node.inputs))
    if sum(element_count(fact.shape) or 0 for fact in node.facts) > most:
        return None
    try:
        result = QUIET.copy().run(bind(node, None), *definition.group_inputs(inputs, node.attrs))
    except Exception:
        return None
    outputs = flatten(node)(result)
    return outputs if sum(tensor.size for tensor in outputs) <= most else None

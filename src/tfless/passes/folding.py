"""Computes at compile time what depends on constants alone, within a budget of memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.ir.dtypes import STRING
from tfless.ir.facts import element_count
from tfless.ir.graph import Node, Value
from tfless.kernels.calling import flatten
from tfless.kernels.registry import bind, find_kernel
from tfless.native.threads.denormals import call_flushing
from tfless.resources.runs import QUIET

_MOST_NEW_ELEMENTS = 2**20
"""A fold may hold this many elements more than its inputs do. More is computed in each run."""
_BASE_BUDGET = 2**26
"""The bytes that one block's folds may hold, beyond what the model's own constants earn."""
_COPIES_OF_WEIGHTS = 8
"""Weights may be dequantised, scaled and rearranged, and each step makes a copy."""
_NEGLIGIBLE_BYTES = 2**10
"""Shapes and axes are folded even when the budget is spent."""
_BOUNDED_BY_INPUTS = frozenset({
    "BroadcastArgs", "BroadcastGradientArgs", "ConcatOffset", "DynamicPartition", "ListDiff", "Unique",
    "UniqueV2", "UniqueWithCounts", "UniqueWithCountsV2", "Where",
})  # fmt: skip
"""Ops whose outputs have no static shape, but cannot be much larger than their inputs."""


class Folder:
    """The folds of one block. Their results stay in memory for as long as it is being compiled."""

    def __init__(self) -> None:
        self._budget = _BASE_BUDGET
        self._counted: dict[int, Any] = {}
        """By their ids, the tensors that have added to the budget or been paid for from it."""

    def fold(self, node: Node, *, may_never_run: bool) -> Sequence[Any] | None:
        """The outputs of a pure node, or None if it must stay: also if it fails, for the run to report."""
        if not _is_foldable(node) or (may_never_run and not _has_foreseeable_size(node)):
            return None
        assert node.definition is not None
        inputs = [value.constant for value in node.inputs]
        self._earn(inputs)
        most_elements = _MOST_NEW_ELEMENTS + sum(value.constant.size for value in set(node.inputs))
        most_bytes = max(self._budget, _NEGLIGIBLE_BYTES)
        if sum(element_count(fact.shape) or 0 for fact in node.facts) > most_elements:
            return None
        if sum(map(_foreseen_bytes, node.outputs)) > most_bytes:
            return None
        try:
            groups = node.definition.group_inputs(inputs, node.attrs)
            result = QUIET.copy().run(call_flushing, bind(node, None), *groups)
        except Exception:
            return None
        outputs = flatten(node)(result)
        cost = sum(_bytes_held(x) for x in outputs if not _is_view(x, inputs))
        if cost > most_bytes or sum(tensor.size for tensor in outputs) > most_elements:
            return None
        self._budget -= cost
        self._counted.update((id(tensor), tensor) for tensor in outputs)
        return outputs

    def _earn(self, inputs: Sequence[Any]) -> None:
        for tensor in inputs:
            if id(tensor) not in self._counted:
                self._counted[id(tensor)] = tensor
                as_float32 = _stored_elements(tensor) * np.dtype(np.float32).itemsize
                self._budget += _COPIES_OF_WEIGHTS * max(_bytes_held(tensor), as_float32)


def _is_foldable(node: Node) -> bool:
    for value in node.inputs:
        if value.constant is None:
            return False
    entry = find_kernel(node.op)
    if entry is None or node.definition is None or "context" in entry.keywords:
        return False
    # Lists and other variants stay visible to the back ends.
    return not any(dtype.kind == "V" and dtype.hasobject for dtype in node.output_dtypes)


def _has_foreseeable_size(node: Node) -> bool:
    """Whether the memory that the node takes is known before it has run."""
    if STRING in node.output_dtypes and not _only_moves_strings(node):
        return False
    return node.op in _BOUNDED_BY_INPUTS or all(element_count(x.shape) is not None for x in node.facts)


def _only_moves_strings(node: Node) -> bool:
    """An op that takes any dtype makes no new strings. Add is the exception: it joins them."""
    assert node.definition is not None
    takes_strings = any(value.dtype == STRING for value in node.inputs)
    is_generic = all(arg.dtype != STRING for arg in (*node.definition.inputs, *node.definition.outputs))
    return takes_strings and is_generic and node.op != "Add"


def _foreseen_bytes(value: Value) -> int:
    return (element_count(value.fact.shape) or 0) * value.dtype.itemsize


def _is_view(tensor: Any, inputs: Sequence[Any]) -> bool:
    return any(np.may_share_memory(tensor, given) for given in inputs)


def _stored_elements(tensor: Any) -> int:
    """An axis that is broadcast holds one."""
    return math.prod(size for size, stride in zip(tensor.shape, tensor.strides) if stride)


def _bytes_held(tensor: Any) -> int:
    in_array = _stored_elements(tensor) * tensor.itemsize
    if tensor.dtype != STRING or _stored_elements(tensor) < tensor.size:
        return in_array
    return in_array + sum({id(item): len(item) for item in tensor.flat}.values())

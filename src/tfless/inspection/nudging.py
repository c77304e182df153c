"""Changes the last bits of floats, as other rounding would, to see how much an answer depends on them."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from tfless.formats.attrs import encode_attrs
from tfless.formats.nodes import node_attrs
from tfless.formats.protos import Message
from tfless.ir.dtypes import Array, is_float

_MOST_ULPS = 16
"""A smaller change is lost in the total of a long sum, and leaves most of its roundings as they were."""
_MOST_HALF_ULPS = 2
"""Sums of 16-bit floats have wider totals."""


def nudged(tensor: Array, rng: np.random.Generator) -> Array:
    """Each float moved by a few units in its last place. Any other tensor stays as it is.

    So does a float whose low bits are all zero, such as 2 or 0.5. Nothing rounded it, and it may well be an
    exponent or a threshold, or lie on the step of a function that has to be right just there.
    """
    if tensor.dtype.kind == "c":
        return np.asarray(nudged(tensor.real, rng) + 1j * nudged(tensor.imag, rng), tensor.dtype)
    if not is_float(tensor.dtype):
        return tensor
    bits = tensor.view(f"i{tensor.itemsize}")
    low_bits = (1 << 2 * tensor.itemsize) - 1
    most = _MOST_HALF_ULPS if tensor.itemsize == 2 else _MOST_ULPS
    moved = bits + rng.integers(-most, most, tensor.shape, bits.dtype, endpoint=True)
    moved = np.asarray(moved).view(tensor.dtype)
    may_move = (bits & low_bits != 0) & np.isfinite(tensor) & np.isfinite(moved)
    return np.where(may_move, moved, tensor)


def with_nudged_constants(graph: Message, nudge: Callable[[Array], Array]) -> Message:
    """A copy of the GraphDef. A scalar is a setting rather than a weight, and stays."""
    copy = deepcopy(graph)
    for nodes in (copy.node, *(function.node_def for function in copy.library.function)):
        for node in nodes:
            if node.op == "Const" and "value" in node.attr and node.attr["value"].tensor.tensor_shape.dim:
                value = node_attrs(node)["value"]
                if (changed := nudge(value)) is not value:
                    del node.attr["value"]
                    encode_attrs(node.attr, {"value": changed})
    return copy

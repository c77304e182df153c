"""Making a tensor: constants and sizes are folded here, as each op is added."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.backends.dense.ir.functions import ON_SIZES
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.reference import array_of, evaluate, strided
from tfless.backends.dense.ir.tensors import Tensor, Unsupported
from tfless.ir.dtypes import FLOAT32, DType
from tfless.ir.sizes import is_symbolic, same
from tfless.resources.weights import Weight

MOST_AXES = 8
"""Not counting those of size 1."""
MOST_FOLDED = 1 << 16
MOST_SYMBOLS = 64
"""The entries of a tensor that is worked out in symbols."""

_MOVES = frozenset({"assemble", "pad", "gather"})
_FOLDED_OPS = _MOVES | {"map", "reduce", "scan"}


def constant(value: Any, dtype: DType | None = None) -> Tensor:
    """An array is not copied, and must never change afterwards."""
    array = value if isinstance(value, np.ndarray) else np.asarray(value, dtype)
    dtype = array.dtype if dtype is None else dtype
    if array.size > 1 and 0 in array.strides and not array.flags.c_contiguous:
        stored = constant(
            array[tuple(slice(None if stride else 1) for stride in array.strides)].copy(), dtype
        )
        return view(stored, stored.layout.broadcast_to(array.shape))
    if not array.flags.c_contiguous:
        # A transposed matrix of weights stays one with the matrix that it was made from.
        order = np.argsort([-stride for stride in array.strides], stable=True)
        stored = constant(np.ascontiguousarray(array.transpose(order)), dtype)
        return view(stored, stored.layout.permuted(np.argsort(order).tolist()))
    tensor = Tensor("constant", (), dtype, array.shape)
    tensor.value = array.astype(dtype, copy=False) if array.size <= MOST_FOLDED else array
    return tensor


def from_weight(weight: Weight) -> Tensor:
    floats = Tensor("constant", (), FLOAT32, (weight.storage.size,), storage=weight.storage)
    return view(floats, Layout(weight.shape, weight.strides))


def sizes(entries: Any, dtype: DType) -> Tensor:
    """An integer tensor from a number, or nested lists of them, that may be symbols."""
    array = np.array(entries, object)
    flat = array.ravel().tolist()
    if dtype.kind == "i":
        limit = 1 << 8 * dtype.itemsize - 1
        if not all(-limit <= entry < limit for entry in flat):
            raise Unsupported("a size overflows its dtype")
    if not is_symbolic(flat):
        return constant(array.astype(dtype))
    tensor = Tensor("sizes", (), dtype, array.shape, entries=array)
    tensor.value = array
    return tensor


def as_data(x: Tensor) -> Tensor:
    """The same tensor, but not to be worked on in symbols, since comparing them would leave guards."""
    return Tensor("sizes", (), x.dtype, x.shape, **x.attrs) if x.op == "sizes" else x


def view(base: Tensor, layout: Layout) -> Tensor:
    """`base` is not itself a view."""
    if any(size == 0 for size in layout.shape):
        return constant(np.empty([int(size) for size in layout.shape], base.dtype))
    is_same_shape = len(layout.shape) == base.rank and all(map(same, layout.shape, base.shape))
    if is_same_shape and layout.is_all_of(base.count):
        return base
    _check_axes(layout.shape)
    tensor = Tensor("view", [base], base.dtype, layout.shape, layout=layout)
    tensor.varies |= layout.per_trip is not None
    if base.value is not None and layout.is_fixed():
        if base.is_constant:
            tensor.value = strided(base.value, layout)
        elif tensor.count <= MOST_SYMBOLS:
            return sizes(strided(base.value, layout), base.dtype)
    return tensor


def make(op: str, inputs: Sequence[Tensor], dtype: DType, shape: Sequence[int], **attrs: Any) -> Tensor:
    if not all(size > 0 for size in shape):
        raise Unsupported("a tensor is empty")
    _check_axes(shape)
    tensor = Tensor(op, inputs, dtype, shape, **attrs)
    if op not in _FOLDED_OPS or not all(x.is_known for x in inputs) or is_symbolic(shape):
        return tensor
    if op in ("assemble", "pad") and not all(map(Layout.is_fixed, attrs.get("regions") or [attrs["region"]])):
        return tensor
    if all(x.is_constant for x in inputs):
        if max([tensor.count, *(x.count for x in inputs)]) > MOST_FOLDED:
            return tensor
        return constant(evaluate(tensor, list(map(array_of, inputs))))
    if tensor.count <= MOST_SYMBOLS and _works_on_sizes(tensor):
        return sizes(evaluate(tensor, list(map(array_of, inputs))), dtype)
    return tensor


def _works_on_sizes(tensor: Tensor) -> bool:
    if tensor.op == "map":
        return tensor.attrs["function"] in ON_SIZES and tensor.dtype.kind in "ib"
    return tensor.op in _MOVES or tensor.attrs["combiner"] in ("sum", "product")


def _check_axes(shape: Sequence[int]) -> None:
    if len(shape) > MOST_AXES and sum(not same(size, 1) for size in shape) > MOST_AXES:
        raise Unsupported(f"a tensor has more than {MOST_AXES} axes")

"""Array operations that are done at once on constants, and otherwise put on a tape."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfless.backends.onnx.terms import Unsupported
from tfless.ir.dtypes import BOOL, Array, DType
from tfless.native.tape import Tape

MOST_ENTRIES = 1 << 14
_MOST_MULTIPLICATIONS = 1 << 18
"""In one product. With more, threads and packed weights would pay."""
_SHORT_LOOP = 8

# Rough nanoseconds.
_LOOP_CALL = 12.0
_ADJACENT_ENTRY, _SCATTERED_ENTRY, _MULTIPLICATION = 0.15, 1.0, 0.03
_DEARER_ENTRIES = {
    "maximum": 0.5, "minimum": 0.5, "exp": 1.5, "log": 2, "tanh": 2.5, "sin": 3, "cos": 3, "atanh_of_erf": 3,
    "remainder": 3, "floor_divide": 3, "fmod": 3, "expm1": 8, "log1p": 8, "power": 8,
}  # fmt: skip


class Recorder:
    """An array is *live* if it lies in memory that a replay rewrites. Views of it cost a replay nothing."""

    def __init__(self) -> None:
        self.tape = Tape()
        self.cost = 0.0
        """Of a replay's element-wise steps, in nanoseconds."""
        self.product_cost = 0.0
        self._live: dict[int, Array] = {}
        self._packed: dict[int, tuple[Array, Array]] = {}

    def is_live(self, x: Array) -> bool:
        return id(x if x.base is None else x.base) in self._live

    def variable(self, shape: Sequence[int], dtype: DType) -> Array:
        x = np.zeros(_bounded(shape), dtype)
        self._live[id(x)] = x
        return x

    def blank(self, shape: Sequence[int], dtype: DType, *sources: Array) -> Array:
        """Zeros, to be overwritten with what follows from `sources`."""
        return self._following(np.zeros(_bounded(shape), dtype), sources)

    def fixed(self, x: Array) -> Any:
        """A constant as Python numbers."""
        if self.is_live(x):
            raise Unsupported("a shape depends on the values of a tensor")
        return x.tolist()

    def apply(self, ufunc: np.ufunc, *operands: Array | float) -> Array:
        """A Python number takes the dtype of the first array."""
        dtype = next(x.dtype for x in operands if isinstance(x, np.ndarray))
        arrays = [x if isinstance(x, np.ndarray) else np.array(x, dtype) for x in operands]
        _bounded(np.broadcast(*arrays).shape)
        out = self._following(np.array(ufunc(*arrays)), arrays)
        if self.is_live(out):
            self.cost += out.size * _DEARER_ENTRIES.get(ufunc.__name__, 0)
            self.apply_into(out, ufunc, *arrays)
        return out

    def apply_into(self, out: Array, ufunc: np.ufunc, *operands: Array) -> None:
        """Along axes on which `out` has one entry and the operands more, it is written again and again."""
        self._step(out, Tape.apply, ufunc, *self._loops(*operands, out))

    def put(self, out: Array, x: Array) -> None:
        words = f"u{x.itemsize}"
        self.apply_into(out.view(words), np.positive, x.view(words))

    def packed(self, x: Array) -> Array:
        if x.flags.c_contiguous and x.flags.aligned:
            return x
        if not self.is_live(x):
            if id(x) not in self._packed:  # a loop's trips share one copy of their weights
                self._packed[id(x)] = x, x.copy()
            return self._packed[id(x)][1]
        self.put(out := self.variable(x.shape, x.dtype), x)
        return out

    def reshape(self, x: Array, shape: Sequence[int]) -> Array:
        try:
            return np.reshape(x, shape, copy=False)
        except ValueError:
            return self.packed(x).reshape(shape)

    def convert(self, x: Array, dtype: DType) -> Array:
        if dtype == BOOL:
            return self.apply(np.not_equal, x, 0)
        if x.dtype == BOOL:
            x = x.view(np.uint8)
        if x.dtype == dtype:
            return x
        out = self.blank(x.shape, dtype, x)
        self._step(out, Tape.convert, *self._loops(x, out, is_scalar=True))
        return out

    def select(self, condition: Array, a: Array, b: Array) -> Array:
        out = self.blank(np.broadcast(condition, a, b).shape, a.dtype, condition, a, b)
        self._step(out, Tape.select, *self._loops(condition, a, b, out, is_scalar=True))
        return out

    def gather(self, x: Array, indices: Array, axis: int) -> Array:
        """`numpy.take_along_axis`: `indices` has the rank of `x`, and broadcasts on the other axes."""
        rows = np.expand_dims(np.moveaxis(x, axis, 0), axis + 1)
        out = self.blank(np.broadcast(rows[0, ...], indices).shape, x.dtype, x, indices)
        first, *others = self._loops(rows[0, ...], indices, out)
        if others[0].strides[-1]:
            self.cost += out.size * _SCATTERED_ENTRY
        rows = np.lib.stride_tricks.as_strided(
            first, (len(rows), *first.shape), (rows.strides[0], *first.strides), writeable=False
        )
        self._step(out, Tape.gather, rows, *others)
        return out

    def reduce(self, ufunc: np.ufunc, x: Array, axes: Sequence[int]) -> Array:
        """Keeps the axes."""
        first = x[(*(slice(1 if axis in axes else None) for axis in range(x.ndim)), ...)]
        out = self.blank(first.shape, x.dtype, x)
        self.put(out, first if ufunc.identity is None else np.array(ufunc.identity, x.dtype))
        self.apply_into(out, ufunc, out, x)
        return out

    def matmul(self, a: Array, b: Array) -> Array:
        """Both have at least two axes."""
        if b.ndim == 2 < a.ndim:
            flat = self.matmul(self.reshape(a, (-1, a.shape[-1])), b)
            return flat.reshape(*a.shape[:-1], -1)
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        out = self.blank((*batch, a.shape[-2], b.shape[-1]), a.dtype, a, b)
        if (multiplications := out.size * a.shape[-1]) > _MOST_MULTIPLICATIONS:
            raise Unsupported("a product is large")
        self.product_cost += multiplications * _MULTIPLICATION
        self.cost += math.prod(batch) * 8 * _LOOP_CALL
        a, b = (np.broadcast_to(self._for_blas(x), (1, *batch, *x.shape[-2:])) for x in (a, b))
        self._step(out, Tape.apply, np.matmul, a, b, out[None])
        return out

    def _for_blas(self, x: Array) -> Array:
        near, far = sorted(x.strides[-2:])
        return x if near == x.itemsize < far and x.flags.aligned else self.packed(x)

    def _following(self, x: Array, sources: Sequence[Array]) -> Array:
        if any(map(self.is_live, sources)):
            self._live[id(x)] = x
        return x

    def _loops(self, *operands: Array, is_scalar: bool = False) -> list[Array]:
        """The operands broadcast, with as few axes as can be, and the best for an inner loop last."""
        modes: Any = [["readonly"]] * (len(operands) - 1) + [["readwrite"]]
        views = list(map(np.atleast_1d, np.nditer(operands, ["external_loop", "reduce_ok"], modes).itviews))
        shape = views[0].shape
        if shape[-1] < _SHORT_LOOP and max(shape) > 2 * shape[-1]:
            views = [x.swapaxes(shape.index(max(shape)), -1) for x in views]
        if self.is_live(operands[-1]):
            is_vector = not is_scalar and all(x.strides[-1] in (0, x.itemsize) for x in views)
            each = _LOOP_CALL / views[0].shape[-1] + (_ADJACENT_ENTRY if is_vector else _SCATTERED_ENTRY)
            self.cost += views[0].size * each
        return views

    def _step(self, out: Array, record: Callable[..., None], *args: Any) -> None:
        tape = self.tape if self.is_live(out) else Tape()
        record(tape, *args)
        if tape is not self.tape:
            tape()


def _bounded(shape: Sequence[int]) -> Sequence[int]:
    if not 0 < math.prod(shape) <= MOST_ENTRIES:
        raise Unsupported("a tensor is large or empty")
    return shape

"""Constants as the engine reads them: aligned, packed, and held once however many programs use them."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from tfless.backends.dense.ir.layouts import Layout, Run
from tfless.backends.dense.ir.reference import array_of, strided
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import FLOAT32, Array, DType
from tfless.native.dense.engine import STEP_KINDS, Arenas, Program, panel_width
from tfless.resources.weights import Storage, is_permutation

CACHE_LINE = 64
_LARGEST_COPIED = 1 << 18
"""In bytes. A larger constant that needs no packing, such as a table of embeddings, is read where it lies."""

_HALF_OF_WINOGRAD = np.array([[1, 0, 0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0, 0, 1]], FLOAT32)
_WINOGRAD = np.kron(_HALF_OF_WINOGRAD, _HALF_OF_WINOGRAD)


class Held:
    """One constant, ready for the engine."""

    def __init__(self, source: Any, array: Array) -> None:
        self.source = source
        """Kept so that no other array takes its address, which is part of the key."""
        self.array = array


_HELD: WeakValueDictionary[Hashable, Held] = WeakValueDictionary()
"""It keeps nothing alive. A block of constants is freed with the last program that reads any of them."""


def round_up(size: int, multiple: int) -> int:
    return (size + multiple - 1) // multiple * multiple


class Weights:
    """The constants of one program. Those that are not yet held get one block, which can have huge pages."""

    def __init__(self, lanes: int, threads: int) -> None:
        self._lanes = lanes
        self._threads = threads
        self._pending: dict[Hashable, tuple[Held, int, Callable[[Array], None]]] = {}

    def plain(self, array: Array, dtype: DType) -> Held:
        if array.nbytes > _LARGEST_COPIED and array.dtype == dtype and array.flags.aligned:
            return Held(array, array)

        def fill(target: Array) -> None:
            target.view(dtype)[:] = array.reshape(-1)

        return self._request((_identity(array), dtype), array, array.size * dtype.itemsize, fill)

    def packed(self, base: Tensor, layout: Layout) -> Held:
        """Matrices [batch..., depth, columns] of a constant, in panels. They take the place of a weight."""
        *batch, depth, columns = layout.shape
        size = 4 * math.prod(batch) * depth * round_up(columns, self._lanes)

        def fill(target: Array) -> None:
            floats = array_of(base)
            self._pack(floats, layout, target)
            matrices = strided(floats, layout)
            if "storage" in base.attrs and matrices.size == floats.size and is_permutation(matrices):
                base.attrs["storage"].give_up(partial(_unpacked, target, layout, self._lanes))

        source = _source_of(base)
        return self._request(("packed", _identity(source), layout), source, size, fill)

    def packed_copy(self, view: Tensor, layout: Layout) -> Held:
        """Likewise, where the layout refers to a contiguous copy of a constant's view, which is not kept."""
        *batch, depth, columns = layout.shape
        size = 4 * math.prod(batch) * depth * round_up(columns, self._lanes)
        source, viewed = _source_of(view.base), view.layout

        def fill(target: Array) -> None:
            self._pack(np.ascontiguousarray(array_of(view)), layout, target)

        return self._request(("packed copy", _identity(source), viewed, layout), source, size, fill)

    def for_winograd(self, filters: Tensor) -> Held:
        *_, depth, columns = filters.shape
        source, layout = _source_of(filters.base), filters.layout

        def fill(target: Array) -> None:
            taps = array_of(filters).astype(FLOAT32, copy=False).reshape(9, -1)
            transformed = np.einsum("pt,tw->pw", _WINOGRAD, taps)  # BLAS would wake its threads
            self._pack(transformed, Layout.contiguous((16 * depth, columns)), target)

        size = 4 * 16 * depth * round_up(columns, self._lanes)
        return self._request(("winograd", _identity(source), layout), source, size, fill)

    def by_content(self, array: Array) -> Held:
        """For a contiguous array that each compilation makes anew."""
        content = array.reshape(-1).view(np.uint8)
        key = hash(content.tobytes())
        held = _HELD.get(key)
        if held is None or not np.array_equal(held.array, content):
            held = _HELD[key] = Held(None, _aligned(content.size))
            held.array[:] = content
        return held

    def _request(self, key: Hashable, source: Any, size: int, fill: Callable[[Array], None]) -> Held:
        key = key, self._lanes
        if key in self._pending:
            return self._pending[key][0]
        if (held := _HELD.get(key)) is None:
            held = Held(source, np.empty(0))
            self._pending[key] = held, size, fill
        return held

    def finish(self) -> None:
        """Fill in what has been asked for."""
        pending, self._pending = self._pending, {}
        block = _aligned(sum(round_up(size, CACHE_LINE) for _, size, _ in pending.values()))
        start = 0
        for key, (held, size, fill) in pending.items():
            held.array = block[start : start + size]
            fill(held.array)
            _HELD[key] = held
            start += round_up(size, CACHE_LINE)

    def _pack(self, source: Array, layout: Layout, target: Array) -> None:
        """The engine does it, with a program of one step."""
        source = source.astype(FLOAT32, copy=False)
        step_count, source_place, target_place = 1, (0, layout.offset, 0), (1, 0, 0)
        words = [step_count, STEP_KINDS["pack"], *pack_words(layout), *source_place, *target_place]
        inputs, results = [(source.shape, FLOAT32)], [(target.shape, target.dtype)]
        program = Program(
            np.array(words, np.int64),
            inputs,
            results,
            [],
            [],
            Arenas(),
            lambda: None,
            self._threads,
            self._lanes,
        )
        program.fill([target], source)


def _unpacked(panels: Array, layout: Layout, lanes: int) -> Array:
    """The floats that were packed, all of which the layout visits."""
    *batch, depth, columns = layout.shape
    packed = panels.view(FLOAT32).reshape(*batch, -1)
    floats = np.empty(math.prod(layout.shape), FLOAT32)
    byte_strides = [stride * FLOAT32.itemsize for stride in layout.strides]
    matrices = np.ndarray(layout.shape, FLOAT32, floats, strides=byte_strides)
    for start in range(0, columns, panel_width(lanes)):
        width = min(panel_width(lanes), columns - start)
        panel = packed[..., start * depth : (start + round_up(width, lanes)) * depth]
        matrices[..., start : start + width] = panel.reshape(*batch, depth, -1)[..., :width]
    return floats


def pack_words(layout: Layout) -> list[int]:
    """What a step that packs these matrices says before its two tensors."""
    *batch, depth, columns = layout.axes()
    return [*axes_words(layout.with_axes(batch).runs()), *depth, *columns]


def axes_words(runs: Sequence[Run]) -> list[int]:
    runs = runs or [(1, 0)]
    return [len(runs), *(number for run in runs for number in run)]


def _aligned(size: int) -> Array:
    block = np.empty(size + CACHE_LINE, np.uint8)
    bytes_to_next_line = -block.ctypes.data % CACHE_LINE
    return block[bytes_to_next_line:][:size]


def _source_of(constant: Tensor) -> Array | Storage:
    return constant.attrs.get("storage", constant.value)


def _identity(source: Array | Storage) -> Hashable:
    return source if isinstance(source, Storage) else (source.ctypes.data, source.size, source.dtype)

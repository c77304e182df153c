"""Large constants, whose arrays can be given up for another form from which they are read back exactly.

A variable or a region holds a `Weight` in place of an array. Anything else may hold the array itself, which
then stays in memory, and is the one that `Weight.array` gives. No array is ever changed.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tfless.ir.dtypes import FLOAT32, Array

FEWEST_FLOATS = (1 << 16) + 1
"""A smaller constant is not worth the bookkeeping."""


class Storage:
    """The floats of one array, which its reshaped and transposed views share."""

    def __init__(self, array: Array) -> None:
        self.size = array.size
        self._read: Callable[[], Array] = lambda: array
        self._remember(array)

    def floats(self) -> Array:
        """As a vector."""
        array = self._latest()
        if array is None:
            array = self._read()
            self._remember(array)
        return array.reshape(-1)

    def give_up(self, read_back: Callable[[], Array]) -> None:
        """Let the array go. From now on, `read_back` makes a new one with the same floats."""
        self._read = read_back

    def holds(self, array: Array) -> bool:
        return self._latest() is array

    def _remember(self, array: Array) -> None:
        # A variable that is given this array must copy it before an update in place.
        array.flags.writeable = False
        self._latest = weakref.ref(array)
        _STORAGES[id(array)] = self


_STORAGES: weakref.WeakValueDictionary[int, Storage] = weakref.WeakValueDictionary()
"""By the ids that their arrays have, or once had."""


class Weight(NamedTuple):
    """A tensor that has each of a storage's floats once."""

    storage: Storage
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In floats."""

    def array(self) -> Array:
        byte_strides = [stride * FLOAT32.itemsize for stride in self.strides]
        return np.ndarray(self.shape, FLOAT32, self.storage.floats(), strides=byte_strides)


def weight_of(tensor: Any) -> Weight | None:
    """None if the tensor is small, of another dtype, or only part of an array."""
    if type(tensor) is not np.ndarray or tensor.size < FEWEST_FLOATS or tensor.dtype != FLOAT32:
        return None
    whole = tensor
    while type(whole.base) is np.ndarray:
        whole = whole.base
    if whole.dtype != FLOAT32 or whole.size != tensor.size or not whole.flags.aligned:
        return None
    if not whole.flags.c_contiguous or not is_permutation(tensor):
        return None
    storage = _STORAGES.get(id(whole))
    if storage is None or not storage.holds(whole):
        storage = Storage(whole)
    return Weight(storage, tensor.shape, tuple(stride // FLOAT32.itemsize for stride in tensor.strides))


def is_permutation(array: Array) -> bool:
    """Whether its axes can be put in an order that makes it contiguous."""
    order = sorted(range(array.ndim), key=lambda axis: -array.strides[axis])
    return array.transpose(order).flags.c_contiguous

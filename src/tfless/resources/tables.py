"""Lookup tables. The methods check shapes; `check_dtypes` is for their callers."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tfless.errors import AbortedError, FailedPreconditionError, InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import INT64, STRING, Array, DType, Opaque, name_of, storage_dtype
from tfless.ir.facts import shape_text
from tfless.native.tables.buckets import Buckets
from tfless.native.tables.hash_map import HashMap
from tfless.resources.manager import Resource

_ABSENT = np.int64(-1)


class Table(Resource):
    key_shape: tuple[int, ...] = ()

    def __init__(self, key_dtype: DType, value_dtype: DType, value_shape: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.key_dtype, self.value_dtype, self.value_shape = key_dtype, value_dtype, value_shape

    def size(self) -> int:
        raise NotImplementedError

    def find(self, keys: Array, default: Array, threads: int = 1) -> Array:
        raise NotImplementedError

    def export(self) -> tuple[Array, Array]:
        """Copies of the keys and values, in the form that `load` takes."""
        raise NotImplementedError

    def load(self, keys: Array, values: Array) -> None:
        """What `LookupTableImport` does."""
        raise NotImplementedError

    def insert(self, keys: Array, values: Array) -> None:
        """Takes what `check_values` has passed."""
        raise UnimplementedError("nothing can be inserted into an immutable table")

    def remove(self, keys: Array) -> None:
        raise UnimplementedError("nothing can be removed from an immutable table")

    def initialize(self, keys: Array, values: Array) -> None:
        raise InvalidArgumentError("a mutable table cannot be initialised")

    def check_dtypes(self, keys: DType, values: DType) -> None:
        if keys != self.key_dtype or values != self.value_dtype:
            raise InvalidArgumentError(
                f"the table maps {name_of(self.key_dtype)} to {name_of(self.value_dtype)}, "
                f"not {name_of(keys)} to {name_of(values)}"
            )

    def values_shape(self, keys: Array) -> tuple[int, ...]:
        if not self.key_shape:
            return keys.shape + self.value_shape
        batch_rank = keys.ndim - len(self.key_shape)
        if batch_rank < 0 or keys.shape[batch_rank:] != self.key_shape:
            raise InvalidArgumentError(f"the shape of the keys must end with {shape_text(self.key_shape)}")
        return keys.shape[:batch_rank] + self.value_shape

    def check_values(self, keys: Array, values: Array) -> None:
        if values.shape != (shape := self.values_shape(keys)):
            raise InvalidArgumentError(f"these keys need values of shape {shape_text(shape)}")

    def check_default(self, keys: Array, default: Array) -> None:
        if default.shape == self.value_shape and not self.key_shape:
            return
        if default.shape not in (self.value_shape, shape := self.values_shape(keys)):
            raise InvalidArgumentError(
                f"the default must have shape {shape_text(self.value_shape)} or {shape_text(shape)}"
            )


def _as_array(tensor: Any) -> Array:
    if not isinstance(tensor, Opaque):
        return np.asarray(tensor)
    array = np.empty((), object)
    array[()] = tensor
    return array


def _gather(rows: Array, indices: Array, default: Array) -> Array:
    """The rows at `indices`, and the default where an index is negative."""
    shape = indices.shape + rows.shape[1:]
    indices = indices.reshape(-1)
    if not len(rows):
        return np.broadcast_to(_as_array(default), shape)
    found = rows.take(indices, axis=0)
    if indices.size and indices[indices.argmin()] < 0:
        absent, default = indices < 0, _as_array(default)
        found[absent] = default.reshape(found.shape)[absent] if default.shape == shape else default
    return found.reshape(shape)


class Pairs:
    """Keys and their values. A scalar number lies in the map itself; for the rest it holds row numbers."""

    def __init__(self, table: Table, room: int = 0) -> None:
        self.key_dtype, self.dtype = table.key_dtype, storage_dtype(table.value_dtype)
        self.map = HashMap(self.key_dtype == STRING, room)
        self.inline = not table.value_shape and not self.dtype.hasobject
        self._rows = np.empty((0, *table.value_shape), self.dtype)
        self._used = 0

    def find(self, keys: Array, default: Array, threads: int = 1) -> Array:
        if self.inline:
            return self.map.find(keys, default, threads)
        return _gather(self._rows, self.map.find(keys, _ABSENT, threads), default)

    def put(self, keys: Array, values: Array) -> None:
        if self.inline:
            self.map.put(keys, values)
            return
        if self._used + keys.size > len(self._rows):
            self._compact(keys.size)
        start, self._used = self._used, self._used + keys.size
        self._rows[start : self._used] = _as_array(values).reshape(keys.size, *self._rows.shape[1:])
        self.map.put(keys, np.arange(start, self._used))

    def export(self) -> tuple[Array, Array]:
        keys, values = self.map.export(self.dtype if self.inline else INT64)
        return keys.astype(self.key_dtype, copy=False), values if self.inline else self._rows[values]

    def _compact(self, coming: int) -> None:
        """Drop the rows that were overwritten or removed, and leave room in proportion to the rest."""
        keys, values = self.export()
        self._used = len(keys)
        self._rows = np.empty((2 * self._used + coming, *self._rows.shape[1:]), self.dtype)
        self._rows[: self._used] = values
        self.map = HashMap(self.key_dtype == STRING, self._used + coming)
        self.map.put(keys, np.arange(self._used))


class HashTable(Table):
    """Filled once, and then read without a lock."""

    pairs: Pairs | None = None
    source: tuple[Path, bytes] | None = None
    """The vocabulary file as it was read, for a save to copy: by then the file may have changed or gone."""

    def source_files(self) -> Mapping[Path, bytes]:
        return dict([self.source]) if self.source else {}

    def size(self) -> int:
        return 0 if self.pairs is None else len(self.pairs.map)

    def find(self, keys: Array, default: Array, threads: int = 1) -> Array:
        if default.ndim:
            self.check_default(keys, default)
        if self.pairs is None:
            raise FailedPreconditionError("the table is not initialised")
        return self.pairs.find(keys, default, threads)

    def export(self) -> tuple[Array, Array]:
        if self.pairs is None:
            raise AbortedError("the table is not initialised")
        return self.pairs.export()

    def load(self, keys: Array, values: Array) -> None:
        self.check_values(keys, values)
        self.initialize(keys.reshape(-1), values.reshape(-1))

    def initialize(self, keys: Array, values: Array) -> None:
        """Fill the table from two vectors. If it is full already, only their length is compared."""
        self.check_dtypes(keys.dtype, values.dtype)
        if keys.ndim != 1 or keys.shape != values.shape or not keys.size:
            raise InvalidArgumentError("keys and values must be vectors of one length, and not empty")
        with self.lock:
            if self.pairs is None:
                pairs = Pairs(self, len(keys))
                pairs.put(keys, values)
                if len(pairs.map) < len(keys):
                    check_repeats(keys, values)
                self.pairs = pairs
            elif len(keys) != self.size():
                raise FailedPreconditionError("the table was initialised already, with other data")


def check_repeats(keys: Array, values: Array) -> None:
    """Refuse a key that comes again with another value."""
    positions = np.arange(len(keys))
    seen = HashMap(keys.dtype == STRING, len(keys))
    seen.put(keys[::-1], positions[::-1])
    firsts = seen.find(keys, _ABSENT)
    for position in np.flatnonzero((firsts != positions) & (values[firsts] != values))[:1]:
        key, first, second = map(_spell, (keys[position], values[firsts[position]], values[position]))
        raise FailedPreconditionError(f"the key {key} is given twice, with the values {first} and {second}")


def _spell(item: Any) -> str:
    return repr(item.decode(errors="backslashreplace")) if isinstance(item, bytes) else str(item)


class MutableHashTable(Table):
    def __init__(self, key_dtype: DType, value_dtype: DType, value_shape: tuple[int, ...] = ()) -> None:
        super().__init__(key_dtype, value_dtype, value_shape)
        self.pairs = Pairs(self)

    def size(self) -> int:
        with self.lock:
            return len(self.pairs.map)

    def find(self, keys: Array, default: Array, threads: int = 1) -> Array:
        self.check_default(keys, default)
        with self.lock:
            return self.pairs.find(keys, default, threads)

    def export(self) -> tuple[Array, Array]:
        with self.lock:
            return self.pairs.export()

    def load(self, keys: Array, values: Array) -> None:
        self.check_values(keys, values)
        pairs = Pairs(self, keys.size)
        pairs.put(keys, values)
        with self.lock:
            self.pairs = pairs

    def insert(self, keys: Array, values: Array) -> None:
        with self.lock:
            self.pairs.put(keys, values)

    def remove(self, keys: Array) -> None:
        with self.lock:
            self.pairs.map.remove(keys)


class DenseHashTable(Table):
    """Open addressing with two reserved keys. It is exported and loaded as its raw buckets."""

    _SMALL = 1024
    """Up to this many buckets, probing past removed keys costs too little to be worth a new layout."""

    def __init__(
        self,
        value_dtype: DType,
        value_shape: tuple[int, ...],
        empty_key: Array,
        deleted_key: Array | None,
        bucket_count: int,
        max_load_factor: float,
    ) -> None:
        super().__init__(empty_key.dtype, value_dtype, value_shape)
        if not 0 < max_load_factor < 1:
            raise InvalidArgumentError(f"max_load_factor must lie between 0 and 1, not at {max_load_factor}")
        if len(value_shape) > 1 or empty_key.ndim > 1:
            raise InvalidArgumentError("a key and a value must each be a scalar or a vector")
        if deleted_key is not None and deleted_key.shape != empty_key.shape:
            raise InvalidArgumentError("the empty key and the deleted key must have one shape")
        if deleted_key is not None and np.array_equal(deleted_key, empty_key):
            raise InvalidArgumentError("the empty key and the deleted key must differ")
        if bucket_count < 4 or bucket_count.bit_count() != 1:
            raise InvalidArgumentError(f"{bucket_count} buckets are not a power of two, at least 4")
        self.key_shape, self._max_load_factor = empty_key.shape, max_load_factor
        self._can_remove = deleted_key is not None
        second = empty_key if deleted_key is None else deleted_key
        self._reserved = np.stack([empty_key.reshape(-1), second.reshape(-1)])
        self._buckets = self._allocate(bucket_count)

    def size(self) -> int:
        with self.lock:
            return self._buckets.live

    def find(self, keys: Array, default: Array, threads: int = 1) -> Array:
        self.check_default(keys, default)
        rows = self._key_rows(keys)
        with self.lock:
            found = self._buckets.find(rows, _as_array(default))
        return found.reshape(self.values_shape(keys))

    def export(self) -> tuple[Array, Array]:
        with self.lock:
            return self._buckets.keys.astype(self.key_dtype), self._buckets.values.copy()

    def load(self, keys: Array, values: Array) -> None:
        if keys.ndim != 2 or values.shape != (len(keys), math.prod(self.value_shape)):
            raise InvalidArgumentError("keys and values must be matrices with a row for each bucket")
        buckets = Buckets(keys, values, self._reserved)
        with self.lock:
            self._buckets = buckets

    def insert(self, keys: Array, values: Array) -> None:
        rows = self._key_rows(keys)
        with self.lock:
            self._make_room(len(rows))
            self._buckets.insert(rows, _as_array(values))

    def remove(self, keys: Array) -> None:
        if not self._can_remove:
            raise UnimplementedError("nothing can be removed from a dense table without a deleted key")
        self.values_shape(keys)
        if not keys.ndim:
            raise InvalidArgumentError("the keys to remove must have a batch dimension")
        rows = self._key_rows(keys)
        with self.lock:
            self._buckets.remove(rows)

    def reserved_keys(self) -> list[Array]:
        """The empty key, and the deleted key if there is one."""
        return [row.reshape(self.key_shape) for row in self._reserved[: 1 + self._can_remove]]

    def _key_rows(self, keys: Array) -> Array:
        count, width = len(keys) if keys.ndim else 1, self._reserved.shape[1]
        if keys.size != count * width:
            raise InvalidArgumentError(f"the keys must have shape {shape_text((count, *self.key_shape))}")
        return keys.reshape(count, width)

    def _allocate(self, count: int) -> Buckets:
        keys = np.broadcast_to(self._reserved[0], (count, self._reserved.shape[1]))
        blank = np.zeros(math.prod(self.value_shape), storage_dtype(self.value_dtype))
        return Buckets(keys, np.broadcast_to(blank, (count, len(blank))), self._reserved)

    def _make_room(self, coming: int) -> None:
        old, count = self._buckets, len(self._buckets.keys)
        while old.live + coming > count * self._max_load_factor:
            count *= 2
        clogged = count > self._SMALL and old.removed > 3 * (count - old.live - old.removed)
        if count > len(old.keys) or clogged:
            live = (old.keys[:, None] != self._reserved).any(axis=2).all(axis=1)
            buckets = self._allocate(count)
            buckets.insert(old.keys[live], old.values[live])
            self._buckets = buckets

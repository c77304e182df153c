"""The Map and OrderedMap staging ops."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel_factory
from tfless.kernels.state.names import check_names
from tfless.resources.runs import Waiting, announce_change
from tfless.resources.staging import OrderedStagingMap, StagingMap


class MapFinder:
    """Finds a staging node's map. The first node to run makes it, with that node's attributes."""

    def __init__(self, context: Context) -> None:
        attrs = context.node.attrs
        check_names(attrs["container"], attrs["shared_name"])
        self._kind = OrderedStagingMap if context.node.op.startswith("Ordered") else StagingMap
        name = attrs["shared_name"] or context.name
        self.handle = context.host.resources.handle(attrs["container"], name, self._kind)
        self._make = partial(self._kind, attrs["dtypes"], attrs["capacity"], attrs["memory_limit"])

    def find(self) -> StagingMap:
        return self.handle.resource or self.handle.get_or_create(self._kind, self._make)


def _key(key: Array) -> int:
    if key.ndim:
        raise InvalidArgumentError("the key must be a scalar")
    return int(key)


def _indices(indices: Array) -> list[int]:
    return (indices if indices.ndim == 1 else indices.reshape(-1)).tolist()


@kernel_factory("MapStage", "OrderedMapStage", waits=True)
def map_stage(*, fake_dtypes: list[DType], context: Context) -> Callable[..., Waiting[None]]:
    find, dtypes = MapFinder(context).find, list(fake_dtypes)

    def stage(key: Array, indices: Array, values: list[Array]) -> Waiting[None]:
        area = find()
        while True:
            with area.lock:
                if area.stores.put(_key(key), _indices(indices), list(values), dtypes):
                    break
            yield None
        announce_change()

    return stage


@kernel_factory("MapPeek", "OrderedMapPeek", "MapUnstage", "OrderedMapUnstage", waits=True)
def map_get(*, dtypes: list[DType], context: Context) -> Callable[..., Waiting[list[Any]]]:
    find, dtypes, removes = MapFinder(context).find, list(dtypes), context.node.op.endswith("Unstage")

    def get(key: Array, indices: Array) -> Waiting[list[Any]]:
        area = find()
        while True:
            with area.lock:
                values = area.stores.get(_key(key), _indices(indices), dtypes, removes)
            if values is not None:
                if removes:
                    announce_change()
                return values
            yield None

    return get


@kernel_factory("MapUnstageNoKey", "OrderedMapUnstageNoKey", waits=True)
def map_unstage_no_key(*, dtypes: list[DType], context: Context) -> Callable[..., Waiting[Any]]:
    find, dtypes = MapFinder(context).find, list(dtypes)

    def unstage(indices: Array) -> Waiting[tuple[np.int64, list[Any]]]:
        area = find()
        while True:
            with area.lock:
                key = area.stores.smallest_key()
                values = area.stores.get(key, _indices(indices), dtypes, True)
            if key is not None and values is not None:
                announce_change()
                return np.int64(key), values
            yield None

    return unstage


# The sizes are not mere reads, since they too may make the map.
@kernel_factory("MapSize", "OrderedMapSize", "MapIncompleteSize", "OrderedMapIncompleteSize")
def map_size(*, context: Context) -> Callable[[], np.int32]:
    find, incomplete = MapFinder(context).find, "Incomplete" in context.node.op

    def size() -> np.int32:
        area = find()
        with area.lock:
            return np.int32(len(area.stores.incomplete if incomplete else area.stores.complete))

    return size


@kernel_factory("MapClear", "OrderedMapClear")
def map_clear(*, context: Context) -> Callable[[], None]:
    find = MapFinder(context).find

    def clear() -> None:
        area = find()
        with area.lock:
            area.stores.clear()
        announce_change()

    return clear

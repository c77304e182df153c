"""Staging maps: tuples of tensors by int64 key, which may arrive in parts."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.ir.dtypes import DType
from tfless.native.tables.staging import Stores
from tfless.resources.manager import Resource


class StagingMap(Resource):
    """Hold `lock` to use `stores`, and announce each change."""

    def __init__(self, dtypes: Sequence[DType], capacity: int, memory_limit: int) -> None:
        super().__init__()
        self.stores = Stores(dtypes, capacity, memory_limit)


class OrderedStagingMap(StagingMap):
    """Works the same, but a `Map` op and an `OrderedMap` op never share a resource."""

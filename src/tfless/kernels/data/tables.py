"""Filling a lookup table from a dataset."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError, OpError, OutOfRangeError
from tfless.ir.facts import compatible
from tfless.kernels.context import Context
from tfless.kernels.data.arguments import as_dataset
from tfless.kernels.registry import Effect, kernel
from tfless.kernels.state.tables import table_handle
from tfless.resources.datasets.base import Chunk, to_raise
from tfless.resources.manager import Handle
from tfless.resources.tables import HashTable, Table
from tfless.resources.tensors import check_components


@kernel("InitializeTableFromDataset", effect=Effect.CALLS)
def initialize_table(handle: Handle, dataset: Any, *, context: Context) -> None:
    table = table_handle(handle, context.host.resources).get(Table)
    dtypes, shapes = as_dataset(dataset).spec
    if not isinstance(table, HashTable):
        raise InvalidArgumentError("a mutable table cannot be initialised")
    if len(dtypes) != 2 or not all(compatible(shape, ()) for shape in shapes):
        raise InvalidArgumentError("the elements must be pairs of scalars")
    table.check_dtypes(*dtypes)
    parts = []
    for item in dataset.open():
        if isinstance(item, OpError):
            raise to_raise(item)
        columns = item.columns if isinstance(item, Chunk) else [tensor[np.newaxis] for tensor in item]
        parts.append(check_components(columns, dtypes, [(None,)] * 2))
    if not parts:
        raise OutOfRangeError("the dataset is empty")
    if table.pairs is None:
        table.initialize(*map(np.concatenate, zip(*parts)))

"""Barrier ops."""

from __future__ import annotations

from typing import Any

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Shape, is_static
from tfless.kernels.checks import non_negative, require, vector
from tfless.kernels.containers.handles import as_named_ref, named_by
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel
from tfless.kernels.state.names import node_resource
from tfless.resources import tensors
from tfless.resources.barriers import LEADING, Barrier
from tfless.resources.manager import Handle
from tfless.resources.runs import Waiting


@kernel("Barrier")
def barrier(*, component_types: list[DType], shapes: list[Shape], capacity: int, context: Context) -> Handle:
    has_shapes = len(shapes) == len(component_types) and all(map(is_static, shapes))
    require(has_shapes, "each component needs a shape that is fully known")
    require(capacity == -1, "a barrier's capacity must be -1")
    handle = node_resource(context, Barrier, lambda: Barrier(component_types, shapes))
    found = handle.get(Barrier)
    require(
        (found.dtypes, found.shapes) == (component_types, shapes), "the shared barrier has other components"
    )
    return as_named_ref(handle)


def _barrier(ref: Handle, context: Context) -> Barrier:
    return named_by(ref, context.host.resources, Barrier)


@kernel("BarrierInsertMany")
def insert_many(
    ref: Handle, keys: Array, values: Array, *, T: DType, component_index: int, context: Context
) -> None:
    found, names = _barrier(ref, context), vector(keys, "keys")
    require(0 <= component_index < len(found.dtypes), f"the barrier has no component {component_index}")
    require(found.dtypes[component_index] == T, "the values have not the dtype of their component")
    require(values.shape[:1] == keys.shape, "there must be one row of values for each key")
    require(values.size or not names, "the values must not be empty")
    found.insert(names, component_index, tensors.rows(values))


@kernel("BarrierTakeMany")
def take_many(
    ref: Handle,
    count: Array,
    *,
    component_types: list[DType],
    allow_small_batch: bool,
    timeout_ms: int,
    context: Context,
) -> Waiting[tuple[Array, Array, list[Array]]]:
    found = _barrier(ref, context)
    require(timeout_ms == -1, "timeout_ms is not supported; give the run a time-out")
    require(component_types == found.dtypes, "the op's component dtypes are not those of the barrier")
    elements = yield from found.take(non_negative(count, "num_elements"), allow_small_batch)
    shapes: Any = found.ready.layout.shapes
    if elements:
        columns = [tensors.stack(column) for column in zip(*elements)]
    else:
        columns = [tensors.zeros((0, *shape), t) for shape, t in zip(shapes, found.ready.layout.dtypes)]
    return columns[0], columns[1], columns[LEADING:]


@kernel("BarrierClose")
def close(ref: Handle, *, cancel_pending_enqueues: bool, context: Context) -> None:
    _barrier(ref, context).shut(cancel_pending_enqueues)


@kernel("BarrierReadySize")
def ready_size(ref: Handle, *, context: Context) -> np.int32:
    return np.int32(len(_barrier(ref, context).ready.items))


@kernel("BarrierIncompleteSize")
def incomplete_size(ref: Handle, *, context: Context) -> np.int32:
    return np.int32(len(_barrier(ref, context).incomplete))

"""Queue ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, Array, DType
from tfless.ir.facts import is_static, refine
from tfless.kernels.checks import non_negative, scalar
from tfless.kernels.containers.handles import as_named_ref, named_by
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel
from tfless.kernels.state.names import node_resource
from tfless.resources import tensors
from tfless.resources.manager import Handle
from tfless.resources.queues import Element, Layout, PriorityQueue, Queue, RandomShuffleQueue
from tfless.resources.runs import Waiting

_PADDING = "PaddingFIFOQueue"


def _layout(context: Context) -> Layout:
    kind, attrs = context.node.op.removesuffix("V2"), context.node.attrs
    dtypes, shapes = tuple(attrs["component_types"]), tuple(attrs["shapes"])
    if kind == "PriorityQueue":
        dtypes, shapes = (INT64, *dtypes), shapes and ((), *shapes)
    if len(shapes) != len(dtypes) and (shapes or kind == _PADDING):
        raise InvalidArgumentError(f"there are {len(shapes)} shapes for {len(dtypes)} components")
    if None in shapes or not (kind == _PADDING or all(map(is_static, shapes))):
        raise InvalidArgumentError("the shapes of the components are not known well enough")
    return Layout(kind, dtypes, shapes, max(attrs["capacity"], -1))


def _create(context: Context, make: Callable[[Layout], Queue]) -> Handle:
    layout = _layout(context)
    handle = node_resource(context, Queue, lambda: make(layout))
    if handle.get(Queue).layout != layout:
        raise InvalidArgumentError(
            f"the shared queue {handle.name!r} has another kind, capacity, dtypes or shapes"
        )
    return handle if context.node.op.endswith("V2") else as_named_ref(handle)


@kernel("FIFOQueue", "FIFOQueueV2", "PaddingFIFOQueue", "PaddingFIFOQueueV2")
def fifo_queue(*, context: Context) -> Handle:
    return _create(context, Queue)


@kernel("PriorityQueue", "PriorityQueueV2")
def priority_queue(*, context: Context) -> Handle:
    return _create(context, PriorityQueue)


@kernel("RandomShuffleQueue", "RandomShuffleQueueV2")
def random_shuffle_queue(
    *, capacity: int, min_after_dequeue: int, seed: int, seed2: int, context: Context
) -> Handle:
    if min_after_dequeue < 0 or 0 <= capacity <= min_after_dequeue:
        raise InvalidArgumentError("min_after_dequeue must be at least 0, and less than the capacity")
    return _create(context, lambda layout: RandomShuffleQueue(layout, min_after_dequeue, seed, seed2))


def _queue(handle: Handle, context: Context, dtypes: Sequence[DType] | None = None) -> Queue:
    if context.node.attrs.get("timeout_ms", -1) != -1:
        raise InvalidArgumentError("timeout_ms is not supported; give the run a time-out")
    queue = named_by(handle, context.host.resources, Queue)
    if dtypes is not None and tuple(dtypes) != queue.layout.dtypes:
        raise InvalidArgumentError("the op's component dtypes are not those of the queue")
    return queue


@kernel("QueueEnqueue", "QueueEnqueueV2")
def enqueue(
    handle: Handle, components: list[Any], *, Tcomponents: Sequence[DType], context: Context
) -> Waiting[None]:
    queue = _queue(handle, context, Tcomponents)
    yield from queue.put([_checked(queue, tuple(components))])


@kernel("QueueEnqueueMany", "QueueEnqueueManyV2")
def enqueue_many(
    handle: Handle, columns: list[Array], *, Tcomponents: Sequence[DType], context: Context
) -> Waiting[None]:
    queue = _queue(handle, context, Tcomponents)
    if any(column.ndim == 0 or len(column) != len(columns[0]) for column in columns):
        raise InvalidArgumentError("all components must have a first dimension, of one size")
    for column, shape in zip(columns, queue.layout.shapes):
        refine(column.shape[1:], shape)
    if elements := list(zip(*map(tensors.rows, columns))):
        _checked(queue, elements[0])
        yield from queue.put(elements)


def _checked(queue: Queue, element: Element) -> Element:
    tensors.check_components(element, queue.layout.dtypes, queue.layout.shapes)
    if isinstance(queue, PriorityQueue):
        scalar(element[0], "the priority")
    return element


@kernel("QueueDequeue", "QueueDequeueV2")
def dequeue(handle: Handle, *, component_types: Sequence[DType], context: Context) -> Waiting[Element]:
    (element,) = yield from _queue(handle, context, component_types).get(1)
    return element


@kernel("QueueDequeueMany", "QueueDequeueManyV2", "QueueDequeueUpTo", "QueueDequeueUpToV2")
def dequeue_many(
    handle: Handle, n: Array, *, component_types: Sequence[DType], context: Context
) -> Waiting[list[Array]]:
    queue = _queue(handle, context, component_types)
    shapes: Sequence[Any] = queue.layout.shapes
    count = non_negative(n, "n")
    if not shapes:
        raise InvalidArgumentError("only a queue with shapes can give several elements at once")
    if count == 0:
        return [tensors.zeros((0, *(size or 0 for size in x)), t) for x, t in zip(shapes, component_types)]
    elements = yield from queue.get(count, allow_fewer="UpTo" in context.node.op)
    return [
        tensors.stack(column)
        if is_static(shape)
        else tensors.stack_padded(column, shape, tensors.zeros((), dtype))
        for column, shape, dtype in zip(zip(*elements), shapes, component_types)
    ]


@kernel("QueueClose", "QueueCloseV2")
def close(handle: Handle, *, cancel_pending_enqueues: bool, context: Context) -> Waiting[None]:
    yield from _queue(handle, context).shut(cancel_pending_enqueues)


@kernel("QueueSize", "QueueSizeV2")
def size(handle: Handle, *, context: Context) -> np.int32:
    return np.int32(len(_queue(handle, context).items))


@kernel("QueueIsClosed", "QueueIsClosedV2")
def is_closed(handle: Handle, *, context: Context) -> np.bool_:
    return np.bool_(_queue(handle, context).closed)

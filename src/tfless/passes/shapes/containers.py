"""Shape rules: lists, maps, tensor arrays, stacks, queues and staging areas."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tfless.ir.dtypes import RESOURCE, VARIANT, DType
from tfless.ir.facts import Fact, Shape, refine
from tfless.passes.inference import shape_rule


@shape_rule(
    "TensorListLength", "EmptyTensorMap", "TensorMapSize", "TensorMapHasKey", "TensorMapInsert",
    "TensorMapErase", "TensorArraySizeV2", "TensorArraySizeV3", "StackV2", "QueueSize", "QueueSizeV2",
    "QueueIsClosed", "QueueIsClosedV2", "StageSize", "TensorArraySize",
)  # fmt: skip
def scalar(*inputs: Fact) -> Shape:
    return ()


@shape_rule(
    "TensorArrayV2", "TensorArrayGradV2", "Stack", "FIFOQueue", "PaddingFIFOQueue", "PriorityQueue",
    "RandomShuffleQueue", "TensorArray", "TensorArrayGrad",
)  # fmt: skip
def string_handle(*inputs: Fact) -> Shape:
    return (2,)


def _stated(element_shape: Fact) -> Shape:
    """The shape that an `element_shape` input describes."""
    sizes = element_shape.integers() if element_shape.rank == 1 else None
    return None if sizes is None else tuple(None if size is None or size < 0 else size for size in sizes)


def _list_of(dtype: DType, shape: Shape) -> Fact:
    return Fact(VARIANT, (), content=(Fact(dtype, shape),))


def _held(handle: Fact) -> Shape:
    return handle.content[0].shape if handle.content else None


def _with_rows(count: int | None, shape: Shape) -> Shape:
    return None if shape is None else (count, *shape)


@shape_rule("EmptyTensorList", "TensorListReserve")
def new_list(element_shape: Fact, count: Fact, *, element_dtype: DType) -> Fact:
    return _list_of(element_dtype, _stated(element_shape))


@shape_rule("TensorListFromTensor", "TensorListSplit")
def list_from_tensor(tensor: Fact, element_shape: Fact, *rest: Fact) -> Fact:
    return _list_of(tensor.dtype, _stated(element_shape))


@shape_rule("TensorListScatter", "TensorListScatterV2")
def list_scatter(tensor: Fact, indices: Fact, element_shape: Fact, *rest: Fact) -> Fact:
    return _list_of(tensor.dtype, _stated(element_shape))


@shape_rule(
    "TensorListPushBack", "TensorListSetItem", "TensorListResize", "TensorListScatterIntoExistingList"
)
def changed_list(handle: Fact, *rest: Fact) -> Fact:
    return Fact(VARIANT, (), content=handle.content)


@shape_rule("TensorListPushBackBatch", "TensorListConcatLists")
def changed_lists(handles: Fact, other: Fact) -> Fact:
    return Fact(VARIANT, handles.shape, content=handles.content)


@shape_rule("TensorListGetItem", declared=True)
def list_item(handle: Fact, index: Fact, element_shape: Fact) -> Shape:
    return refine(_held(handle), _stated(element_shape))


@shape_rule("TensorListPopBack", declared=True)
def list_pop(handle: Fact, element_shape: Fact) -> tuple[Fact, Shape]:
    return changed_list(handle), refine(_held(handle), _stated(element_shape))


@shape_rule("TensorListStack")
def list_stack(handle: Fact, element_shape: Fact, *, num_elements: int) -> Shape:
    return _with_rows(None if num_elements < 0 else num_elements, _stated(element_shape))


@shape_rule("TensorListGather")
def list_gather(handle: Fact, indices: Fact, element_shape: Fact) -> Shape:
    count = indices.shape[0] if indices.shape and indices.rank == 1 else None
    return _with_rows(count, _stated(element_shape))


@shape_rule("TensorListConcat")
def list_concat(handle: Fact, *, element_shape: Shape) -> tuple[Shape, Shape]:
    return _with_rows(None, element_shape and element_shape[1:]), (None,)


@shape_rule("TensorListConcatV2")
def list_concat_v2(handle: Fact, element_shape: Fact, leading_dims: Fact) -> tuple[Shape, Shape]:
    return list_concat(handle, element_shape=_stated(element_shape))


@shape_rule("TensorArrayV3")
def new_array(size: Fact, *, dtype: DType, element_shape: Shape) -> tuple[Fact, Shape]:
    return Fact(RESOURCE, (), content=(Fact(dtype, element_shape),)), ()


@shape_rule("TensorArrayGradV3", "TensorArrayGradWithShape")
def array_gradient(*inputs: Fact) -> tuple[Shape, Shape]:
    return (), ()


@shape_rule(
    "TensorArrayWriteV2", "TensorArrayWriteV3", "TensorArrayScatterV2", "TensorArrayScatterV3",
    "TensorArraySplitV2", "TensorArraySplitV3", "StackPush", "StackPushV2", "TensorArrayWrite",
    "TensorArrayScatter", "TensorArraySplit", "TensorArrayUnpack",
)  # fmt: skip
def last_input(*inputs: Fact) -> Shape:
    return inputs[-1].shape


@shape_rule("TensorArrayRead", "TensorArrayReadV3", declared=True)
def array_item(handle: Fact, index: Fact, flow: Fact) -> Shape:
    return _held(handle)


@shape_rule("TensorArrayGather", "TensorArrayGatherV2", "TensorArrayGatherV3")
def array_gather(handle: Fact, indices: Fact, flow: Fact, *, element_shape: Shape) -> Shape:
    (count,) = refine(indices.shape, (None,)) or (None,)
    return _with_rows(count, element_shape)


@shape_rule("TensorArrayPack")
def array_pack(handle: Fact, flow: Fact, *, element_shape: Shape) -> Shape:
    return _with_rows(None, element_shape)


@shape_rule("TensorArrayConcat", "TensorArrayConcatV2", "TensorArrayConcatV3")
def array_concat(handle: Fact, flow: Fact, *, element_shape_except0: Shape) -> tuple[Shape, Shape]:
    return _with_rows(None, element_shape_except0), (None,)


@shape_rule("FIFOQueueV2", "PaddingFIFOQueueV2", "RandomShuffleQueueV2")
def new_queue(*, component_types: Sequence[DType], shapes: Sequence[Shape]) -> Fact:
    return Fact(RESOURCE, (), content=tuple(map(Fact, component_types, shapes)) or None)


shape_rule("PriorityQueueV2")(scalar)


def _queued(handle: Fact, count: int) -> list[Shape]:
    content = handle.content or ()
    return [fact.shape for fact in content] if len(content) == count else [None] * count


@shape_rule("QueueDequeueV2", declared=True)
def dequeue(handle: Fact, *, component_types: Sequence[Any]) -> list[Shape]:
    return _queued(handle, len(component_types))


@shape_rule("QueueDequeueManyV2", declared=True)
def dequeue_many(handle: Fact, n: Fact, *, component_types: Sequence[Any]) -> list[Shape]:
    count = int(n.value) if n.value is not None and n.shape == () and n.value >= 0 else None
    return [_with_rows(count, shape) for shape in _queued(handle, len(component_types))]


@shape_rule("QueueDequeueUpToV2", declared=True)
def dequeue_up_to(handle: Fact, n: Fact, *, component_types: Sequence[Any]) -> list[Shape]:
    return [_with_rows(None, shape) for shape in _queued(handle, len(component_types))]

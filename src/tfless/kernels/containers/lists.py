"""TensorList ops."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType, name_of
from tfless.ir.facts import Shape, compatible, is_static, refine, shape_text
from tfless.kernels.checks import non_negative, scalar
from tfless.kernels.registry import kernel
from tfless.resources import tensors
from tfless.resources.lists import TensorList
from tfless.resources.slots import Slots


def _as_list(handle: Any, dtype: DType | None = None) -> TensorList:
    if type(handle) is not TensorList:
        raise InvalidArgumentError("the handle is not a single list")
    if dtype is not None and dtype is not handle.element_dtype and dtype != handle.element_dtype:
        raise InvalidArgumentError(f"the list holds {name_of(handle.element_dtype)}, not {name_of(dtype)}")
    return handle


def _partial_shape(tensor: Array) -> Shape:
    sizes = tensor.tolist()
    if sizes == -1:
        return None
    if tensor.ndim != 1 or (sizes and min(sizes) < -1):
        raise InvalidArgumentError(f"the element shape {sizes} is neither -1 nor a vector of sizes")
    return tuple([None if size == -1 else size for size in sizes] if -1 in sizes else sizes)


_is_compatible = lru_cache(maxsize=256)(compatible)
_refine = lru_cache(maxsize=256)(refine)


def _check_item(shape: Shape, element_shape: Shape) -> None:
    if shape != element_shape and not _is_compatible(shape, element_shape):
        raise InvalidArgumentError(
            f"an item of shape {shape_text(shape)} does not fit a list of {shape_text(element_shape)}"
        )


def _row_shape(tensor: Array) -> tuple[int, ...]:
    if tensor.ndim == 0:
        raise InvalidArgumentError("a scalar cannot be taken apart into items")
    return tensor.shape[1:]


def _item_shape(source: TensorList, element_shape: Array, items: Sequence[Any] = ()) -> Shape:
    """The one shape on which the list, the op and the items that are set agree."""
    shape = _refine(_partial_shape(element_shape), source.element_shape)
    for found in {item.shape for item in items if item is not None}:
        shape = _refine(shape, found)
    if not is_static(shape):
        raise InvalidArgumentError(f"no item is set, and the element shape {shape_text(shape)} is not full")
    return shape


def _stacked(source: TensorList, element_shape: Array, items: list[Any]) -> Array:
    shape: Any = _item_shape(source, element_shape, items)
    if not items:
        return tensors.zeros((0, *shape), source.element_dtype)
    if any(item is None for item in items):
        zero = tensors.zeros(shape, source.element_dtype)
        items = [zero if item is None else item for item in items]
    return tensors.stack(items)


@kernel("EmptyTensorList")
def empty(element_shape: Array, max_num_elements: Array, *, element_dtype: DType) -> TensorList:
    limit = scalar(max_num_elements, "max_num_elements")
    return TensorList(element_dtype, _partial_shape(element_shape), limit=limit)


@kernel("TensorListReserve")
def reserve(element_shape: Array, num_elements: Array, *, element_dtype: DType) -> TensorList:
    return TensorList(
        element_dtype, _partial_shape(element_shape), non_negative(num_elements, "num_elements")
    )


@kernel("TensorListFromTensor")
def from_tensor(tensor: Array, element_shape: Array, *, element_dtype: DType) -> TensorList:
    shape = _partial_shape(element_shape)
    _check_item(_row_shape(tensor), shape)
    return TensorList(element_dtype, shape, len(tensor), rows=tensor)


@kernel("TensorListLength")
def length(handle: Any) -> np.int32:
    return np.int32(_as_list(handle).length)


@kernel("TensorListElementShape")
def element_shape(handle: Any, *, shape_type: DType) -> Array:
    shape = _as_list(handle).element_shape
    return np.array(-1 if shape is None else [-1 if size is None else size for size in shape], shape_type)


@kernel("TensorListResize")
def resize(handle: Any, size: Array) -> TensorList:
    return _as_list(handle).resized(non_negative(size, "size"))


@kernel("TensorListGetItem")
def get_item(handle: Any, index: Array, element_shape: Array, *, element_dtype: DType) -> Any:
    source, place = _as_list(handle, element_dtype), index.item() if index.ndim else int(index)
    if not 0 <= place < source.length:
        raise InvalidArgumentError(f"cannot read item {place} of a list of {source.length}")
    if (item := source.get(place)) is not None:
        return item
    known = is_static(refine(_partial_shape(element_shape), source.element_shape))
    return tensors.zeros(_item_shape(source, element_shape, () if known else source.items()), element_dtype)


@kernel("TensorListSetItem")
def set_item(
    handle: Any, index: Array, item: Any, *, element_dtype: DType, resize_if_index_out_of_bounds: bool
) -> TensorList:
    source, place = _as_list(handle, element_dtype), index.item() if index.ndim else int(index)
    _check_item(item.shape, source.element_shape)
    may_grow = resize_if_index_out_of_bounds and not 0 <= source.limit <= place
    if place < 0 or (place >= source.length and not may_grow):
        raise InvalidArgumentError(f"cannot set item {place} of a list of {source.length}")
    return source.with_item(place, item)


@kernel("TensorListPushBack")
def push_back(handle: Any, item: Any, *, element_dtype: DType) -> TensorList:
    source = _as_list(handle, element_dtype)
    _check_item(item.shape, source.element_shape)
    if 0 <= source.limit <= source.length:
        raise InvalidArgumentError(f"the list is full, at {source.limit} items")
    return source.with_item(source.length, item)


@kernel("TensorListPushBackBatch")
def push_back_batch(handles: Array, tensor: Array, *, element_dtype: DType) -> Array:
    if handles.ndim != 1 or tensor.shape[:1] != handles.shape:
        raise InvalidArgumentError("there must be a vector of lists, and one row for each")
    pushed = []
    for handle, item in zip(handles, tensors.rows(tensor)):
        source = _as_list(handle, element_dtype)
        _check_item(item.shape, source.element_shape)
        pushed.append(source.with_item(source.length, item))
    return np.array(pushed, object)


@kernel("TensorListPopBack")
def pop_back(handle: Any, element_shape: Array, *, element_dtype: DType) -> tuple[TensorList, Any]:
    source = _as_list(handle, element_dtype)
    if not source.length:
        raise InvalidArgumentError("cannot pop from an empty list")
    if (item := source.get(source.length - 1)) is None:
        item = tensors.zeros(_item_shape(source, element_shape), element_dtype)
    return source.resized(source.length - 1), item


@kernel("TensorListStack")
def stack(handle: Any, element_shape: Array, *, element_dtype: DType, num_elements: int) -> Array:
    source = _as_list(handle, element_dtype)
    if num_elements not in (-1, source.length):
        raise InvalidArgumentError(f"expected a list of {num_elements} items, but it has {source.length}")
    if (whole := source.as_tensor()) is not None:
        _check_item(whole.shape[1:], _partial_shape(element_shape))
        return whole
    return _stacked(source, element_shape, source.items())


@kernel("TensorListGather")
def gather(handle: Any, indices: Array, element_shape: Array, *, element_dtype: DType) -> Array:
    source, indices = _as_list(handle, element_dtype), np.ravel(indices)
    if indices.size and not (indices.min() >= 0 and indices.max() < source.length):
        raise InvalidArgumentError(f"an index lies outside the list of {source.length} items")
    if indices.size and (whole := source.as_tensor()) is not None:
        _check_item(whole.shape[1:], _partial_shape(element_shape))
        return whole[indices]
    return _stacked(source, element_shape, [source.get(index) for index in indices.tolist()])


def _scattered(target: TensorList, tensor: Array, indices: Array) -> TensorList:
    _row_shape(tensor)
    if indices.size != len(tensor):
        raise InvalidArgumentError(f"there are {indices.size} indices for {len(tensor)} rows")
    if indices.size and indices.min() < 0:
        raise InvalidArgumentError("indices must not be negative")
    for index, item in zip(np.ravel(indices).tolist(), tensors.rows(tensor)):
        target = target.with_item(index, item)
    return target


@kernel("TensorListScatter", "TensorListScatterV2")
def scatter(
    tensor: Array, indices: Array, element_shape: Array, count: Array | None = None, *, element_dtype: DType
) -> TensorList:
    size = -1 if count is None else scalar(count, "num_elements")
    if size < -1 or (size >= 0 and indices.size and indices.max() >= size):
        raise InvalidArgumentError(f"the indices do not fit a list of {size} items")
    shape = _partial_shape(element_shape)
    _check_item(_row_shape(tensor), shape)
    return _scattered(TensorList(element_dtype, shape, max(size, 0)), tensor, indices)


@kernel("TensorListScatterIntoExistingList")
def scatter_into(handle: Any, tensor: Array, indices: Array, *, element_dtype: DType) -> TensorList:
    if indices.ndim != 1:
        raise InvalidArgumentError("indices must be a vector")
    target = _as_list(handle, element_dtype)
    if indices.size and 0 <= target.limit <= indices.max():
        raise InvalidArgumentError(f"an index lies beyond the list's limit of {target.limit} items")
    return _scattered(target, tensor, indices)


def split_rows(tensor: Array, lengths: Array) -> list[Array]:
    _row_shape(tensor)
    if lengths.ndim != 1 or lengths.min(initial=0) < 0 or sum(lengths.tolist()) != len(tensor):
        raise InvalidArgumentError(f"lengths must be a vector of sizes that add up to {len(tensor)}")
    return np.split(tensor, np.cumsum(lengths))[:-1]


@kernel("TensorListSplit")
def split(tensor: Array, element_shape: Array, lengths: Array, *, element_dtype: DType) -> TensorList:
    shape = _partial_shape(element_shape)
    if shape == ():
        raise InvalidArgumentError("the element shape must have a rank of at least 1")
    _check_item(_row_shape(tensor), shape and shape[1:])
    items = split_rows(tensor, lengths)
    return TensorList(element_dtype, shape, len(items), Slots.of(items))


def _concatenated(source: TensorList, shape: Shape, leading_dims: Sequence[int]) -> tuple[Array, Array]:
    items = source.items()
    found = {item.shape for item in items if item is not None}
    if shape == () or () in found:
        raise InvalidArgumentError("scalars cannot be concatenated")
    first, rest = (None, None) if shape is None else (shape[0], shape[1:])
    if not is_static(source.element_shape):
        for item_shape in found:
            rest = refine(rest, item_shape[1:])
            refine((first,), item_shape[:1])
    if rest is None or not is_static(rest):
        raise InvalidArgumentError(f"no item is set, and the element shape {shape_text(shape)} is not full")
    if first is None and len(found) == 1 and not is_static(source.element_shape):
        first = found.pop()[0]
    for index, item in enumerate(items):
        if item is None:
            size = leading_dims[index] if index < len(leading_dims) else first
            if size is None:
                raise InvalidArgumentError(f"item {index} is not set, and its length is unknown")
            items[index] = tensors.zeros((size, *rest), source.element_dtype)
    lengths = np.array([len(item) for item in items], np.int64)
    return np.concatenate(items or [tensors.zeros((0, *rest), source.element_dtype)]), lengths


@kernel("TensorListConcat")
def concat(handle: Any, *, element_dtype: DType, element_shape: Shape) -> tuple[Array, Array]:
    shape = element_shape and (None, *element_shape[1:])
    return _concatenated(_as_list(handle, element_dtype), shape, ())


@kernel("TensorListConcatV2")
def concat_v2(
    handle: Any, element_shape: Array, leading_dims: Array, *, element_dtype: DType
) -> tuple[Array, Array]:
    source = _as_list(handle, element_dtype)
    shape = refine(_partial_shape(element_shape), source.element_shape)
    return _concatenated(source, shape, np.ravel(leading_dims).tolist())


@kernel("TensorListConcatLists")
def concat_lists(a: Any, b: Any, *, element_dtype: DType) -> Any:
    def join(left: Any, right: Any) -> TensorList:
        if _as_list(left, element_dtype).element_shape != _as_list(right, element_dtype).element_shape:
            raise InvalidArgumentError("the lists have different element shapes")
        return left.with_items(left.items() + right.items())

    if a.shape != b.shape:
        raise InvalidArgumentError("the two tensors of lists have different shapes")
    return np.frompyfunc(join, 2, 1)(a, b)

"""Lowerings of tensor lists and tensor arrays, as far as a counted loop needs them.

None reaches the engine. A container stands for a tensor that the loop reads by rows, or fills by rows.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tfless.backends.dense.ir.arithmetic import count_up
from tfless.backends.dense.ir.making import constant, sizes
from tfless.backends.dense.ir.moves import (
    broadcast_to,
    each_row,
    flip,
    gather,
    narrow,
    require,
    require_shape,
    subscript,
)
from tfless.backends.dense.ir.tensors import Tensor, Unsupported
from tfless.backends.dense.lowering.boundary import from_constant
from tfless.backends.dense.lowering.table import CONTAINERS, FREE, F, lowering
from tfless.ir.dtypes import INT32, DType, Opaque
from tfless.ir.facts import Shape
from tfless.ir.sizes import same
from tfless.resources.lists import TensorList
from tfless.resources.slots import NO_SLOTS


@dataclass(frozen=True, eq=False)
class Container:
    """A list, or the handle or flow of an array."""

    length: int
    element_shape: Sequence[int] | None
    """With -1 for any size."""
    fills_gaps: bool = True
    """Whether items that were never set read as zeros, once one has been."""
    rows: Tensor | None = None
    every_item: Tensor | None = None
    """What a loop has appended, if that was the same in each trip. It may be a shape."""
    holds_trips: bool = False
    """Whether a loop has appended the number of each trip."""
    only_item: tuple[Tensor, Tensor] | None = None
    """For a list that no loop carries, the index and the item that are set in it."""
    limit: int = -1
    """The most items that it may be given by appending, if that is not negative."""

    write: tuple[Tensor, Tensor] | None = None
    """The index and the item that this trip of a loop has set."""
    is_added: bool = False
    """Whether that item is added to the one that was there."""
    pushed: Tensor | None = None
    """The item that this trip of a loop has appended."""
    is_popped: bool = False
    """Whether this trip of a loop has taken the last item off."""
    reads: list[Tensor] = field(default_factory=list)
    """Where a loop reads a list that it also writes. All that list's versions share this."""
    state: Tensor | None = None
    """The item of such a list, if it has only one."""

    handle: Container | None = None
    """For an array's flow, the array."""
    carried: int | None = None
    """Its position among the values that the loop being lowered carries."""


def constant_container(value: Opaque) -> Container:
    if not isinstance(value, TensorList) or value.slots is not NO_SLOTS:
        raise Unsupported("a constant container is partly filled")
    rows = value.as_tensor()
    require(rows is not None or value.rows is None, "a constant container is partly filled")
    tensor = None if rows is None else from_constant(rows)
    return Container(value.length, _declared(value.element_shape), rows=tensor, limit=value.limit)


def require_fit(shape: Sequence[int], element_shape: Sequence[int] | None) -> None:
    if element_shape is not None:
        fits = len(shape) == len(element_shape) and all(b < 0 or a == b for a, b in zip(shape, element_shape))
        require(fits, "an item does not have its container's shape")


def _declared(shape: Shape) -> list[int] | None:
    return None if shape is None else [-1 if size is None else size for size in shape]


def _given(shape: Any) -> list[int] | None:
    """A scalar stands for any rank."""
    return shape if isinstance(shape, list) else None


def _rows(container: Container) -> Tensor:
    if container.rows is None or container.carried is not None:
        raise Unsupported("a container is read before it is full")
    return container.rows


def visited(index: Tensor) -> int | None:
    """How many items an index counts through, one in each trip of a loop, up from 0 or down to it."""
    return index.attrs.get("trips", index.attrs.get("trips_down"))


def _read(container: Container, index: Tensor) -> Tensor:
    count = visited(index)
    if container.carried is not None:
        container.reads.append(index)
        if (state := _untouched(container).state) is not None and index.scalar == 0:
            return state
        require(count is not None, "a loop reads a container that it writes, and not in order")
    rows = _rows(replace(container, carried=None))
    if count is None or rows.varies:
        return gather(rows, index)
    require(count <= rows.shape[0], "a loop reads past the end of a container")
    return each_row(rows if "trips" in index.attrs else flip(narrow(rows, 0, 0, count), 0))


def _write(container: Container, index: Tensor, item: Tensor) -> Container:
    return replace(_untouched(container), write=(index, item))


def _untouched(container: Container) -> Container:
    is_changed = container.write is not None or container.pushed is not None or container.is_popped
    is_first_write = container.carried is not None and not is_changed
    require(is_first_write, "a container is written other than once in each trip of a loop")
    return container


def _counts_up(indices: Tensor) -> bool:
    if indices.is_constant:
        return np.array_equal(indices.value, np.arange(indices.value.size))
    return (indices.inputs[0] if indices.is_map("cast") else indices).is_map("position")


def _container_op(*ops: str, static: str = "", may_decline: bool = False) -> Callable[[F], F]:
    return lowering(*ops, dtypes=CONTAINERS, static=static, gain=FREE, exact=True, may_decline=may_decline)


@_container_op("TensorListFromTensor", static="element_shape")
def list_from_tensor(x: Tensor, element_shape: Any) -> Container:
    require_fit(x.shape[1:], _given(element_shape))
    return Container(x.shape[0], _given(element_shape), rows=x)


@_container_op("TensorListReserve", static="element_shape num_elements")
def list_reserve(element_shape: Any, length: int) -> Container:
    require(length >= 0, "a length is negative")
    return Container(length, _given(element_shape))


@_container_op("EmptyTensorList", static="element_shape max_num_elements")
def list_empty(element_shape: Any, limit: int) -> Container:
    return Container(0, _given(element_shape), limit=limit)


@_container_op("TensorListElementShape")
def list_element_shape(items: Container, *, shape_type: DType) -> Tensor:
    return sizes(-1 if items.element_shape is None else items.element_shape, shape_type)


@_container_op("_ZerosLikeVariant")
def list_zeros_like(items: Container) -> Container:
    rows = _rows(items)
    zeros = broadcast_to(constant(0, rows.dtype), rows.shape)
    return Container(items.length, items.element_shape, rows=zeros)


@_container_op("_AddVariants")
def list_add(first: Container, second: Container) -> Container:
    """The gradient of reading one item in each trip."""
    total, term = (first, second) if first.only_item is None else (second, first)
    if term.only_item is None or total.rows is None:
        raise Unsupported("lists are added other than an item at a time")
    index, item = term.only_item
    require_shape(item, total.rows.shape[1:])
    are_alike = total.length == term.length and total.element_shape == term.element_shape
    require(are_alike and item.dtype == total.rows.dtype, "lists of different kinds are added")
    return replace(_write(total, index, item), is_added=True)


@_container_op("TensorListGetItem", static="element_shape", may_decline=True)
def list_get_item(items: Container, index: Tensor, element_shape: Any) -> Tensor:
    return _read(items, index)


@_container_op("TensorListSetItem")
def list_set_item(items: Container, index: Tensor, item: Tensor) -> Container:
    is_blank = items.rows is None and items.only_item is None
    if is_blank and items.carried is None and (count := visited(index)) is not None:
        require_fit(item.shape, items.element_shape)
        require(count <= items.length, "a loop writes past the end of a list")
        return replace(items, only_item=(index, item))
    return _write(items, index, item)


@_container_op("TensorListPushBack")
def list_push(items: Container, item: Tensor) -> Container:
    require(items.length == 0, "a loop appends to a list that is not empty")
    require_fit(item.shape, items.element_shape)
    return replace(_untouched(items), pushed=item)


@_container_op("TensorListPopBack", static="element_shape")
def list_pop(items: Container, element_shape: Any) -> tuple[Container, Tensor]:
    if (rows := _untouched(items).rows) is None:
        raise Unsupported("a container is read before it is full")
    if items.every_item is not None:
        item = items.every_item
    elif items.holds_trips:
        item = each_row(flip(count_up(items.length, rows.dtype), 0))
        item.attrs["trips_down"] = items.length
    else:
        item = subscript(rows, 0) if same(rows.layout.strides[0], 0) else each_row(flip(rows, 0))
    return replace(items, is_popped=True), item


@_container_op("TensorListStack", static="element_shape")
def list_stack(items: Container, element_shape: Any, *, num_elements: int) -> Tensor:
    require_fit(_rows(items).shape[1:], _given(element_shape))
    require(num_elements == -1 or items.length == num_elements, "a list has another length than declared")
    return _rows(items)


@_container_op("TensorListLength")
def list_length(items: Container) -> Tensor:
    return sizes(items.length, INT32)


@_container_op("TensorArrayV3", static="size")
def array_create(
    size: int, *, element_shape: Shape, identical_element_shapes: bool
) -> tuple[Container, Container]:
    require(size >= 0, "a length is negative")
    handle = Container(size, _declared(element_shape), identical_element_shapes)
    return handle, replace(handle, handle=handle)


def _own_flow(handle: Container, flow: Container) -> Container:
    require(flow.handle is handle, "an array is used with the flow of another")
    return flow


@_container_op("TensorArrayScatterV3")
def array_scatter(handle: Container, indices: Tensor, x: Tensor, flow: Container) -> Container:
    is_blank = _own_flow(handle, flow).rows is None and flow.carried is None
    is_whole = _counts_up(indices) and indices.shape[0] == x.shape[0] == flow.length
    require(is_blank and is_whole, "an array is scattered into other than whole")
    require_fit(x.shape[1:], flow.element_shape)
    return replace(flow, rows=x)


@_container_op("TensorArrayReadV3")
def array_read(handle: Container, index: Tensor, flow: Container) -> Tensor:
    require("trips" in index.attrs, "an array is read other than once in each trip of a loop")
    return _read(_own_flow(handle, flow), index)


@_container_op("TensorArrayWriteV3")
def array_write(handle: Container, index: Tensor, item: Tensor, flow: Container) -> Container:
    require(index.varies, "an array's item is written more than once")
    return _write(_own_flow(handle, flow), index, item)


@_container_op("TensorArraySizeV3")
def array_size(handle: Container, flow: Container) -> Tensor:
    return sizes(_own_flow(handle, flow).length, INT32)


@_container_op("TensorArrayGatherV3")
def array_gather(handle: Container, indices: Tensor, flow: Container, *, element_shape: Shape) -> Tensor:
    rows = _rows(_own_flow(handle, flow))
    require(
        _counts_up(indices) and indices.shape[0] == flow.length, "an array is gathered from other than whole"
    )
    require_fit(rows.shape[1:], _declared(element_shape))
    return rows

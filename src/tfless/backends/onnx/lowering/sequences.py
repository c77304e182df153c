"""Tensor lists and tensor arrays, as far as a recurrent loop needs them.

None reaches ONNX. A container stands for a tensor that the loop reads by rows, or for one that it
fills by rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tfless.backends.onnx.lowering.indexing import cut, gather
from tfless.backends.onnx.lowering.table import CONTAINERS, FREE, lowering
from tfless.backends.onnx.terms import (
    Require,
    Term,
    Unsupported,
    cast,
    constant,
    entries_of,
    equal,
    int64s,
    known,
    size_of,
)
from tfless.ir.dtypes import INT32, INT64, Opaque
from tfless.ir.facts import Shape
from tfless.resources.lists import TensorList
from tfless.resources.slots import NO_SLOTS


@dataclass(frozen=True, eq=False)
class Container:
    """A list, or the handle or flow of an array."""

    length: Term
    element_shape: Sequence[Term] | None
    """With -1 for any size."""
    fills_gaps: bool = True
    """Whether items that were never set read as zeros, once one has been."""
    rows: Term | None = None
    write: tuple[Term, Term] | None = None
    """The index and item that this trip of a loop has set."""
    handle: Container | None = None
    """For an array's flow, the array."""
    carried: int | None = None
    """Its place among the values that the loop being lowered carries."""


def from_constant(value: Opaque) -> Container:
    if not isinstance(value, TensorList) or value.slots is not NO_SLOTS:
        raise Unsupported("a constant container is partly filled")
    rows = value.as_tensor()
    if rows is None and value.rows is not None:
        raise Unsupported("a constant container is partly filled")
    sizes = _declared(value.element_shape)
    return Container(int64s(value.length), sizes, rows=None if rows is None else constant(rows))


def _declared(shape: Shape) -> list[Term] | None:
    return None if shape is None else [int64s(-1 if size is None else size) for size in shape]


def _given(shape: Term) -> list[Term] | None:
    return entries_of(shape) if shape.rank or known(shape) != -1 else None


def conform(x: Term, sizes: Sequence[Term] | None, require: Require) -> None:
    """Require the last axes of `x` to fit an element shape."""
    for axis, size in enumerate(sizes or (), -len(sizes or ())):
        if size.value != -1:
            require(equal(size, -1) | equal(size, size_of(x, axis)))


def trips_counted_by(index: Term) -> Term | None:
    """The number of trips of the loop in which `index` is 0, 1, 2 and so on."""
    return (index.inputs[0] if index.op == "Cast" else index).attrs.get("trips")


def _rows(container: Container) -> Term:
    if container.rows is None or container.carried is not None:
        raise Unsupported("a container is read before it is full")
    return container.rows


def _read(container: Container, index: Term, require: Require) -> Term:
    rows = _rows(container)
    trips = trips_counted_by(index)
    if trips is None or rows.varying:
        return gather(rows, index)
    require(trips <= size_of(rows, 0))
    return Term("Step", [cut(rows, 0, None, trips, 1, require)], rows.dtype, rows.shape[1:])


def _write(container: Container, index: Term, item: Term) -> Container:
    if container.carried is None or container.write is not None:
        raise Unsupported("a container is written other than once in each trip of a loop")
    return replace(container, write=(index, item))


def _counts_up(indices: Term) -> bool:
    if indices.value is not None:
        return np.array_equal(indices.value, np.arange(indices.value.size))
    return indices.op == "Range" and indices.inputs[0].value == 0


@lowering("TensorListFromTensor", dtypes=CONTAINERS, gain=FREE)
def list_from_tensor(x: Term, element_shape: Term, *, require: Require) -> Container:
    conform(x, _given(element_shape), require)
    return Container(size_of(x, 0), _given(element_shape), rows=x)


@lowering("TensorListReserve", dtypes=CONTAINERS, static="num_elements", gain=FREE)
def list_reserve(element_shape: Term, length: Term) -> Container:
    return Container(cast(length, INT64), _given(element_shape))


@lowering("TensorListGetItem", dtypes=CONTAINERS, gain=FREE)
def list_get_item(items: Container, index: Term, element_shape: Term, *, require: Require) -> Term:
    return _read(items, index, require)


@lowering("TensorListSetItem", dtypes=CONTAINERS, gain=FREE)
def list_set_item(items: Container, index: Term, item: Term) -> Container:
    return _write(items, index, item)


@lowering("TensorListStack", dtypes=CONTAINERS, gain=FREE)
def list_stack(items: Container, element_shape: Term, *, num_elements: int, require: Require) -> Term:
    conform(_rows(items), _given(element_shape), require)
    if num_elements != -1:
        require(equal(items.length, num_elements))
    return _rows(items)


@lowering("TensorListLength", dtypes=CONTAINERS, gain=FREE)
def list_length(items: Container) -> Term:
    return cast(items.length, INT32)


@lowering("TensorArrayV3", dtypes=CONTAINERS, static="size", gain=FREE)
def array_create(
    size: Term, *, element_shape: Shape, identical_element_shapes: bool
) -> tuple[Container, Container]:
    handle = Container(cast(size, INT64), _declared(element_shape), identical_element_shapes)
    return handle, replace(handle, handle=handle)


@lowering("TensorArrayScatterV3", dtypes=CONTAINERS, gain=FREE)
def array_scatter(
    handle: Container, indices: Term, x: Term, flow: Container, *, require: Require
) -> Container:
    if _own_flow(handle, flow).rows is not None or flow.carried is not None or not _counts_up(indices):
        raise Unsupported("an array is scattered into other than whole")
    require(equal(size_of(indices, 0), size_of(x, 0)) & equal(flow.length, size_of(x, 0)))
    conform(x, flow.element_shape, require)
    return replace(flow, rows=x)


def _own_flow(handle: Container, flow: Container) -> Container:
    if flow.handle is not handle:
        raise Unsupported("an array is used with the flow of another")
    return flow


@lowering("TensorArrayReadV3", dtypes=CONTAINERS, gain=FREE)
def array_read(handle: Container, index: Term, flow: Container, *, require: Require) -> Term:
    item = _read(_own_flow(handle, flow), index, require)
    if item.op != "Step":
        raise Unsupported("an array is read other than once in each trip of a loop")
    return item


@lowering("TensorArrayWriteV3", dtypes=CONTAINERS, gain=FREE)
def array_write(handle: Container, index: Term, item: Term, flow: Container) -> Container:
    if not index.varying:
        raise Unsupported("an array's item is written more than once")
    return _write(_own_flow(handle, flow), index, item)


@lowering("TensorArraySizeV3", dtypes=CONTAINERS, gain=FREE)
def array_size(handle: Container, flow: Container) -> Term:
    return cast(_own_flow(handle, flow).length, INT32)


@lowering("TensorArrayGatherV3", dtypes=CONTAINERS, gain=FREE)
def array_gather(
    handle: Container, indices: Term, flow: Container, *, element_shape: Shape, require: Require
) -> Term:
    rows = _rows(_own_flow(handle, flow))
    if not _counts_up(indices):
        raise Unsupported("an array is gathered from other than whole")
    require(equal(size_of(indices, 0), flow.length))
    conform(rows, _declared(element_shape), require)
    return rows

"""TensorArray and Stack ops. A `flow` only orders them: its value means nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Shape, is_static, refine, shape_text
from tfless.kernels.checks import non_negative, scalar
from tfless.kernels.containers.handles import as_ref, name_for_run, resolve
from tfless.kernels.containers.lists import split_rows
from tfless.kernels.registry import Effect, F, kernel
from tfless.resources import tensors
from tfless.resources.manager import Handle
from tfless.resources.tensor_arrays import Stack, TensorArray


def _array_kernel(action: str) -> Callable[[F], F]:
    return kernel(*(f"TensorArray{action}{version}" for version in ("", "V2", "V3")), effect=Effect.WRITES)


def _open(handle: Any, dtype: DType | None = None) -> TensorArray:
    array = resolve(handle, TensorArray)
    array.check(dtype)
    return array


def _no_rows(shape: Shape, dtype: DType) -> Array:
    if shape is None or not is_static(shape):
        raise UnimplementedError(f"an empty result needs a full element shape, not {shape_text(shape)}")
    return tensors.zeros((0, *shape), dtype)


@kernel("TensorArrayV2")
def create_v2(
    size: Array, *, dtype: DType, element_shape: Shape, dynamic_size: bool, clear_after_read: bool
) -> Array:
    array = TensorArray(
        dtype, non_negative(size, "size"), element_shape, dynamic=dynamic_size, clears=clear_after_read
    )
    return name_for_run("_tensor_arrays", array)


@kernel("TensorArray")
def create_v1(
    size: Array, *, dtype: DType, element_shape: Shape, dynamic_size: bool, clear_after_read: bool
) -> Handle:
    names = create_v2(
        size,
        dtype=dtype,
        element_shape=element_shape,
        dynamic_size=dynamic_size,
        clear_after_read=clear_after_read,
    )
    return as_ref(names)


@kernel("TensorArrayV3")
def create_v3(
    size: Array,
    *,
    dtype: DType,
    element_shape: Shape,
    dynamic_size: bool,
    clear_after_read: bool,
    identical_element_shapes: bool,
) -> tuple[Handle, np.float32]:
    array = TensorArray(
        dtype,
        non_negative(size, "size"),
        element_shape,
        dynamic=dynamic_size,
        clears=clear_after_read,
        identical_shapes=identical_element_shapes,
    )
    return Handle(name="tensor array", resource=array), np.float32(0)


@kernel("TensorArrayGradV2")
def gradient_v2(handle: Array, flow: Array, *, source: str) -> Array:
    return name_for_run("_tensor_array_grads", _open(handle).gradient(source))


@kernel("TensorArrayGrad")
def gradient_v1(handle: Array, flow: Array, *, source: str) -> Handle:
    return as_ref(gradient_v2(handle, flow, source=source))


@kernel("TensorArrayGradV3", "TensorArrayGradWithShape")
def gradient_v3(
    handle: Handle, flow: Array, prefix: Array | None = None, *, source: str
) -> tuple[Handle, np.float32]:
    gradient = _open(handle).gradient(source, () if prefix is None else tuple(np.ravel(prefix).tolist()))
    return Handle(name="tensor array gradient", resource=gradient), np.float32(0)


@_array_kernel("Write")
def write(handle: Any, index: Array, value: Any, flow: Array, *, T: DType) -> Array:
    _open(handle, T).write(scalar(index, "index"), value)
    return flow


@_array_kernel("Read")
def read(handle: Any, index: Array, flow: Array, *, dtype: DType) -> Any:
    return _open(handle, dtype).read(scalar(index, "index"))


@_array_kernel("Gather")
def gather(handle: Any, indices: Array, flow: Array, *, dtype: DType, element_shape: Shape) -> Array:
    array = _open(handle, dtype)
    array.refine_shape(element_shape)
    if indices.ndim != 1:
        raise InvalidArgumentError("indices must be a vector")
    if not indices.size:
        return _no_rows(element_shape, dtype)
    stacked = tensors.stack([array.read(index) for index in indices.tolist()])
    refine(element_shape, stacked.shape[1:])
    return stacked


@_array_kernel("Scatter")
def scatter(handle: Any, indices: Array, value: Array, flow: Array, *, T: DType) -> Array:
    array = _open(handle, T)
    if indices.ndim != 1 or value.shape[:1] != indices.shape:
        raise InvalidArgumentError("there must be a vector of indices, and one row for each")
    for index, row in zip(indices.tolist(), tensors.rows(value)):
        array.write(index, row)
    return flow


@kernel("TensorArrayPack", effect=Effect.WRITES)
def pack(handle: Handle, flow: Array, *, dtype: DType, element_shape: Shape) -> Array:
    return gather(handle, np.arange(_open(handle).size), flow, dtype=dtype, element_shape=element_shape)


@kernel("TensorArrayUnpack", effect=Effect.WRITES)
def unpack(handle: Handle, value: Array, flow: Array, *, T: DType) -> Array:
    array = _open(handle, T)
    if not value.ndim or len(value) < array.size or (len(value) > array.size and not array.dynamic):
        raise InvalidArgumentError(f"the value must have a row for each of the array's {array.size} places")
    return scatter(handle, np.arange(len(value)), value, flow, T=T)


@_array_kernel("Concat")
def concat(handle: Any, flow: Array, *, dtype: DType, element_shape_except0: Shape) -> tuple[Array, Array]:
    array = _open(handle, dtype)
    items = [array.read(index) for index in range(array.size)]
    joined = np.concatenate(items) if items else _no_rows(element_shape_except0, dtype)
    refine(element_shape_except0, joined.shape[1:])
    return joined, np.array([len(item) for item in items], np.int64)


@_array_kernel("Split")
def split(handle: Any, value: Array, lengths: Array, flow: Array, *, T: DType) -> Array:
    array, items = _open(handle, T), split_rows(value, lengths)
    if len(items) < array.size or (len(items) > array.size and not array.dynamic):
        raise InvalidArgumentError(f"there are {len(items)} lengths for an array of size {array.size}")
    for index, item in enumerate(items):
        array.write(index, item)
    return flow


@_array_kernel("Size")
def size(handle: Any, flow: Array) -> np.int32:
    return np.int32(_open(handle).size)


@_array_kernel("Close")
def close(handle: Any) -> None:
    resolve(handle, TensorArray).close()


@kernel("Stack")
def create_stack(*, elem_type: DType) -> Handle:
    return as_ref(name_for_run("_stacks", Stack(elem_type, -1)))


@kernel("StackV2")
def create_stack_v2(max_size: Array, *, elem_type: DType) -> Handle:
    return Handle(name="stack", resource=Stack(elem_type, scalar(max_size, "max_size")))


@kernel("StackPush", "StackPushV2")
def push(handle: Handle, item: Any, *, T: DType) -> Any:
    stack = resolve(handle, Stack)
    stack.check(T)
    stack.push(item)
    return item


@kernel("StackPop", "StackPopV2")
def pop(handle: Handle, *, elem_type: DType) -> Any:
    stack = resolve(handle, Stack)
    stack.check(elem_type)
    return stack.pop()


@kernel("StackClose", "StackCloseV2")
def close_stack(handle: Handle) -> None:
    resolve(handle, Stack).close()

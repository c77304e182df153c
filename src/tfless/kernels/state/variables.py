"""Making, reading and assigning variables, through resource handles and through refs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InternalError,
    InvalidArgumentError,
    NotFoundError,
    OutOfRangeError,
)
from tfless.ir.dtypes import STRING, Array, DType, is_opaque, name_of, storage_dtype
from tfless.ir.facts import Shape, compatible, element_count, shape_text
from tfless.ir.op_defs import ANONYMOUS_NAME
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel, kernel_factory
from tfless.native.scalar.counting import quick_counter
from tfless.resources.manager import Handle
from tfless.resources.runs import current_run
from tfless.resources.variables import RefVariable, Variable


def initialized(handle: Handle) -> Variable:
    """The variable behind a resource handle or a ref. It has a value."""
    variable = handle.resource
    if not isinstance(variable, Variable):
        variable = scalar_handle(handle).get(Variable)
    if variable.value is None:
        raise FailedPreconditionError(f"the variable {handle.name!r} is not initialised")
    return variable


def scalar_handle(handle: Any) -> Handle:
    if not isinstance(handle, Handle):
        raise InvalidArgumentError("a resource handle must be a scalar")
    return handle


def check_dtype(value: Any, dtype: DType) -> None:
    """Refuse a variable's value if an op takes it for another dtype."""
    held = value.dtype
    if held != dtype and held != storage_dtype(dtype):
        raise InvalidArgumentError(f"the variable holds {name_of(held)}, not {name_of(dtype)}")


@kernel("VarHandleOp")
def var_handle(*, container: str, shared_name: str, context: Context) -> Handle:
    if shared_name == ANONYMOUS_NAME:
        return Handle(name=context.name)
    return context.host.resources.handle(container, shared_name, Variable)


@kernel("Variable", "VariableV2")
def ref_variable(*, shape: Shape, dtype: DType, container: str, shared_name: str, context: Context) -> Handle:
    def make() -> RefVariable:
        # A variable with no elements has nothing to initialise.
        sizes: Any = shape
        empty = np.empty(sizes, storage_dtype(dtype)) if element_count(shape) == 0 else None
        return RefVariable(shape, empty)

    handle = context.host.resources.handle(container, shared_name or context.name, RefVariable)
    handle.get_or_create(RefVariable, make)
    return handle


@kernel("RefSelect", effect=Effect.READS)
def select_ref(index: Array, refs: list[Handle]) -> Handle:
    if index.ndim or not 0 <= index < len(refs):
        raise InvalidArgumentError(f"index must be a scalar in [0, {len(refs)})")
    return refs[index]


@kernel("TemporaryVariable")
def temporary_variable(*, shape: Any, dtype: DType, var_name: str, context: Context) -> Handle:
    if element_count(shape) is None:
        raise InvalidArgumentError(f"a temporary variable needs a known shape, not {shape_text(shape)}")
    name = var_name or context.name
    living = current_run().resources
    if (RefVariable, name) in living:
        raise AlreadyExistsError(f"the temporary variable {name!r} exists already")
    value = np.full(shape, b"", object) if dtype == STRING else np.zeros(shape, storage_dtype(dtype))
    handle = living[RefVariable, name] = Handle(name=name, resource=RefVariable(shape, value))
    return handle


@kernel("DestroyTemporaryVariable")
def destroy_temporary_variable(ref: Handle, *, var_name: str) -> Array:
    if not var_name:
        raise InvalidArgumentError("var_name is empty")
    if current_run().resources.pop((RefVariable, var_name), None) is None:
        raise NotFoundError(f"the temporary variable {var_name!r} does not exist")
    return initialized(ref).value


@kernel_factory("ReadVariableOp", effect=Effect.READS)
def read_variable(*, dtype: DType) -> Callable[[Handle], Any]:
    expected = dtype if is_opaque(dtype) else storage_dtype(dtype)

    def read(resource: Handle) -> Any:
        try:
            value = resource.resource.read()
            if value.dtype is expected:
                return value
        except AttributeError:
            require_initialized(resource)
            value = resource.resource.read()
        check_dtype(value, dtype)
        return value

    return read


@kernel("VarIsInitializedOp", "IsVariableInitialized", effect=Effect.READS)
def var_is_initialized(resource: Handle) -> np.bool_:
    variable = scalar_handle(resource).resource
    return np.bool_(isinstance(variable, Variable) and variable.value is not None)


@kernel("VariableShape", effect=Effect.READS)
def variable_shape(resource: Handle, *, out_type: DType) -> Array:
    return np.array(initialized(resource).value.shape, out_type)


@kernel("DisableCopyOnRead", effect=Effect.READS)
def require_initialized(resource: Handle) -> None:
    """Reads never copy here, so this check is all that is left of `DisableCopyOnRead`."""
    if not var_is_initialized(resource):
        raise FailedPreconditionError(f"the variable {resource.name!r} is not initialised")


@kernel("DestroyResourceOp")
def destroy_resource(resource: Handle, *, ignore_lookup_error: bool) -> None:
    try:
        scalar_handle(resource).destroy()
    except NotFoundError:
        if not ignore_lookup_error:
            raise


@kernel("AssignVariableOp")
def assign_variable(resource: Handle, value: Array, *, dtype: DType, validate_shape: bool) -> None:
    variable = scalar_handle(resource).get_or_create(Variable, Variable)
    if (old := variable.value) is not None:
        check_dtype(old, dtype)
        if validate_shape:
            _check_shape(old.shape, value)
    variable.assign(value)


@kernel("Assign")
def assign(ref: Handle, value: Array, *, validate_shape: bool) -> Handle:
    variable = ref.get(RefVariable)
    if validate_shape:
        old = variable.value
        _check_shape(variable.declared_shape if old is None else old.shape, value)
    variable.assign(value)
    return ref


def _check_shape(shape: Shape, value: Array) -> None:
    if shape != value.shape and not compatible(shape, value.shape):
        raise InvalidArgumentError(
            f"the variable has shape {shape_text(shape)}, but the value has {shape_text(value.shape)}"
        )


def _update(handle: Handle, delta: Array, combine: np.ufunc) -> None:
    variable = initialized(handle)
    with variable.lock:
        check_dtype(variable.value, delta.dtype)
        _check_shape(variable.value.shape, delta)
        # Not in place, so that reads need no lock.
        variable.assign(combine(variable.value, delta))


@kernel("AssignAddVariableOp")
def assign_add_variable(resource: Handle, value: Array) -> None:
    _update(resource, value, np.add)


@kernel("AssignSubVariableOp")
def assign_sub_variable(resource: Handle, value: Array) -> None:
    _update(resource, value, np.subtract)


@kernel("AssignAdd")
def assign_add(ref: Handle, value: Array) -> Handle:
    _update(ref, value, np.add)
    return ref


@kernel("AssignSub")
def assign_sub(ref: Handle, value: Array) -> Handle:
    _update(ref, value, np.subtract)
    return ref


@kernel_factory("CountUpTo", "ResourceCountUpTo")
def count_up_to(*, limit: int, T: DType) -> Callable[[Handle], Any]:
    if not np.iinfo(T).min <= limit <= np.iinfo(T).max:
        raise InvalidArgumentError(f"the limit {limit} does not fit {name_of(T)}")

    def count(handle: Handle) -> Any:
        variable = initialized(handle)
        with variable.lock:
            value = variable.value
            if value.ndim:
                raise InvalidArgumentError(f"a counter must be a scalar, not {shape_text(value.shape)}")
            if value.dtype != T:
                raise InternalError(f"the counter holds {name_of(value.dtype)}, not {name_of(T)}")
            if value >= limit:
                raise OutOfRangeError(f"the counter has reached its limit of {limit}")
            variable.assign(value + 1)
        return value

    return quick_counter(T, limit, count)

"""Reading and updating parts of a variable, at a cost in proportion to the part."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.kernels import checks
from tfless.kernels.array.gather import gather_nd, take, take_batched
from tfless.kernels.array.scatter import scatter, scatter_nd
from tfless.kernels.array.slicing import SliceMasks, assign_slice, strided_index
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel, kernel_factory
from tfless.kernels.state.variables import check_dtype, initialized
from tfless.resources.manager import Handle

_COMBINERS: dict[str, np.ufunc | None] = {
    "Update": None,
    "Add": np.add,
    "Sub": np.subtract,
    "Min": np.minimum,
    "Max": np.maximum,
    "Mul": np.multiply,
    "Div": np.divide,
}


def _pick(resource: Handle, dtype: DType, gather: Callable[..., Array], *args: Any) -> Array:
    variable = initialized(resource)
    params = variable.value
    check_dtype(params, dtype)
    checks.check_min_rank(params, 1, "the variable")
    if not variable.changes_in_place:
        return gather(params, *args)
    # A snapshot would make another thread's scatter copy the whole variable.
    del params
    with variable.lock:
        return gather(variable.value, *args)


@kernel("ResourceGather", effect=Effect.READS)
def resource_gather(resource: Handle, indices: Array, *, batch_dims: int, dtype: DType) -> Array:
    if not batch_dims:
        return _pick(resource, dtype, take, indices)
    checks.require(batch_dims > 0, "batch_dims is negative")
    return _pick(resource, dtype, take_batched, indices, batch_dims, batch_dims)


@kernel("ResourceGatherNd", effect=Effect.READS)
def resource_gather_nd(resource: Handle, indices: Array, *, dtype: DType) -> Array:
    return _pick(resource, dtype, gather_nd, indices)


def _in_place(context: Context, change: Callable[..., None]) -> Callable[..., Handle | None]:
    """The kernel that calls `change` on a variable's array and the other inputs. A ref is passed on."""
    attrs, passes_ref = context.node.attrs, bool(context.node.output_dtypes)
    dtype = attrs["T"] if "T" in attrs else attrs["dtype"]

    def run(handle: Handle, *inputs: Array) -> Handle | None:
        variable = initialized(handle)
        with variable.lock:
            check_dtype(variable.value, dtype)
            change(variable.writable(), *inputs)
        return handle if passes_ref else None

    return run


def _scatter_integer_division(target: Array, indices: Array, divisors: Array) -> None:
    """Rounds towards zero, so magnitudes and signs can be worked out apart."""
    checks.check_min_rank(target, 1, "the variable")
    checks.check_indices(indices, len(target))
    checks.require(divisors.all(), "a divisor is zero")
    rows, positions = np.unique(indices, return_inverse=True)
    positions, unsigned = positions.reshape(indices.shape), f"u{target.itemsize}"
    magnitudes, signs = np.abs(target[rows]).astype(unsigned), np.sign(target[rows])
    scatter(magnitudes, positions, np.abs(divisors).astype(unsigned), np.floor_divide)
    scatter(signs, positions, np.sign(divisors), np.multiply)
    target[rows] = magnitudes.astype(target.dtype) * signs


@kernel_factory(*(f"{prefix}Scatter{name}" for prefix in ("", "Resource") for name in _COMBINERS))
def scatter_into_variable(*, context: Context) -> Callable[..., Handle | None]:
    combine = _COMBINERS[context.node.op.partition("Scatter")[2]]

    def change(target: Array, indices: Array, updates: Array) -> None:
        if combine is np.divide and target.dtype.kind in "iu":
            _scatter_integer_division(target, indices, updates)
        else:
            scatter(target, indices, updates, combine)

    return _in_place(context, change)


@kernel_factory(
    *(
        f"{prefix}ScatterNd{name}"
        for prefix in ("", "Resource")
        for name in ("Update", "Add", "Sub", "Min", "Max")
    )
)
def scatter_nd_into_variable(*, bad_indices_policy: str, context: Context) -> Callable[..., Handle | None]:
    combine = _COMBINERS[context.node.op.partition("ScatterNd")[2]]

    def change(target: Array, indices: Array, updates: Array) -> None:
        scatter_nd(target, indices, updates, combine, bad_indices_policy)

    return _in_place(context, change)


@kernel_factory("StridedSliceAssign", "ResourceStridedSliceAssign")
def strided_slice_assign(*, context: Context) -> Callable[..., Handle | None]:
    masks = SliceMasks.of(context.node.attrs)

    def change(target: Array, begin: Array, end: Array, strides: Array, value: Array) -> None:
        assign_slice(target, strided_index(begin, end, strides, masks), value)

    return _in_place(context, change)

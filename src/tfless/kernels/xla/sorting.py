"""XLA's sorts. All are stable here."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import BOOL, Array, is_float
from tfless.ir.graph import FunctionRef
from tfless.kernels import checks
from tfless.kernels.context import Context
from tfless.kernels.math.precision import widened
from tfless.kernels.registry import Effect, kernel
from tfless.kernels.xla.functions import ScalarFunction


def _in_total_order(x: Array) -> Array:
    """Keys by which -NaN comes first, -0 before 0, and NaN last."""
    if not is_float(x.dtype):
        return x
    bits = x.view(f"i{x.dtype.itemsize}")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


@kernel("XlaSort")
def sort(x: Array) -> Array:
    return key_value_sort(x, x)[0]


@kernel("XlaKeyValueSort")
def key_value_sort(keys: Array, values: Array) -> tuple[Array, Array]:
    checks.check_min_rank(keys, 1, "the keys")
    checks.check_same_shape(keys, values, "the keys and values")
    order = np.argsort(_in_total_order(keys), kind="stable")
    return np.take_along_axis(keys, order, -1), np.take_along_axis(values, order, -1)


@kernel("XlaVariadicSort", effect=Effect.READS)
def variadic_sort(
    inputs: list[Array], dimension: Array, *, comparator: FunctionRef, context: Context
) -> list[Array]:
    """The comparator takes two elements of the first input, then two of the second, and so on."""
    for x in inputs:
        checks.check_same_shape(x, inputs[0], "the inputs")
    axis = checks.scalar(dimension, "dimension")
    checks.require(-1 <= axis < inputs[0].ndim and inputs[0].ndim, f"there is no dimension {axis}")
    precedes = ScalarFunction(comparator, [x.dtype for x in inputs for _ in range(2)], [BOOL], context)
    if not inputs[0].size:
        return inputs
    lines = [x.swapaxes(axis, -1) for x in inputs]
    order = _order_by_one_key(lines, precedes)
    if order is None:
        order = _merge_sort(lines, precedes)
    return [np.take_along_axis(x, order, -1).swapaxes(axis, -1) for x in lines]


def _order_by_one_key(lines: list[Array], precedes: ScalarFunction) -> Array | None:
    """NumPy's order, if the comparator is `<` or `>` on one of the inputs."""
    if precedes.op not in ("Less", "Greater"):
        return None
    left, right = precedes.operands
    if left == right or left // 2 != right // 2:
        return None
    keys = widened(lines[left // 2])
    is_ascending = (precedes.op == "Less") == (left < right)
    if not is_ascending:
        keys = -keys if keys.dtype.kind == "f" else ~keys
    return np.argsort(keys, kind="stable")


def _merge_sort(lines: list[Array], precedes: ScalarFunction) -> Array:
    """The order along the last axis. Each pass merges all the pairs of runs in all the lines at once."""
    shape, length = lines[0].shape, lines[0].shape[-1]
    elements = [x.reshape(-1) for x in lines]
    order = np.arange(lines[0].size).reshape(-1, length)
    rows, width = np.arange(len(order))[:, None], 1
    while width < length:
        is_right = np.arange(length) // width % 2 == 1
        rights = np.flatnonzero(is_right)
        left_starts = rights // width * width - width

        # A binary search for the first element of the left run that each of the right run precedes.
        low = np.broadcast_to(left_starts, (len(order), len(rights)))
        high = low + width
        for _ in range(width.bit_length()):
            middle = (low + high) // 2
            pair = order[:, rights], order[rows, middle]
            (goes_before,) = precedes(*(x[side] for x in elements for side in pair))
            low = np.where(goes_before, low, np.minimum(middle + 1, high))
            high = np.where(goes_before, middle, high)

        # Places that never fall keep the result a permutation, even if the comparator is no true order.
        is_taken = np.zeros(order.shape, bool)
        is_taken[rows, np.maximum.accumulate(low, axis=1) + rights % width] = True
        merged = np.empty_like(order)
        merged[is_taken], merged[~is_taken] = order[:, is_right].ravel(), order[:, ~is_right].ravel()
        order, width = merged, 2 * width
    return (order % length).reshape(shape)

"""Ops that treat the last axis of a tensor as a set or a sequence, and the others as naming a group."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tfless.errors import InternalError, InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import (
    Triple,
    check_bounds,
    check_order,
    checked_sizes,
    flat_positions,
)
from tfless.native.sparse.entries import edit_distance, locate_by_row_ids

_Members = tuple[Array, Array, list[int]]
"""The flat group number of each member, its value, and the shape of the groups."""

_OPERATIONS: dict[str, Callable[[Array, Array], Array]] = {
    "a-b": np.setdiff1d,
    "b-a": lambda a, b: np.setdiff1d(b, a),
    "intersection": np.intersect1d,
    "union": np.union1d,
}


def _group_shape(sizes: list[int]) -> list[int]:
    if len(sizes) < 2:
        raise InvalidArgumentError(f"the rank must be at least 2, not {len(sizes)}")
    return sizes[:-1]


def _dense_members(dense: Array) -> _Members:
    shape = _group_shape(list(dense.shape))
    return np.arange(dense.size) // max(dense.shape[-1], 1), dense.ravel(), shape


def _sparse_members(indices: Array, values: Array, shape: Array, validate: bool) -> _Members:
    group_shape = _group_shape(checked_sizes(indices, values, shape))
    check_bounds(indices, shape)
    if validate:
        check_order(indices)
    return flat_positions(indices[:, :-1], group_shape), values, group_shape


def _pair_codes(groups: Array, values: Array) -> tuple[Array, Callable[[Array], tuple[Array, Array]]]:
    """One integer for each (group, value) that sorts as the pair does, and the way back."""
    known_groups, group_codes = np.unique(groups, return_inverse=True)
    known_values, value_codes = np.unique(values, return_inverse=True)
    base = max(len(known_values), 1)
    return group_codes * base + value_codes, lambda codes: (
        known_groups[codes // base],
        known_values[codes % base],
    )


def _combine(a: _Members, b: _Members, name: str) -> Triple:
    operation = _OPERATIONS.get(name.lower())
    if operation is None:
        raise InvalidArgumentError(f"{name!r} is not a set operation")
    (a_groups, a_values, shape), (b_groups, b_values, b_shape) = a, b
    if shape != b_shape:
        raise InvalidArgumentError(f"the sets are grouped differently: {shape} and {b_shape}")
    codes, decode = _pair_codes(np.concatenate([a_groups, b_groups]), np.concatenate([a_values, b_values]))
    groups, values = decode(operation(codes[: len(a_values)], codes[len(a_values) :]))
    _, columns, width = locate_by_row_ids(groups)
    indices = np.empty((len(groups), len(shape) + 1), np.int64)
    if len(groups):
        indices.T[:] = *np.unravel_index(groups, shape), columns
    return indices, values, np.array([*shape, width], np.int64)


@kernel("DenseToDenseSetOperation")
def dense_with_dense(a: Array, b: Array, *, set_operation: str) -> Triple:
    return _combine(_dense_members(a), _dense_members(b), set_operation)


@kernel("DenseToSparseSetOperation")
def dense_with_sparse(
    a: Array, indices: Array, values: Array, shape: Array, *, set_operation: str, validate_indices: bool
) -> Triple:
    return _combine(
        _dense_members(a), _sparse_members(indices, values, shape, validate_indices), set_operation
    )


@kernel("SparseToSparseSetOperation")
def sparse_with_sparse(
    a_indices: Array,
    a_values: Array,
    a_shape: Array,
    b_indices: Array,
    b_values: Array,
    b_shape: Array,
    *,
    set_operation: str,
    validate_indices: bool,
) -> Triple:
    members = partial(_sparse_members, validate=validate_indices)
    return _combine(
        members(a_indices, a_values, a_shape), members(b_indices, b_values, b_shape), set_operation
    )


@kernel("SetSize")
def set_size(indices: Array, values: Array, shape: Array, *, validate_indices: bool) -> Array:
    groups, values, group_shape = _sparse_members(indices, values, shape, validate_indices)
    codes, decode = _pair_codes(groups, values)
    sizes = np.zeros(group_shape, np.int32)
    np.add.at(sizes.ravel(), decode(np.unique(codes))[0], 1)
    return sizes


def _sequences(indices: Array, symbols: Array, shape: list[int]) -> dict[int, Array]:
    groups = flat_positions(indices[:, :-1], shape, InternalError)
    order = groups.argsort(kind="stable")
    present, starts = np.unique(groups[order], return_index=True)
    return dict(zip(present.tolist(), np.split(symbols[order], starts[1:])))


@kernel("EditDistance")
def edit_distances(
    guess_indices: Array,
    guess_values: Array,
    guess_shape: Array,
    truth_indices: Array,
    truth_values: Array,
    truth_shape: Array,
    *,
    normalize: bool,
) -> Array:
    guess_sizes = _group_shape(checked_sizes(guess_indices, guess_values, guess_shape))
    truth_sizes = _group_shape(checked_sizes(truth_indices, truth_values, truth_shape))
    if len(guess_sizes) != len(truth_sizes):
        raise InvalidArgumentError("the hypothesis and the truth differ in rank")
    shape = list(map(max, guess_sizes, truth_sizes))
    distances = np.zeros(shape, np.float32)
    if not distances.size:
        raise InvalidArgumentError("there are no sequences to compare")
    _, symbols = np.unique(np.concatenate([guess_values, truth_values]), return_inverse=True, equal_nan=False)
    guesses = _sequences(guess_indices, symbols[: len(guess_values)], shape)
    truths = _sequences(truth_indices, symbols[len(guess_values) :], shape)
    for group in guesses.keys() | truths.keys():
        truth = truths.get(group, symbols[:0])
        distance = np.float32(edit_distance(guesses.get(group, symbols[:0]), truth))
        distances.flat[group] = distance / len(truth) if normalize else distance
    return distances

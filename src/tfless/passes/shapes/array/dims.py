"""Arithmetic on sizes that may be unknown, and reading them from facts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any, TypeAlias

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType
from tfless.ir.facts import Dim, Fact, Shape, shape_text
from tfless.limits import MAX_RANK

Dims: TypeAlias = tuple[Dim, ...]


def same_as_first(x: Fact, *others: Any) -> Shape:
    return x.shape


def ranked(x: Fact, rank: int, name: str) -> Dims:
    """The shape of a tensor that must have this rank."""
    if x.shape is None:
        return (None,) * rank
    if len(x.shape) != rank:
        raise InvalidArgumentError(f"{name} must have rank {rank}, not {len(x.shape)}")
    return x.shape


def at_least(x: Fact, rank: int, name: str) -> Shape:
    """The shape of a tensor that must have this rank or more."""
    if x.shape is not None and len(x.shape) < rank:
        raise InvalidArgumentError(f"{name} must have rank {rank} or more, not {len(x.shape)}")
    return x.shape


def unknown_sizes(rank: int | None) -> Shape:
    return None if rank is None else (None,) * rank


def replaced(shape: Dims, axis: int, *sizes: Dim) -> Dims:
    """`shape` with one axis, counted from the start, replaced by any number of others."""
    return shape[:axis] + sizes + shape[axis + 1 :]


def total(sizes: Iterable[Dim]) -> Dim:
    listed: list[Any] = list(sizes)
    return None if None in listed else sum(listed)


def times(a: Dim, b: Dim) -> Dim:
    return None if a is None or b is None else a * b


def divided(size: Dim, parts: Dim) -> Dim:
    if size is None or parts is None:
        return None
    if parts <= 0 or size % parts:
        raise InvalidArgumentError(f"a size of {size} does not split into {parts} equal parts")
    return size // parts


def broadcast(a: Shape, b: Shape) -> Shape:
    if a is None or b is None:
        return None
    if not b or (len(a) == len(b) and a == b):
        return a
    sizes = []
    for x, y in zip_longest(reversed(a), reversed(b), fillvalue=1):
        if x not in (1, None, y) and y not in (1, None):
            raise InvalidArgumentError(f"shapes {shape_text(a)} and {shape_text(b)} do not broadcast")
        sizes.append(y if x == 1 or (x is None and y != 1) else x)
    return tuple(reversed(sizes))


def integer(x: Fact) -> int | None:
    """The value of a constant of one element."""
    return x.value.item() if x.value is not None and x.value.size == 1 else None


def size_from(x: Fact, name: str) -> Dim:
    """A scalar that gives a size."""
    if (size := integer(x)) is not None and size < 0:
        raise InvalidArgumentError(f"{name} is negative")
    return size


def shape_from(x: Fact) -> Shape:
    """A vector that gives a shape."""
    sizes = x.integers()
    if sizes and any(size is not None and size < 0 for size in sizes):
        raise InvalidArgumentError(f"the shape {shape_text(sizes)} has a negative size")
    return sizes


def entries_of(x: Fact) -> Dims | None:
    """The entries of a signed integer scalar or vector that is short enough to be a shape."""
    if x.dtype.kind != "i" or (x.value is not None and x.value.size > MAX_RANK):
        return None
    return x.integers()


def with_entries(dtype: DType, shape: Shape, entries: Sequence[Dim] | None) -> Fact | Shape:
    """A fact that carries `entries`, if any is known and they suit the dtype and shape."""
    if entries is None or dtype.kind != "i" or shape is None or len(shape) > 1:
        return shape
    if entries and all(entry is None for entry in entries):
        return shape
    limits = np.iinfo(dtype)
    if any(entry is not None and not limits.min <= entry <= limits.max for entry in entries):
        return shape
    return Fact(dtype, shape, entries=tuple(entries))

"""Small checks of a kernel's arguments. `name` is what the error message calls the argument."""

from __future__ import annotations

from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array


def require(condition: Any, message: str) -> None:
    if not condition:
        raise InvalidArgumentError(message)


def check_rank(x: Array, rank: int, name: str) -> None:
    if x.ndim != rank:
        raise InvalidArgumentError(f"{name} must have rank {rank}, not {x.ndim}")


def check_min_rank(x: Array, rank: int, name: str) -> None:
    if x.ndim < rank:
        raise InvalidArgumentError(f"{name} must have rank {rank} or more, not {x.ndim}")


def check_same_shape(a: Array, b: Array, names: str) -> None:
    if a.shape != b.shape:
        raise InvalidArgumentError(f"{names} must have one shape, not {list(a.shape)} and {list(b.shape)}")


def scalar(x: Array, name: str) -> Any:
    """A tensor of rank 0 as a Python value."""
    if x.ndim:
        raise InvalidArgumentError(f"{name} must be a scalar, not of shape {list(x.shape)}")
    return x.item()


def non_negative(x: Array, name: str) -> int:
    """A scalar that counts something, as a Python value."""
    count: int = scalar(x, name)
    if count < 0:
        raise InvalidArgumentError(f"{name} is {count}, but must not be negative")
    return count


def single(x: Array, name: str) -> Any:
    """A scalar, or the vector of one element that older ops take in its place, as a Python value."""
    return x.item() if x.shape == (1,) else scalar(x, name)


def vector(x: Array, name: str) -> list[Any]:
    """A tensor of rank 1 as a list of Python values."""
    if x.ndim != 1:
        raise InvalidArgumentError(f"{name} must be a vector, not of shape {list(x.shape)}")
    return x.tolist()


def scalar_or_vector(x: Array, name: str) -> list[Any]:
    """A vector, or a scalar that stands for a vector of one, as a list of Python values."""
    return vector(x, name) if x.ndim else [x.item()]


def sizes(x: Array, name: str) -> list[int]:
    """A vector that gives a shape."""
    found = vector(x, name)
    if found and min(found) < 0:
        raise InvalidArgumentError(f"{name} has a negative size: {found}")
    return found


def axis_index(axis: int, rank: int, name: str = "axis") -> int:
    """An axis that may count from the end, counted from the start."""
    if not -rank <= axis < rank:
        raise InvalidArgumentError(f"{name} is {axis}, which is not in [{-rank}, {rank})")
    return axis + rank if axis < 0 else axis


def least(x: Array) -> Any:
    """The least element as a Python value. On small arrays this takes a fraction of the time of `min`."""
    return x.item(x.argmin()) if x.ndim else x.item()


def greatest(x: Array) -> Any:
    """The counterpart of `least`."""
    return x.item(x.argmax()) if x.ndim else x.item()


def check_indices(indices: Array, limit: int, name: str = "indices") -> None:
    """Refuse an index outside [0, limit). NumPy would count a negative one from the end."""
    if indices.size and ((bad := least(indices)) < 0 or (bad := greatest(indices)) >= limit):
        raise InvalidArgumentError(f"{name} has {bad}, which is not in [0, {limit})")

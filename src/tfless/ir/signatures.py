"""What a signature takes and gives: plain, sparse and ragged tensors, by key."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Shape

DEFAULT_KEY = "serving_default"
PREDICT_METHOD = "tensorflow/serving/predict"


class Sparse(NamedTuple):
    """A sparse tensor: `values[i]` stands at `indices[i]` in a tensor of `dense_shape`."""

    indices: Any
    values: Any
    dense_shape: Any


class Ragged(NamedTuple):
    """A ragged tensor: row `i` is `values[row_splits[i]:row_splits[i + 1]]`. `values` may be ragged too."""

    values: Any
    row_splits: Any


class TensorSpec(NamedTuple):
    """An input or output of a signature.

    `name` is that of a tensor in the graph, or a `Sparse` or `Ragged` of such names. For any other
    composite tensor it is a plain tuple of names, and `dtype` is that of the first.
    """

    name: Any
    dtype: DType
    shape: Shape


class SignatureDef(NamedTuple):
    inputs: Mapping[str, TensorSpec]
    outputs: Mapping[str, TensorSpec]
    defaults: Mapping[str, Array] = {}
    """Values for the inputs that a caller leaves out."""
    targets: Mapping[str, str] = {}
    """Outputs that name an op, which runs but gives nothing."""
    method_name: str = PREDICT_METHOD


def components(names: Any) -> list[Any]:
    """The leaves of a `TensorSpec.name`, in order."""
    return [leaf for part in names for leaf in components(part)] if isinstance(names, tuple) else [names]


def compose(names: Any, leaves: Iterator[Any]) -> Any:
    """A value of the same structure as `names`, from the next leaves."""
    if not isinstance(names, tuple):
        return next(leaves)
    return getattr(names, "_make", tuple)([compose(part, leaves) for part in names])


def decompose(names: Any, value: Any) -> list[Any]:
    """The leaves of a value, which must have the same structure as `names`."""
    if not isinstance(names, tuple):
        return [value]
    # A subclass of `Ragged` may iterate over its rows.
    parts = list(tuple.__iter__(value)) if isinstance(value, tuple) else None
    if parts is None or len(parts) != len(names):
        fields = ", ".join(getattr(names, "_fields", [f"{len(names)} tensors"]))
        raise InvalidArgumentError(f"must be a {type(names).__name__}({fields})")
    return [leaf for pair in zip(names, parts) for leaf in decompose(*pair)]

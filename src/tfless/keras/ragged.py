"""Ragged and sparse tensors of operands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import INT64, STRING
from tfless.ir.signatures import Ragged, Sparse
from tfless.keras.tensors import cast, shape_of, sizes_of


def map_values(function: Callable[[Operand], Operand], x: Any) -> Any:
    """Apply an element-wise function to a dense, ragged or sparse tensor."""
    return (
        x._replace(values=map_values(function, x.values)) if isinstance(x, Ragged | Sparse) else function(x)
    )


def to_padded(scope: Scope, x: Ragged, length: int | None = None, blank: Any = None) -> Operand:
    """The rows, filled up or cut to `length` or else to that of the longest."""
    inner = shape_of(x.values)[1:]
    blank = _zero(x.values) if blank is None else blank
    shape = np.array([-1, -1 if length is None else length, *[-1] * len(inner)], INT64)
    padded = build(
        scope,
        "RaggedTensorToTensor",
        shape,
        x.values,
        blank,
        [x.row_splits],
        row_partition_types=["ROW_SPLITS"],
    )
    return build(scope, "EnsureShape", padded, shape=(None, length, *inner))


def mask_of_rows(scope: Scope, x: Ragged) -> Operand:
    """True where the padded rows have a value."""
    lengths = x.row_splits[1:] - x.row_splits[:-1]
    longest = build(scope, "Maximum", build(scope, "Max", lengths, 0), 0)
    return build(scope, "Range", 0, longest, 1) < lengths[:, None]


def from_padded(scope: Scope, padded: Operand, mask: Operand) -> Ragged:
    """The rows, with only the values where the mask is true."""
    lengths = build(scope, "Sum", cast(scope, mask, INT64), 1)
    splits = build(scope, "Pad", build(scope, "Cumsum", lengths, 0), [[1, 0]])
    return Ragged(build(scope, "GatherNd", padded, build(scope, "Where", mask)), splits)


def _zero(like: Operand) -> Any:
    return b"" if like.dtype == STRING else np.zeros((), like.dtype)


def to_dense(scope: Scope, x: Sparse) -> Operand:
    return build(scope, "SparseToDense", x.indices, x.dense_shape, x.values, _zero(x.values))


def values_of(x: Any) -> Operand:
    """The values of a ragged or sparse tensor, or a dense tensor itself."""
    return values_of(x.values) if isinstance(x, Ragged | Sparse) else x


def to_sparse(scope: Scope, x: Operand) -> Sparse:
    """The entries that are not zero."""
    indices = build(scope, "Where", x)
    shape = [size if isinstance(size, int) else cast(scope, size, INT64) for size in sizes_of(scope, x)]
    return Sparse(indices, build(scope, "GatherNd", x, indices), build(scope, "Identity", shape, T=INT64))

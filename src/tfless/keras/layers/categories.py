"""Layers that put values into numbered bins, and encode those numbers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from tfless import limits
from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, INT32, INT64, STRING, DType, is_float
from tfless.ir.signatures import Ragged, Sparse
from tfless.keras.config import Config
from tfless.keras.ragged import map_values, to_dense, to_sparse, values_of
from tfless.keras.table import layer
from tfless.keras.tensors import cast, rank_of, shape_of, sizes_of
from tfless.keras.weights import Weights

_OLD_MODES = {"binary": "multi_hot", "tf-idf": "tf_idf"}
_CROSS_KEY = 0xDECAFCAFFE
"""TensorFlow's default key for hashing crosses."""
_MOST_CROSSED = 16


def output_mode(config: Config, default: str = "int") -> str:
    mode = config.get("output_mode", default)
    if (mode := _OLD_MODES.get(mode, mode)) not in ("int", "one_hot", "multi_hot", "count", "tf_idf"):
        raise InvalidArgumentError(f"its output_mode {mode!r} is not one of Keras's")
    return mode


def encode(
    scope: Scope, config: Config, bins: Any, depth: int, dtype: DType, mode: str, weights: Any = None
) -> Any:
    """The bins' numbers as they are, or as vectors of `depth`. Numbers past the depth are left out.

    `weights` has one for each value in the mode "count", and one for each bin in "tf_idf".
    """
    if mode == "int":
        return map_values(lambda x: cast(scope, x, dtype), bins)
    bins = map_values(lambda x: x if x.dtype == INT32 else cast(scope, x, INT64), bins)
    if mode == "one_hot":
        vectors = _one_hot(scope, bins, depth)
    else:
        vectors = _counts(scope, bins, depth, mode == "multi_hot", weights if mode == "count" else None)
    vectors = map_values(lambda x: cast(scope, x, dtype), vectors)
    if mode == "tf_idf":
        vectors = vectors * weights
    return to_sparse(scope, vectors) if config.get("sparse") else vectors


def _one_hot(scope: Scope, bins: Any, depth: int) -> Any:
    if isinstance(bins, Sparse):
        return _counts(scope, bins, depth, True, None)
    if isinstance(bins, Operand) and rank_of(bins) > 1 and shape_of(bins)[-1] == 1:
        bins = build(scope, "Squeeze", bins, squeeze_dims=[-1])
    return map_values(lambda x: build(scope, "OneHot", x, depth, 1.0, 0.0), bins)


def _counts(scope: Scope, bins: Any, depth: int, is_binary: bool, weights: Any) -> Operand:
    if isinstance(bins, Operand) and rank_of(bins) > 2:
        ones = build(scope, "OneHot", bins, depth, 1.0, 0.0)
        terms = ones if weights is None else ones * cast(scope, weights, FLOAT32)[..., None]
        return build(scope, "Max" if is_binary else "Sum", terms, 1)
    amounts = np.zeros(0, FLOAT32) if weights is None else cast(scope, values_of(weights), FLOAT32)
    if isinstance(bins, Ragged):
        op, parts = "RaggedBincount", [bins.row_splits, bins.values]
    else:
        op, parts = ("SparseBincount", list(bins)) if isinstance(bins, Sparse) else ("DenseBincount", [bins])
    counts = build(scope, op, *parts, depth, amounts, binary_output=is_binary)
    outer = shape_of(bins)[:-1] if isinstance(bins, Operand) else (None,)
    return build(scope, "EnsureShape", counts, shape=(*outer, depth))


def checked(scope: Scope, x: Operand, condition: Operand, message: str, *shown: Operand) -> Operand:
    """`x`, after a check that the condition holds everywhere."""
    holds = build(scope, "All", condition, list(range(rank_of(condition))))
    check = build(scope, "Assert", holds, [message, *shown]).operation
    return build(scope.with_control_dependencies([check]), "Identity", x)


def _encoded_dtype(config: Config) -> DType:
    """Older versions give some of these layers a dtype that is not their output's."""
    dtype = config.compute_dtype
    if output_mode(config) == "int":
        return dtype if dtype.kind in "iu" else INT64
    return dtype if is_float(dtype) or config.version >= (2, 8) else FLOAT32


@layer("CategoryEncoding", keys="num_tokens max_tokens output_mode sparse", casts=False, composite=True)
def category_encoding(
    scope: Scope, config: Config, weights: Weights, x: Any, count_weights: Any = None
) -> Any:
    depth, mode = config.get("num_tokens") or config["max_tokens"], output_mode(config, "multi_hot")

    def in_range(values: Operand) -> Operand:
        message = f"the inputs of {config} must be at least 0 and less than {depth}"
        wide = values if is_float(values.dtype) else cast(scope, values, INT64)
        return checked(scope, values, (wide >= 0) & (wide < depth), message)

    bins = x if config.is_keras3 else map_values(in_range, x)
    return encode(scope, config, bins, depth, _encoded_dtype(config), mode, count_weights)


@layer("Discretization", keys="bin_boundaries bins num_bins epsilon output_mode sparse", composite=True)
def discretization(scope: Scope, config: Config, weights: Weights, x: Any) -> Any:
    boundaries = config.get("bin_boundaries", config.get("bins"))
    if boundaries is None or (config.is_keras3 and weights.unread and weights.store.is_tree):
        summary = weights.take_array("summary", (2, None))
        boundaries = _quantiles(summary, config["num_bins"]) if boundaries is None else boundaries
    limits_of_bins = [float(boundary) for boundary in boundaries]

    def bucketize(values: Operand) -> Operand:
        is_native = values.dtype.itemsize >= 4 and values.dtype.kind in "if"
        values = values if is_native else cast(scope, values, FLOAT32)
        return build(scope, "Bucketize", values, boundaries=limits_of_bins)

    mode = output_mode(config)
    dtype = INT32 if mode == "int" and config.version >= (3, 12) else _encoded_dtype(config)
    return encode(scope, config, map_values(bucketize, x), len(limits_of_bins) + 1, dtype, mode)


def _quantiles(summary: Any, bins: int) -> Any:
    """The boundaries that `adapt` found. The summary has sample values, and the weight of each."""
    values, amounts = summary
    share = 1 / bins
    if len(values) * share < 1:
        return values[:-1]
    totals = amounts.cumsum()
    return np.interp(share + np.arange(0, 1, share), totals / totals[-1], values).astype(FLOAT32)[:-1]


def hash_to_bins(scope: Scope, x: Operand, bins: int, salt: Any = None) -> Operand:
    """A number is hashed as its digits."""
    if x.dtype != STRING:
        x = build(scope, "AsString", cast(scope, x, INT64) if is_float(x.dtype) else x)
    if salt is None:
        return build(scope, "StringToHashBucketFast", x, num_buckets=bins)
    key = [salt, salt] if isinstance(salt, int) else salt
    return build(scope, "StringToHashBucketStrong", x, num_buckets=bins, key=key)


@layer("Hashing", keys="num_bins salt mask_value output_mode sparse", casts=False, composite=True)
def hashing(scope: Scope, config: Config, weights: Weights, x: Any) -> Any:
    bins, masked, salt = config["num_bins"], config.get("mask_value"), config.get("salt")

    def hashed(values: Operand) -> Operand:
        if masked is None or bins == 1:
            return hash_to_bins(scope, values, bins, salt)
        others = hash_to_bins(scope, values, bins - 1, salt) + 1
        return build(scope, "SelectV2", build(scope, "Equal", values, masked), 0, others)

    return encode(scope, config, map_values(hashed, x), bins, _encoded_dtype(config), output_mode(config))


def cross(scope: Scope, columns: Sequence[Any], bins: int, key: int | None = None) -> Sparse:
    """For each row, the hash of every combination of one value from each dense or sparse matrix."""
    sparse, dense = _crossable(scope, columns)
    attrs = {"hashed_output": True, "num_buckets": bins, "hash_key": key or _CROSS_KEY}
    crossed = build(scope, "SparseCross", *sparse, dense, out_type=INT64, internal_type=INT64, **attrs)
    return Sparse(*crossed.operation.outputs)


def _crossable(scope: Scope, columns: Sequence[Any]) -> tuple[list[list[Operand]], list[Operand]]:
    """The indices, values and shapes of the sparse columns, and the dense columns."""
    wide = [map_values(lambda x: x if x.dtype == STRING else cast(scope, x, INT64), x) for x in columns]
    sparse = [[x[part] for x in wide if isinstance(x, Sparse)] for part in range(3)]
    return sparse, [x if rank_of(x) == 2 else x[:, None] for x in wide if not isinstance(x, Sparse)]


@layer("HashedCrossing", keys="num_bins output_mode sparse", casts=False, composite=True)
def hashed_crossing(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Any:
    bins = config["num_bins"]
    hashes = build(scope, "Reshape", cross(scope, inputs, bins).values, sizes_of(scope, inputs[0]))
    return encode(scope, config, hashes, bins, _encoded_dtype(config), output_mode(config))


@layer("CategoryCrossing", keys="depth separator", casts=False, composite=True)
def category_crossing(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Operand:
    """Up to Keras 2.6: combinations of the inputs, joined as text."""
    limits.check(len(inputs), _MOST_CROSSED, "inputs to cross")
    depth, parts = config.get("depth"), []
    depths = range(1, min(depth, len(inputs)) + 1) if isinstance(depth, int) else depth or [len(inputs)]
    for group in (group for count in depths for group in combinations(inputs, count)):
        sparse, dense = _crossable(scope, group)
        crossed = build(scope, "SparseCrossV2", *sparse, dense, config.get("separator") or "_X_")
        parts.append(to_dense(scope, Sparse(*crossed.operation.outputs)))
    return build(scope, "ConcatV2", parts, 1) if len(parts) > 1 else parts[0]

"""Keras 2's DenseFeatures, which turns a dict of features into one vector by TensorFlow's feature columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.builder.tables import StaticTable
from tfless.errors import PermissionDeniedError, UnimplementedError
from tfless.ir.dtypes import FLOAT32, INT64, STRING, string_array
from tfless.ir.signatures import Sparse
from tfless.keras.config import Config
from tfless.keras.inputs import Column, features_of
from tfless.keras.layers.categories import cross, hash_to_bins
from tfless.keras.table import layer
from tfless.keras.tensors import cast, rank_of, size_of
from tfless.keras.weights import Weights


class Categories(NamedTuple):
    ids: Sparse
    """A negative one stands for none."""
    id_count: int
    amounts: Operand | None = None
    """How much each id counts, if not 1."""


class _Reader:
    def __init__(self, scope: Scope, features: Mapping[str, Any]) -> None:
        self.scope, self.features = scope, features
        first = next(iter(features.values()))
        self.batch = size_of(scope, first, 0)

    def matrix(self, key: str) -> Operand:
        x = self.features[key]
        return x[:, None] if rank_of(x) == 1 else x

    def numbers(self, config: Mapping[str, Any]) -> Operand:
        if config.get("normalizer_fn") is not None:
            raise UnimplementedError(
                f"the column {config['key']!r} has a normalizer_fn, which is Python code"
            )
        x = cast(self.scope, self.features[config["key"]], FLOAT32)
        return build(self.scope, "Reshape", x, [self.batch, int(np.prod(config["shape"]))])

    def present(self, x: Operand) -> Sparse:
        """The values other than the one that stands for a missing value."""
        missing = b"" if x.dtype == STRING else -1 if x.dtype.kind == "i" else 0
        indices = build(self.scope, "Where", build(self.scope, "NotEqual", x, missing))
        shape = build(self.scope, "Shape", x, out_type=INT64)
        return Sparse(indices, build(self.scope, "GatherNd", x, indices), shape)

    def categories(self, column: Column) -> Categories:
        scope, kind, config = self.scope, column["class_name"], column["config"]
        if kind == "BucketizedColumn":
            x, buckets = self.numbers(config["source_column"]["config"]), len(config["boundaries"]) + 1
            width = size_of(scope, x, 1)
            ids = build(scope, "Bucketize", x, boundaries=config["boundaries"])
            ids += build(scope, "Range", 0, width * buckets, buckets)
            return Categories(self.present(cast(scope, ids, INT64)), width * buckets)
        if kind == "CrossedColumn":
            count = config["hash_bucket_size"]
            return Categories(
                cross(scope, list(self.crossed(config["keys"])), count, config["hash_key"]), count
            )
        if kind == "WeightedCategoricalColumn":
            amounts = self.present(cast(scope, self.matrix(config["weight_feature_key"]), FLOAT32)).values
            return self.categories(config["categorical_column"])._replace(amounts=amounts)
        if kind not in _NUMBERINGS:
            raise UnimplementedError(f"its {kind} is not supported")
        present = self.present(self.matrix(config["key"]))
        values = present.values if present.values.dtype == STRING else cast(scope, present.values, INT64)
        numbers, count = _NUMBERINGS[kind](scope, config, values)
        return Categories(present._replace(values=numbers), count)

    def crossed(self, keys: Sequence[Column | str]) -> Iterator[Any]:
        for key in keys:
            if isinstance(key, str):
                yield self.matrix(key)
            elif key["class_name"] == "CrossedColumn":
                yield from self.crossed(key["config"]["keys"])
            else:
                yield self.categories(key).ids

    def indicator(self, column: Column) -> Operand:
        scope, (ids, count, amounts) = self.scope, self.categories(column)
        is_valid = (ids.values >= 0) & (ids.values < count)
        places = build(scope, "SelectV2", is_valid, ids.indices[:, 0] * count + ids.values, -1)
        terms = cast(scope, is_valid, FLOAT32) if amounts is None else amounts
        sums = build(scope, "UnsortedSegmentSum", terms, places, self.batch * count)
        return build(scope, "Reshape", sums, [self.batch, count])

    def embedding(self, config: Mapping[str, Any], weights: Weights, name: str) -> Operand:
        scope, (ids, count, amounts) = self.scope, self.categories(config["categorical_column"])
        table = weights.take(name, (count, config["dimension"]), trainable=config.get("trainable", True))
        rows = build(scope, "GatherV2", table, build(scope, "Maximum", ids.values, 0), 0)
        if (longest := config.get("max_norm")) is not None:
            lengths = build(scope, "EuclideanNorm", rows, 1, keep_dims=True)
            rows *= longest / build(scope, "Maximum", lengths, longest)
        shares = cast(scope, ids.values >= 0, rows.dtype)
        if amounts is not None:
            shares *= amounts if config["combiner"] == "sum" else build(scope, "Relu", amounts)

        def total(terms: Operand) -> Operand:
            return build(scope, "UnsortedSegmentSum", terms, ids.indices[:, 0], self.batch)

        sums = total(rows * shares[:, None])
        if config["combiner"] == "sum":
            return sums
        divisors = total(shares) if config["combiner"] == "mean" else total(shares * shares) ** 0.5
        return build(scope, "DivNoNan", sums, divisors[:, None])


def _hashed(scope: Scope, config: Mapping[str, Any], x: Operand) -> tuple[Operand, int]:
    return hash_to_bins(scope, x, config["hash_bucket_size"]), config["hash_bucket_size"]


def _identity(scope: Scope, config: Mapping[str, Any], x: Operand) -> tuple[Operand, int]:
    count, default = config["number_buckets"], config.get("default_value")
    return x if default is None else build(scope, "SelectV2", (x >= 0) & (x < count), x, default), count


def _listed(scope: Scope, config: Mapping[str, Any], x: Operand) -> tuple[Operand, int]:
    tokens, bins = config["vocabulary_list"], config["num_oov_buckets"]
    keys = (
        string_array([token.encode() for token in tokens]) if x.dtype == STRING else np.array(tokens, INT64)
    )
    ids = StaticTable(scope, keys, np.arange(len(keys), dtype=INT64), config["default_value"]).lookup(x)
    if bins:
        ids = build(scope, "SelectV2", ids < 0, hash_to_bins(scope, x, bins) + len(keys), ids)
    return ids, len(keys) + bins


def _in_file(scope: Scope, config: Mapping[str, Any], x: Operand) -> tuple[Operand, int]:
    path = config["vocabulary_file"]
    raise PermissionDeniedError(f"a vocabulary is the file {path!r} outside the model, which is not read")


_NUMBERINGS = {
    "HashedCategoricalColumn": _hashed,
    "IdentityCategoricalColumn": _identity,
    "VocabularyListCategoricalColumn": _listed,
    "VocabularyFileCategoricalColumn": _in_file,
}


@layer("DenseFeatures", keys="feature_columns")
def dense_features(scope: Scope, config: Config, weights: Weights, features: Mapping[str, Any]) -> Operand:
    reader, parts = _Reader(scope, features), []
    for column in config["feature_columns"]:
        kind, settings = column["class_name"], column["config"]
        if kind == "NumericColumn":
            parts.append(reader.numbers(settings))
        elif kind == "EmbeddingColumn":
            names = "_X_".join(sorted(name for name, _, _ in features_of(column)))
            name = f"{names}_embedding_{len(parts)}/embedding_weights"
            parts.append(reader.embedding(settings, weights, name))
        else:
            parts.append(
                reader.indicator(settings["categorical_column"] if kind == "IndicatorColumn" else column)
            )
    return build(scope, "ConcatV2", parts, 1) if len(parts) > 1 else parts[0]

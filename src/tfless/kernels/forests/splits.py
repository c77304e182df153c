"""States a forest's conditions as the nodes that `native/forests/trees.pyx` walks.

The walk first turns each row into integer *keys*. Key 0 is always 0. A number gets two keys, which sort as
it does: if it is missing, the first is below all numbers and the second above them. A category's key is
one more than itself, or 0 if it is missing. Most conditions are then one formula, which needs no branch:

    key > node.threshold or (node.first_bit and bits[node.first_bit + key])

The others are oblique, or concern a set or a category of very many values. For these, `~node.key` is the
index of a *test*, which reads the features themselves.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.errors import UnimplementedError
from tfless.formats.columns import Repeated
from tfless.formats.forests import Columns, ColumnType, Conditions, ConditionType
from tfless.ir.dtypes import FLOAT32, INT32, Array
from tfless.native.forests.trees import NODE, TERM, TEST, Kind, number_keys

_MOST_CATEGORIES_IN_BITS = 2048
_NO_KEY_IS_ABOVE = np.iinfo(INT32).max
_NUMERICAL = (ColumnType.NUMERICAL, ColumnType.DISCRETIZED_NUMERICAL)
_CATEGORICAL = (ColumnType.CATEGORICAL, ColumnType.CATEGORICAL_SET)
_COLUMN_TYPES = {
    ConditionType.HIGHER: _NUMERICAL,
    ConditionType.IS_TRUE: (ColumnType.BOOLEAN,),
    ConditionType.CONTAINS_LIST: _CATEGORICAL,
    ConditionType.CONTAINS_BITMAP: _CATEGORICAL,
    ConditionType.DISCRETIZED_HIGHER: (ColumnType.DISCRETIZED_NUMERICAL,),
}
"""The columns on which each type of condition makes sense, for those that are limited."""


class Features:
    """Which column each input of the op holds. Booleans count as numbers, and follow the others."""

    def __init__(self, columns: Columns, features: Array) -> None:
        types = columns.types[features]
        if not np.isin(types, list(ColumnType)).all():
            raise UnimplementedError("the forest has a feature that is no number, boolean, category or set")
        self.numerical = features[np.isin(types, _NUMERICAL)]
        self.boolean = features[types == ColumnType.BOOLEAN]
        self.categorical = features[types == ColumnType.CATEGORICAL]
        self.sets = features[types == ColumnType.CATEGORICAL_SET]
        self.numbers = np.concatenate([self.numerical, self.boolean])
        self._places = np.full(len(columns.types), -1)
        for group in (self.numbers, self.categorical, self.sets):
            self._places[group] = np.arange(len(group))

    def places_of(self, columns: Array) -> Array:
        """Where each column is among the numbers, the categories or the sets."""
        if ((columns < 0) | (columns >= len(self._places))).any() or (self._places[columns] < 0).any():
            raise ValueError("a condition concerns a column that is not a feature")
        return self._places[columns]


class Splits(NamedTuple):
    nodes: Array
    """One for each condition, with its child yet to be filled in."""
    bits: Array
    tests: Array
    terms: Array
    lists: Array
    bitmaps: Array


def compile_splits(conditions: Conditions, columns: Columns, features: Features) -> Splits:
    places = features.places_of(conditions.columns)
    column_types = columns.types[conditions.columns]
    for condition_type, allowed in _COLUMN_TYPES.items():
        if not np.isin(column_types[conditions.types == condition_type], allowed).all():
            raise ValueError("a condition does not fit the type of its column")

    is_oblique = conditions.types == ConditionType.OBLIQUE
    is_on_number = ~is_oblique & ~np.isin(column_types, _CATEGORICAL)
    counts = columns.category_counts[conditions.columns]
    has_few_values = (counts > 0) & (counts <= _MOST_CATEGORIES_IN_BITS)
    has_bits = ~is_oblique & (column_types == ColumnType.CATEGORICAL) & has_few_values
    needs_test = ~is_on_number & ~has_bits

    nodes = np.zeros(len(places), NODE)
    nodes["key"] = np.select(
        [is_on_number, has_bits],
        [1 + 2 * places + conditions.if_missing, 1 + 2 * len(features.numbers) + places],
        ~(np.cumsum(needs_test) - 1),
    )
    nodes["threshold"] = np.where(is_on_number, _key_thresholds(conditions, columns), _NO_KEY_IS_ABOVE)
    bits, nodes["first_bit"] = _category_bits(conditions, np.where(has_bits, counts, 0))
    lists = conditions.lists
    return Splits(
        nodes=nodes,
        bits=bits,
        tests=_tests(conditions, places, column_types == ColumnType.CATEGORICAL_SET)[needs_test],
        terms=_terms(conditions, columns, features),
        lists=lists.values[np.lexsort([lists.values, lists.owners])].astype(INT32),
        bitmaps=conditions.bitmaps.values,
    )


def _key_thresholds(conditions: Conditions, columns: Columns) -> Array:
    """The greatest key that fails each condition on a number."""
    thresholds = conditions.thresholds.copy()
    thresholds[conditions.types == ConditionType.IS_TRUE] = 0.5
    is_discretized = conditions.types == ConditionType.DISCRETIZED_HIGHER
    thresholds[is_discretized] = _lower_bounds(
        columns.boundaries, conditions.columns[is_discretized], conditions.buckets[is_discretized]
    )
    no_number_passes = (conditions.types == ConditionType.IS_MISSING) | np.isnan(thresholds)
    return np.where(no_number_passes, number_keys(np.array([np.inf], FLOAT32)), number_keys(thresholds) - 1)


def _lower_bounds(boundaries: Repeated, columns: Array, buckets: Array) -> Array:
    if ((buckets < 1) | (buckets > boundaries.counts[columns])).any():
        raise ValueError("a condition names a bucket that does not exist")
    return boundaries.values[boundaries.splits[columns] + buckets - 1]


def _category_bits(conditions: Conditions, counts: Array) -> tuple[Array, Array]:
    """The table of bits, and each condition's first bit in it. A count of 0 stands for one that has none.

    A condition takes a byte whose last bit is for a missing value, and then a bit for each category.
    """
    has_bits = counts > 0
    bitmap_sizes = -(-counts // 8)
    ends = 1 + np.cumsum(bitmap_sizes + has_bits)
    starts = ends - bitmap_sizes
    bits = np.zeros(ends.max(initial=1), np.uint8)
    bits[starts[has_bits] - 1] = np.where(conditions.if_missing[has_bits], 0x80, 0)

    bitmaps = conditions.bitmaps
    owners = bitmaps.owners
    offsets = np.arange(len(owners)) - bitmaps.splits[owners]
    fits = offsets < bitmap_sizes[owners]
    bits[(starts[owners] + offsets)[fits]] = bitmaps.values[fits]

    members, owners = conditions.lists.values, conditions.lists.owners
    fits = (members >= 0) & (members < counts[owners])
    members, owners = members[fits], owners[fits]
    np.bitwise_or.at(bits, starts[owners] + members // 8, (1 << members % 8).astype(np.uint8))
    return bits, np.where(has_bits, 8 * starts - 1, 0)


def _tests(conditions: Conditions, places: Array, is_on_set: Array) -> Array:
    """A test for every condition. One that asks whether a value is missing has an empty list."""
    is_oblique = conditions.types == ConditionType.OBLIQUE
    has_bitmap = conditions.types == ConditionType.CONTAINS_BITMAP
    tests = np.zeros(len(places), TEST)
    tests["kind"] = np.select(
        [is_oblique, is_on_set & has_bitmap, is_on_set, has_bitmap],
        [Kind.OBLIQUE, Kind.SET_MEETS_BITMAP, Kind.SET_MEETS_LIST, Kind.CATEGORY_IN_BITMAP],
        Kind.CATEGORY_IN_LIST,
    )
    tests["column"] = np.where(is_oblique, 0, places)
    tests["if_missing"] = conditions.if_missing
    tests["threshold"] = conditions.thresholds
    for chosen, table in (
        (~is_oblique & ~has_bitmap, conditions.lists),
        (has_bitmap, conditions.bitmaps),
        (is_oblique, conditions.oblique_columns),
    ):
        tests["start"][chosen] = table.splits[:-1][chosen]
        tests["end"][chosen] = table.splits[1:][chosen]
    return tests


def _terms(conditions: Conditions, columns: Columns, features: Features) -> Array:
    """The terms of the oblique conditions' sums. By default a missing number counts as its column's mean."""
    used, weights = conditions.oblique_columns, conditions.oblique_weights
    replacements = conditions.oblique_replacements
    has_replacements = replacements.counts > 0
    if (weights.counts != used.counts).any() or (replacements.counts != used.counts)[has_replacements].any():
        raise ValueError("an oblique condition does not have one weight for each feature")
    terms = np.zeros(len(used.values), TERM)
    terms["column"] = features.places_of(used.values)
    terms["weight"] = weights.values
    terms["replacement"] = columns.means[used.values]
    terms["replacement"][has_replacements[used.owners]] = replacements.values
    return terms

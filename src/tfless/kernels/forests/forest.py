"""A forest that is ready to run."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless import limits
from tfless.errors import InvalidArgumentError
from tfless.formats.forests import StoredForest, Task
from tfless.ir.dtypes import Array, string_array
from tfless.kernels import checks
from tfless.kernels.forests.predictions import predictor_of
from tfless.kernels.forests.splits import Features, compile_splits
from tfless.native.forests.trees import NODE, Trees, lay_out


class Forest:
    """It never changes, so threads share it. Making one from a damaged file raises `ValueError`."""

    def __init__(self, stored: StoredForest) -> None:
        places, children, roots = lay_out(stored.is_split.view(np.uint8))
        if len(roots) != stored.tree_count:
            raise ValueError(f"there are {len(roots)} trees, where the header has {stored.tree_count}")
        self.output_names = _output_names(stored)
        self._features = features = Features(stored.columns, stored.features)
        splits = compile_splits(stored.conditions, stored.columns, features)

        # A leaf is its own child and passes no test, so a walk stays there. Its threshold is its number.
        is_leaf = ~stored.is_split
        nodes = np.zeros(len(places), NODE)
        nodes[places[stored.is_split]] = splits.nodes
        nodes["threshold"][places[is_leaf]] = np.arange(len(stored.leaves))
        nodes["child"][places] = children
        tree_of_leaf = np.searchsorted(roots, places[is_leaf], side="right") - 1
        self._first_leaves = np.searchsorted(tree_of_leaf, np.arange(len(roots))).astype(np.int32)

        predictor = predictor_of(stored, tree_of_leaf)
        self._finish = predictor.finish
        if self._finish(predictor.initial[None].copy()).size != len(self.output_names):
            raise ValueError("the predictions do not fit the label")
        self._trees = Trees(
            nodes=nodes,
            roots=roots,
            bits=splits.bits,
            tests=splits.tests,
            terms=splits.terms,
            lists=splits.lists,
            bitmaps=splits.bitmaps,
            leaf_values=np.ascontiguousarray(predictor.leaf_values),
            leaf_columns=predictor.leaf_columns,
            initial=predictor.initial,
            number_count=len(features.numbers),
            category_counts=stored.columns.category_counts[features.categorical],
            item_counts=stored.columns.category_counts[features.sets],
        )

    def predict(self, inputs: Sequence[Array], threads: int) -> Array:
        """`inputs` are the six tensors of features that the ops take."""
        return self._finish(self._trees.sums(*self._flat_features(*inputs), threads))

    def leaves(self, inputs: Sequence[Array], threads: int) -> Array:
        """The leaf that each row reaches in each tree, counted from that tree's first."""
        return self._trees.leaves(*self._flat_features(*inputs), threads) - self._first_leaves

    def _flat_features(
        self,
        numbers: Array,
        booleans: Array,
        categories: Array,
        items: Array,
        item_splits: Array,
        set_splits: Array,
    ) -> tuple[Array, Array, Array, Array, int]:
        """The numbers, categories, items and their splits, and the number of rows."""
        features = self._features
        _check_columns(numbers, len(features.numerical), "numerical")
        _check_columns(booleans, len(features.boolean), "boolean")
        _check_columns(categories, len(features.categorical), "categorical")
        checks.require(
            items.ndim == item_splits.ndim == set_splits.ndim == 1, "the sets must be three vectors"
        )

        # A kind of feature that the forest lacks comes with no rows.
        lengths = {len(numbers), len(booleans), len(categories), len(set_splits) - 1} - {0, -1}
        if len(lengths) > 1:
            raise InvalidArgumentError(f"the features have different numbers of rows: {sorted(lengths)}")
        rows = max(lengths, default=0)
        if rows and len(features.sets):
            is_regular = np.array_equal(set_splits, np.arange(rows + 1) * len(features.sets))
            checks.require(is_regular, f"each example must have {len(features.sets)} sets")
        if booleans.size:
            truths = np.sign(np.abs(booleans))  # 0, 1 or NaN
            numbers = np.concatenate([numbers, truths], axis=1) if numbers.size else truths
        return numbers.ravel(), categories.ravel(), items.ravel(), item_splits.ravel(), rows


def _check_columns(features: Array, count: int, kind: str) -> None:
    if features.ndim != 2 or features.shape[1] != count:
        raise InvalidArgumentError(f"the {kind} features must be a matrix of {count} columns")


def _output_names(stored: StoredForest) -> Array:
    if stored.task != Task.CLASSIFICATION:
        return string_array([b""])
    limits.check(stored.class_count, limits.MAX_FOREST_CLASSES, "classes in a forest")
    if stored.class_count < 1:
        raise ValueError("the label has no classes")
    if stored.class_count == 2 and not stored.gives_probabilities:
        return string_array([b"logit"])
    categories = range(1, stored.class_count + 1)
    return string_array([stored.class_names.get(category, b"%d" % category) for category in categories])

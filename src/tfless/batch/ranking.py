"""Each row's best classes, by name."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tfless.batch.fields import Output
from tfless.batch.texts import as_text
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, STRING, Array, is_float, string_array

CLASSES, SCORES = "classes", "scores"
"""The outputs of TensorFlow's classification signature."""
TOP_CLASS, TOP_SCORE = "top_class", "top_score"

Labels = Sequence[str] | Mapping[str, str]
"""Names in the order of the scores, or the name of each of the model's own classes."""


class Ranking(NamedTuple):
    """The user's choices."""

    top: int | None = None
    """Give only so many of the best classes. Otherwise the best one comes before all the outputs."""
    labels: Labels | None = None


def read_labels(path: Path) -> Labels:
    """One name a line, or a JSON list or object."""
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix.lower() == ".json":
            labels = json.loads(text)
        else:
            labels = [line.strip() for line in text.rstrip().split("\n")]
    except (ValueError, RecursionError) as error:
        raise InvalidArgumentError(f"the labels in {str(path)!r} cannot be read: {error}") from None
    if not text.strip():
        raise InvalidArgumentError(f"{str(path)!r} has no labels")
    names = list(labels.values()) if isinstance(labels, dict) else labels
    if not isinstance(names, list) or not all(type(name) in (str, int) for name in names):
        raise InvalidArgumentError(
            f"{str(path)!r} must hold a list of names, or an object of classes and names"
        )
    return dict(zip(labels, map(str, names))) if isinstance(labels, dict) else list(map(str, names))


class Ranker:
    @classmethod
    def find(cls, outputs: Mapping[str, Output], ranking: Ranking) -> Ranker | None:
        """A model that names its classes is ranked even if that was not asked for."""
        classes, scores = outputs.get(CLASSES), outputs.get(SCORES)
        is_vector = scores is not None and is_float(scores.dtype) and len(scores.shape or ()) == 1
        if (
            is_vector
            and classes
            and scores
            and classes.dtype == STRING
            and classes.shape in (scores.shape, (None,))
        ):
            return cls(scores, ranking, has_classes=True)
        if ranking == Ranking():
            return None
        vectors = [x for x in outputs.values() if is_float(x.dtype) and x.shape not in ((), (1,))]
        if len(vectors) != 1:
            advice = f"choose from {[x.name for x in vectors]} with --output" if vectors else "there is none"
            raise InvalidArgumentError(f"--top and --labels rank one vector of scores; {advice}")
        return cls(vectors[0], ranking, has_classes=False)

    def __init__(self, scores: Output, ranking: Ranking, *, has_classes: bool) -> None:
        self._scores, self._labels, self._has_classes = scores.name, ranking.labels, has_classes
        wanted = ranking.top or 1
        self._count = min(wanted, (scores.shape or (None,))[-1] or wanted)
        shape = (self._count,) if self._count > 1 else ()
        is_named = has_classes or ranking.labels is not None
        self.outputs = [
            Output(TOP_CLASS, STRING if is_named else INT64, shape),
            Output(TOP_SCORE, scores.dtype, shape),
        ]

    def best(self, columns: Mapping[str, Array]) -> list[Array]:
        scores = columns[self._scores].reshape(len(columns[self._scores]), -1)
        width = scores.shape[1]
        if width < self._count:
            raise InvalidArgumentError(f"a row has {width} scores, too few for the best {self._count}")
        order = np.argsort(-scores.astype(np.float64), axis=1, kind="stable")[:, : self._count]
        classes = order
        if self._has_classes:
            classes = np.take_along_axis(columns[CLASSES].reshape(scores.shape), order, axis=1)
        if isinstance(self._labels, Mapping):
            classes = _strings(_renamed(list(map(as_text, classes.flat)), self._labels), order)
        elif self._labels is not None:
            if len(self._labels) != width:
                raise InvalidArgumentError(f"there are {len(self._labels)} labels for {width} scores")
            classes = _strings([self._labels[index] for index in order.ravel().tolist()], order)
        best = [classes, np.take_along_axis(scores, order, axis=1)]
        return best if self._count > 1 else [column[:, 0] for column in best]


def _renamed(classes: list[str], labels: Mapping[str, str]) -> list[str]:
    """Label files lead from class to name, or from name to class."""
    for names in (labels, {value: key for key, value in labels.items()}):
        if names.keys() >= set(classes):
            return [names[item] for item in classes]
    known = {*labels, *labels.values()}
    raise InvalidArgumentError(f"the labels have no class {min(classes, key=known.__contains__)!r}")


def _strings(texts: list[str], like: Array) -> Array:
    return string_array([text.encode(errors="replace") for text in texts], like.shape)

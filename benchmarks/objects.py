"""What it costs to load and call a model as an object, beyond doing so through its signature.

python -m benchmarks.objects

The two sides are timed in turns, and each figure is a median over the turns.
"""

from __future__ import annotations

import statistics
import tempfile
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import tf_keras

import tfless
from benchmarks.measuring import ROOT, duration_text, print_row

Call = Callable[[], object]
TURNS, CALLS_A_TURN = 31, 300
ROW = np.ones((1, 8), np.float32)
FEATURES = {f"feature{number}": ROW for number in range(10)}


class Functions(tf.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        self.w = tf.Variable(np.eye(8, dtype=np.float32))
        row = tf.TensorSpec([None, 8])
        self.plain = tf.function(lambda x: x @ self.w, [row])
        self.by_dtype = tf.function(lambda x: tf.cast(x, tf.float32) @ self.w)
        self.wide = tf.function(
            self._heads, [{name: tf.TensorSpec([None, 8], name=name) for name in FEATURES}]
        )
        self.signatures_to_save = {"plain": self.plain, "wide": self.wide}
        for dtype in (tf.int32, tf.float64, tf.float32):
            self.by_dtype.get_concrete_function(tf.TensorSpec([None, 8], dtype))

    def _heads(self, features: dict[str, Any]) -> dict[str, Any]:
        total = tf.add_n(list(features.values())) @ self.w
        return {f"head{number}": total + number for number in range(5)}


def save_models(folder: Path) -> None:
    functions = Functions()
    tf.saved_model.save(functions, folder / "functions", functions.signatures_to_save)
    layers = [tf_keras.layers.Dense(8, "relu") for _ in range(20)]
    tf_keras.Sequential([tf_keras.Input([8], name="x"), *layers]).save(folder / "keras")


def calls(folder: Path) -> Iterator[tuple[str, Call, Call]]:
    """Each call through the signature and through the object."""
    signatures = tfless.load(folder / "functions", compile="always").signatures
    m = tfless.saved_model.load(folder / "functions", compile="always")
    plain, wide = signatures["plain"], signatures["wide"]
    yield "One tensor", lambda: plain(x=ROW), lambda: m.plain(ROW)
    yield "The same, by `signatures`", lambda: plain(x=ROW), lambda: m.signatures["plain"](x=ROW)
    yield "The same, among three traces", lambda: plain(x=ROW), lambda: m.by_dtype(ROW)
    yield "A dict of ten in, and of five out", lambda: wide(**FEATURES), lambda: m.wide(FEATURES)
    serve = tfless.load(folder / "keras", compile="always").signatures["serving_default"]
    model = tfless.saved_model.load(folder / "keras", compile="always")
    yield "Keras 2, with `training=False`", lambda: serve(x=ROW), lambda: model(ROW, training=False)


def in_turns(first: Call, second: Call, number: int) -> list[tuple[float, float]]:
    """The seconds of one call of each, for every turn after one that warms them up."""
    turns = [
        [timeit.timeit(call, number=number) / number for call in (first, second)] for _ in range(TURNS + 1)
    ]
    return [(one, other) for one, other in turns[1:]]


def medians(turns: list[tuple[float, float]]) -> list[str]:
    return [duration_text(statistics.median(side)) for side in zip(*turns)]


def report(folder: Path) -> None:
    print_row("Call", ["signature", "object", "difference"])
    for label, by_signature, by_object in calls(folder):
        turns = in_turns(by_signature, by_object, CALLS_A_TURN)
        print_row(label, [*medians(turns), duration_text(statistics.median(b - a for a, b in turns))])
    print_row("Load", ["tfless.load", "object", "ratio"])
    models = {"Three functions": folder / "functions", "Keras 2, 20 layers": folder / "keras"}
    for label, path in {**models, "The example": ROOT / "examples/sentiment/model"}.items():
        turns = in_turns(lambda: tfless.load(path), lambda: tfless.saved_model.load(path), 3)  # noqa: B023
        print_row(label, [*medians(turns), f"{statistics.median(b / a for a, b in turns):.2f}"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        save_models(Path(temporary))
        report(Path(temporary))

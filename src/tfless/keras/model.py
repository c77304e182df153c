"""A loaded Keras model."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tfless.formats.keras.containers import read_keras_file
from tfless.keras.building import Built, build_model
from tfless.keras.tensors import flatten, map_nest
from tfless.runtime.loading import start_new


class Model:
    def __init__(self, built: Built, options: Mapping[str, Any]) -> None:
        self._built = built
        self.signature = start_new(built.stored, options).signatures["serving_default"]

    def predict(self, x: Any, batch_size: int | None = None, verbose: Any = "auto") -> Any:
        specs = self.signature.inputs
        arrays = [x[key] for key in specs] if isinstance(x, dict) else flatten(x)
        feeds = {key: np.asarray(array).astype(specs[key].dtype) for key, array in zip(specs, arrays)}
        results = iter(self.signature.run(feeds).values())
        return map_nest(lambda _: next(results), self._built.outputs)

    __call__ = predict


def load_model(
    path: str | os.PathLike[str], custom_objects: Mapping[str, Any] | None = None, **options: Any
) -> Model:
    return Model(build_model(read_keras_file(Path(path)), custom_objects or {}), options)

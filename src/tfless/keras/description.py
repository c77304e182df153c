"""What is remembered of a model's layers once its graph is built. It is plain data, so it pickles."""

from __future__ import annotations

from typing import Any, NamedTuple

from tfless.ir.dtypes import DType
from tfless.ir.facts import Shape


class WeightDescription(NamedTuple):
    name: str
    """That of its variable in the graph."""
    dtype: DType
    shape: Shape
    trainable: bool


class LayerDescription(NamedTuple):
    name: str
    class_name: str
    config: dict[str, Any]
    inputs: Any
    """A nest of `TensorSpec`s, from the layer's first call. None if the model's outputs do not need it."""
    outputs: Any
    weights: list[WeightDescription]
    """Its own, and those of the layers inside it."""
    layers: list[LayerDescription]

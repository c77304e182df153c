"""What a recipe is, and the parts that recipes share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

random = np.random.default_rng(1)


@dataclass
class Recipe:
    compute: Callable[[Any], Any]
    draw: Callable[[int], Any]
    """Gives a new input of some size."""
    sizes: Sequence[int]
    label: str = "batch {:,}"
    state: Any = ()
    """The variables, tables and layers that `compute` uses."""
    dataflow: bool = False
    """Export as TensorFlow 1 did, with loops made of Switch, Merge and LoopCond."""


def normal(*shape: int) -> Any:
    return random.standard_normal(shape, np.float32)


def byte_strings(texts: Any) -> Any:
    return np.array([text.encode() for text in texts], object)


def weights_of(model: Any) -> list[Any]:
    return [weight.value for weight in model.weights]


def network(model: Any, sizes: Sequence[int] = (1,)) -> Recipe:
    """A Keras model of one float input, at these batch sizes."""
    item_shape = model.input_shape[1:]
    # With its initial statistics, batch norm lets the signal fade, and any engine's answer would pass.
    norms = [layer for layer in model.layers if hasattr(layer, "moving_mean")]
    for norm in norms:
        norm.momentum = 0.0
    if norms:
        model(normal(2, *item_shape), training=True)
    return Recipe(model, lambda n: normal(n, *item_shape), sizes, state=weights_of(model))

"""A loaded model's layers and weights, as Keras shows them."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.keras.description import LayerDescription, WeightDescription
from tfless.keras.tensors import map_nest
from tfless.resources.variables import Variable
from tfless.runtime.feeds import Feed
from tfless.runtime.session import Session


def variable_of(session: Session, name: str) -> Variable:
    return session.resources.handle("", name, Variable).get(Variable)


class Weight:
    """One of a model's variables. Its `name`, such as "dense/kernel", is that of its node in the graph."""

    def __init__(self, session: Session, description: WeightDescription) -> None:
        self._session = session
        self.name, self.dtype, self.shape, self.trainable = description

    def numpy(self) -> Array:
        return np.array(variable_of(self._session, self.name).read())

    def assign(self, value: ArrayLike) -> None:
        variable_of(self._session, self.name).assign(self._checked(value))

    def _checked(self, value: ArrayLike) -> Array:
        return np.array(Feed(self.name, self.dtype, self.shape).convert(value))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<tfless.keras.Weight {self.name!r} of shape {self.shape}>"


class Layer:
    """A layer of a loaded model. The shapes of a shared layer are those of its first call."""

    def __init__(self, session: Session, description: LayerDescription) -> None:
        self._session, self._description = session, description
        self.name, self.class_name = description.name, description.class_name

    @property
    def input_shape(self) -> Any:
        return _shapes(self._description.inputs)

    @property
    def output_shape(self) -> Any:
        return _shapes(self._description.outputs)

    @property
    def trainable(self) -> bool:
        return bool(self._description.config.get("trainable", True))

    @property
    def layers(self) -> list[Layer]:
        """Those of a model or a nested model."""
        return [Layer(self._session, layer) for layer in self._description.layers]

    @property
    def weights(self) -> list[Weight]:
        return [Weight(self._session, weight) for weight in self._description.weights]

    @property
    def trainable_weights(self) -> list[Weight]:
        return [weight for weight in self.weights if weight.trainable]

    @property
    def non_trainable_weights(self) -> list[Weight]:
        return [weight for weight in self.weights if not weight.trainable]

    def get_layer(self, name: str | None = None, index: int | None = None) -> Layer:
        """By position, or by name, which may also be that of a layer in a nested model."""
        if (name is None) == (index is None):
            raise InvalidArgumentError("give either a layer's name or its index")
        layers = self.layers
        if index is not None:
            if not -len(layers) <= index < len(layers):
                raise InvalidArgumentError(f"there is no layer {index}, but only {len(layers)} layers")
            return layers[index]
        found = [x for x in layers if x.name == name] or [x for x in self._all_layers() if x.name == name]
        if len(found) > 1:
            raise InvalidArgumentError(f"several nested models have a layer {name!r}; ask one of them for it")
        if not found:
            raise InvalidArgumentError(f"there is no layer {name!r}, only {[x.name for x in layers]}")
        return found[0]

    def get_config(self) -> dict[str, Any]:
        return copy.deepcopy(self._description.config)

    def get_weights(self) -> list[Array]:
        return [weight.numpy() for weight in self.weights]

    def set_weights(self, values: Sequence[ArrayLike]) -> None:
        """Change all the weights or, if one of the values does not fit, none."""
        weights = self.weights
        if len(values) != len(weights):
            raise InvalidArgumentError(f"{self.name!r} has {len(weights)} weights, not {len(values)}")
        arrays = [weight._checked(value) for weight, value in zip(weights, values)]
        for weight, array in zip(weights, arrays):
            variable_of(self._session, weight.name).assign(array)

    def count_params(self) -> int:
        return _count(self.weights)

    def summary(self, *, print_fn: Callable[[str], Any] = print) -> None:
        """Print each layer's name, class, output shape and number of parameters."""
        rows = [("Layer (type)", "Output shape", "Parameters")]
        for layer in self.layers:
            title = _printable(f"{layer.name} ({layer.class_name})")
            rows.append((title, _printable(str(layer.output_shape)), f"{layer.count_params():,}"))
        widths = [max(map(len, column)) for column in zip(*rows)]
        print_fn(f"Model: {self.name!r}")
        for title, shape, count in rows:
            print_fn(f"{title:{widths[0]}}  {shape:{widths[1]}}  {count:>{widths[2]}}")
        print_fn(f"Total params: {self.count_params():,}")
        print_fn(f"Trainable params: {_count(self.trainable_weights):,}")
        print_fn(f"Non-trainable params: {_count(self.non_trainable_weights):,}")

    def _all_layers(self) -> Iterator[Layer]:
        for layer in self.layers:
            yield layer
            yield from layer._all_layers()

    def __repr__(self) -> str:
        return f"<tfless.keras.{type(self).__name__} {self.name!r} ({self.class_name})>"


def _shapes(specs: Any) -> Any:
    return map_nest(lambda spec: spec and spec.shape, specs)


def _count(weights: Sequence[Weight]) -> int:
    return sum(math.prod(size or 0 for size in weight.shape or ()) for weight in weights)


def _printable(text: str) -> str:
    """Names come from strangers, and a terminal obeys control characters."""
    return text if text.isprintable() else text.encode("unicode_escape").decode()

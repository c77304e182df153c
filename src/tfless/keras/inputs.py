"""The inputs of a model, from wherever its version of Keras recorded them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import DType
from tfless.ir.facts import Shape
from tfless.keras.config import Config
from tfless.keras.tensors import map_nest
from tfless.keras.topology import Topology

Column = Mapping[str, Any]
"""A feature column's "class_name" and "config"."""


class Input(NamedTuple):
    name: str
    dtype: DType
    shape: tuple[int | None, ...]
    is_ragged: bool


def input_spec(layer: Config) -> tuple[DType, Shape]:
    """What an InputLayer, or the first layer of a Sequential, declares."""
    shape = layer.get("batch_shape") or layer.get("batch_input_shape")
    return layer.variable_dtype, None if shape is None else tuple(shape)


def inputs_of(model: Config) -> tuple[Any, dict[str, Input]]:
    """A nest of names, and the input that each stands for."""
    found: dict[str, Input] = {}

    def add(layer: Config, fallback: Any = None) -> str:
        dtype, shape = input_spec(layer)
        if shape is None and not fallback:
            raise InvalidArgumentError("the file does not record the shape of the model's input")
        is_input_layer = layer.class_name == "InputLayer"
        name = layer.name if is_input_layer else f"{layer.name}_input"
        is_ragged = is_input_layer and bool(layer.get("ragged"))
        found[name] = Input(name, dtype, shape or tuple(fallback), is_ragged)
        return name

    def visit(config: Config, fallback: Any = None) -> Any:
        built_for = config.serialized.get("build_config") or {}
        fallback = fallback or config.get("build_input_shape") or built_for.get("input_shape")
        if "input_layers" in config:
            layers = {layer.name: layer for layer in config.layers}
            return map_nest(lambda reference: add(layers[reference.layer]), Topology(config).inputs)
        if config.class_name == "Merge":
            return [visit(branch) for branch in config.layers]
        if config.is_model:
            return visit(config.layers[0], fallback)
        # People give a wrapper's input shape to the layer inside it.
        if config.class_name == "Bidirectional":
            fallback = fallback or input_spec(config.sublayer("layer"))[1]
        if config.class_name == "DenseFeatures":
            return {layer.name: add(layer) for layer in _feature_inputs(config, fallback or {})}
        return add(config, fallback)

    names = visit(model)
    return (names[0] if isinstance(names, list) and len(names) == 1 else names), found


def features_of(column: Column | str) -> Iterator[tuple[str, str | None, tuple[int, ...]]]:
    """The name, dtype and shape of each feature that a column reads. A cross does not know its dtype."""
    if isinstance(column, str):
        yield column, None, (1,)
        return
    config = column["config"]
    if "key" in config:
        yield config["key"], config.get("dtype", "int64"), tuple(config.get("shape", (1,)))
    if "weight_feature_key" in config:
        yield config["weight_feature_key"], config["dtype"], (1,)
    for inner in [config.get("source_column"), config.get("categorical_column"), *config.get("keys", ())]:
        if inner is not None:
            yield from features_of(inner)


def _feature_inputs(config: Config, built_for: dict[str, Any]) -> list[Config]:
    """A Sequential that starts with feature columns records no inputs but those that the columns name."""
    features = [feature for column in config["feature_columns"] for feature in features_of(column)]
    dtypes = {name: dtype for name, dtype, _ in features if dtype is not None}
    shapes = {name: (built_for.get(name) or (None, *shape))[1:] for name, _, shape in features}
    return [
        config.make("InputLayer", name=name, dtype=dtypes.get(name, "string"), batch_shape=(None, *shape))
        for name, shape in shapes.items()
    ]

"""From a Keras file to a graph with its variables' values and a signature."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tfless.builder.arguments import build
from tfless.builder.scope import Scope
from tfless.errors import DataLossError
from tfless.formats.keras.stored import KerasFile
from tfless.formats.model_files import StoredModel
from tfless.formats.protos import message_class
from tfless.ir.signatures import DEFAULT_KEY, SignatureDef, TensorSpec
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config, Origin
from tfless.keras.members import layers_of
from tfless.keras.tensors import flatten, map_nest
from tfless.keras.topology import Topology
from tfless.keras.weights import Store, Weights
from tfless.runtime.graph import Graph


class Built(NamedTuple):
    stored: StoredModel
    weights: Weights
    inputs: Any
    outputs: Any


def build_model(file: KerasFile, custom_objects: Mapping[str, Any]) -> Built:
    config = Config(file.architecture, Origin(file.version, file.backend, custom_objects))
    scope = Scope(Graph())
    store = Store(scope, file.is_tree)
    weights = Weights(store, file.weights, config.name)
    layers = {layer.name: layer for layer in layers_of(config)}

    def placeholder(layer: Config) -> Any:
        shape = layer.get("batch_shape") or layer["batch_input_shape"]
        return build(scope.with_name(layer.name), "Placeholder", dtype=layer.compute_dtype, shape=shape)

    if "input_layers" in config:
        inputs = map_nest(lambda x: placeholder(layers[x.layer]), Topology(config, layers).inputs)
    else:
        inputs = placeholder(next(iter(layers.values())))
    outputs = apply_layer(scope, config, weights, inputs)
    for part in weights.walk():
        if part.unread:
            raise DataLossError(f"the file has more weights for {part.path!r} than the layer takes")
    signature = SignatureDef(
        {x.operation.name: TensorSpec(x.name, x.dtype, x.shape) for x in flatten(inputs)},
        {str(i): TensorSpec(y.as_output().name, y.dtype, y.shape) for i, y in enumerate(flatten(outputs))},
    )
    stored = StoredModel(
        scope.graph.ir,
        message_class("tensorflow.MetaGraphDef")(),
        signatures={DEFAULT_KEY: signature},
        init_ops=[node.name for node in scope.graph.initializers],
        declares_init=True,
        values=store.values,
    )
    return Built(stored, weights, inputs, outputs)

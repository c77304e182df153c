"""From a Keras file to a graph, with its variables' values, a signature and a description of its layers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tfless import limits
from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import DataLossError, InvalidArgumentError, UnimplementedError
from tfless.formats.disk import file_errors
from tfless.formats.finding import ModelFile
from tfless.formats.keras.containers import read_keras_file
from tfless.formats.meta_graph import listing_variables
from tfless.formats.model_files import SERVE_TAG, StoredModel
from tfless.ir.collector import collector_paused
from tfless.ir.dtypes import INT64
from tfless.ir.signatures import DEFAULT_KEY, Ragged, SignatureDef, Sparse, TensorSpec, components, compose
from tfless.keras.calling import apply_layer, blaming
from tfless.keras.config import Config, Origin
from tfless.keras.description import LayerDescription, WeightDescription
from tfless.keras.inputs import Input, inputs_of
from tfless.keras.support import require_support
from tfless.keras.tensors import flatten, map_nest
from tfless.keras.topology import Topology
from tfless.keras.weights import Store, Weights, node_name
from tfless.runtime.graph import Graph


class BuiltModel(NamedTuple):
    stored: StoredModel
    inputs: Any
    """The keys of the signature's inputs, in the structure that the model takes."""
    outputs: Any
    description: LayerDescription
    states: list[str]
    """The names of the variables that `reset_states` clears."""


def build_model(file: ModelFile) -> BuiltModel:
    contents = read_keras_file(file)
    origin = Origin(_version(contents.release), contents.release, contents.backend, file.custom_objects or {})
    store = Store(Scope(Graph()), contents.is_tree)
    with collector_paused():
        config = Config(contents.architecture, origin)
        with file_errors(), blaming(config):
            _check_size(config)
            require_support(config)
            built = _build(config, Weights(store, contents.weights, node_name(config.name)))
    built.stored.file = file
    # This breaks a cycle that would keep the weights until the collector runs.
    store.layers.clear()
    return built


def _version(release: str) -> tuple[int, int]:
    numbers = re.match(r"(\d{1,9})\.(\d{1,9})", release)
    if numbers is None:
        raise DataLossError(f"{release!r:.40} is not a version of Keras")
    version = int(numbers[1]), int(numbers[2])
    # Keras 3 was first released as keras-core 0.1.
    return (3, 0) if version == (0, 1) else version


def _check_size(config: Config, depth: int = 0) -> None:
    limits.check(depth, limits.MAX_LAYER_DEPTH, "layers inside one another")
    for inner in config.inner_layers():
        _check_size(inner, depth + 1)


def _build(config: Config, weights: Weights) -> BuiltModel:
    scope, store = weights.store.scope, weights.store
    input_names, inputs = inputs_of(config)
    is_stateful = any(layer.get("stateful") for layer in config.walk())
    placeholders = {name: _placeholder(scope, x, is_stateful) for name, x in inputs.items()}
    given = map_nest(placeholders.__getitem__, input_names)
    outputs = apply_layer(scope, config, weights, given)
    _require_all_taken(weights)
    input_keys = _keys(input_names, flatten(input_names))
    output_keys = _keys(outputs, _output_names(config))
    signature = SignatureDef(
        {key: spec_of(x) for key, x in zip(flatten(input_keys), flatten(given))},
        {key: spec_of(y) for key, y in zip(flatten(output_keys), flatten(outputs))},
    )
    variables = [x for part in weights.walk() for x in part.variables.values()]
    stored = StoredModel(
        scope.graph.ir,
        listing_variables({x.handle.name: x.trainable for x in variables}),
        tags=[SERVE_TAG],
        signatures={DEFAULT_KEY: signature},
        init_ops=[node.name for node in scope.graph.initializers],
        declares_init=True,
        values=store.values,
    )
    states = [state.name for state in store.states]
    return BuiltModel(stored, input_keys, output_keys, _describe(config, weights), states)


def _placeholder(scope: Scope, spec: Input, is_stateful: bool) -> Any:
    """Keras may record the size of the first batch that it saw, but only state binds a model to it."""
    name, dtype, shape = node_name(spec.name), spec.dtype, spec.shape
    if not spec.is_ragged:
        shape = shape if is_stateful else (None, *shape[1:])
        return build(scope.with_name(name), "Placeholder", dtype=dtype, shape=shape)
    if len(shape) < 2 or None in shape[2:]:
        raise UnimplementedError(f"the input {spec.name!r} is ragged, and not along its second axis alone")
    return Ragged(
        build(scope.with_name(f"{name}/values"), "Placeholder", dtype=dtype, shape=(None, *shape[2:])),
        build(scope.with_name(f"{name}/row_splits"), "Placeholder", dtype=INT64, shape=(None,)),
    )


def _require_all_taken(model: Weights) -> None:
    """A user's function may leave weights unused. For a built-in layer, that is a misreading."""
    if model.config is None or not model.calls or callable(model.config.custom_object):
        return
    if model.unread:
        raise DataLossError(
            f"the file has more weights for {model.config} than it takes; if that is a class of the"
            " model's author, it needs an entry in custom_objects"
        )
    for child in model.children.values():
        _require_all_taken(child)


def _output_names(model: Config) -> list[str]:
    if "output_layers" in model:
        return [reference.layer for reference in flatten(Topology(model).outputs)]
    return [model.layers[-1].name if model.is_model else model.name]


def _keys(nest: Any, names: list[str]) -> Any:
    """A distinct key for each tensor: its key in a dict, or else the name of its layer."""
    if isinstance(nest, Mapping) and len(flatten(nest)) == len(nest):
        names = sorted(nest)
    keys: list[str] = []
    for position in range(len(flatten(nest))):
        name = str(names[min(position, len(names) - 1)])
        numbered = (f"{name}_{number}" for number in range(1, len(names) + position + 2))
        keys.append(next(x for x in numbered if x not in keys and x not in names) if name in keys else name)
    remaining = iter(keys)
    return map_nest(lambda _: next(remaining), nest)


def spec_of(tensor: Any) -> TensorSpec:
    if isinstance(tensor, Operand):
        return TensorSpec(tensor.as_output().name, tensor.dtype, tensor.shape)
    parts = components(tensor)
    if not all(isinstance(part, Operand) for part in parts):
        raise InvalidArgumentError(f"it gives {tensor!r:.60}, which is not an operand")
    names = compose(tensor, (part.as_output().name for part in parts))
    return TensorSpec(names, parts[1 if isinstance(tensor, Sparse) else 0].dtype, None)


def _describe(config: Config, weights: Weights) -> LayerDescription:
    weights = weights.store.holder_of(config, weights)
    variables = {x.name: x for part in weights.walk() for x in part.variables.values()}
    layers = []
    if config.is_model:
        layers = [_describe(x, weights.children[x.name]) for x in config.layers if x.name in weights.children]
    if config.class_name == "Sequential":
        layers = [layer for layer in layers if layer.class_name != "InputLayer"]
    call = weights.calls[0] if weights.calls else (None, None)
    inputs, outputs = (map_nest(_spec_if_tensor, nest) for nest in call)
    return LayerDescription(
        config.name,
        config.class_name,
        dict(config),
        inputs,
        outputs,
        [WeightDescription(name, x.dtype, x.shape, x.trainable) for name, x in variables.items()],
        layers,
    )


def _spec_if_tensor(item: Any) -> TensorSpec | None:
    return spec_of(item) if all(isinstance(part, Operand) for part in components(item)) else None

"""Pairs each layer of a model with its stored weights."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from tfless.errors import DataLossError
from tfless.formats.keras.stored import StoredArray, WeightGroup
from tfless.keras.calling import blaming
from tfless.keras.config import Config
from tfless.keras.weights import Weights, class_key, list_keys, node_name

_WEIGHTED = re.compile(
    r"Dense|Conv|Embedding|LSTM|GRU|RNN|Normalization(V\d)?$|PReLU|SReLU|Highway|Locally|LayerScale|"
    r"Parametric|(MultiHead|GroupedQuery|GroupQuery)Attention"
)
_MODEL_NAME = re.compile(r"(sequential|model|functional)(_\d+)*")
_KERAS1_WEIGHT = re.compile(r"_([WUb](_[a-z]+)?|gamma|beta|running_(mean|std)|alphas|betas)(:0)?$")
_LISTS_OF_LAYERS = ("layers", "_layer_checkpoint_dependencies")


class Member(NamedTuple):
    config: Config
    weights: Weights


def members_of(model: Config, weights: Weights) -> dict[str, Member]:
    """The model's layers by name. The first call settles the weights of nested models too."""
    configs = model.layers
    if not weights.children:
        for config, group in zip(configs, _groups(model, weights)):
            if config.name not in weights.children:
                weights.children[config.name] = Weights(weights.store, group, node_name(config.name), weights)
                _register(config, weights.children[config.name])
    return {config.name: Member(config, weights.children[config.name]) for config in configs}


def _register(config: Config, weights: Weights) -> None:
    """A `.keras` file holds a layer that several models or wrappers share only where it first comes."""
    if config.is_op:
        return
    with blaming(config):
        weights.bind(config)
    weights.store.layers.setdefault((config.class_name, config.name), weights)
    if config.is_model and weights.group.children:
        members_of(config, weights)
    elif config.class_name == "TimeDistributed" and weights.store.is_tree:
        _register(config.sublayer("layer"), weights.child("layer"))


def _groups(model: Config, weights: Weights) -> list[WeightGroup]:
    if weights.store.is_tree:
        lists = [weights.group.children[name] for name in _LISTS_OF_LAYERS if name in weights.group.children]
        stored = lists[0].children if lists else {}
        return _by_position(model, stored) if model.is_keras3 else _by_class(model, stored, weights)
    if weights.group.children:
        return _by_layer(model, weights.group.children)
    arrays = weights.unread.copy()
    weights.unread.clear()
    return _split(model, arrays)


def _by_position(model: Config, stored: dict[str, WeightGroup]) -> list[WeightGroup]:
    keys = iter(list_keys([config for config in model.layers if not config.is_op]))
    return [WeightGroup() if x.is_op else stored.get(next(keys), WeightGroup()) for x in model.layers]


def _by_class(model: Config, stored: dict[str, WeightGroup], weights: Weights) -> list[WeightGroup]:
    """Keras 2's numbers may have gaps, and leave out a layer that an earlier model has stored."""
    queues: dict[str, list[WeightGroup]] = defaultdict(list)
    for key in sorted(stored, key=lambda key: (len(key), key)):
        queues[re.sub(r"_\d+$", "", key)].append(stored[key])
    keys = [class_key(config) for config in model.layers]
    lacking = {key for key in set(keys) if len(queues[key]) < keys.count(key)}
    earlier = set(weights.store.layers)
    groups = []
    for config, key in zip(model.layers, keys):
        is_shared = key in lacking and (config.class_name, config.name) in earlier
        groups.append(queues[key].pop(0) if queues[key] and not is_shared else WeightGroup())
        earlier |= {(inner.class_name, inner.name) for inner in config.walk()}
    return groups


def _by_layer(model: Config, stored: dict[str, WeightGroup]) -> list[WeightGroup]:
    """HDF5's groups go by name, or else in order, as those of weights that were saved apart may need to."""
    filled = {name: group for name, group in stored.items() if group.arrays}
    names = {config.name for config in model.layers}
    if filled.keys() <= names:
        return [filled.get(config.name, WeightGroup()) for config in model.layers]
    if model.version < (2, 1) and filled.keys() <= {config.name for config in model.walk()}:
        # An early Sequential stores the layers of the models inside it as its own.
        return [
            WeightGroup(children={x.name: filled[x.name] for x in config.walk() if x.name in filled})
            if config.is_model and config.name not in filled
            else filled.get(config.name, WeightGroup())
            for config in model.layers
        ]
    owners = [config.name for config in model.layers if _has_weights(config)]
    _require_as_many(len(filled), len(owners))
    by_name = dict(zip(owners, filled.values()))
    return [by_name.get(config.name, WeightGroup()) for config in model.layers]


def _split(model: Config, arrays: list[StoredArray]) -> list[WeightGroup]:
    """HDF5 has one list for a nested model: all its trainable weights in order, and then the others.

    A weight's name mostly has its layer's. If not, the layer was renamed, or TensorFlow made the name unique.
    """
    leaves = _leaves(model, is_trainable=True)
    known = {inner.name for leaf, _ in leaves for inner in leaf.walk() if not inner.is_model}
    paths = [_KERAS1_WEIGHT.sub("/", x.name) if model.version < (2, 0) else x.name for x in arrays]
    scopes = [path.split("/")[:-1] for path in paths]
    owners = [next((part for part in parts if part in known), None) for parts in scopes]
    weighted = [leaf for leaf, _ in leaves if _has_weights(leaf) and leaf.is_built_in]
    if None in owners or any({inner.name for inner in x.walk()}.isdisjoint(owners) for x in weighted):
        owners = list(_owners_by_order(model, scopes))
    groups = []
    for config in model.layers:
        names = {inner.name for inner in config.walk()}
        groups.append(WeightGroup([array for array, owner in zip(arrays, owners) if owner in names]))
    return groups


def _owners_by_order(model: Config, scopes: list[list[str]]) -> list[str]:
    models = {config.name for config in model.walk() if config.is_model}
    stored = [
        next((part for part in parts if part not in models and not _MODEL_NAME.fullmatch(part)), "")
        for parts in scopes
    ]
    weighted = [(leaf, trains) for leaf, trains in _leaves(model, is_trainable=True) if _has_weights(leaf)]
    in_order = [leaf.name for leaf, trains in sorted(weighted, key=lambda pair: not pair[1])]
    _require_as_many(len(set(stored)), len(in_order))
    renamed = dict(zip(dict.fromkeys(stored), in_order))
    return [renamed[name] for name in stored]


def _leaves(config: Config, is_trainable: bool) -> list[tuple[Config, bool]]:
    """The layers that are not models, each with whether it has trainable weights, if it has any."""
    is_trainable = is_trainable and config.get("trainable", True)
    if config.is_model:
        return [leaf for inner in config.layers for leaf in _leaves(inner, is_trainable)]
    has_statistics_only = config.class_name == "Normalization" or not (
        config.get("scale", True) or config.get("center", True)
    )
    return [(config, is_trainable and not has_statistics_only)]


def _has_weights(config: Config) -> bool:
    """As far as the class tells. A wrong answer makes the counts differ, and so is noticed."""
    if inner := config.inner_layers():
        return any(map(_has_weights, inner))
    if config.class_name == "Normalization":
        return config.get("mean") is None
    if config.class_name == "UnitNormalization" or config.class_name == "Lambda":
        return False
    return bool(_WEIGHTED.search(config.class_name) or config.get("use_scale") or not config.is_built_in)


def _require_as_many(stored: int, wanted: int) -> None:
    if stored != wanted:
        raise DataLossError(
            f"the weights are those of {stored} layers, but the config has {wanted} with weights"
        )

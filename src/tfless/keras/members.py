"""Pairs each layer of a model with its stored weights."""

from __future__ import annotations

from typing import NamedTuple

from tfless.formats.keras.stored import WeightGroup
from tfless.keras.config import Config
from tfless.keras.weights import Weights, list_keys, node_name


class Member(NamedTuple):
    config: Config
    weights: Weights


def layers_of(model: Config) -> list[Config]:
    return [model.nested(serialized) for serialized in model["layers"]]


def members_of(model: Config, weights: Weights) -> dict[str, Member]:
    configs = layers_of(model)
    if not weights.children:
        for config, group in zip(configs, _groups(configs, weights)):
            weights.children[config.name] = Weights(weights.store, group, node_name(config.name), weights)
    return {config.name: Member(config, weights.children[config.name]) for config in configs}


def _groups(configs: list[Config], weights: Weights) -> list[WeightGroup]:
    if weights.store.is_tree:
        stored = weights.group.descend(["layers"]).children
        keys = iter(list_keys([config for config in configs if not config.is_op]))
        return [WeightGroup() if x.is_op else stored.get(next(keys), WeightGroup()) for x in configs]
    if weights.group.children:
        return [weights.group.children.get(config.name, WeightGroup()) for config in configs]
    groups = [WeightGroup([x for x in weights.unread if x.name.split("/").count(c.name)]) for c in configs]
    weights.unread.clear()
    return groups

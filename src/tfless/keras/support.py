"""Finds, before anything is built, all that a model needs and tfless lacks."""

from __future__ import annotations

from collections.abc import Iterator

from tfless.errors import UnimplementedError
from tfless.keras.activations import activation_name, find_activation
from tfless.keras.calling import blaming, entry_of, unknown_keys
from tfless.keras.config import Config
from tfless.keras.topology import Topology


def require_support(model: Config) -> None:
    layers: dict[str, list[Config]] = {}
    activations: dict[str, list[Config]] = {}
    problems = []
    for config in _needed_layers(model):
        if (entry := entry_of(config)) is None:
            layers.setdefault(config.custom_key, []).append(config)
        elif entry.keys is not None:
            if unknown := unknown_keys(config, entry):
                problems.append(f"{config} has config keys that are not supported: {_quoted(unknown)}")
            for name in _unknown_activations(config):
                activations.setdefault(name, []).append(config)
    if layers or activations:
        problems.append(_needs_code(layers, activations))
    if problems:
        raise UnimplementedError(";\n".join(problems))


def _needed_layers(config: Config) -> Iterator[Config]:
    """The layer and those inside it, without those that only a loss or metric needs."""
    yield config
    with blaming(config):
        if (entry := entry_of(config)) is None or (entry.keys is None and not config.is_model):
            return
        inner = config.inner_layers()
        if "input_layers" in config:
            called = {node.layer for node in Topology(config).in_order()}
            inner = [layer for layer in inner if layer.name in called]
        stored = config.get("activation")
        if activation_name(stored) is None:
            inner = [*inner, config.nested(stored)]
    for layer in inner:
        if layer.class_name != "InputLayer":
            yield from _needed_layers(layer)


def _unknown_activations(config: Config) -> list[str]:
    with blaming(config):
        names = [activation_name(config.get(key)) for key in ("activation", "recurrent_activation")]
    return [name for name in names if name is not None and find_activation(name, config) is None]


def _needs_code(layers: dict[str, list[Config]], activations: dict[str, list[Config]]) -> str:
    needs, entries = [], []
    for key, configs in layers.items():
        needs.append(f"{configs[0].class_name!r} in {_names(configs)}")
        entries.append(f"{key!r}: lambda scope, config, weights, inputs: ...")
    for name, configs in activations.items():
        needs.append(f"the activation {name!r} in {_names(configs)}")
        entries.append(f"{name!r}: lambda scope, x: ...")
    lines = [
        "the model needs its author's code, which tfless never takes from a file:",
        *(f"  {need};" for need in needs),
        "write each with tfless.ops, in load's custom_objects or in a Python file for --custom-objects:",
        "  custom_objects = {",
        *(f"      {entry}," for entry in entries),
        "  }",
    ]
    return "\n".join(lines)


def _names(configs: list[Config]) -> str:
    return _quoted([config.name for config in configs])


def _quoted(names: list[str]) -> str:
    return ", ".join(map(repr, names))

"""The calls that make up a functional model, from the way in which each version of Keras stores them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from tfless.errors import DataLossError
from tfless.keras.config import Config
from tfless.keras.tensors import flatten, is_nest

_CONSTANT = "_CONSTANT_VALUE"
_OP_CLASSES = ("TFOpLambda", "SlicingOpLambda", "InstanceMethod", "InstanceProperty", "ClassMethod")
"""Keras 2 stores the first argument of these as it is. That of any other layer is always in a list."""


@dataclass(frozen=True)
class Reference:
    """One output of one call of a layer."""

    layer: str
    call: int
    output: int


class Node(NamedTuple):
    """One call of a layer. Its arguments have a `Reference` for each tensor."""

    layer: str
    number: int
    args: list[Any]
    keywords: dict[str, Any]

    def references(self) -> list[Reference]:
        return references_in([self.args, self.keywords])


class Topology:
    def __init__(self, model: Config) -> None:
        self._layers = {config.name: config for config in model.layers}
        self.nodes = {
            (name, number): _node(config, number, stored)
            for name, config in self._layers.items()
            for number, stored in enumerate(config.serialized.get("inbound_nodes") or ())
        }
        self.inputs = _with_references(model["input_layers"])
        self.outputs = _with_references(model["output_layers"])
        if model.is_keras3:
            self.outputs = _replace(self.outputs, self._keras3_output)
        else:
            self._count_calls_from_zero()

    def in_order(self) -> Iterator[Node]:
        """The calls that the outputs need, each after those that it needs."""
        done = {(reference.layer, reference.call) for reference in flatten(self.inputs)}
        started = set()
        pending = [(x.layer, x.call) for x in reversed(references_in(self.outputs))]
        while pending:
            key = pending[-1]
            if key in done:
                pending.pop()
                continue
            if key not in self.nodes:
                raise DataLossError(f"it uses call {key[1]} of the layer {key[0]!r}, which does not exist")
            needed = [(x.layer, x.call) for x in self.nodes[key].references()]
            if missing := [other for other in needed if other not in done]:
                if key in started:
                    raise DataLossError(f"the layer {key[0]!r} depends on itself")
                started.add(key)
                pending += reversed(missing)
            else:
                done.add(key)
                yield self.nodes[key]

    def by_depth(self) -> list[Node]:
        """The same calls in Keras's order, farthest from the outputs first.

        The order shows where one call changes what another sees, as attention does with its inputs' masks.
        """
        depths: dict[tuple[str, int], int] = {}
        layer_depths: dict[str, int] = {}
        for node in reversed(list(self.in_order())):
            depth = max(depths.get((node.layer, node.number), 0), layer_depths.get(node.layer, 0))
            depths[node.layer, node.number] = layer_depths[node.layer] = depth
            for source in node.references():
                key = source.layer, source.call
                depths[key] = max(depths.get(key, 0), depth + 1)
        inputs = {(reference.layer, reference.call) for reference in flatten(self.inputs)}
        return [self.nodes[key] for key in sorted(depths, key=lambda key: -depths[key]) if key not in inputs]

    def _keras3_output(self, reference: Reference) -> Reference:
        """Only among a model's outputs does Keras 3 count a nested functional model's calls from 1."""
        if reference.call and "input_layers" in self._layers[reference.layer]:
            return Reference(reference.layer, reference.call - 1, reference.output)
        return reference

    def _count_calls_from_zero(self) -> None:
        """Keras 2 counts the making of most nested models as a first call, which it does not store."""
        everything = [self.outputs, [[node.args, node.keywords] for node in self.nodes.values()]]
        first_calls: dict[str, int] = {}
        for x in references_in(everything):
            if x.layer in self._layers and self._layers[x.layer].is_model:
                first_calls[x.layer] = min(x.call, first_calls.get(x.layer, 1))

        def renumbered(x: Reference) -> Reference:
            return Reference(x.layer, x.call - first_calls.get(x.layer, 0), x.output)

        if first_calls:
            self.outputs = _replace(self.outputs, renumbered)
            for key, node in self.nodes.items():
                args, keywords = _replace([node.args, node.keywords], renumbered)
                self.nodes[key] = node._replace(args=args, keywords=keywords)


def references_in(nest: Any) -> list[Reference]:
    found: list[Reference] = []
    _replace(nest, found.append)
    return found


def resolve(nest: Any, results: Mapping[tuple[str, int], list[Any]]) -> Any:
    """The nest with the tensor that each reference stands for."""
    return _replace(nest, lambda x: results[x.layer, x.call][x.output])


def _replace(nest: Any, function: Any) -> Any:
    if isinstance(nest, Reference):
        return function(nest)
    if isinstance(nest, slice):
        return slice(*_replace([nest.start, nest.stop, nest.step], function))
    return _map_items(lambda item: _replace(item, function), nest)


def _map_items(function: Any, nest: Any) -> Any:
    if isinstance(nest, dict):
        return {key: function(item) for key, item in nest.items()}
    return type(nest)(map(function, nest)) if is_nest(nest) else nest


def _node(config: Config, number: int, stored: Any) -> Node:
    if isinstance(stored, dict) and stored.keys() == {"args", "kwargs"}:
        return Node(config.name, number, list(_keras3(stored["args"])), _keras3(stored["kwargs"]))
    keywords: dict[str, Any] = {}

    def first_argument(item: Any) -> Any:
        """Keras 2 stores the keywords beside each tensor of the first argument."""
        if not (isinstance(item, list | tuple) and len(item) in (3, 4) and isinstance(item[0], str)):
            return _map_items(first_argument, item)
        keywords.update(*[given for given in item[3:] if given])
        return _with_references(item[2]) if item[0] == _CONSTANT else Reference(*item[:3])

    inputs = first_argument(stored)
    if config.class_name not in _OP_CLASSES and isinstance(inputs, list) and len(flatten(inputs)) == 1:
        inputs = inputs[0]
    return Node(config.name, number, [inputs], _with_references(keywords))


def _keras3(item: Any) -> Any:
    if isinstance(item, dict) and item.get("class_name") == "__keras_tensor__":
        return Reference(*item["config"]["keras_history"])
    if isinstance(item, slice):
        return slice(*_keras3([item.start, item.stop, item.step]))
    return _map_items(_keras3, item)


def _with_references(item: Any) -> Any:
    """Outside Keras 3's calls, a tensor is stored as its layer's name and two numbers."""
    if isinstance(item, list | tuple) and [type(part) for part in item] == [str, int, int]:
        return Reference(*item)
    return _map_items(_with_references, item)

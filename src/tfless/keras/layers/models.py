"""Sequential and functional models, which are layers too."""

from __future__ import annotations

from typing import Any

from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.members import members_of
from tfless.keras.table import layer
from tfless.keras.tensors import flatten
from tfless.keras.topology import Topology, resolve
from tfless.keras.weights import Call, Weights


@layer("Sequential", keys="layers build_input_shape", casts=False)
def sequential(scope: Scope, config: Config, weights: Weights, x: Any, training: bool = False) -> Any:
    for member in members_of(config, weights).values():
        if member.config.class_name != "InputLayer":
            x = apply_layer(scope, member.config, member.weights, x, training=training)
    return x


@layer("Functional", "Model", keys="layers input_layers output_layers", casts=False)
def functional(scope: Scope, config: Config, weights: Weights, inputs: Any, training: bool = False) -> Any:
    members = members_of(config, weights)
    topology = Topology(config, {name: member.config for name, member in members.items()})
    wanted = flatten(topology.inputs)
    if len(flatten(inputs)) != len(wanted):
        raise InvalidArgumentError(f"it takes {len(wanted)} inputs, not {len(flatten(inputs))}")
    results = {}
    for reference, x in zip(wanted, flatten(inputs)):
        results[reference.layer, reference.call] = [x]
        members[reference.layer].weights.calls.append(Call(x, x))
    for node in topology.in_order():
        member = members[node.layer]
        args, keywords = resolve([node.args, node.keywords], results)
        if keywords.get("training") is None:
            keywords["training"] = training
        results[node.layer, node.number] = flatten(
            apply_layer(scope, member.config, member.weights, *args, **keywords)
        )
    outputs = resolve(topology.outputs, results)
    return outputs[0] if isinstance(outputs, list | tuple) and len(outputs) == 1 else outputs

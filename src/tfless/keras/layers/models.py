"""Sequential and functional models, which are layers too."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.inputs import input_spec
from tfless.keras.members import Member, members_of
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, mask_of, with_mask
from tfless.keras.topology import Topology, resolve
from tfless.keras.weights import Call, Weights


@layer("Sequential", keys="layers build_input_shape", casts=False, composite=True)
def sequential(
    scope: Scope, config: Config, weights: Weights, x: Any, training: bool = False, mask: Any = None
) -> Any:
    members = members_of(config, weights)
    if isinstance(mask, Operand):
        x = with_mask(x, mask)
    for inner in config.layers:
        member = members[inner.name]
        if inner.class_name == "InputLayer":
            x = _enter(scope, member, x)
        else:
            x = apply_layer(scope, inner, member.weights, x, training=training)
    return x


@layer("Functional", "Model", keys="layers input_layers output_layers", casts=False, composite=True)
def functional(
    scope: Scope, config: Config, weights: Weights, inputs: Any, training: bool = False, mask: Any = None
) -> Any:
    members, topology = members_of(config, weights), Topology(config)
    wanted, given = flatten(topology.inputs), flatten(inputs)
    if isinstance(inputs, Mapping) and not isinstance(topology.inputs, Mapping):
        given = [inputs[reference.layer] for reference in wanted]
    elif mask is not None:
        given = [x if own is None else with_mask(x, own) for x, own in zip(given, flatten(mask))]
    if len(given) != len(wanted):
        raise InvalidArgumentError(f"it takes {len(wanted)} inputs, not {len(given)}")
    results = {(ref.layer, ref.call): [_enter(scope, members[ref.layer], x)] for ref, x in zip(wanted, given)}
    for node in topology.by_depth():
        member = members[node.layer]
        args, keywords = resolve([node.args, node.keywords], results)
        # Keras 3.0 to 3.15 store a layer's default, which may be true, and override it at every call.
        if keywords.get("training") is None or (3, 0) <= config.version < (3, 16):
            keywords["training"] = training
        outputs = apply_layer(scope, member.config, member.weights, *args, **keywords)
        results[node.layer, node.number] = flatten(outputs)
    outputs = resolve(topology.outputs, results)
    return outputs[0] if isinstance(outputs, list | tuple) and len(outputs) == 1 else outputs


def _enter(scope: Scope, member: Member, x: Any) -> Any:
    """A model casts what it is given to its input's dtype, and adds or drops a last axis of size 1."""
    dtype, shape = input_spec(member.config)
    if isinstance(x, Operand):
        mask = mask_of(x)
        given = x.shape
        if shape and given is not None:
            if len(given) == len(shape) + 1 and given[-1] == 1:
                x = build(scope, "Squeeze", x, squeeze_dims=[-1])
            elif len(given) == len(shape) - 1 and shape[-1] == 1:
                x = build(scope, "ExpandDims", x, -1)
        # A Sequential that was given no input records float32, whatever it then gets.
        is_text = "O" in (x.dtype.kind, dtype.kind)
        x = with_mask(x if is_text else cast(scope, x, dtype), mask)
    member.weights.calls.append(Call(x, x))
    return x

"""A layer applied to each step of a sequence."""

from __future__ import annotations

from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.signatures import Ragged
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.layers.recurrent import passes_masks_on
from tfless.keras.stepping import run_steps, swap_batch_and_time
from tfless.keras.table import layer
from tfless.keras.tensors import flatten, map_nest, mask_of, rank_of, sizes_of, with_mask
from tfless.keras.weights import Weights


@layer("TimeDistributed", keys="layer", composite=True)
def time_distributed(
    scope: Scope, config: Config, weights: Weights, inputs: Any, mask: Any = None, training: bool = False
) -> Any:
    inner = config.sublayer("layer")
    own = weights.child("layer", name=inner.name)
    first, mask = flatten(inputs)[0], flatten(mask)[0]

    def apply(x: Any) -> Any:
        return apply_layer(scope, inner, own, x, training=training)

    if isinstance(first, Ragged):
        return map_nest(lambda y: first._replace(values=y), apply(map_nest(lambda x: x.values, inputs)))
    if inner.get("stateful"):
        # Each step starts from the state that the one before it left. Keras 2 runs the first step twice.
        if not config.is_keras3:
            inputs = build(scope.with_control_dependencies([apply(inputs[:, 0])]), "Identity", inputs)
        y, _ = run_steps(scope, lambda x, _: (apply(x), []), swap_batch_and_time(scope, inputs), [])
        return with_mask(swap_batch_and_time(scope, y), mask if passes_masks_on(config) else None)
    batch, steps = sizes_of(scope, first)[:2]

    def merged(x: Operand) -> Operand:
        return build(scope, "Reshape", x, [batch * steps, *sizes_of(scope, x)[2:]])

    def parted(y: Operand) -> Operand:
        return build(scope, "Reshape", y, [batch, steps, *sizes_of(scope, y)[1:]])

    def output_mask(y: Operand) -> Operand | None:
        if config.is_keras3:
            return mask if passes_masks_on(config) else None
        if (inner_mask := mask_of(y)) is not None:
            return parted(inner_mask)
        return None if mask is None else build(scope, "Any", mask, list(range(2, rank_of(mask))))

    step_mask = None if mask is None else merged(mask)
    outputs = apply(map_nest(lambda x: with_mask(merged(x), step_mask), inputs))
    return map_nest(lambda y: with_mask(parted(y), output_mask(y)), outputs)

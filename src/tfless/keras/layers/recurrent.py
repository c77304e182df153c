"""Recurrent layers, in one direction or both."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import BOOL
from tfless.ir.signatures import Ragged
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.layers import cells
from tfless.keras.ragged import from_padded, mask_of_rows, to_padded
from tfless.keras.stepping import Masking, Step, run_steps, select_rows, swap_batch_and_time
from tfless.keras.table import layer
from tfless.keras.tensors import cast, flatten, mask_of, rank_of, shape_of, size_of, with_mask
from tfless.keras.weights import Weights

RNN_KEYS = """return_sequences return_state go_backwards stateful unroll time_major zero_output_for_mask
    num_constants input_dim input_length use_cudnn enable_caching_device"""
_AS_CUDNN = {"activation": "tanh", "recurrent_activation": "sigmoid", "reset_after": True}
_BUILT_IN = {
    "SimpleRNN": (cells.simple_cell, "simple_rnn_cell", 1),
    "GRU": (cells.gru_cell, "gru_cell", 1),
    "LSTM": (cells.lstm_cell, "lstm_cell", 2),
}
"""Each layer's cell, that cell's name, and its number of states."""


class Cell(NamedTuple):
    step: Step
    state_shapes: Sequence[Sequence[Any]]
    """Without the batch, as is `output_shape`."""
    output_shape: Sequence[Any]


class Call(NamedTuple):
    """The arguments of a recurrent layer, in whichever way they were given."""

    x: Any
    states: list[Operand]
    constants: list[Operand]
    mask: Operand | None
    passed_mask: Operand | None
    """The mask that a sequence of outputs carries."""


def parse_call(config: Config, inputs: Any, initial_state: Any, constants: Any, mask: Any) -> Call:
    """Keras 2 stores the states and constants in one list with the sequence."""
    x, *others = flatten(inputs)
    others = others or [item for item in flatten([initial_state, constants]) if item is not None]
    state_count = len(others) - (config.get("num_constants") or 0)
    mask = flatten(mask)[0]
    # Keras 3 hands a layer its input's mask only when that is the call's one tensor.
    is_unseen = config.is_keras3 and bool(others) and mask is mask_of(x)
    passed = mask if passes_masks_on(config) else None
    return Call(x, others[:state_count], others[state_count:], None if is_unseen else mask, passed)


def passes_masks_on(config: Config) -> bool:
    """From Keras 3.16 on, the outputs of recurrent layers and of TimeDistributed have no mask."""
    return config.version < (3, 16)


@layer(
    "SimpleRNN", "GRU", "LSTM", "CuDNNGRU", "CuDNNLSTM", keys=f"{RNN_KEYS} {cells.CELL_KEYS}", composite=True
)
def built_in_rnn(
    scope: Scope,
    config: Config,
    weights: Weights,
    sequences: Any,
    initial_state: Any = None,
    mask: Any = None,
    training: bool = False,
) -> Any:
    if config.class_name.startswith("CuDNN"):
        config = config.replace(**_AS_CUDNN)
    function, name, state_count = _BUILT_IN[config.class_name.removeprefix("CuDNN")]
    own, shape = weights.child("cell", name=name), [config["units"]]

    def step(x: Operand, states: list[Operand]) -> tuple[Operand, list[Operand]]:
        return function(scope, config, own, cast(scope, x, config.compute_dtype), states, training)

    call = parse_call(config, sequences, initial_state, None, mask)
    return recur(scope, config, weights, Cell(step, [shape] * state_count, shape), call)


@layer("RNN", keys=f"{RNN_KEYS} cell", composite=True)
def rnn(
    scope: Scope,
    config: Config,
    weights: Weights,
    sequences: Any,
    initial_state: Any = None,
    mask: Any = None,
    training: bool = False,
    constants: Any = None,
) -> Any:
    inner = config.sublayer("cell")
    own = weights.child("cell", name=inner.name)
    call = parse_call(config, sequences, initial_state, constants, mask)
    keywords = {"constants": call.constants} if call.constants else {}

    def step(x: Operand, states: list[Operand]) -> tuple[Operand, list[Operand]]:
        x = cast(scope, x, config.compute_dtype)
        results = flatten(apply_layer(scope, inner, own, x, states, training=training, **keywords))
        output, *updated = (cast(scope, result, config.compute_dtype) for result in results)
        return output, updated

    cell = Cell(step, [[size] for size in cells.state_sizes(inner)], [cells.output_size(inner)])
    return recur(scope, config, weights, cell, call)


def recur(scope: Scope, config: Config, weights: Weights, cell: Cell, call: Call) -> Any:
    """What all recurrent layers do with their cell."""
    is_ragged, keeps_all = isinstance(call.x, Ragged), bool(config.get("return_sequences"))
    x, mask = (to_padded(scope, call.x), mask_of_rows(scope, call.x)) if is_ragged else (call.x, call.mask)

    def time_first(sequence: Operand) -> Operand:
        return sequence if config.get("time_major") else swap_batch_and_time(scope, sequence)

    def in_running_order(sequence: Operand) -> Operand:
        return build(scope, "ReverseV2", sequence, [0]) if config.get("go_backwards") else sequence

    x = in_running_order(time_first(x))
    stored = _state_variables(config, weights, cell, shape_of(x)[1])
    initial = _initial_states(scope, config, cell, call, x, stored)
    masking, zeroed = None, None
    if mask is not None:
        mask = time_first(cast(scope, mask, BOOL))
        zeroes = bool(config.get("zero_output_for_mask"))
        if zeroes and keeps_all and config.get("unroll"):
            # An unrolled layer zeroes its outputs afterwards, by a mask that it does not reverse.
            zeroes, zeroed = False, mask
        blank = _zeros(scope, config, x, cell.output_shape)
        masking = Masking(in_running_order(mask), blank, not zeroes, not (call.states or stored))
    y, states = run_steps(scope, cell.step, x, initial, masking, keeps_all=keeps_all)
    if zeroed is not None:
        y = select_rows(scope, zeroed, y, 0)
    if stored:
        after = scope.with_control_dependencies([kept.assign(new) for kept, new in zip(stored, states)])
        y = build(after, "Identity", y)
        states = [build(after, "Identity", state) for state in states]
    output: Any = with_mask(time_first(y), call.passed_mask) if keeps_all else y
    if keeps_all and is_ragged and masking:
        output = from_padded(scope, output, time_first(masking.mask))
    return [output, *states] if config.get("return_state") else output


def _zeros(scope: Scope, config: Config, x: Operand, shape: Sequence[Any]) -> Operand:
    return build(scope, "Fill", [size_of(scope, x, 1), *shape], np.zeros((), config.compute_dtype))


def _state_variables(config: Config, weights: Weights, cell: Cell, batch_size: int | None) -> list[Any]:
    if not config.get("stateful"):
        return []
    if batch_size is None:
        raise InvalidArgumentError("it is stateful, but the model does not fix the size of a batch")
    shapes = [(batch_size, *shape) for shape in cell.state_shapes]
    return [weights.state(f"state_{number}", shape) for number, shape in enumerate(shapes)]


def _initial_states(
    scope: Scope, config: Config, cell: Cell, call: Call, x: Operand, stored: list[Any]
) -> list[Operand]:
    if call.states and len(call.states) != len(cell.state_shapes):
        raise InvalidArgumentError(f"it has {len(cell.state_shapes)} states, but is given {len(call.states)}")
    given = [cast(scope, state, config.compute_dtype) for state in call.states]
    if not stored or (given and config.is_keras3):
        return given or [_zeros(scope, config, x, shape) for shape in cell.state_shapes]
    # An earlier call of the same layer must have stored its states by now.
    kept = [variable.read(scope.with_control_dependencies([x.as_output()])) for variable in stored]
    if not given:
        return kept
    # Keras 2 starts from the given states only while its own are all zero.
    sizes = [build(scope, "Max", abs(state), list(range(rank_of(state)))) for state in kept]
    has_started = build(scope, "AddN", sizes) > 0
    return [build(scope, "SelectV2", has_started, own, other) for own, other in zip(kept, given)]


Merge: TypeAlias = Callable[[Scope, Operand, Operand], list[Operand]]
_MERGES: dict[str | None, Merge] = {
    "concat": lambda scope, a, b: [build(scope, "ConcatV2", [a, b], -1)],
    "sum": lambda scope, a, b: [a + b],
    "ave": lambda scope, a, b: [(a + b) / 2],
    "mul": lambda scope, a, b: [a * b],
    None: lambda scope, a, b: [a, b],
}


@layer("Bidirectional", keys="layer backward_layer merge_mode num_constants", composite=True)
def bidirectional(
    scope: Scope,
    config: Config,
    weights: Weights,
    sequences: Any,
    initial_state: Any = None,
    mask: Any = None,
    training: bool = False,
    constants: Any = None,
) -> Any:
    call = parse_call(config, sequences, initial_state, constants, mask)
    is_ragged = isinstance(call.x, Ragged)
    x, mask = (to_padded(scope, call.x), mask_of_rows(scope, call.x)) if is_ragged else (call.x, call.mask)
    forward = config.sublayer("layer")
    backward = forward.replace(go_backwards=not forward.get("go_backwards"))
    if config.get("backward_layer"):
        backward = config.sublayer("backward_layer")
    keeps_all, half = bool(forward.get("return_sequences")), len(call.states) // 2

    def run(direction: str, inner: Config, states: list[Operand]) -> list[Operand]:
        name = f"{direction}_{inner.name.removeprefix('forward_').removeprefix('backward_')}"
        inner = inner.replace(name=name, zero_output_for_mask=keeps_all, num_constants=len(call.constants))
        own = weights.child(f"{direction}_layer", name=name)
        inputs = [x.as_output(), *states, *call.constants]
        return flatten(apply_layer(scope, inner, own, inputs, mask=mask, training=training))

    ahead, *forward_states = run("forward", forward, call.states[:half])
    behind, *backward_states = run("backward", backward, call.states[half:])
    if keeps_all:
        behind = build(scope, "ReverseV2", behind, [0 if forward.get("time_major") else 1])
    if config.is_keras3:
        ahead, behind = (cast(scope, y, config.compute_dtype) for y in (ahead, behind))
    merged: list[Any] = _MERGES[config.get("merge_mode", "concat")](scope, ahead, behind)
    if keeps_all and is_ragged:
        merged = [from_padded(scope, y, mask) for y in merged]
    else:
        merged = [with_mask(y, call.passed_mask if keeps_all else None) for y in merged]
    outputs = [*merged, *forward_states, *backward_states]
    return outputs if len(outputs) > 1 else outputs[0]

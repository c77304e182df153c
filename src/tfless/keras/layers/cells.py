"""Recurrent cells. Each is a layer from a step's input and the states to an output and the next states."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array
from tfless.keras.activations import activate
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import flatten, is_nest, shape_of
from tfless.keras.weights import Weights

CELL_KEYS = """units activation recurrent_activation use_bias unit_forget_bias reset_after implementation
    dropout recurrent_dropout rng_type"""
LSTM_ORDER_IN_KERAS_1 = (0, 2, 1, 3)
"""Keras 1 stores the gates as input, candidate, forget and output. Later the middle two change places."""

_STATE_COUNTS = {"SimpleRNNCell": 1, "GRUCell": 1, "LSTMCell": 2, "PeepholeLSTMCell": 2}
_WRAPPERS = ("DeviceWrapper", "DropoutWrapper", "ResidualWrapper")


def state_sizes(config: Config) -> list[int]:
    """The width of each of a cell's states."""
    custom = config.custom_object
    if callable(custom):
        if not hasattr(custom, "state_sizes"):
            raise InvalidArgumentError(
                f"the custom_objects entry for {config} needs the attribute `state_sizes`: "
                "a function from the cell's config to the width of each state"
            )
        return list(custom.state_sizes(config))
    kind = config.class_name
    if kind == "StackedRNNCells":
        return [size for cell in config["cells"] for size in state_sizes(config.nested(cell))]
    if kind in _WRAPPERS:
        return state_sizes(config.sublayer("cell"))
    if kind not in _STATE_COUNTS:
        raise UnimplementedError(f"{config} is not a built-in cell, and custom_objects has no entry for it")
    return [config["units"]] * _STATE_COUNTS[kind]


def output_size(config: Config) -> int:
    """A cell's output is as wide as its first state, and that of a stack as its last cell's."""
    return output_size(config.nested(config["cells"][-1])) if "cells" in config else state_sizes(config)[0]


def refuse_dropout(config: Config, training: bool) -> None:
    if training and (config.get("dropout") or config.get("recurrent_dropout")):
        raise UnimplementedError("it is called with training=True, and its dropout is not supported")


def join_gates(weights: Weights, order: Sequence[int], kernel_axis: int = -1) -> None:
    """Keras 1 may store a kernel, a recurrent kernel and a bias for each gate."""
    gates = [weights.unread[3 * gate : 3 * gate + 3] for gate in order]
    joined = [np.concatenate([x.value for x in parts], kernel_axis) for parts in zip(*gates, strict=True)]
    weights.put_next(joined, replacing=3 * len(order))


def _from_cudnn(kernel: Array, recurrent: Array, bias: Array, gates: int) -> list[Array]:
    """cuDNN reads each gate's matrix transposed, and has one bias for the input and one for the state."""
    kernels = [part.reshape(part.shape[::-1]).T for part in np.split(kernel, gates, 1)]
    recurrents = [part.T for part in np.split(recurrent, gates, 1)]
    biases = bias.reshape(2, -1)
    return [np.hstack(kernels), np.hstack(recurrents), biases.sum(0) if gates == 4 else biases]


def _convert_layout(config: Config, weights: Weights, gates: int) -> None:
    stored, units = [array.value for array in weights.unread[:3]], config["units"]
    if gates == 1 or len(stored) < 3:
        return
    if config.version < (2, 0) and stored[0].shape[-1] == units:
        join_gates(weights, LSTM_ORDER_IN_KERAS_1 if gates == 4 else range(gates))
    elif stored[2].shape == (2 * gates * units,):
        weights.put_next(_from_cudnn(stored[0], stored[1], stored[2], gates), replacing=3)


def _take_kernels(config: Config, weights: Weights, x: Operand, gates: int) -> tuple[Operand, Operand]:
    if not weights.variables:
        _convert_layout(config, weights, gates)
    width = gates * config["units"]
    kernel = weights.take("kernel", (shape_of(x)[-1], width))
    return kernel, weights.take("recurrent_kernel", (config["units"], width))


def _affine(scope: Scope, x: Operand, kernel: Operand, bias: Operand | None = None) -> Operand:
    y = build(scope, "MatMul", x, kernel)
    return y if bias is None else build(scope, "BiasAdd", y, bias)


def _all_gates(scope: Scope, config: Config, weights: Weights, x: Operand, h: Operand, gates: int) -> Operand:
    kernel, recurrent = _take_kernels(config, weights, x, gates)
    bias = weights.take("bias", (gates * config["units"],)) if config.get("use_bias", True) else None
    return _affine(scope, x, kernel, bias) + _affine(scope, h, recurrent)


def split_gates(scope: Scope, sums: Operand, gates: int) -> list[Operand]:
    return list(build(scope, "Split", -1, sums, num_split=gates).operation.outputs)


def _gate(scope: Scope, config: Config, x: Operand) -> Operand:
    return activate(scope, config, x, "recurrent_activation")


def _like(states: Any, h: Operand) -> Any:
    """A cell with one state gives it back in a list only if it got it in one."""
    return [h] if is_nest(states) else h


@layer("SimpleRNNCell", keys=CELL_KEYS)
def simple_cell(
    scope: Scope, config: Config, weights: Weights, x: Operand, states: Any, training: bool = False
) -> tuple[Operand, Any]:
    refuse_dropout(config, training)
    h = activate(scope, config, _all_gates(scope, config, weights, x, flatten(states)[0], 1))
    return h, _like(states, h)


def lstm_update(
    scope: Scope, config: Config, sums: Operand, c: Operand, peepholes: Sequence[Operand] = ()
) -> tuple[Operand, list[Operand]]:
    """`sums` has the four gates along its last axis. Peepholes let the gates see the carried state."""
    entry, forget, candidate, output = split_gates(scope, sums, 4)
    if peepholes:
        entry, forget = entry + peepholes[0] * c, forget + peepholes[1] * c
    c = _gate(scope, config, forget) * c + _gate(scope, config, entry) * activate(scope, config, candidate)
    if peepholes:
        output = output + peepholes[2] * c
    h = _gate(scope, config, output) * activate(scope, config, c)
    return h, [h, c]


@layer("LSTMCell", "PeepholeLSTMCell", keys=CELL_KEYS)
def lstm_cell(
    scope: Scope, config: Config, weights: Weights, x: Operand, states: Any, training: bool = False
) -> tuple[Operand, Any]:
    refuse_dropout(config, training)
    h, c = flatten(states)
    sums = _all_gates(scope, config, weights, x, h, 4)
    watched = ("input", "forget", "output") if config.class_name == "PeepholeLSTMCell" else ()
    peepholes = [weights.take(f"{gate}_gate_peephole_weights", (config["units"],)) for gate in watched]
    return lstm_update(scope, config, sums, c, peepholes)


@layer("GRUCell", keys=CELL_KEYS)
def gru_cell(
    scope: Scope, config: Config, weights: Weights, x: Operand, states: Any, training: bool = False
) -> tuple[Operand, Any]:
    refuse_dropout(config, training)
    (h,), units, resets_after = flatten(states), config["units"], config.get("reset_after", False)
    kernel, recurrent = _take_kernels(config, weights, x, 3)
    bias = recurrent_bias = None
    if config.get("use_bias", True):
        bias = weights.take("bias", (2, 3 * units) if resets_after else (3 * units,))
        if resets_after:
            bias, recurrent_bias = bias[0], bias[1]
    fed = split_gates(scope, _affine(scope, x, kernel, bias), 3)
    if resets_after:
        fed_back = split_gates(scope, _affine(scope, h, recurrent, recurrent_bias), 3)
    else:
        fed_back = split_gates(scope, _affine(scope, h, recurrent[:, : 2 * units]), 2)
    update, reset = (_gate(scope, config, fed[gate] + fed_back[gate]) for gate in (0, 1))
    recalled = reset * fed_back[2] if resets_after else _affine(scope, reset * h, recurrent[:, 2 * units :])
    h = update * h + (1 - update) * activate(scope, config, fed[2] + recalled)
    return h, _like(states, h)


@layer("StackedRNNCells", keys="cells")
def stacked_cells(
    scope: Scope, config: Config, weights: Weights, x: Operand, states: Any, **keywords: Any
) -> tuple[Operand, Any]:
    cells = [config.nested(cell) for cell in config["cells"]]
    unused, updated = iter(flatten(states)), []
    for cell, cell_weights in zip(cells, weights.listed("cells", cells)):
        own = [next(unused) for _ in state_sizes(cell)]
        takes_constants = callable(cell.custom_object)
        x, own = apply_layer(scope, cell, cell_weights, x, own, **keywords if takes_constants else {})
        updated.append(own)
    return x, updated


@layer(*_WRAPPERS, keys="cell device input_keep_prob output_keep_prob state_keep_prob variational_recurrent")
def wrapped_cell(
    scope: Scope, config: Config, weights: Weights, x: Operand, states: Any
) -> tuple[Operand, Any]:
    if any(config[key] < 1 for key in config if key.endswith("_keep_prob")):
        raise UnimplementedError("it drops values at random even at inference")
    output, states = apply_layer(scope, config.sublayer("cell"), weights.child("cell"), x, states)
    return x + output if config.class_name == "ResidualWrapper" else output, states

"""LSTMs whose products are convolutions."""

from __future__ import annotations

from typing import Any

from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.keras.config import Config
from tfless.keras.layers.cells import (
    CELL_KEYS,
    LSTM_ORDER_IN_KERAS_1,
    join_gates,
    lstm_update,
    refuse_dropout,
)
from tfless.keras.layers.convolution import take_kernel
from tfless.keras.layers.recurrent import RNN_KEYS, Cell, parse_call, recur
from tfless.keras.table import layer
from tfless.keras.tensors import cast, shape_of, sizes_of, to_channels_first, to_channels_last
from tfless.keras.weights import Weights
from tfless.keras.windows import Window, convolve

_KEYS = f"{RNN_KEYS} {CELL_KEYS} filters kernel_size strides padding data_format dilation_rate"


@layer("ConvLSTM1D", "ConvLSTM2D", "ConvLSTM3D", keys=_KEYS)
def conv_lstm(
    scope: Scope,
    config: Config,
    weights: Weights,
    sequences: Any,
    initial_state: Any = None,
    mask: Any = None,
    training: bool = False,
) -> Any:
    refuse_dropout(config, training)
    call = parse_call(config, sequences, initial_state, None, mask)
    window, filters = Window.of(config), config["filters"]
    ones = [1] * len(window.size)
    own = weights.child("cell", name="conv_lstm_cell")
    if config.version < (2, 0) and not own.variables:
        join_gates(own, LSTM_ORDER_IN_KERAS_1, kernel_axis=0 if config.is_channels_first else -1)
    channels = shape_of(call.x)[2 if config.is_channels_first else -1]
    kernel = take_kernel(config, own, "kernel", (*window.size, channels, 4 * filters))
    recurrent = take_kernel(config, own, "recurrent_kernel", (*window.size, filters, 4 * filters))
    bias = own.take("bias", (4 * filters,)) if config.get("use_bias", True) else None

    def inward(x: Operand) -> Operand:
        return to_channels_last(scope, x) if config.is_channels_first else x

    def outward(x: Operand) -> Operand:
        return to_channels_first(scope, x) if config.is_channels_first else x

    def fed(x: Operand) -> Operand:
        sums = convolve(scope, cast(scope, inward(x), kernel.dtype), kernel, window)
        return sums if bias is None else sums + bias

    def step(x: Operand, states: list[Operand]) -> tuple[Operand, list[Operand]]:
        h, c = map(inward, states)
        sums = fed(x) + convolve(scope, h, recurrent, Window(window.size, ones, ones, "same"))
        updated = [outward(state) for state in lstm_update(scope, config, sums, c)[1]]
        return updated[0], updated

    shape = sizes_of(scope, outward(fed(call.x[:, 0])[..., :filters]))[1:]
    return recur(scope, config, weights, Cell(step, [shape, shape], shape), call)

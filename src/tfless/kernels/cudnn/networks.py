"""Stacks of recurrent layers, by cuDNN's equations."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from tfless.ir.dtypes import FLOAT32, Array
from tfless.kernels.checks import check_rank, require
from tfless.kernels.context import Context
from tfless.kernels.cudnn.parameters import Layout, Weights, directions_of
from tfless.kernels.math.blas import product
from tfless.kernels.math.precision import widened
from tfless.kernels.math.unary import sigmoid
from tfless.kernels.nn.precision import narrow
from tfless.kernels.random.distributions import uniform
from tfless.kernels.random.stateful import generator_of
from tfless.kernels.registry import kernel_factory
from tfless.resources.runs import current_run

State = tuple[Array, Array]
"""The hidden state and the cell state. Only an LSTM changes the latter."""

Cell = Callable[[Array, Array, Array, Array], State]
"""Takes what the input adds to the gates, what the hidden state adds to them, and the two states."""


def _lstm(driven: Array, recurrent: Array, h: Array, c: Array) -> State:
    entering, kept, candidate, leaving = np.hsplit(driven + recurrent, 4)
    c = sigmoid(kept) * c + sigmoid(entering) * np.tanh(candidate)
    return sigmoid(leaving) * np.tanh(c), c


def _gru(driven: Array, recurrent: Array, h: Array, c: Array) -> State:
    gates = 2 * h.shape[1]
    reset, update = np.hsplit(sigmoid(driven[:, :gates] + recurrent[:, :gates]), 2)
    candidate = np.tanh(driven[:, gates:] + reset * recurrent[:, gates:])
    return (1 - update) * candidate + update * h, c


def _plain(
    activation: Callable[[Array], Array], driven: Array, recurrent: Array, h: Array, c: Array
) -> State:
    return activation(driven + recurrent), c


_CELLS: dict[str, Cell] = {
    "lstm": _lstm,
    "gru": _gru,
    "rnn_tanh": partial(_plain, np.tanh),
    "rnn_relu": partial(_plain, partial(np.maximum, 0)),
}


def _run_direction(
    cell: Cell, weights: Weights, x: Array, state: State, lengths: Array, is_backward: bool
) -> tuple[Array, State]:
    """Past its length, a sequence keeps its state and gives zeros."""
    steps, batch, depth = x.shape
    if weights.on_input is None:
        driven = np.tile(x, len(weights.input_bias) // depth)
    else:
        rows = product(x.reshape(steps * batch, depth), weights.on_input.T)
        driven = rows.reshape(steps, batch, len(weights.input_bias))
    driven += weights.input_bias
    (h, c), shortest = state, lengths.min(initial=steps)
    outputs = np.zeros((steps, *h.shape), h.dtype)
    for step in reversed(range(steps)) if is_backward else range(steps):
        current_run().check()
        new_h, new_c = cell(driven[step], product(h, weights.on_state.T) + weights.state_bias, h, c)
        if weights.projection is not None:
            new_h = product(new_h, weights.projection.T)
        if step < shortest:
            outputs[step] = h = new_h
            c = new_c
        else:
            is_running = (step < lengths)[:, None]
            outputs[step] = np.where(is_running, new_h, 0)
            h, c = np.where(is_running, new_h, h), np.where(is_running, new_c, c)
    return outputs, (h, c)


@kernel_factory("CudnnRNN", "CudnnRNNV2", "CudnnRNNV3")
def network(
    *,
    rnn_mode: str,
    direction: str,
    dropout: float,
    seed: int,
    seed2: int,
    is_training: bool,
    time_major: bool = True,
    context: Context,
) -> Callable[..., tuple[Array, ...]]:
    """The outputs that only cuDNN's own gradient reads are empty."""
    require(0 <= dropout < 1, "dropout must be in [0, 1)")
    generator, directions = generator_of(context, seed, seed2), directions_of(direction)
    is_lstm, has_host_space = rnn_mode == "lstm", context.node.op != "CudnnRNN"

    def dropped(x: Array) -> Array:
        chances = uniform(generator().reserve(x.size), x.size, FLOAT32).reshape(x.shape)
        return np.where(chances < dropout, 0, x / (1 - dropout))

    def by_layer(state: Array) -> Array:
        # TensorFlow hands cuDNN a batch-major state as it lies in memory, without transposing it.
        first, second, size = state.shape
        return widened(state if time_major else state.reshape(second, first, size))

    def run(
        x: Array, input_h: Array, input_c: Array, params: Array, lengths: Array | None = None
    ) -> tuple[Array, ...]:
        input_c = input_c if is_lstm else input_h
        for tensor, name in ((x, "the input"), (input_h, "input_h"), (input_c, "input_c")):
            check_rank(tensor, 3, name)
        values, hs, cs = widened(x if time_major else x.swapaxes(0, 1)), by_layer(input_h), by_layer(input_c)
        steps, batch, depth = values.shape
        layout = Layout.of(context.node.attrs, len(hs) // directions, cs.shape[2], depth)
        leading = (layout.layers * directions, batch)
        fits = hs.shape == (*leading, layout.state_size) and cs.shape[:2] == leading
        require(fits, "the states do not fit the layers, the batch or one another")
        lengths = np.full(batch, steps) if lengths is None else lengths
        require(lengths.shape == (batch,), "each sequence needs a length")
        require(((lengths >= 0) & (lengths <= steps)).all(), f"a sequence's length is not in [0, {steps}]")

        all_weights, finals = layout.unpack(widened(params)), []
        for layer in range(layout.layers):
            if layer and is_training and dropout:
                values = dropped(values)
            halves = []
            for way in range(directions):
                place = layer * directions + way
                half, final = _run_direction(
                    _CELLS[rnn_mode], all_weights[place], values, (hs[place], cs[place]), lengths, way == 1
                )
                halves.append(half)
                finals.append(final)
            values = np.concatenate(halves, axis=2)

        final_h, final_c = (narrow(np.stack(states), x.dtype) for states in zip(*finals))
        results = (
            narrow(values if time_major else values.swapaxes(0, 1), x.dtype),
            final_h.reshape(input_h.shape),
            final_c.reshape(input_c.shape) if is_lstm else np.zeros((), x.dtype),
            np.zeros(0, x.dtype),
        )
        return (*results, np.zeros(0, np.int8)) if has_host_space else results

    return run

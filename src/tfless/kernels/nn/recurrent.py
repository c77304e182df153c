"""The fused LSTM and GRU cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_rank, require, scalar
from tfless.kernels.math.blas import product
from tfless.kernels.math.precision import widened
from tfless.kernels.math.unary import sigmoid
from tfless.kernels.nn.precision import narrow
from tfless.kernels.registry import kernel

_LSTM_OUTPUTS = 7
"""i, cs, f, o, ci, co and h."""


def check_gates(x: Array, h_prev: Array, weights: Array, bias: Array, gates: int) -> None:
    check_rank(h_prev, 2, "h_prev")
    batch, cells = h_prev.shape
    require(x.shape[-2] == batch, "x and the state must have one batch size")
    expected = (x.shape[-1] + cells, gates * cells)
    require(
        weights.shape == expected and bias.shape == expected[1:],
        f"expected weights of shape {list(expected)}, and their bias",
    )


def _run_lstm(
    x: Array,
    steps: int,
    parameters: Sequence[Array],
    gate_order: str,
    forget_bias: float,
    cell_clip: float,
    use_peephole: bool,
) -> Array:
    """[outputs, time, batch, cells], with zeros after `steps`."""
    cs, h, weights, wci, wcf, wco, bias = map(widened, parameters)
    check_gates(x, h, weights, bias, 4)
    require(cs.shape == h.shape, "cs_prev and h_prev must have one shape")
    (batch, cells), depth = h.shape, x.shape[2]
    require(wci.ndim == wcf.ndim == wco.ndim == 1, "the peephole weights must be vectors")
    require(
        not use_peephole or wci.size == wcf.size == wco.size == cells, "each cell needs its peephole weights"
    )
    results = np.zeros((_LSTM_OUTPUTS, len(x), batch, cells), h.dtype)
    driven = product(widened(x[:steps]).reshape(steps * batch, depth), weights[:depth]) + bias
    order = [gate_order.index(gate) for gate in "icfo"]
    for step, inputs in enumerate(driven.reshape(steps, batch, 4 * cells)):
        gates = (inputs + product(h, weights[depth:])).reshape(batch, 4, cells)
        i, ci, f, o = (gates[:, index] for index in order)
        if use_peephole:
            i, f = i + cs * wci, f + cs * wcf
        i, ci, f = sigmoid(i), np.tanh(ci), sigmoid(f + forget_bias)
        cs = ci * i + cs * f
        if cell_clip > 0:
            cs = cs.clip(-cell_clip, cell_clip)
        o, co = sigmoid(o + cs * wco if use_peephole else o), np.tanh(cs)
        h = co * o
        results[:, step] = i, cs, f, o, ci, co, h
    return narrow(results, x.dtype)


@kernel("LSTMBlockCell")
def lstm_cell(
    x: Array, *parameters: Array, forget_bias: float, cell_clip: float, use_peephole: bool
) -> tuple[Array, ...]:
    check_rank(x, 2, "x")
    return tuple(_run_lstm(x[None], 1, parameters, "icfo", forget_bias, cell_clip, use_peephole)[:, 0])


def _block_lstm(gate_order: str) -> Callable[..., tuple[Array, ...]]:
    def run(
        seq_len_max: Array,
        x: Array,
        *parameters: Array,
        cell_clip: float,
        use_peephole: bool,
        forget_bias: float = 0,
    ) -> tuple[Array, ...]:
        check_rank(x, 3, "x")
        steps = scalar(seq_len_max, "seq_len_max")
        require(0 <= steps <= len(x), f"seq_len_max must be in [0, {len(x)}]")
        return tuple(_run_lstm(x, steps, parameters, gate_order, forget_bias, cell_clip, use_peephole))

    return run


kernel("BlockLSTM")(_block_lstm("icfo"))
kernel("BlockLSTMV2")(_block_lstm("ifco"))


@kernel("GRUBlockCell")
def gru_cell(x: Array, h_prev: Array, w_ru: Array, w_c: Array, b_ru: Array, b_c: Array) -> tuple[Array, ...]:
    check_rank(x, 2, "x")
    check_gates(x, h_prev, w_ru, b_ru, 2)
    check_gates(x, h_prev, w_c, b_c, 1)
    gates = sigmoid(product(np.concatenate([x, h_prev], 1), w_ru) + b_ru)
    reset, update = gates[:, : b_c.size], gates[:, b_c.size :]
    candidate = np.tanh(product(np.concatenate([x, h_prev * reset], 1), w_c) + b_c)
    return reset, update, candidate, update * (h_prev - candidate) + candidate

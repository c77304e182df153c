"""The gradients of the fused LSTM and GRU cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_rank, require, scalar
from tfless.kernels.math.blas import product
from tfless.kernels.math.precision import widened
from tfless.kernels.nn.precision import narrow
from tfless.kernels.nn.recurrent import check_gates
from tfless.kernels.registry import kernel


def _check_shapes(tensors: Sequence[Array], shape: tuple[int, ...], what: str) -> None:
    require(all(tensor.shape == shape for tensor in tensors), f"{what} must have the shape {list(shape)}")


def _check_peepholes(peepholes: Sequence[Array], cells: int, use_peephole: bool) -> None:
    require(all(weights.ndim == 1 for weights in peepholes), "the peephole weights must be vectors")
    if use_peephole:
        _check_shapes(peepholes, (cells,), "the peephole weights")


def _lstm_step(
    cs_prev: Array,
    activations: Sequence[Array],
    peepholes: Sequence[Array] | None,
    cs_grad: Array,
    h_grad: Array,
    gate_order: str,
) -> tuple[Array, Array, list[Array]]:
    """The gradients of the previous cell state, of the gates' inputs, and of any peephole weights."""
    i, cs, f, o, ci, co = activations
    d_o = o * (1 - o) * h_grad * co
    d_cs = (1 - co * co) * h_grad * o + cs_grad
    if peepholes:
        d_cs += d_o * peepholes[2]
    d_i, d_f = i * (1 - i) * d_cs * ci, f * (1 - f) * d_cs * cs_prev
    gates = {"i": d_i, "c": (1 - ci * ci) * d_cs * i, "f": d_f, "o": d_o}
    d_gates = np.concatenate([gates[name] for name in gate_order], axis=1)
    if not peepholes:
        return d_cs * f, d_gates, []
    d_peepholes = [(d_i * cs_prev).sum(0), (d_f * cs_prev).sum(0), (d_o * cs).sum(0)]
    return d_cs * f + d_i * peepholes[0] + d_f * peepholes[1], d_gates, d_peepholes


@kernel("LSTMBlockCellGrad")
def lstm_cell_grad(*inputs: Array, use_peephole: bool) -> tuple[Array, ...]:
    x, cs_prev, h_prev, weights, wci, wcf, wco, bias, *activations, cs_grad, h_grad = map(widened, inputs)
    peepholes = [wci, wcf, wco]
    check_rank(x, 2, "x")
    check_gates(x, h_prev, weights, bias, 4)
    _check_shapes([cs_prev, *activations, cs_grad, h_grad], h_prev.shape, "the states, gates and gradients")
    _check_peepholes(peepholes, h_prev.shape[1], use_peephole)
    used = peepholes if use_peephole else None
    d_cs_prev, d_gates, d_peepholes = _lstm_step(cs_prev, activations, used, cs_grad, h_grad, "icfo")
    results = d_cs_prev, d_gates, *(d_peepholes or map(np.zeros_like, peepholes))
    return tuple(narrow(result, inputs[0].dtype) for result in results)


def _block_lstm_grad(gate_order: str) -> Callable[..., tuple[Array, ...]]:
    def run(seq_len_max: Array, *inputs: Array, use_peephole: bool) -> tuple[Array, ...]:
        x, cs_prev, h_prev, weights, wci, wcf, wco, bias, *activations, h, cs_grad, h_grad = map(
            widened, inputs
        )
        peepholes = [wci, wcf, wco]
        check_rank(x, 3, "x")
        check_gates(x, h_prev, weights, bias, 4)
        _check_shapes([cs_prev], h_prev.shape, "cs_prev")
        _check_shapes([*activations, h, cs_grad, h_grad], (len(x), *h_prev.shape), "the gates and gradients")
        (batch, cells), depth = h_prev.shape, x.shape[2]
        _check_peepholes(peepholes, cells, use_peephole)
        steps = scalar(seq_len_max, "seq_len_max")
        require(0 <= steps <= len(x), f"seq_len_max must be in [0, {len(x)}]")

        cs_before = np.concatenate([cs_prev[None], activations[1]])
        d_gates = np.zeros((len(x), batch, 4 * cells), x.dtype)
        d_cs, d_h = np.zeros_like(cs_prev), np.zeros_like(h_prev)
        d_peepholes = list(map(np.zeros_like, peepholes))
        used = peepholes if use_peephole else None
        for step in reversed(range(steps)):
            now = [tensor[step] for tensor in activations]
            d_cs, d_gates[step], terms = _lstm_step(
                cs_before[step], now, used, d_cs + cs_grad[step], d_h + h_grad[step], gate_order
            )
            d_h = product(d_gates[step], weights[depth:].T)
            for total, term in zip(d_peepholes, terms):
                total += term

        h_before = np.concatenate([h_prev[None], h])[:steps]
        read = np.concatenate([x[:steps], h_before], axis=2).reshape(steps * batch, depth + cells)
        rows = d_gates[:steps].reshape(steps * batch, 4 * cells)
        d_x = product(d_gates, weights[:depth].T)
        results = d_x, d_cs, d_h, product(read.T, rows), *d_peepholes, rows.sum(0)
        return tuple(narrow(result, inputs[0].dtype) for result in results)

    return run


kernel("BlockLSTMGrad")(_block_lstm_grad("icfo"))
kernel("BlockLSTMGradV2")(_block_lstm_grad("ifco"))


@kernel("GRUBlockCellGrad")
def gru_cell_grad(
    x: Array,
    h_prev: Array,
    w_ru: Array,
    w_c: Array,
    b_ru: Array,
    b_c: Array,
    reset: Array,
    update: Array,
    candidate: Array,
    d_h: Array,
) -> tuple[Array, ...]:
    check_rank(x, 2, "x")
    check_gates(x, h_prev, w_ru, b_ru, 2)
    check_gates(x, h_prev, w_c, b_c, 1)
    _check_shapes([reset, update, candidate, d_h], h_prev.shape, "the gates and the gradient")
    d_candidate = d_h * (1 - update) * (1 - candidate * candidate)
    d_x_by_candidate, d_reset_state = np.hsplit(product(d_candidate, w_c.T), [x.shape[1]])
    d_reset = d_reset_state * h_prev * reset * (1 - reset)
    d_update = d_h * (h_prev - candidate) * update * (1 - update)
    d_gates = np.concatenate([d_reset, d_update], axis=1)
    d_x_by_gates, d_h_by_gates = np.hsplit(product(d_gates, w_ru.T), [x.shape[1]])
    d_h_prev = d_h_by_gates + d_reset_state * reset + d_h * update
    return d_x_by_gates + d_x_by_candidate, d_h_prev, d_candidate, d_gates

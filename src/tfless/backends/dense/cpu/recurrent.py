"""Writes the step of a recurrent cell. `Recurrent` in `native/dense/steps.h` tells how its weights lie."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.backends.dense.cpu.schedule import Step
from tfless.backends.dense.cpu.weights import round_up
from tfless.backends.dense.cpu.writer import Writer
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.rewrites.cells import Cell
from tfless.ir.dtypes import FLOAT32, Array

_KINDS = ("lstm", "gru_reset_after", "gru_reset_before")
_STEP_FOR_A_THREAD = 1 << 14
"""The multiplications that outweigh waiting for the other threads at each step."""
_LINE_FLOATS = 16


def write_recurrent(writer: Writer, step: Step, recurrent: Tensor) -> None:
    x, h, c, *mask = recurrent.inputs
    cell: Cell = recurrent.attrs["cell"]
    inputs, units = cell.kernels[0].shape
    slabs = min(writer.threads, len(cell.kernels) * units * (inputs + units) // _STEP_FOR_A_THREAD)
    width = round_up(-(-units // slabs), _LINE_FLOATS) if slabs > 1 else round_up(units, writer.lanes)

    writer.begin("recurrent")
    writer.write(_KINDS.index(cell.kind), *x.shape[:2], inputs, units, width, *x.layout.strides[:2])
    for tensor in (x, mask[0] if mask else None, h, c):
        writer.write_tensor(tensor)
    for gates in (cell.kernels, cell.biases, cell.recurrent_kernels, cell.recurrent_biases):
        writer.write_place(
            writer.constant(writer.weights.by_content(_in_slabs(gates, width, 4 * writer.lanes)))
        )
    for port in range(3):
        writer.write_tensor(step.outputs.get(port))


def _in_slabs(gates: Sequence[Array], width: int, panel: int) -> Array:
    depth, units = np.atleast_2d(gates[0]).shape
    is_lstm = len(gates) == 4
    starts = [0, width, 2 * width, 3 * width] if is_lstm else [0, width, round_up(2 * width, panel)]
    slabs = np.zeros((depth, -(-units // width), round_up(starts[-1] + width, panel)), FLOAT32)
    for gate, start in zip(map(np.atleast_2d, gates), starts):
        for slab in range(slabs.shape[1]):
            part = gate[:, slab * width : (slab + 1) * width]
            slabs[:, slab, start : start + part.shape[1]] = part
    return np.ascontiguousarray(slabs.reshape(depth, -1, panel).swapaxes(0, 1))

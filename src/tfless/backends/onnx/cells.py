"""Running a recognised LSTM or GRU natively.

ONNX Runtime's own recurrent ops take no general mask, and are slower.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless.backends.onnx.terms import HandBack
from tfless.backends.promotion import Compiled
from tfless.ir.dtypes import FLOAT32, Array
from tfless.native.recurrent import PackedCell
from tfless.resources.runs import current_run

_MULTIPLICATIONS_BETWEEN_CHECKS = 1 << 32
_LARGEST_STATE = 1e20
"""A closed gate is 1e-38 and not 0, which shows beside a larger state."""


def recurrence(
    kind: str, weights: Sequence[Sequence[Array]], x_axes: Sequence[int], keeps_rows: bool, threads: int
) -> Compiled:
    """A function that gives the last `h` and `c`, and each step's new `h` if it `keeps_rows`.

    `x_axes` is the transposition that puts time first, where `mask` and the rows have it.
    """
    kernels, biases, recurrents, recurrent_biases = weights
    cell = PackedCell(kind, kernels, biases, recurrents, recurrent_biases, threads)

    def run(x: Array, h: Array, c: Array, mask: Array | None = None) -> Sequence[Array]:
        if not (np.abs(h).max() < _LARGEST_STATE and np.abs(c).max() < _LARGEST_STATE):
            raise HandBack("a state is huge or not finite")
        x, h, c = x.transpose(x_axes), h.copy(), c.copy()
        if not len(x) or (mask is not None and len(mask) != len(x)):
            raise HandBack("the loop makes no trip")
        mask = None if mask is None else np.ascontiguousarray(mask).view(np.uint8)
        y = np.empty((len(x), *h.shape), FLOAT32) if keeps_rows else None
        span = _MULTIPLICATIONS_BETWEEN_CHECKS // (cell.multiplications * len(h)) + 1
        if len(x) <= span:
            cell.run(x, mask, h, c, y)
        else:
            for start in range(0, len(x), span):
                current_run().check()
                flags, rows = (None if a is None else a[start : start + span] for a in (mask, y))
                cell.run(x[start : start + span], flags, h, c, rows)
        return (h, c) if y is None else (h, c, y)

    return run

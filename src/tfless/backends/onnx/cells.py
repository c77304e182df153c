"""Running a recognised LSTM or GRU natively.

ONNX Runtime's own recurrent ops take no general mask, and are slower.
"""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tfless.ir.dtypes import Array
from tfless.native.recurrent import PackedCell
from tfless.resources.runs import current_run

_WORK_FOR_A_THREAD = 1 << 24
_WORK_BETWEEN_CHECKS = 1 << 32
"""Both count multiplications."""


@dataclass(eq=False)
class Recurrence:
    cell: PackedCell
    units: int
    keeps_rows: bool = True
    x_axes: Sequence[int] = (0, 1, 2)
    """The transposition that puts time first."""

    def __call__(
        self, threads: int, x: Array, h: Array, c: Array, mask: Array | None = None
    ) -> Sequence[Array]:
        """The last `h` and `c`, and each step's new `h`. These and `mask` have time first."""
        cell, units = self.cell, self.units
        x = np.ascontiguousarray(x.transpose(self.x_axes))
        steps, batch, inputs = x.shape
        if h.shape != (batch, units) or c.shape != h.shape:
            raise ValueError("the states do not fit the batch")
        states = np.zeros((2, batch, cell.units), np.float32)
        states[0, :, :units], states[1, :, :units] = h, c
        mask = None if mask is None else np.ascontiguousarray(mask).view(np.uint8)
        rows = np.empty((steps if self.keeps_rows else 0, batch, cell.units), np.float32)
        work, run = 4 * units * (inputs + units), current_run()

        def advance(first: int, stop: int) -> None:
            stride = max(_WORK_BETWEEN_CHECKS // (work * (stop - first)), 1)
            for start in range(0, steps, stride):
                run.check()
                span = slice(start, start + stride)
                y = rows[span] if self.keeps_rows else None
                cell.run(x[span], None if mask is None else mask[span], states[0], states[1], y, first, stop)

        shares = min(threads, batch, work * steps * batch // _WORK_FOR_A_THREAD)
        if shares <= 1:
            advance(0, batch)
        else:
            own, *others = pairwise(batch * share // shares for share in range(shares + 1))
            with ThreadPoolExecutor(len(others)) as pool:
                futures = [pool.submit(advance, *share) for share in others]
                advance(*own)
                for future in futures:
                    future.result()
        return states[0, :, :units], states[1, :, :units], rows[..., :units]

"""Running a recognised LSTM or GRU natively.

ONNX Runtime's own recurrent ops take no general mask, and are slower.
"""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from tfless.ir.dtypes import Array
from tfless.native.recurrent import PackedCell
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

_WORK_FOR_A_THREAD = 1 << 24
_WORK_BETWEEN_CHECKS = 1 << 32
"""Both count multiplications."""
_PARTS_FOR_A_THREAD = 4
_FEWEST_ROWS = 4
"""With fewer, reading the weights would cost more than multiplying by them."""


class _Helpers(Lockable):
    """Threads that last: a new one tends to start on its parent's core, and to stay there."""

    def __init__(self) -> None:
        super().__init__()
        self.pool = ThreadPoolExecutor(thread_name_prefix="tfless-cells")

    def after_fork(self) -> None:
        super().after_fork()
        self.pool = ThreadPoolExecutor(thread_name_prefix="tfless-cells")


_HELPERS = _Helpers()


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
        x = np.ascontiguousarray(x.transpose(self.x_axes))
        steps, batch, inputs = x.shape
        if not h.shape == c.shape == (batch, self.units):
            raise ValueError("the states do not fit the batch")
        h, c = self._widened(h), self._widened(c)
        mask = None if mask is None else np.ascontiguousarray(mask).view(np.uint8)
        y = np.empty((steps, *h.shape), np.float32) if self.keeps_rows else None
        work = 4 * self.units * (inputs + self.units) * steps * batch
        if work < 2 * _WORK_FOR_A_THREAD:
            self.cell.run(x, mask, h, c, y, 0, batch)
        else:
            self._share(min(threads, batch, work // _WORK_FOR_A_THREAD), work, x, mask, h, c, y)
        results = (h, c) if y is None else (h, c, y)
        return results if self.units == self.cell.units else [wide[..., : self.units] for wide in results]

    def _widened(self, state: Array) -> Array:
        if self.units == self.cell.units:
            return state.copy()
        wide = np.zeros((len(state), self.cell.units), np.float32)
        wide[:, : self.units] = state
        return wide

    def _share(
        self, shares: int, work: int, x: Array, mask: Array | None, h: Array, c: Array, y: Array | None
    ) -> None:
        """Threads take a few rows at a time, so that a late one holds nothing up.

        The steps are divided into spans, between which the run may end.
        """
        run, stride = current_run(), max(len(x) * shares * _WORK_BETWEEN_CHECKS // work, 1)
        size = -(-len(h) // (shares * _PARTS_FOR_A_THREAD))
        size = max(size, min(_FEWEST_ROWS, -(-len(h) // shares)))
        firsts = iter(range(0, len(h), size))

        def advance() -> None:
            for first in firsts:
                for start in range(0, len(x), stride):
                    run.check()
                    flags, rows = (None if a is None else a[start : start + stride] for a in (mask, y))
                    self.cell.run(
                        x[start : start + stride], flags, h, c, rows, first, min(first + size, len(h))
                    )

        futures = [_HELPERS.pool.submit(advance) for _ in range(shares - 1)]
        advance()
        for future in futures:
            if not future.cancel():
                future.result()

"""The words of a program, and the buffers that they name. `native/dense/read_*.c` read them back."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tfless.backends.dense.cpu.schedule import Step
from tfless.backends.dense.cpu.weights import Held, Weights, axes_words
from tfless.backends.dense.ir.layouts import Layout, Run
from tfless.backends.dense.ir.reference import array_of
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import DType, name_of
from tfless.native.dense.engine import STEP_KINDS, TYPES

ABSENT, INCOMING, OUTGOING = -1, -2, -3
"""In place of a buffer's number: a tensor that is not there, and the links of a stage in a chain."""


@dataclass(eq=False)
class Buffer:
    """An input, a result, a constant or a temporary."""

    size: int = 0
    """A temporary's bytes."""
    first_step: int = -1
    last_step: int = -1
    number: int = -1


class Matrices(NamedTuple):
    """The right-hand side of a product."""

    buffer: Buffer
    start: Layout | None
    columns: int
    batch: Sequence[Run]
    arrangement: str = "in_panels"
    strides: tuple[int, ...] = ()
    """Down the depth and across the columns, unless it is in panels."""


def float_bits(number: float) -> int:
    return struct.unpack("<I", struct.pack("<f", number))[0]


class Writer:
    def __init__(
        self, weights: Weights, stored: set[Tensor], homes: dict[Tensor, Tensor], lanes: int, threads: int
    ) -> None:
        self.weights = weights
        self.stored = stored
        self.homes = homes
        self.lanes = lanes
        self.threads = threads
        self.words: list[Any] = []
        """Numbers, symbols and buffers."""
        self.steps: list[tuple[Step, str]] = []
        """For each of the engine's steps, the scheduled step that it serves, and its kind."""
        self.serving: Step | None = None
        self.buffers: dict[Tensor, Buffer] = {}
        self.constants: dict[Held, Buffer] = {}
        self.temporaries: list[Buffer] = []
        self.matrices: dict[Tensor, Matrices] = {}
        """The weights of each product."""

    @property
    def step_count(self) -> int:
        return len(self.steps)

    def begin(self, kind: str) -> None:
        assert self.serving is not None
        self.steps.append((self.serving, kind))
        self.words.append(STEP_KINDS[kind])

    def write(self, *words: Any) -> None:
        self.words += words

    def write_type(self, dtype: DType) -> None:
        self.words.append(TYPES[name_of(dtype)])

    def write_axes(self, runs: Sequence[Run]) -> None:
        self.write(*axes_words(runs))

    def write_place(self, buffer: Buffer | None, layout: Layout | None = None) -> None:
        """Where a tensor starts. None stands for one that is not there."""
        if buffer is None:
            self.write(ABSENT, 0, 0)
            return
        self.touch(buffer)
        offset, per_trip = (0, None) if layout is None else (layout.offset, layout.per_trip)
        self.write(buffer, offset, 0 if per_trip is None else per_trip)

    def write_tensor(self, x: Tensor | None) -> None:
        if x is None:
            self.write_place(None)
        else:
            self.write_place(self.buffer_of(x.base), x.layout)

    def touch(self, buffer: Buffer) -> None:
        if buffer.first_step < 0:
            buffer.first_step = self.step_count
        buffer.last_step = self.step_count

    def buffer_of(self, x: Tensor) -> Buffer:
        """`x` is not a view."""
        x = self.homes.get(x, x)
        if x not in self.buffers:
            if x.op == "constant":
                self.buffers[x] = self.constant(self.weights.plain(array_of(x), x.dtype))
            else:
                self.buffers[x] = self.temporary(x.count * x.dtype.itemsize)
        return self.buffers[x]

    def constant(self, held: Held) -> Buffer:
        return self.constants.setdefault(held, Buffer())

    def temporary(self, size: int) -> Buffer:
        self.temporaries.append(Buffer(size))
        return self.temporaries[-1]

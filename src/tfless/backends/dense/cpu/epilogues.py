"""Writes what becomes of the sums of a product or a window.

A scale, a bias, an addend and a clip, in that order, are applied while the sums are still in registers. The
rest of the step's maps run on each tile just after it is stored.
"""

from __future__ import annotations

import math

import numpy as np

from tfless.backends.dense.cpu.maps import Code, Memory
from tfless.backends.dense.cpu.schedule import Step, operand_layout
from tfless.backends.dense.cpu.writer import Buffer, Writer, float_bits
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.reference import array_of, strided
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import FLOAT32, Array
from tfless.ir.sizes import hint_of, same

_LARGEST_MERGED = 1e4
"""Adding and then subtracting a huge constant rounds on purpose, so such shifts and scales are not merged."""


class _InRegisters:
    """The first members of a step, as far as they fit that order."""

    def __init__(self, step: Step, stored: set[Tensor]) -> None:
        assert step.head is not None and step.columns is not None
        self.columns = step.columns
        self.result = step.head
        self.members = list(step.members)
        """Those that are left."""
        self.scale: Array | None = None
        self.bias: Array | None = None
        self.addend: tuple[Tensor, Layout] | None = None
        self.low, self.high = -math.inf, math.inf
        while self.result not in stored and not any(store.value.base is self.result for store in step.stores):
            users = [member for member in self.members for x in member.inputs if x.base is self.result]
            if len(users) != 1 or len(users[0].inputs) != 2 or not self._absorb(users[0], step):
                break
            self.members.remove(users[0])
            self.result = users[0]

    def _absorb(self, member: Tensor, step: Step) -> bool:
        function, (first, second) = member.attrs["function"], member.inputs
        other = second if first.base is self.result else first
        if step.makes(other.base):
            return False
        if function in ("maximum", "minimum"):
            return self._absorb_limit(function, other.scalar)
        if self.addend is not None or self.low > -math.inf or self.high < math.inf:
            return False
        layout = operand_layout(member, other)
        if (vector := self._by_column(other, layout)) is not None:
            if function == "multiply":
                return self._absorb_scale(vector)
            if function == "add" or (function == "subtract" and other is second):
                return self._absorb_shift(vector if function == "add" else -vector)
        stride = layout.row_stride(self.columns)
        if function != "add" or stride is None or not stride >= 0:
            return False
        self.addend = other, layout
        return True

    def _by_column(self, x: Tensor, layout: Layout) -> Array | None:
        """The entry for each column, if x is a finite constant that is the same in every row."""
        row = _common_row(x.base, layout, self.columns) if x.base.is_constant else None
        return row.astype(np.float64) if row is not None and np.isfinite(row).all() else None

    def _absorb_scale(self, scale: Array) -> bool:
        if self.scale is not None or (self.bias is not None and not _are_moderate(self.bias, scale)):
            return False
        self.scale = scale
        if self.bias is not None:
            self.bias = self.bias * scale
        return True

    def _absorb_shift(self, shift: Array) -> bool:
        if self.bias is not None and not _are_moderate(self.bias, shift):
            return False
        self.bias = shift if self.bias is None else self.bias + shift
        return True

    def _absorb_limit(self, function: str, limit: float | None) -> bool:
        if limit is None or not self.low <= limit <= self.high:
            return False
        if function == "minimum":
            self.high = limit
            return True
        self.low = limit
        if self.scale is not None:  # Adding zero turns -0.0 into 0.0, as a Relu does.
            self.bias = np.zeros_like(self.scale) + (0 if self.bias is None else self.bias)
        return True


def _common_row(constant: Tensor, layout: Layout, columns: int) -> Array | None:
    """The row that a view of a constant repeats, if every row is the same."""
    matrix = layout.as_matrix(columns)
    if matrix is None or not all(same(stride, 0) for _, stride in matrix[0]):
        return None
    row = layout.with_axes([(columns, matrix[1])])
    return strided(array_of(constant), row) if row.is_fixed() else None


def _are_moderate(*vectors: Array) -> bool:
    return all(np.abs(vector).max() < _LARGEST_MERGED for vector in vectors)


def finishes_in_registers(step: Step, stored: set[Tensor]) -> bool:
    return not _InRegisters(step, stored).members


def write_finish(writer: Writer, step: Step) -> None:
    early = _InRegisters(step, writer.stored)
    sums, columns = early.result, early.columns
    code = Code(writer, step.count, columns)
    load = code.values[sums] = code.add("load", is_narrow=False)
    code.add_members(step, early.members)

    # The sums go where the last store will, so that the epilogue works in place.
    last = code.instructions[-1].memory
    if sums not in writer.stored and last is not None and _can_hold_sums(last, columns):
        load.memory = last
    else:
        load.memory = Memory(writer.buffer_of(sums), sums.layout, FLOAT32)
    # If all was done in registers, what is left is a copy onto itself, or just the load. Neither need run.
    if load.memory is last and code.instructions[-1].inputs[0] is load:
        code.instructions.pop()
    if len(code.instructions) == 1:
        code.instructions.clear()

    writer.write(load.memory.layout.row_stride(columns))
    writer.write_place(load.memory.buffer, load.memory.layout)
    writer.write_place(_vector(writer, early.scale))
    writer.write_place(_vector(writer, early.bias))
    if early.addend is None:
        writer.write(0)
        writer.write_place(None)
    else:
        addend, layout = early.addend
        writer.write(layout.row_stride(columns))
        writer.write_place(writer.buffer_of(addend.base), layout)
    writer.write(float_bits(early.low), float_bits(early.high))
    code.write()


def _can_hold_sums(memory: Memory, columns: int) -> bool:
    stride = memory.layout.row_stride(columns)
    return memory.dtype == FLOAT32 and stride is not None and hint_of(stride) > 0


def _vector(writer: Writer, entries: Array | None) -> Buffer | None:
    return (
        None if entries is None else writer.constant(writer.weights.plain(entries.astype(FLOAT32), FLOAT32))
    )

"""Writes a step's maps, reductions of rows and copies as instructions on registers."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from tfless.backends.dense.cpu.schedule import Step, Store, is_immediate, longest_rows, operand_layout
from tfless.backends.dense.cpu.writer import Buffer, Writer, float_bits
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import INT32, DType
from tfless.ir.sizes import divides, hint_of
from tfless.native.dense.engine import OPERATIONS

_MAY_OVERFLOW = frozenset({"add", "subtract", "multiply", "divide", "floor_divide"})
_MOST_LOADS_KEPT = 16
_FEWEST_JOINED = 1 << 11


@dataclass(eq=False)
class Memory:
    """A tensor that an instruction loads or stores."""

    buffer: Buffer
    layout: Layout
    dtype: DType


@dataclass(eq=False)
class Instruction:
    """It also stands for its own result."""

    operation: str
    is_narrow: bool
    inputs: Sequence[Instruction] = ()
    memory: Memory | None = None
    immediate: Any = None
    register: int = 0


@dataclass
class Code:
    """The instructions of one map, as they are being put together."""

    writer: Writer
    count: int
    columns: int
    instructions: list[Instruction] = field(default_factory=list)
    values: dict[Tensor, Instruction] = field(default_factory=dict)
    loads: dict[tuple[Tensor, bool], Instruction] = field(default_factory=dict)
    spread: dict[Instruction, Instruction] = field(default_factory=dict)
    """Narrow values, repeated along their rows."""

    def add(self, operation: str, is_narrow: bool, *inputs: Instruction, **details: Any) -> Instruction:
        self.instructions.append(Instruction(operation, is_narrow, inputs, **details))
        return self.instructions[-1]

    def number(self, value: Any, dtype: DType) -> Instruction:
        if _is_integer(dtype):
            return self.add("integer_constant", is_narrow=False, immediate=value)
        return self.add("float_constant", is_narrow=False, immediate=float_bits(value))

    def store(self, value: Instruction, target: Tensor, region: Layout, is_narrow: bool = False) -> None:
        self.add(
            "store", is_narrow, value, memory=Memory(self.writer.buffer_of(target), region, target.dtype)
        )

    def add_members(self, step: Step, members: Sequence[Tensor]) -> None:
        """Each result is stored as soon as it is computed, so that its register is soon free."""
        for store in step.stores:
            if store.value.base not in members:
                self._copy(store)
        for member in members:
            is_narrow = member in step.narrow
            self.values[member] = self._compute(member, is_narrow)
            for store in step.stores:
                if store.value.base is member:
                    self._copy(store)
            if member in self.writer.stored:
                self.store(self.values[member], member, member.layout, is_narrow)

    def _copy(self, store: Store) -> None:
        self.store(self._read(store.value, store.value.layout, is_narrow=False), store.target, store.region)

    def _read(self, x: Tensor, layout: Layout, is_narrow: bool) -> Instruction:
        if x.base in self.values:
            return self.values[x.base] if is_narrow else self._widened(self.values[x.base])
        if is_immediate(x):
            return self.number(x.base.attrs["entries"].item() if x.scalar is None else x.scalar, x.dtype)
        # Only what is not broadcast is sure to be read alike by every member.
        is_whole = hint_of(math.prod(layout.shape)) == hint_of(x.count)
        if is_whole and (x, is_narrow) in self.loads:
            return self.loads[x, is_narrow]
        load = self.add("load", is_narrow, memory=Memory(self.writer.buffer_of(x.base), layout, x.dtype))
        if is_whole and len(self.loads) < _MOST_LOADS_KEPT:
            self.loads[x, is_narrow] = load
        return load

    def _widened(self, value: Instruction) -> Instruction:
        if not value.is_narrow:
            return value
        if value not in self.spread:
            self.spread[value] = self.add("spread", False, value)
        return self.spread[value]

    def _compute(self, member: Tensor, is_narrow: bool) -> Instruction:
        reads_narrow = is_narrow and member.op == "map"
        operands = [self._read(x, operand_layout(member, x), reads_narrow) for x in member.inputs]
        if member.op == "reduce":
            return self.add(f"row_{member.attrs['combiner']}", True, *operands)
        function = member.attrs["function"]
        if function == "position":
            return self.add(function, is_narrow=False)
        if function == "nonzero":
            self.add("require_nonzero", is_narrow, *operands)
            return operands[0]
        if function == "cast":
            return self._cast(operands[0], member.inputs[0].dtype, member.dtype, is_narrow)
        if not _is_integer(member.inputs[-1].dtype):
            return self.add(function, is_narrow, *operands)
        result = self.add(f"{function}_integers", is_narrow, *operands)
        wraps = member.dtype == INT32 and function in _MAY_OVERFLOW
        return self.add("wrap_int32", is_narrow, result) if wraps else result

    def _cast(self, x: Instruction, source: DType, target: DType, is_narrow: bool) -> Instruction:
        """Loads and stores convert between the dtypes that share a kind of register."""
        if _is_integer(source) and _is_integer(target):
            return self.add("wrap_int32", is_narrow, x) if target == INT32 and source.itemsize > 4 else x
        if _is_integer(source):
            return self.add("to_float", is_narrow, x)
        if _is_integer(target):
            return self.add("to_int32" if target == INT32 else "to_int64", is_narrow, x)
        return x

    def join_short_rows(self) -> None:
        """Rows shorter than a vector, such as a picture's pixels, are taken several at a time if they can be.

        A small operand that would keep them apart is first copied out with its repeats.
        """
        lanes = self.writer.lanes
        if hint_of(self.columns) >= lanes or hint_of(self.count) < _FEWEST_JOINED:
            return
        uses = [(x.operation, x.memory) for x in self.instructions if x.memory is not None]
        lengths = [length for _, memory in uses for length in _lengths_of_runs(memory.layout)]
        for columns in sorted([*lengths, lanes * self.columns], key=hint_of):
            if hint_of(columns) < 2 * lanes or not divides(columns, self.count):
                continue
            apart = [use for use in uses if use[1].layout.as_matrix(columns) is None]
            if all(operation == "load" and self._is_small(memory, columns) for operation, memory in apart):
                for _, memory in apart:
                    self._copy_out(memory, columns)
                self.columns = columns
                return

    def _is_small(self, memory: Memory, columns: int) -> bool:
        if (halves := memory.layout.split(columns)) is None:
            return False
        distinct_rows = math.prod(size for size, _ in halves[0].distinct_axes())
        return 8 * hint_of(distinct_rows * columns) <= hint_of(self.count)

    def _copy_out(self, memory: Memory, columns: int) -> None:
        halves = memory.layout.split(columns)
        assert halves is not None
        outer, inner = halves
        source = memory.layout.with_axes(outer.distinct_axes() + inner.axes())
        count = math.prod(source.shape)
        buffer = self.writer.temporary(count * memory.dtype.itemsize)
        code = Code(self.writer, count, self.columns)
        load = code.add("load", False, memory=Memory(memory.buffer, source, memory.dtype))
        code.add("store", False, load, memory=Memory(buffer, Layout.contiguous(source.shape), memory.dtype))
        self.writer.begin("map")
        code.write()
        memory.buffer = buffer
        memory.layout = Layout.contiguous(source.shape).broadcast_to(outer.shape + inner.shape)

    def write(self) -> None:
        writer = self.writer
        _allocate_registers(self.instructions)
        writer.write(self.count // self.columns, self.columns, len(self.instructions))
        for instruction in self.instructions:
            writer.write(OPERATIONS[instruction.operation], int(instruction.is_narrow), instruction.register)
            writer.write(*(operand.register for operand in instruction.inputs))
            if instruction.immediate is not None:
                writer.write(instruction.immediate)
            if (memory := instruction.memory) is not None:
                matrix = memory.layout.as_matrix(1 if instruction.is_narrow else self.columns)
                assert matrix is not None
                writer.write_type(memory.dtype)
                writer.write_axes(matrix[0])
                writer.write(matrix[1])
                writer.write_place(memory.buffer, memory.layout)


def write_map(writer: Writer, step: Step) -> None:
    code = Code(writer, step.count, longest_rows(step) if step.columns is None else step.columns)
    code.add_members(step, step.members)
    if step.columns is None:
        code.join_short_rows()
    writer.begin("map")
    code.write()


def write_sizes(writer: Writer, sizes: Tensor) -> None:
    code = Code(writer, 1, 1)
    for position, entry in enumerate(sizes.attrs["entries"].flat):
        code.store(code.number(entry, sizes.dtype), sizes, Layout((), (), position))
    writer.begin("map")
    code.write()


def _lengths_of_runs(layout: Layout) -> Iterator[int]:
    """The elements in its last run, in its last two, and so on."""
    return accumulate((size for size, _ in reversed(layout.runs())), operator.mul)


def _is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def _allocate_registers(instructions: Sequence[Instruction]) -> None:
    """A result never shares a register with its own operands, whose rows may be laid out otherwise."""
    last_users = {operand: instruction for instruction in instructions for operand in instruction.inputs}
    free: list[int] = []
    used = 0
    for instruction in instructions:
        if instruction.operation not in ("store", "require_nonzero"):
            if not free:
                free.append(used)
                used += 1
            instruction.register = free.pop()
        free += [x.register for x in dict.fromkeys(instruction.inputs) if last_users[x] is instruction]

"""Writes a step's maps, reductions of rows and copies as instructions on registers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tfless.backends.dense.cpu.schedule import Step, Store, is_immediate, operand_layout
from tfless.backends.dense.cpu.writer import Buffer, Writer, float_bits
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.reference import strided
from tfless.backends.dense.ir.tensors import Tensor
from tfless.ir.dtypes import INT32, Array, DType
from tfless.ir.sizes import divides, hint_of, is_symbolic, same
from tfless.native.dense.engine import OPERATIONS

_MAY_OVERFLOW = frozenset({"add", "subtract", "multiply", "divide", "floor_divide"})
_MOST_LOADS_KEPT = 16


@dataclass(eq=False)
class Memory:
    """A tensor that an instruction loads or stores."""

    buffer: Buffer
    layout: Layout
    dtype: DType
    constant: Array | None = None
    """What the buffer holds, if that is known."""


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
            return self.values[x.base]
        if is_immediate(x):
            return self.number(x.base.attrs["entries"].item() if x.scalar is None else x.scalar, x.dtype)
        # Only what is not broadcast is sure to be read alike by every member.
        is_whole = hint_of(math.prod(layout.shape)) == hint_of(x.count)
        if is_whole and (x, is_narrow) in self.loads:
            return self.loads[x, is_narrow]
        known = x.base.value if x.base.is_constant else None
        load = self.add(
            "load", is_narrow, memory=Memory(self.writer.buffer_of(x.base), layout, x.dtype, known)
        )
        if is_whole and len(self.loads) < _MOST_LOADS_KEPT:
            self.loads[x, is_narrow] = load
        return load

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

        A constant that is the same in every row is repeated to match.
        """
        lanes, columns = self.writer.lanes, self.columns
        if is_symbolic([columns]) or not 1 < columns < lanes or not divides(lanes * columns, self.count):
            return
        memories = [instruction.memory for instruction in self.instructions if instruction.memory is not None]
        periodic = [memory for memory in memories if memory.layout.as_matrix(lanes * columns) is None]
        rows = [common_row(memory.constant, memory.layout, columns) for memory in periodic]
        if any(row is None for row in rows):
            return
        self.columns = lanes * columns
        for memory, row in zip(periodic, rows):
            assert row is not None
            memory.buffer = self.writer.constant(self.writer.weights.plain(np.tile(row, lanes), memory.dtype))
            memory.layout = Layout((self.count // self.columns, self.columns), (0, 1))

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
    code = Code(writer, step.count, _longest_rows(step) if step.columns is None else step.columns)
    code.add_members(step, step.members)
    if not step.narrow:
        code.join_short_rows()
    writer.begin("map")
    code.write()


def write_sizes(writer: Writer, sizes: Tensor) -> None:
    code = Code(writer, 1, 1)
    for position, entry in enumerate(sizes.attrs["entries"].flat):
        code.store(code.number(entry, sizes.dtype), sizes, Layout((), (), position))
    writer.begin("map")
    code.write()


def common_row(constant: Array | None, layout: Layout, columns: int) -> Array | None:
    """The row that a view of a constant repeats, if every row is the same."""
    matrix = layout.as_matrix(columns)
    if constant is None or matrix is None or not all(same(stride, 0) for _, stride in matrix[0]):
        return None
    row = layout.with_axes([(columns, matrix[1])])
    return strided(constant, row) if row.is_fixed() else None


def _is_integer(dtype: DType) -> bool:
    return dtype.kind in "iu"


def _longest_rows(step: Step) -> int:
    """The most columns along which everything that the step touches has one stride."""
    lengths = [runs[-1][0] for layout in step.layouts if (runs := layout.runs())]
    for columns in sorted([step.count, *lengths], key=hint_of, reverse=True):
        if all(layout.as_matrix(columns) is not None for layout in step.layouts):
            return columns
    return 1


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

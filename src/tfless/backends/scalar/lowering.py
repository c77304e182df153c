"""A `_Loop` node to a `Program`.

Each trip of the outermost loop is a transaction. If it meets an error, a wait, a value that is not a
scalar or an inner loop that outlasts the turn, it is abandoned: the frame gets the state from before it,
and generated Python runs it again. So every error comes from a kernel, with its usual message.
"""

from __future__ import annotations

from collections.abc import Sequence

from tfless.backends.scalar import arithmetic
from tfless.backends.scalar.frame import Frame, Operand, Outside
from tfless.backends.scalar.program import ABANDONED, FINISHED, FUEL, PAUSED, Program
from tfless.backends.scalar.rules import COSTS, PASS_ON, RULES
from tfless.backends.scalar.writer import Cell, Declined, Scalar, literal
from tfless.ir.blocks import BRANCH, LOOP, captures
from tfless.ir.dtypes import BOOL, INT64
from tfless.ir.facts import compatible
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.context import Host


def lower(loop: Node, host: Host | None) -> Program:
    """Raises `Declined` if the loop holds anything that cannot be compiled."""
    return _Lowering(loop, host).program()


def _trace(node: Node, origins: dict[Value, Value]) -> None:
    """Record, for each value in or from the node that merely passes another on, where it started."""

    def origin(value: Value) -> Value:
        return origins.get(value, value)

    for block in node.blocks:
        for inner in block.nodes:
            _trace(inner, origins)
    for port, output in enumerate(node.outputs):
        if node.op in PASS_ON:
            origins[output] = origin(node.inputs[0])
        elif node.op == BRANCH and len(sources := {origin(arm.results[port]) for arm in node.blocks}) == 1:
            origins[output] = sources.pop()
        elif node.op == LOOP and origin(node.blocks[1].results[port]) == node.blocks[0].params[port]:
            origins[output] = origin(node.inputs[port])


def _cost(block: Block) -> int:
    """The fuel for one pass. Inner loops pay for their own trips."""
    return sum(
        max(map(_cost, node.blocks)) if node.op == BRANCH else COSTS.get(node.op, 1) for node in block.nodes
    )


class _Lowering:
    def __init__(self, loop: Node, host: Host | None) -> None:
        self._loop = loop
        captured = captures(loop)
        self._frame = Frame(len(loop.inputs) + len(captured), host)
        self._w = self._frame.writer
        self._origins: dict[Value, Value] = {}
        _trace(loop, self._origins)
        self._fuel = self._w.cell(INT64)
        self._operands: dict[Value, Operand] = {
            value: Outside(value.fact, position)
            for position, value in enumerate([*loop.blocks[0].params, *captured])
        }

    def program(self) -> Program:
        w, frame, program = self._w, self._frame, self._frame.program
        head, body = self._loop.blocks
        begin, prepare, again, finish, pause = (w.fresh() for _ in range(5))
        carried = self._carried_cells(self._loop)
        frame.cells.update(carried)
        w.jump(prepare)

        w.start(begin)
        frame.trip = w.load(self._fuel)
        w.leave_if(w.compare("lt", frame.trip, FUEL), pause)
        self._trip(self._loop, carried, finish)
        w.jump(again)

        # Only now is it known which variables there are.
        w.start(prepare)
        for word, cell in frame.cells.items():
            w.store(cell, frame.read(word, cell.dtype))
        w.store(self._fuel, literal(2 * FUEL))
        w.jump(again)

        program.fuel_left = program.add_word()
        cells = {**frame.cells, program.fuel_left: self._fuel}
        w.start(again)
        before = {word: w.load(cell) for word, cell in cells.items()}
        w.jump(begin)
        for label, status in ((finish, FINISHED), (pause, PAUSED), (w.ABANDON, ABANDONED)):
            w.start(label)
            for word, cell in cells.items():
                frame.write(word, w.load(cell) if status == FINISHED else before[word])
            w.finish(status)
        program.instructions = w.instructions()
        program.ops = sum(1 for block in (head, body) for _ in block.walk())
        return program

    def _operand(self, value: Value) -> Operand:
        return Outside(value.fact) if value.constant is not None else self._operands[value]

    def _scalar(self, value: Value) -> Scalar:
        return self._frame.scalar(self._operand(value))

    def _block(self, block: Block) -> None:
        for node in block.nodes:
            try:
                self._operands.update(zip(node.outputs, self._node(node), strict=True))
            except Declined as declined:
                raise declined if node.blocks else Declined(f"{declined} in {node}") from None

    def _node(self, node: Node) -> Sequence[Operand]:
        if node.op == LOOP:
            return self._inner_loop(node)
        if node.op == BRANCH:
            return self._branch(node)
        if node.op in RULES:
            return RULES[node.op](self._frame, node, *map(self._operand, node.inputs))
        if node.inputs and (rule := arithmetic.RULES.get((node.op, node.inputs[-1].dtype.kind))):
            return [rule(self._w, *map(self._scalar, node.inputs))]
        raise Declined("it has an op with no scalar form")

    def _carried_cells(self, loop: Node) -> dict[int, Cell]:
        """A cell for each port whose value changes."""
        params = loop.blocks[0].params
        changing = [port for port in range(len(params)) if Value(loop, port) not in self._origins]
        for port in changing:
            if not compatible(params[port].fact.shape, ()):
                raise Declined(f"it carries a {params[port].fact}")
        return {port: self._w.cell(params[port].dtype) for port in changing}

    def _trip(self, loop: Node, cells: dict[int, Cell], done: int) -> None:
        w, (head, body) = self._w, loop.blocks
        self._operands.update({head.params[port]: w.load(cell) for port, cell in cells.items()})
        self._block(head)
        w.leave_unless(self._scalar(head.results[0]), done)
        self._block(body)
        for port, cell in cells.items():
            w.store(cell, self._scalar(body.results[port]))
        w.store(self._fuel, w.binary("sub nsw", w.load(self._fuel), 1 + _cost(head) + _cost(body)))

    def _inner_loop(self, loop: Node) -> list[Operand]:
        w, cells = self._w, self._carried_cells(loop)
        initial = [self._operand(value) for value in loop.inputs]
        self._operands.update(zip(loop.blocks[0].params, initial))
        for port, cell in cells.items():
            w.store(cell, self._frame.scalar(initial[port]))
        again, done = w.fresh(), w.fresh()
        w.jump(again)
        w.start(again)
        self._trip(loop, cells, done)
        w.leave_if(w.compare("lt", w.load(self._fuel), 0))
        w.jump(again)
        w.start(done)
        return [w.load(cells[port]) if port in cells else operand for port, operand in enumerate(initial)]

    def _branch(self, node: Node) -> list[Operand]:
        w, selector = self._w, self._scalar(node.inputs[0])
        origins = [self._origins.get(value, value) for value in node.outputs]
        # With one arm, an origin may lie inside it.
        cells = {
            port: w.cell(value.dtype)
            for port, value in enumerate(node.outputs)
            if origins[port].constant is None and origins[port] not in self._operands
        }
        labels, joined = [w.fresh() for _ in node.blocks], w.fresh()
        if selector.dtype == BOOL:
            w.fork(selector, labels[1], labels[0])
        else:
            for index, label in enumerate(labels[:-1]):
                w.leave_if(w.compare("eq", selector, index), label)
            w.jump(labels[-1])
        for label, arm in zip(labels, node.blocks):
            w.start(label)
            self._block(arm)
            for port, cell in cells.items():
                w.store(cell, self._scalar(arm.results[port]))
            w.jump(joined)
        w.start(joined)
        return [w.load(cells[port]) if port in cells else self._operand(x) for port, x in enumerate(origins)]

"""Generated source made into a function that can say which node failed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from tfless.backends.dataflow.straight_line import StraightLine
from tfless.backends.promotion import Compiled
from tfless.backends.python.printer import Line, Printer
from tfless.ir.graph import Block
from tfless.kernels.calling import failure
from tfless.kernels.context import Host
from tfless.passes.late import apply_late_rules


class Code(NamedTuple):
    function: Compiled
    lines: Sequence[Line]
    block: Block
    """What was printed: the given block after the late rules."""

    def listing(self) -> str:
        """The source, with each line's node in a comment. This text is shown, never run."""
        return "\n".join(line.text + (f"  # {line.node!r}" if line.node else "") for line in self.lines)


def generate(block: Block, host: Host | None = None, *, rarely_falls_back: bool = False) -> Code:
    """`block` is closed and simplified. Only a pure one can do without a host."""
    block = apply_late_rules(block)
    printer = Printer(host, partial(_compile_on_first_use if rarely_falls_back else _fallback, host=host))
    printer.function(block)
    namespace = printer.globals
    namespace["blame"] = partial(_blame, printer.lines)
    exec(compile("\n".join(line.text for line in printer.lines), "<tfless plan>", "exec"), namespace)
    # Left among its own globals, the function would keep the weights until the cycle collector ran.
    return Code(namespace.pop("run"), printer.lines, block)


def compile_block(block: Block, host: Host | None = None) -> Compiled:
    return generate(block, host).function


def _fallback(block: Block, host: Host | None) -> Compiled:
    """A region's kernels. They run until the engine takes over, too seldom to pay for generated code."""
    if any(node.blocks for node in block.nodes):
        return compile_block(block, host)
    return StraightLine(apply_late_rules(block), host)


def _compile_on_first_use(block: Block, host: Host | None) -> Compiled:
    compiled = cache(lambda: _fallback(block, host))
    return lambda *arguments: compiled()(*arguments)


def _blame(lines: Sequence[Line], error: Exception, values: dict[str, Any]) -> Exception:
    assert error.__traceback__ is not None
    del values["error"]  # the frame keeps this dict, and the error's traceback keeps the frame
    _, node, inputs = lines[error.__traceback__.tb_lineno - 1]
    if node is None:
        return error
    constants = error.__traceback__.tb_frame.f_globals
    return failure(error, node, [values.get(name, constants.get(name)) for name in inputs])

"""The compiler's stages, in order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tfless.backends.dense import place_regions
from tfless.backends.promotion import Compiled, Placement
from tfless.backends.python import Code, generate
from tfless.backends.scalar import place_loops
from tfless.errors import OpError
from tfless.ir.blocks import LOOP
from tfless.ir.facts import Fact
from tfless.ir.graph import Block, Body, Library
from tfless.kernels.context import Host
from tfless.kernels.registry import Effect, effect_of
from tfless.passes.freezing import freeze_variables
from tfless.passes.simplify import specialize
from tfless.passes.structure import Unstructured, to_block
from tfless.resources.variables import Guard

_DEEPEST_LOOP_NESTING = 8
_DEEPEST_NESTING = 40
"""Python's own compiler refuses source that is nested much deeper than these."""


class CompilerHost(Host, Protocol):
    """The session, as the compiler sees it."""

    library: Library
    mode: str


class Compilation(NamedTuple):
    block: Block
    placement: Placement
    code: Code


def compile_body(
    body: Body, facts: Sequence[Fact], engine: CompilerHost, mode: str, guard: Guard | None = None
) -> Compilation:
    """Raises `Unstructured` if the body must stay with the dataflow executor."""
    return _finish(_simplified(body, facts, engine, guard), engine, mode)


def compile_on_blocks(
    body: Body, facts: Sequence[Fact], blocked: int, engine: CompilerHost
) -> Compiled | None:
    from tfless.passes.vectorize import vectorize

    try:
        block = _simplified(body, facts, engine, None)
    except Unstructured:
        return None
    if any(effect_of(node) > Effect.READS for node in block.nodes) or not (wide := vectorize(block, blocked)):
        return None
    return _finish(specialize(wide, [param.fact for param in wide.params]), engine, engine.mode).code.function


def _simplified(body: Body, facts: Sequence[Fact], engine: CompilerHost, guard: Guard | None) -> Block:
    try:
        block = to_block(body, engine.library)
    except (OpError, RecursionError) as error:
        # It may lie in a branch that is never taken, so the executor reports it, if it gets there.
        raise Unstructured(str(error)) from None
    _check_nesting(block)
    if any(node.op == "XlaReduceWindow" for node in block.walk()):
        from tfless.passes.xla import name_combiners

        name_combiners(block, engine)
    freeze_variables(block, engine, guard)
    return specialize(block, facts)


def _finish(block: Block, engine: CompilerHost, mode: str) -> Compilation:
    placement = Placement(at_once=mode == "always", threads=engine.threads, host=engine)
    if mode != "python":
        place_loops(block, placement)
        place_regions(block, placement)
    return Compilation(block, placement, generate(block, engine, rarely_falls_back=placement.at_once))


def _check_nesting(block: Block, loops: int = 0, depth: int = 0) -> None:
    if loops > _DEEPEST_LOOP_NESTING or depth > _DEEPEST_NESTING:
        raise Unstructured("loops and branches are nested too deeply")
    for node in block.nodes:
        for inner in node.blocks:
            _check_nesting(inner, loops + 1 if node.op == LOOP else loops, depth + 1)

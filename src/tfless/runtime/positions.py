"""The positions of a session's iterators, as tensors of its checkpoints."""

from __future__ import annotations

from tfless.formats.checkpoints.base import Checkpoint
from tfless.ir.dtypes import INT64, Array
from tfless.ir.graph import Node
from tfless.ir.op_defs import attr_bytes
from tfless.resources.iterators import Iterator
from tfless.resources.runs import Run, call_in_run
from tfless.runtime.engine import Engine
from tfless.runtime.graph import Graph
from tfless.runtime.plans import Plan


def _starts(graph: Graph) -> dict[str, Node]:
    """The initialisers that start a named iterator, by the key of its position."""
    starts = {}
    for node in graph.initializers:
        if node.op == "MakeIterator" and (name := node.inputs[1].node.attrs.get("shared_name")):
            starts[f"{name}-position"] = node
    return starts


def _iterator(start: Node, engine: Engine) -> Iterator | None:
    attrs = start.inputs[1].node.attrs
    return engine.resources.handle(attrs["container"], attrs["shared_name"], Iterator).resource


def positions_to_save(graph: Graph, engine: Engine) -> dict[str, Array]:
    iterators = {key: _iterator(start, engine) for key, start in _starts(graph).items()}
    return {key: iterator.save() for key, iterator in iterators.items() if iterator and iterator.is_started}


def stored_positions(graph: Graph, checkpoint: Checkpoint) -> dict[Node, Array]:
    """By the initialiser of each iterator that the checkpoint knows."""
    starts = {attr_bytes(key): start for key, start in _starts(graph).items()}
    return {start: checkpoint.read(key, INT64) for key, start in starts.items() if checkpoint.find(key)}


def restore_positions(positions: dict[Node, Array], engine: Engine) -> None:
    for start, position in positions.items():
        iterator = _iterator(start, engine)
        if iterator is None or not iterator.is_started:
            Plan(engine, [], [start.name], "never").run(None)
            iterator = _iterator(start, engine)
        assert iterator is not None
        call_in_run(Run(engine.cancellation), iterator.restore, position)

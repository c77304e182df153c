"""Saves a session's state as a checkpoint, and restores it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tfless.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from tfless.formats.checkpoints import open_checkpoint
from tfless.formats.checkpoints.base import Checkpoint
from tfless.formats.disk import file_errors, read_one_version
from tfless.formats.graph_def import LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
from tfless.formats.model_files import Restorer
from tfless.ir.facts import compatible, shape_text
from tfless.ir.op_defs import attr_bytes
from tfless.resources.files import resolve
from tfless.runtime.engine import Engine
from tfless.runtime.graph import Graph
from tfless.runtime.positions import positions_to_save, restore_positions, stored_positions
from tfless.runtime.saver import Saver
from tfless.runtime.state import Inventory, State

RunRestorer = Callable[[Restorer, str], None]
"""Runs a loaded model's own restore op on the checkpoint with the given prefix."""


def states_to_save(saver: Saver, states: list[State]) -> list[State]:
    """A variable that nothing has set or is meant to set, such as an unused metric's, is left out."""
    present = saver.initialized(states)
    for state in set(states).difference(present):
        if state.initializer is not None:
            raise FailedPreconditionError(
                f"{state.node} has no value to save; call session.initialize() first"
            )
    return present


def _changeable(graph: Graph, engine: Engine) -> list[State]:
    return [state for state in Inventory(graph, engine.resources).states if not state.is_static_table]


def save_checkpoint(graph: Graph, engine: Engine, prefix: str | os.PathLike[str]) -> None:
    saver = Saver(graph, engine)
    states, positions = states_to_save(saver, _changeable(graph, engine)), positions_to_save(graph, engine)
    if not states and not positions:
        raise FailedPreconditionError("the session has no initialised variable, table or iterator to save")
    saver.save(saver.build(states, positions), str(resolve(prefix)))


def restore_checkpoint(
    graph: Graph, engine: Engine, prefix: str | os.PathLike[str], run_restorer: RunRestorer
) -> None:
    path = os.fsdecode(prefix)
    read_one_version([Path(f"{path}.index")], partial(_restore, graph, engine, path, run_restorer))


def _restore(graph: Graph, engine: Engine, path: str, run_restorer: RunRestorer) -> None:
    with file_errors():
        checkpoint = open_checkpoint(path, resolve)
    positions = stored_positions(graph, checkpoint)
    has_only_positions = bool(positions) and not _changeable(graph, engine)
    if not has_only_positions:
        _restore_states(graph, engine, checkpoint, run_restorer)
    restore_positions(positions, engine)
    if positions and not has_only_positions:
        # Finding a position runs the dataset's functions again, and they may have changed state.
        _restore_states(graph, engine, checkpoint, run_restorer)


def _restore_states(graph: Graph, engine: Engine, checkpoint: Checkpoint, run_restorer: RunRestorer) -> None:
    saver, states, path = Saver(graph, engine), _changeable(graph, engine), checkpoint.prefix
    with file_errors():
        found = [state for state in states if checkpoint.find(attr_bytes(state.entries[0].key))]
        # TensorFlow's checkpoints hold no state that only a call site leads to.
        absent = {state for state in states if not state.sites}.difference(found)
        needed = [*saver.initialized(list(absent)), *(state for state in absent if state.initializer)]
        if found and not needed:
            for state in found:
                _check_fit(state, checkpoint, graph.ir.producer)
            saver.restore(saver.build(found), path)
        elif graph.stored and graph.stored.restorer:
            # The checkpoint is not one of ours, and only the model knows its keys.
            run_restorer(graph.stored.restorer, path)
        else:
            key = min(state.entries[0].key for state in needed or states) if states else None
            raise NotFoundError(
                f"the checkpoint {path!r} has {f'no {key!r}' if key else 'nothing for this graph'}"
            )


def _check_fit(state: State, checkpoint: Checkpoint, producer: int) -> None:
    if not state.can_be_opened:
        raise FailedPreconditionError(
            f"{state.node} cannot be restored until a run has computed its empty and deleted keys"
        )
    if state.is_table or state.slice_spec:
        return
    declared, stored = state.node.attrs["shape"], checkpoint.find(attr_bytes(state.name))
    may_mean_unknown = declared == () and producer <= LAST_PRODUCER_WITHOUT_SCALAR_SHAPES
    if stored is not None and not compatible(declared, stored.shape) and not may_mean_unknown:
        shapes = f"{shape_text(declared)}, but the checkpoint has {shape_text(stored.shape)}"
        raise InvalidArgumentError(f"{state.node} has the shape {shapes}")

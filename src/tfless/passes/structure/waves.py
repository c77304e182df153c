"""Orders a body that updates many variables, so that the arithmetic between the updates is not cut up.

Nothing moves ahead of an update once a block is written, and breadth first, a training step has one after
every few nodes. So its nodes go in waves: all that can be computed, then all the updates that are ready, and
so on. Each variable sees its reads and updates in the same order as before, and other stateful nodes keep
their place among them. What changes is what TensorFlow leaves open too: a run that fails may have made fewer
of the updates that the failing node does not wait for, and another thread may see an update only after a loop
that does not wait for it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping

from tfless.ir.control_flow import WHILES
from tfless.ir.dtypes import RESOURCE
from tfless.ir.graph import Node, Value
from tfless.kernels.core.basics import IDENTITIES
from tfless.passes.frames import sources
from tfless.passes.structure.scheduling import Trait, Traits

_READS = frozenset({"ReadVariableOp", "ResourceGather", "VariableShape"})
_ASSIGNMENTS = frozenset({"AssignVariableOp", "AssignAddVariableOp", "AssignSubVariableOp"})
_UPDATE_FAMILIES = ("ResourceApply", "ResourceSparseApply", "ResourceScatter")
_FEWEST_UPDATES = 4
"""Fewer cut little up, and so keep the executor's order."""


def in_waves(order: list[Node], traits: Traits, arguments: Mapping[tuple[Node, int], Value]) -> list[Node]:
    """`order` has each node after its sources, and `arguments` what stands for each parameter."""
    updating_ops = {op for op in {node.op for node in order} if _is_update(op)}
    if not updating_ops or sum(node.op in updating_ops for node in order) < _FEWEST_UPDATES:
        return order
    waves: dict[Node, int] = {}
    last_uses: dict[Hashable, int] = defaultdict(int)
    last_stateful = last_barrier = 0
    for node in order:
        is_update = node.op in updating_ops
        uses_variables = is_update or _only_reads(node, traits)
        is_barrier = not uses_variables and _is_stateful(node, traits)
        handles = [x for x in node.inputs if uses_variables and x.dtype is RESOURCE]
        variables = [_variable(handle, arguments) for handle in handles]

        earlier = [waves.get(source, 0) for source in sources(node)]
        if uses_variables:
            earlier += [last_barrier, *(last_uses[variable] for variable in variables)]
        elif is_barrier:
            earlier.append(last_stateful)
        wave = max(earlier, default=0)
        # Updates have the odd waves.
        if wave % 2 != is_update:
            wave += 1

        waves[node] = wave
        last_uses.update(dict.fromkeys(variables, wave))
        if uses_variables or is_barrier:
            last_stateful = max(last_stateful, wave)
        if is_barrier:
            last_barrier = wave
    return sorted(order, key=waves.__getitem__)


def _is_update(op: str) -> bool:
    return op in _ASSIGNMENTS or op.startswith(_UPDATE_FAMILIES)


def _only_reads(node: Node, traits: Traits) -> bool:
    """A loop is given the handles of the variables that it uses."""
    return node.op in _READS or (node.op in WHILES and not traits.of(node) & Trait.WRITES)


def _is_stateful(node: Node, traits: Traits) -> bool:
    """By its definition an Assert is too, though it changes nothing."""
    return traits.of(node) != 0 or (node.definition is not None and node.definition.stateful)


def _variable(handle: Value, arguments: Mapping[tuple[Node, int], Value]) -> Hashable:
    while handle.node.op in IDENTITIES:
        handle = handle.node.inputs[0]
    handle = arguments.get(handle, handle)
    if handle.node.op == "VarHandleOp":
        return handle.node.attrs["shared_name"] or handle.node.name
    return handle

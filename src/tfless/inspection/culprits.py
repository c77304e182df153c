"""Finds the first node at which tfless and TensorFlow part."""

from __future__ import annotations

from collections import Counter
from contextlib import closing, suppress
from typing import Any, NamedTuple

from tfless.backends.dataflow.steps import Action
from tfless.errors import FailedPreconditionError, OpError
from tfless.formats.attrs import encode_attrs
from tfless.formats.protos import message_class
from tfless.inspection.differences import Failure, as_array, difference
from tfless.inspection.file_ops import file_use
from tfless.inspection.handover import needed_graph
from tfless.inspection.probes import add_probes, used_tensors
from tfless.inspection.trials import Trial
from tfless.ir.control_flow import DATAFLOW_OPS, FUNCTIONAL_OPS
from tfless.ir.dtypes import is_opaque
from tfless.ir.graph import Node
from tfless.kernels.registry import Effect, effect_of
from tfless.passes.unfolding import Item, Unfolded

_MOST_CHECKS_OF_A_NODE = 50


class Culprit(NamedTuple):
    name: str
    """With the names of its callers."""
    op: str
    port: int
    fault: str


def find_culprit(trial: Trial) -> Culprit | None:
    """The difference shows in the trial's last call."""
    unfolded = trial.reach.unfolded()
    first = _first_differing(trial, unfolded)
    if first is None:
        return None
    culprit, node = first
    # A loop, a branch or a list only shows what went wrong inside it or before it.
    if (
        node.op in DATAFLOW_OPS
        or node.op in FUNCTIONAL_OPS
        or effect_of(node) > Effect.PURE
        or _has_opaque(node)
    ):
        return _first_wrong_kernel(trial, unfolded) or culprit
    return culprit


def _first_differing(trial: Trial, unfolded: Unfolded) -> tuple[Culprit, Node] | None:
    """Fetch every tensor that can be fetched, on both sides."""
    proto = needed_graph(trial.stored, trial.reach)
    probes = add_probes(proto, trial.reach, unfolded)
    probed = trial.edited(proto, [probe.fetch for probe in probes])
    with probed.ours() as session:
        ours = probed.our_outcomes(session)
    with probed.theirs(proto, session.files) as reference:
        theirs = probed.their_outcomes(reference)
    random = probed.unrepeatable(proto, session.files, theirs)
    for got, want in zip(ours, theirs):
        for place, (item, port, _) in enumerate(() if Failure in (type(got), type(want)) else probes):
            if place not in random and (fault := difference(got[place], want[place], trial.tolerance).fault):
                return Culprit(item.name, item.node.op, port, fault), item.node
    return None


def _has_opaque(node: Node) -> bool:
    return any(is_opaque(value.dtype) for value in (*node.inputs, *node.outputs))


def _first_wrong_kernel(trial: Trial, unfolded: Unfolded) -> Culprit | None:
    """Run on the dataflow executor, and give each pure node's very inputs to TensorFlow too."""
    from tfless.inspection.reference import Reference

    used = {(Item(site, node).name, port) for site in unfolded.sites for node, port in used_tensors(site)}
    checks: Counter[str] = Counter()
    found: list[Culprit] = []

    def check(node: Node, inputs: list[Any], outputs: Any) -> None:
        ports = [port for port in range(len(outputs)) if (node.name, port) in used]
        feeds = {f"input_{place}:0": as_array(tensor) for place, tensor in enumerate(inputs)}
        with (
            suppress(FailedPreconditionError),
            closing(Reference(_alone(node), trial.calls[0].timeout)) as alone,
        ):
            wanted = alone.run([f"subject:{port}" for port in ports], feeds)
            for port, want in zip(ports, () if isinstance(wanted, Failure) else wanted):
                if fault := difference(outputs[port], want, trial.tolerance).fault:
                    found.append(Culprit(node.name, node.op, port, fault))

    def watch(node: Node, action: Action) -> Action:
        def checked(inputs: list[Any]) -> Any:
            outputs = action.call(inputs)
            checks[node.name] += 1
            if not found and checks[node.name] <= _MOST_CHECKS_OF_A_NODE:
                check(node, inputs, outputs)
            return outputs

        is_plain = effect_of(node) == Effect.PURE and not _has_opaque(node) and file_use(node) is None
        return Action(checked, waits=False) if is_plain and node.inputs and node.op != "Identity" else action

    with trial.ours() as session:
        for call in trial.calls:
            checks.clear()
            with suppress(OpError):  # such a call failed in TensorFlow too
                call.plan(session).watched(watch)(None, *call.feeds.values())
    return found[0] if found else None


def _alone(node: Node) -> bytes:
    """A graph of the node and a placeholder for each input."""
    graph = message_class("tensorflow.GraphDef")(versions={"producer": 2000})
    for place, value in enumerate(node.inputs):
        encode_attrs(graph.node.add(name=f"input_{place}", op="Placeholder").attr, {"dtype": value.dtype})
    subject = graph.node.add(name="subject", op=node.op, input=[x.name for x in graph.node])
    assert node.definition is not None
    attrs = {name: value for name, value in node.attrs.items() if name in node.definition.attrs}
    encode_attrs(subject.attr, attrs, node.definition)
    return graph.SerializeToString()

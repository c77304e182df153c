"""The part of a graph that one kind of run needs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from tfless.formats.model_files import StoredModel
from tfless.formats.signature_def import find_tensor
from tfless.ir.graph import Graph, Node, Value
from tfless.ir.signatures import SignatureDef, components
from tfless.passes.pruning import needed_nodes
from tfless.passes.support import reached_nodes
from tfless.passes.unfolding import Unfolded
from tfless.runtime.loading import needs_checkpoint


class Reach(NamedTuple):
    graph: Graph
    fed: list[Value]
    fetched: list[Value]
    targets: list[Node]
    nodes: list[Node]
    """Those of the main graph."""

    @classmethod
    def of(cls, graph: Graph, feeds: Iterable[str], fetches: Iterable[str]) -> Reach:
        fed, found = [find_tensor(graph, name) for name in feeds], list(map(graph.find, fetches))
        fetched = [item for item in found if isinstance(item, Value)]
        targets = [item for item in found if isinstance(item, Node)]
        roots = [*(value.node for value in fetched if value not in fed), *targets]
        return cls(graph, fed, fetched, targets, needed_nodes(roots, set(fed)))

    @classmethod
    def of_signature(cls, graph: Graph, signature: SignatureDef) -> Reach:
        return cls.of(graph, feed_names(signature), fetch_names(signature))

    @classmethod
    def of_loading(cls, stored: StoredModel) -> Reach:
        """The restoring and initialising of a model."""
        restorer = [stored.restorer] if stored.restorer and needs_checkpoint(stored) else []
        ops = [*(x.op.partition(":")[0] for x in restorer), *stored.init_ops]
        return cls.of(stored.graph, [x.prefix_tensor for x in restorer], ops)

    def all_nodes(self) -> list[Node]:
        """The needed nodes, including those of the functions that may be called."""
        reached = reached_nodes(self.nodes, self.fetched, self.targets, self.graph.library)
        return list(dict.fromkeys(reached))

    def unfolded(self) -> Unfolded:
        return Unfolded(self.graph.library, self.nodes, self.fetched, self.targets, self.fed)


def feed_names(signature: SignatureDef) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for spec in signature.inputs.values() for name in components(spec.name)))


def fetch_names(signature: SignatureDef) -> tuple[str, ...]:
    tensors = [name for spec in signature.outputs.values() for name in components(spec.name)]
    return (*tensors, *signature.targets.values())

"""The public face of a graph."""

from __future__ import annotations

from tfless.formats.graph_def import parse_graph, serialize_graph
from tfless.formats.model_files import StoredModel
from tfless.ir import graph as ir


class Graph:
    """A TensorFlow graph: read from a GraphDef, loaded with a model, or built through a `Scope`."""

    def __init__(self) -> None:
        self.ir = ir.Graph()
        self.initializers: list[ir.Node] = []
        """What `Session.initialize` runs, in order."""
        self.assets: list[ir.Node] = []
        """Constants that hold the paths of files which the program gave to a builder helper."""
        self.data_files: list[str] = []
        """The files that the program gave to a dataset. Unlike assets, they are not saved with the graph."""
        self.stored: StoredModel | None = None
        """What else was in the files that `tfless.load` read the graph from."""

    @classmethod
    def from_bytes(cls, data: bytes) -> Graph:
        """The graph in a serialized GraphDef."""
        return cls.from_ir(parse_graph(data))

    @classmethod
    def from_ir(cls, nodes: ir.Graph) -> Graph:
        graph = cls()
        graph.ir = nodes
        return graph

    def to_bytes(self) -> bytes:
        """The graph as a serialized GraphDef."""
        return serialize_graph(self.ir)

    def __repr__(self) -> str:
        return f"<tfless.Graph of {len(self.ir.nodes)} nodes>"

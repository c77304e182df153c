"""A dataset that a saved function gives."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from tfless.errors import OutOfRangeError, UnimplementedError
from tfless.formats.structures import TensorType
from tfless.ir.dtypes import RESOURCE, VARIANT, Opaque
from tfless.ir.graph import Value
from tfless.runtime.bindings import add_node
from tfless.runtime.nests import leaves, mirror
from tfless.runtime.session import Session
from tfless.saved_model.tensors import as_result


class Dataset:
    """Iterate over it, or pass it to a function of the same model."""

    def __init__(self, session: Session, variant: Opaque, element_spec: Any) -> None:
        self._session, self.variant, self.element_spec = session, variant, element_spec

    def __iter__(self) -> Iterator[Any]:
        for tensors in self._elements():
            yield mirror(self.element_spec, map(as_result, tensors))

    def as_numpy_iterator(self) -> Iterator[Any]:
        for tensors in self._elements():
            yield mirror(self.element_spec, iter(tensors))

    def _elements(self) -> Iterator[list[Any]]:
        specs = list(leaves(self.element_spec))
        if not all(isinstance(spec, TensorType) for spec in specs):
            raise UnimplementedError("only a dataset of dense tensors can be iterated outside the model")
        session, graph = self._session, self._session.graph.ir
        label = f"dataset_{zlib.crc32(repr(specs).encode()):08x}"
        types: Any = {"output_types": [x.dtype for x in specs], "output_shapes": [x.shape for x in specs]}
        dataset = Value(add_node(graph, f"{label}/dataset", "Placeholder", dtype=VARIANT), 0)
        iterator = Value(add_node(graph, f"{label}/iterator", "Placeholder", dtype=RESOURCE), 0)
        new = Value(add_node(graph, f"{label}/new", "AnonymousIteratorV3", **types), 0)
        start = add_node(graph, f"{label}/start", "MakeIterator", [dataset, iterator])
        element = add_node(graph, f"{label}/next", "IteratorGetNext", [iterator], **types).outputs
        feeds = {iterator.name: session.run_once(new.name)}
        session.run_once(start.name, {dataset.name: self.variant, **feeds})
        while True:
            try:
                tensors = session.run([value.name for value in element], feeds)
            except OutOfRangeError:
                return
            yield tensors

    def __repr__(self) -> str:
        return f"<Dataset of {self.element_spec}>"

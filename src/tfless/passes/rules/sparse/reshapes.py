"""Feature columns take shapes apart and put them together again. These rules see where nothing changed."""

from __future__ import annotations

from tfless.ir.graph import Node, Value
from tfless.passes.rewriting import Emit, rule
from tfless.passes.rules.matching import entry, length_of, literal, made_by

_MAKE_VALID_SHAPES = frozenset({
    "ParseExample", "ParseExampleV2", "ParseSequenceExampleV2", "ParseSingleExample", "RaggedTensorToSparse",
    "Shape", "SparseCross", "SparseCrossHashed", "SparseCrossV2", "SparseReshape", "StringSplit",
    "StringSplitV2",
})  # fmt: skip


@rule("Pack")
def drop_repacking(emit: Emit, node: Node) -> Value | None:
    """All the entries of a vector, in order, are that vector."""
    first = entry(node.inputs[0])
    if first is None or length_of(vector := first[0]) != len(node.inputs):
        return None
    return vector if all(entry(item) == (vector, i) for i, item in enumerate(node.inputs)) else None


@rule("Reshape")
def drop_reshape_to_packed_own_sizes(emit: Emit, node: Node) -> Value | None:
    x, shape = node.inputs
    if not made_by(shape, "Pack") or x.fact.shape is None or x.fact.rank != len(shape.node.inputs):
        return None

    def is_own(axis: int, size: Value, known: int | None) -> bool:
        if (source := entry(size)) is None:
            return known is not None and literal(size) == known
        return made_by(source[0], "Shape") and (source[0].node.inputs[0], source[1]) == (x, axis)

    return x if all(map(is_own, range(len(x.fact.shape)), shape.node.inputs, x.fact.shape)) else None


def _is_valid_shape(shape: Value) -> bool:
    """The parsers also give feature values, and those could be anything."""
    node = shape.node
    if node.op not in _MAKE_VALID_SHAPES or node.definition is None:
        return False
    names = [arg.name for arg in node.definition.outputs for _ in range(arg.count(node.attrs))]
    return node.op == "Shape" or "shape" in names[shape.port]


@rule("SparseReshape")
def drop_idle_sparse_reshape(emit: Emit, node: Node) -> list[Value] | None:
    indices, shape, new_shape = node.inputs
    rank = length_of(shape)
    if new_shape != shape or not rank or (indices.fact.shape or ())[1:] != (rank,):
        return None
    return [indices, shape] if _is_valid_shape(shape) else None

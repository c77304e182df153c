"""Shape rules for decision forests."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.ir.facts import Dim, Fact, Shape
from tfless.passes.inference import shape_rule


def _rows(features: Sequence[Fact]) -> Dim:
    """The three matrices come first. One for a kind of feature that the forest lacks has no rows."""
    lengths = [matrix.shape[0] for matrix in features[:3] if matrix.shape]
    return next(filter(None, lengths), None)


@shape_rule("SimpleMLCreateModelResource")
def handle() -> Shape:
    return ()


@shape_rule("SimpleMLInferenceOp", "SimpleMLInferenceOpWithHandle")
def predictions(*features: Fact, dense_output_dim: int) -> tuple[Shape, Shape]:
    return (_rows(features), dense_output_dim), (dense_output_dim,)


@shape_rule("SimpleMLInferenceLeafIndexOpWithHandle")
def leaves(*features: Fact) -> Shape:
    return _rows(features), None

"""The ONNX Runtime back end, for pure and dense parts of a plan.

`partition` gathers nodes into regions. A `region` runs in Python until it has earned a compilation,
for the shapes that it has seen: `lowering` turns its nodes into `terms`, `fusion` improves those,
`convnets` and `cells` take what runs better natively, `tapes` what is small, `wire` encodes the rest, and
`runner` runs the `stages`. ONNX Runtime is imported only when a stage needs a `session`.
"""

from __future__ import annotations

from tfless.backends.onnx.lowering.table import LOWERINGS
from tfless.backends.onnx.region import place_regions

__all__ = ["lowered_ops", "place_regions"]


def lowered_ops() -> frozenset[str]:
    """The ops that ONNX Runtime can take, for some dtypes and attributes."""
    return frozenset(LOWERINGS)

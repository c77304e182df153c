"""Runs the dense parts of a block in the native engine.

`partition` gathers nodes into regions, and `region` decides when to compile one. `lowering` turns its ops
into the dense `ir`, `rewrites` improves that, and `cpu` writes the program that `native/dense` runs.
"""

from tfless.backends.dense.lowering.candidates import find_lowering
from tfless.backends.dense.region import place_regions
from tfless.kernels.registry import all_kernels

__all__ = ["lowered_ops", "place_regions"]


def lowered_ops() -> frozenset[str]:
    """The ops that a region can hold, for some dtypes and shapes."""
    return frozenset(filter(find_lowering, all_kernels()))

"""Kernels for sparse and ragged tensors, and sets."""

from tfless.kernels.sparse import (
    arithmetic,
    counts,
    layout,
    ragged,
    ragged_variants,
    segments,
    serialization,
    sets,
)

__all__ = ["arithmetic", "counts", "layout", "ragged", "ragged_variants", "segments", "serialization", "sets"]

"""Kernels for sparse and ragged tensors, and sets."""

from tfless.kernels.registry import family

with family("sparse"):
    from tfless.kernels.sparse import (  # noqa: F401
        arithmetic,
        counts,
        layout,
        ragged,
        ragged_variants,
        segments,
        serialization,
        sets,
    )

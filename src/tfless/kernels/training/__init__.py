"""Kernels for optimisers."""

from tfless.kernels.registry import family

with family("training"):
    from tfless.kernels.training import updates  # noqa: F401

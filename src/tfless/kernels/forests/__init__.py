"""Kernels of TF Decision Forests."""

from tfless.kernels.registry import family

with family("forests"):
    from tfless.kernels.forests import inference  # noqa: F401

"""Kernels for optimisers."""

from tfless.kernels.training import updates

__all__ = ["updates"]

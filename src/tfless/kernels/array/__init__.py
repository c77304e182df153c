"""Kernels that make, move and pick elements without arithmetic on them."""

from tfless.kernels.array import casting, creation, gather, joining, scatter, shaping, slicing

__all__ = ["casting", "creation", "gather", "joining", "scatter", "shaping", "slicing"]

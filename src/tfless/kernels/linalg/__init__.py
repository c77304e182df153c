"""Kernels of linear algebra."""

from tfless.kernels.linalg import decompositions, solvers

__all__ = ["decompositions", "solvers"]

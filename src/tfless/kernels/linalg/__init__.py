"""Kernels of linear algebra."""

from tfless.kernels.registry import family

with family("linalg"):
    from tfless.kernels.linalg import decompositions, solvers, tridiagonal  # noqa: F401

"""Kernels for variables, lookup tables and staging maps."""

from tfless.kernels.registry import family

with family("state"):
    from tfless.kernels.state import indexing, staging, tables, variables  # noqa: F401

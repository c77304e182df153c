"""Kernels for variables, lookup tables and staging maps."""

from tfless.kernels.state import indexing, staging, tables, variables

__all__ = ["indexing", "staging", "tables", "variables"]

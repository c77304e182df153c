"""Kernels for variables, lookup tables and staging maps."""

from tfless.kernels.state import variables

__all__ = ["variables"]

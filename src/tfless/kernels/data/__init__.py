"""Kernels: datasets, iterators and optionals."""

from tfless.kernels.data import files, iterators, sources, stages, tables

__all__ = ["files", "iterators", "sources", "stages", "tables"]

"""Kernels: datasets, iterators and optionals."""

from tfless.kernels.registry import family

with family("data"):
    from tfless.kernels.data import files, iterators, sources, stages, tables  # noqa: F401

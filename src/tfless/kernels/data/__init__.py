"""Kernels: datasets, iterators and optionals."""

from tfless.kernels.registry import family

with family("data"):
    from tfless.kernels.data import (  # noqa: F401
        composites,
        delimited,
        files,
        iterators,
        shuffles,
        sources,
        stages,
        tables,
    )

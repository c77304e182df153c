"""Kernels of the ops that spell XLA's own operations, and of XlaCallModule."""

from tfless.kernels.registry import family

with family("xla"):
    from tfless.kernels.xla import (  # noqa: F401
        indexing,
        layout,
        modules,
        numbers,
        products,
        random,
        reductions,
        sorting,
    )

"""Kernels that make, move and pick elements."""

from tfless.kernels.registry import family

with family("array"):
    from tfless.kernels.array import (  # noqa: F401
        casting,
        creation,
        diagonals,
        gather,
        joining,
        layout,
        quantization,
        scatter,
        searching,
        shaping,
        slicing,
    )

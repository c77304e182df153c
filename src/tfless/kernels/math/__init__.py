"""Kernels of arithmetic: element-wise, reductions and products."""

from tfless.kernels.registry import family

with family("math"):
    from tfless.kernels.math import (  # noqa: F401
        binary,
        einsum,
        products,
        reductions,
        segments,
        sequences,
        special,
        unary,
    )

"""Kernels for neural networks."""

from tfless.kernels.registry import family

with family("nn"):
    from tfless.kernels.nn import (  # noqa: F401
        activations,
        convolution,
        ctc,
        fused,
        losses,
        normalization,
        patches,
        pooling,
        recurrent,
    )

"""Kernels for neural networks."""

from tfless.kernels.nn import (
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

__all__ = [
    "activations",
    "convolution",
    "ctc",
    "fused",
    "losses",
    "normalization",
    "patches",
    "pooling",
    "recurrent",
]

"""Kernels for neural networks."""

from tfless.kernels.nn import activations, convolution, fused, losses, normalization, patches, pooling

__all__ = ["activations", "convolution", "fused", "losses", "normalization", "patches", "pooling"]

"""Kernels that only training runs: losses and gradients that are ops of their own."""

from tfless.kernels.registry import family

with family("backprop"):
    from tfless.kernels.backprop import cells, crops, ctc, dilation  # noqa: F401

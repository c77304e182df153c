"""Kernels that draw random numbers, the same ones as TensorFlow for the same seeds."""

from tfless.kernels.registry import family

with family("random"):
    from tfless.kernels.random import stateful, stateless  # noqa: F401

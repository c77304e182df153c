"""Kernels that draw random numbers, the same ones as TensorFlow for the same seeds."""

from tfless.kernels.random import stateful, stateless

__all__ = ["stateful", "stateless"]

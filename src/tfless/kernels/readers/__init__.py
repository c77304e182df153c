"""Kernels: TensorFlow 1's readers, which take the names of files from a queue."""

from tfless.kernels.registry import family

with family("readers"):
    from tfless.kernels.readers import opening, reading  # noqa: F401

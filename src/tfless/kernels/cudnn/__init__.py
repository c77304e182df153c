"""Kernels of the recurrent networks that TensorFlow can run only on a GPU."""

from tfless.kernels.registry import family

with family("cudnn"):
    from tfless.kernels.cudnn import networks, parameters  # noqa: F401

"""Kernels that make the summaries which TensorBoard shows."""

from tfless.kernels.registry import family

with family("summaries"):
    from tfless.kernels.summaries import histograms, images, values  # noqa: F401

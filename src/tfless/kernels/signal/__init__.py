"""Kernels for Fourier transforms and audio."""

from tfless.kernels.registry import family

with family("signal"):
    from tfless.kernels.signal import audio, fourier, wav  # noqa: F401

"""Kernels for Fourier transforms and audio."""

from tfless.kernels.signal import audio, fourier, wav

__all__ = ["audio", "fourier", "wav"]

"""Kernels for images."""

from tfless.kernels.image import resizing, scaling

__all__ = ["resizing", "scaling"]

"""Kernels for images."""

from tfless.kernels.image import coding, colours, resizing, scaling, suppression, warping

__all__ = ["coding", "colours", "resizing", "scaling", "suppression", "warping"]

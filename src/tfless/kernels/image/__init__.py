"""Kernels for images."""

from tfless.kernels.image import coding, colours, fused, resizing, scaling, suppression, warping

__all__ = ["coding", "colours", "fused", "resizing", "scaling", "suppression", "warping"]

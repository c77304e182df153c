"""Kernels for images."""

from tfless.kernels.registry import family

with family("image"):
    from tfless.kernels.image import (  # noqa: F401
        coding,
        colours,
        fused,
        regions,
        resizing,
        scaling,
        suppression,
        warping,
    )

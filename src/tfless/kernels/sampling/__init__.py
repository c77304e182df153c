"""Kernels that sample: by rejection, or among classes, boxes, pools and the greatest values."""

from tfless.kernels.registry import family

with family("sampling"):
    from tfless.kernels.sampling import approximate, boxes, candidates, distributions, pools  # noqa: F401

"""Kernels: constants, identities and checks. The back ends run control flow and calls themselves."""

from tfless.kernels.registry import family

with family("core"):
    from tfless.kernels.core import basics, control  # noqa: F401

"""Kernels of strings: text, hashing, feature crosses and parsing."""

from tfless.kernels.registry import family

with family("strings"):
    from tfless.kernels.strings import (  # noqa: F401
        crosses,
        elementwise,
        examples,
        formatting,
        hashing,
        json_examples,
        records,
        regex,
        tokens,
        unicode,
    )

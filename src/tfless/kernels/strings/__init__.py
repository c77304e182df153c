"""Kernels of strings: text, hashing, feature crosses and parsing."""

from tfless.kernels.strings import (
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

__all__ = [
    "crosses",
    "elementwise",
    "examples",
    "formatting",
    "hashing",
    "json_examples",
    "records",
    "regex",
    "tokens",
    "unicode",
]

"""The facts of Unicode 16, which TF Text follows, from the files that `tools/derive_unicode.py` writes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tfless.ir.dtypes import Array
from tfless.native.text.normalization import Normalizer

_DECOMPOSITIONS = {
    "NFD": ["canonical"],
    "NFC": ["canonical"],
    "NFKD": ["canonical", "compatible"],
    "NFKC": ["canonical", "compatible"],
    "NFKC_CF": ["canonical", "compatible", "folded"],
}


def _read(name: str) -> dict[str, Any]:
    return json.loads(Path(__file__).with_name(name).read_bytes())


def _points_in(ranges: list[list[int]]) -> Iterator[int]:
    for first, last in ranges:
        yield from range(first, last + 1)


@cache
def normalizer(form: str) -> Normalizer:
    facts = _read("normalization.json")
    decompositions: dict[str, str] = {}
    for kind in _DECOMPOSITIONS[form]:
        decompositions.update(facts[kind])
    return Normalizer(
        dict(facts["combining_classes"]),
        decompositions,
        {} if form.endswith("D") else facts["compositions"],
        _points_in(facts["joins_previous"][form]),
        _points_in(facts["joins_next"][form]),
    )


@cache
def characters(property_name: str) -> str:
    """Those that have a property: space, punctuation, dash, terminal, opening, closing or quotation."""
    return _read("properties.json")[property_name]


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), "<i4")


@cache
def _spaces() -> Array:
    """A flag for each code point up to the last space, and one more that stands for all the others."""
    points = code_points(characters("space"))
    table = np.zeros(points.max() + 2, bool)
    table[points] = True
    return table


def is_space(points: Array) -> Array:
    return _spaces().take(points.astype(np.uint32), mode="clip")

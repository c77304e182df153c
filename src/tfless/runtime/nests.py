"""Nests of lists, tuples and dicts, taken apart and put together again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


def leaves(nest: Any) -> Iterator[Any]:
    """A dict's items come in the order of their keys' text, so that two equal dicts agree."""
    if isinstance(nest, list | tuple | dict):
        for item in [nest[key] for key in sorted(nest, key=str)] if isinstance(nest, dict) else nest:
            yield from leaves(item)
    else:
        yield nest


def mirror(nest: Any, items: Iterator[Any]) -> Any:
    """A nest of the same form, with `items` for its leaves."""
    if isinstance(nest, dict):
        filled = {key: mirror(nest[key], items) for key in sorted(nest, key=str)}
        return {key: filled[key] for key in nest}
    if isinstance(nest, list | tuple):
        return getattr(nest, "_make", type(nest))([mirror(item, items) for item in nest])
    return next(items)

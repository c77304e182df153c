"""What the builder knows of a dataset's elements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tfless.errors import InvalidArgumentError
from tfless.ir.facts import Fact


@dataclass(frozen=True, eq=False)
class Elements:
    form: Any
    """An element's tuples and dicts, with None for each tensor, and `Elements` for each dataset."""
    facts: Sequence[Fact]

    @property
    def attrs(self) -> dict[str, Any]:
        """The attributes by which dataset ops declare these elements."""
        return {"output_types": [x.dtype for x in self.facts], "output_shapes": [x.shape for x in self.facts]}


def components_of(element: Any) -> list[Any]:
    """The leaves of tuples and dicts. A list is one tensor."""
    if isinstance(element, dict):
        return [tensor for key in sorted(element, key=str) for tensor in components_of(element[key])]
    if isinstance(element, tuple):
        return [tensor for item in element for tensor in components_of(item)]
    return [element]


def spread(form: Any, given: Any) -> list[Any]:
    """One of `given` for each component. Where it is not nested as `form` is, it serves all below."""
    if isinstance(form, dict) and isinstance(given, dict):
        if form.keys() != given.keys():
            raise InvalidArgumentError(f"the keys {list(given)} are not the element's: {list(form)}")
        return [item for key in sorted(form, key=str) for item in spread(form[key], given[key])]
    if isinstance(form, tuple) and isinstance(given, tuple):
        if len(form) != len(given):
            raise InvalidArgumentError(f"there are {len(given)} values for {len(form)} parts of an element")
        return [item for pair in zip(form, given) for item in spread(*pair)]
    return [given] * len(components_of(form))

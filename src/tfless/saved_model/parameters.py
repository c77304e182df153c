"""A saved function's Python parameters, and the binding of a call's arguments to them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from tfless.errors import DataLossError
from tfless.formats.protos import Message
from tfless.saved_model.composites import read_types

Key: TypeAlias = str | int
"""A parameter's name, or the position of an argument that `*args` takes."""


class Parameters(NamedTuple):
    positional: Sequence[str] = ()
    defaults: Mapping[Any, Any] = {}

    def key_at(self, position: int) -> Key:
        return self.positional[position] if position < len(self.positional) else position


def read_parameters(function_spec: Message) -> Parameters:
    """TensorFlow saves what `inspect.getfullargspec` gives."""
    if not function_spec.HasField("fullargspec"):
        return Parameters()
    spec = read_types(function_spec.fullargspec)
    names: Any = getattr(spec, "args", None)
    defaults = _or_else(getattr(spec, "defaults", None), ())
    keyword_defaults = _or_else(getattr(spec, "kwonlydefaults", None), {})
    if not (_are_names(names) and isinstance(defaults, list | tuple) and isinstance(keyword_defaults, dict)):
        raise DataLossError("a function's description has malformed parameters")
    if function_spec.is_method or list(names[:1]) == ["self"]:
        names = names[1:]
    return Parameters(names, dict(zip(reversed(names), reversed(defaults))) | keyword_defaults)


def _or_else(value: Any, empty: Any) -> Any:
    return empty if value is None else value


def _are_names(names: Any) -> bool:
    return isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)

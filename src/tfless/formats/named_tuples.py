"""Named tuples whose names come from a file. `collections.namedtuple` would paste them into source code."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any, ClassVar, Self

from tfless.errors import DataLossError


class _NamedTuple(tuple[Any, ...]):
    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]

    def __new__(cls, *items: Any, **named: Any) -> Self:
        rest = cls._fields[len(items) :]
        if len(items) > len(cls._fields) or named.keys() != set(rest):
            raise TypeError(f"{cls.__name__} takes the fields {list(cls._fields)}")
        return cls._make([*items, *(named[field] for field in rest)])

    @classmethod
    def _make(cls, items: Iterable[Any]) -> Self:
        return tuple.__new__(cls, items)

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self))

    def _replace(self, /, **changes: Any) -> Self:
        return type(self)(**(self._asdict() | changes))

    def __reduce__(self) -> tuple[Any, ...]:
        return named_tuple, (type(self).__name__, self._fields, tuple(self))

    def __repr__(self) -> str:
        fields = ", ".join(f"{field}={item!r}" for field, item in zip(self._fields, self))
        return f"{type(self).__name__}({fields})"


def named_tuple(name: str, fields: tuple[str, ...], items: Iterable[Any]) -> tuple[Any, ...]:
    return _named_tuple_class(name, fields)._make(items)


@lru_cache(1024)
def _named_tuple_class(name: str, fields: tuple[str, ...]) -> type[_NamedTuple]:
    are_public = all(field.isidentifier() and not field.startswith("_") for field in fields)
    if not name.isidentifier() or not are_public or len(set(fields)) < len(fields):
        raise DataLossError(f"no named tuple can be called {name!r:.80} and have the fields {fields!r:.200}")
    members = {field: property(itemgetter(position)) for position, field in enumerate(fields)}
    return type(name, (_NamedTuple,), {**members, "__slots__": (), "_fields": fields})

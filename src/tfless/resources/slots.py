"""An immutable sparse array whose updates cost little, however long it is.

It is a tree of short lists, in which None stands for an empty slot or subtree. An update copies one
path and shares the rest, so every older version stays valid, without locks.
"""

from __future__ import annotations

from typing import Any

_BITS = 5
_WIDTH = 1 << _BITS
_MASK = _WIDTH - 1
_BLANK: list[Any] = [None] * _WIDTH


class Slots:
    __slots__ = ("_root", "_shift")

    def __init__(self, root: list[Any] = _BLANK, shift: int = 0) -> None:
        self._root, self._shift = root, shift

    @classmethod
    def of(cls, items: list[Any]) -> Slots:
        level, shift = items, 0
        while len(level) > _WIDTH:
            level = [_padded(level[start : start + _WIDTH]) for start in range(0, len(level), _WIDTH)]
            shift += _BITS
        return cls(_padded(level), shift)

    def get(self, index: int) -> Any:
        shift = self._shift
        if index >> shift > _MASK:
            return None
        node = self._root[index >> shift]
        while shift and node is not None:
            shift -= _BITS
            node = node[index >> shift & _MASK]
        return node

    def set(self, index: int, item: Any) -> Slots:
        root, top = self._root.copy(), self._shift
        while index >> top > _MASK:
            root, top = _padded([root]), top + _BITS
        node, shift = root, top
        while shift:
            place = index >> shift & _MASK
            child = node[place] = (node[place] or _BLANK).copy()
            node, shift = child, shift - _BITS
        node[index & _MASK] = item
        return Slots(root, top)

    def first(self, count: int) -> list[Any]:
        """The first `count` slots, in a new list."""
        level = self._root
        for shift in range(self._shift, 0, -_BITS):
            level = [item for node in level[: (count >> shift) + 1] for item in node or _BLANK]
        return level[:count] + [None] * (count - len(level))


def _padded(items: list[Any]) -> list[Any]:
    return items + _BLANK[len(items) :]


NO_SLOTS = Slots()

"""The members of JSON objects and Arrow structs, as columns with dotted names such as "user.age"."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from tfless.batch.columns import Column, without_arrow
from tfless.batch.rows import Keys, Rows, folded


class Nesting:
    """Opens only the objects that lead to a `wanted` name, since others may have any number of keys."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._prefixes = {name[:end] for name in wanted for end, letter in enumerate(name) if letter == "."}
        self._keys: defaultdict[str, Keys] = defaultdict(Keys)

    def opened(self, rows: Rows) -> Rows:
        """The rows with their members as further columns."""
        if not self._prefixes:
            return rows
        columns, roots = dict(rows.columns), {}
        for root, column in rows.columns.items():
            for name, cells in self._members(root, column):
                if name not in columns:
                    columns[name], roots[name] = cells, root
                elif isinstance(own := columns[name], list):  # some records spell the dots out
                    columns[name] = [member if cell is None else cell for cell, member in zip(own, cells)]
        return replace(rows, columns=columns, member_roots=roots)

    def _members(self, name: str, column: Column) -> Iterator[tuple[str, Column]]:
        if folded(name) not in self._prefixes:
            return
        if isinstance(column, list | tuple | np.ndarray):
            members = self._keys[name].columns([cell if is_object(cell) else {} for cell in column])
        else:
            members = _struct_fields(column)
        for key, cells in members.items():
            yield f"{name}.{key}", cells
            yield from self._members(f"{name}.{key}", cells)


def _struct_fields(array: Any) -> dict[str, Column]:
    import pyarrow as pa

    return dict(zip(array.type.names, array.flatten())) if pa.types.is_struct(array.type) else {}


def is_object(value: Any) -> bool:
    """{"b64": "..."} is no object, but JSON's way to write bytes."""
    return isinstance(value, dict) and list(value) != ["b64"]


def member_names(rows: Rows) -> list[str]:
    """The dotted names of the first row's members, for a message."""
    first = {name: without_arrow(column[:1]) for name, column in rows.columns.items()}
    pending = [(name, cells[0]) for name, cells in first.items() if len(cells)]
    names = []
    while pending:
        name, value = pending.pop()
        if is_object(value):
            members = [(f"{name}.{key}", member) for key, member in value.items()]
            names += [dotted for dotted, member in members if not is_object(member)]
            pending += members
    return names

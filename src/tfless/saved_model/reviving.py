"""Makes the Python objects of a TensorFlow 2 model, each when it is first asked for."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from tfless import limits
from tfless.formats.object_graph import FUNCTION_KINDS, ROOT
from tfless.formats.structures import TensorType
from tfless.formats.tensors import shape_from_proto
from tfless.ir import dtypes
from tfless.resources.forks import delays_fork
from tfless.resources.locking import Lockable
from tfless.runtime.bindings import Bindings
from tfless.runtime.model import Model
from tfless.saved_model.assets import Asset
from tfless.saved_model.functions import Function
from tfless.saved_model.objects import CallableObject, Origin, SavedObject, note_versions
from tfless.saved_model.tables import Table
from tfless.saved_model.tensors import as_result
from tfless.saved_model.traces import saved_traces
from tfless.saved_model.variables import Variable

_LISTS = ("trackable_list_wrapper", "trackable_tuple_wrapper")
_DICTS = ("trackable_dict_wrapper", "signature_map")
_LIST_ITEMS = "items in a model's lists"
_MOST_INDEX_DIGITS = 18


class SavedList(list[Any]):
    """A list that can be referred to weakly."""


class SavedDict(dict[str, Any]):
    """A dict that can be referred to weakly."""


class Reviver(Lockable):
    """It holds its objects weakly, since they hold it. A pickle of any of them carries the whole model."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        assert model.graph.stored is not None
        self._model, self._bindings = model, Bindings(model.graph.stored)
        self._objects = self._bindings.objects
        self._alive: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()

    @delays_fork
    def revive(self, number: int, name: str) -> Any:
        """The object with this number. `name` is the attribute or key by which it is reached."""
        with self.lock:
            if (revived := self._alive.get(number)) is not None:
                return revived
            # Lists and dicts are filled at once, and may hold one another.
            made = {number: self._make(number, name)}
            pending, length = [number], 0
            while pending:
                parent = pending.pop()
                if not isinstance(container := made[parent], list | dict):
                    continue
                for key, child in self._objects.children(parent).items():
                    if child not in made and (alive := self._alive.get(child)) is not None:
                        made[child] = alive
                    elif child not in made:
                        made[child] = self._make(child, key)
                        pending.append(child)
                    _put(container, key, made[child])
                length += len(container)
                limits.check(length, limits.MAX_NODES, _LIST_ITEMS)
            self._alive.update(made)
            return made[number]

    def _make(self, number: int, name: str) -> Any:
        bindings, node, kind = self._bindings, self._objects.nodes[number], self._objects.kinds[number]
        if kind == "user_object" and node.user_object.identifier in _LISTS:
            return SavedList()
        if kind == "user_object" and node.user_object.identifier in _DICTS:
            return SavedDict()
        session = self._model.session
        if kind == "constant":
            return as_result(session.run_once(bindings.tensor(number).name))
        children = _Children(self, self._objects.children(number))
        origin = Origin(session, children, (Reviver.revive, (self, number, name)))
        if kind in FUNCTION_KINDS:
            is_signature = self._objects.find(("signatures", name)) == number
            signature = self._model.signatures.get(name) if is_signature else None
            defaults = signature.definition.defaults if signature else {}
            return Function(origin, name, partial(saved_traces, bindings, number, defaults))
        if kind == "variable":
            saved = node.variable
            spec = TensorType(dtypes.from_number(saved.dtype), shape_from_proto(saved.shape), saved.name)
            return Variable(origin, spec, saved.trainable, lambda: bindings.tensor(number).name)
        if kind == "asset":
            return Asset(origin, lambda: bindings.stored.assets[bindings.tensor(number).node.name].path)
        if (table := bindings.table_node(number)) is not None:
            return Table(origin, bindings, number, table)
        revived = CallableObject(origin) if "__call__" in children else SavedObject(origin)
        if number == ROOT:
            note_versions(revived, bindings.stored.meta_graph)
        return revived

    def __reduce__(self) -> tuple[Any, ...]:
        return Reviver, (self._model,)


class _Children(Mapping[str, Any]):
    def __init__(self, reviver: Reviver, numbers: Mapping[str, int]) -> None:
        self._reviver, self._numbers = reviver, numbers

    def __getitem__(self, name: str) -> Any:
        return self._reviver.revive(self._numbers[name], name)

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


def _put(container: Any, key: str, child: Any) -> None:
    """A list has None where its author's held a Python value. A named tuple's fields repeat its items."""
    if isinstance(container, dict):
        container[key] = child
    elif key.isdecimal():
        index = int(key[:_MOST_INDEX_DIGITS])
        limits.check(index + 1, limits.MAX_NODES, _LIST_ITEMS)
        container.extend([None] * (index + 1 - len(container)))
        container[index] = child

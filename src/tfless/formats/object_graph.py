"""A TensorFlow 2 SavedModel's object graph: the Python objects that its author saved, by number."""

from __future__ import annotations

import re
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

from tfless import limits
from tfless.errors import DataLossError
from tfless.formats.object_resources import CREATOR
from tfless.formats.protos import Message

ROOT = 0
FUNCTION_KINDS = ("function", "bare_concrete_function")

OBJECT_GRAPH_KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
"""Where a checkpoint describes the objects whose state it holds."""

_ATTRIBUTES, _SLOT = "/.ATTRIBUTES/", "/.OPTIMIZER_SLOT/"
_ESCAPES = {"..": ".", ".S": "/"}


class ObjectGraph:
    """Making one checks every reference between objects. Children may form cycles, as attributes can."""

    def __init__(self, meta_graph: Message) -> None:
        proto = meta_graph.object_graph_def
        self.nodes: list[Message] = list(proto.nodes)
        self.concrete_functions = proto.concrete_functions
        self.kinds: list[str] = [node.WhichOneof("kind") for node in self.nodes]
        self._children: dict[int, dict[str, int]] = {}
        limits.check(len(self.nodes), limits.MAX_NODES, "objects in a model")
        self._check_children()
        self._check_functions()
        self._check_dependencies()

    def children(self, number: int) -> dict[str, int]:
        if number not in self._children:
            references = self.nodes[number].children
            self._children[number] = {child.local_name: child.node_id for child in references}
        return self._children[number]

    def trace_names(self, number: int) -> list[str]:
        """The names of an object's concrete functions. An object that is not a function has none."""
        node = self.nodes[number]
        if self.kinds[number] == "bare_concrete_function":
            return [node.bare_concrete_function.concrete_function_name]
        return list(node.function.concrete_functions)

    def captures(self, trace_name: str) -> list[int]:
        """The objects whose tensors a concrete function takes after its arguments."""
        return list(self.concrete_functions[trace_name].bound_inputs)

    def creator(self, resource: int) -> str | None:
        """The name of the concrete function that gives a resource's handle."""
        function = self.children(resource).get(CREATOR)
        return None if function is None else next(iter(self.trace_names(function)), None)

    def find(self, path: Iterable[str]) -> int | None:
        number: int | None = ROOT
        for name in path:
            number = None if number is None else self.children(number).get(name)
        return number

    def owner_of(self, checkpoint_key: str) -> int | None:
        """The object whose state a checkpoint holds under this key. The key spells out a path to it."""
        path, separator, _ = checkpoint_key.partition(_ATTRIBUTES)
        if not separator:
            return None
        path, is_slot, slot_path = path.partition(_SLOT)
        owner = self.find(_names_in(path))
        if not is_slot:
            return owner
        optimizer_path, _, slot_name = slot_path.rpartition("/")
        optimizer = self.find(_names_in(optimizer_path))
        for slot in () if optimizer is None else self.nodes[optimizer].slot_variables:
            if (slot.original_variable_node_id, slot.slot_name) == (owner, _unescaped(slot_name)):
                return self._checked(slot.slot_variable_node_id)
        return None

    def _checked(self, number: int) -> int:
        if not 0 <= number < len(self.nodes):
            raise damaged(f"it refers to object {number}, but has {len(self.nodes)} objects")
        return number

    def _check_children(self) -> None:
        reached, level, depth = {ROOT}, {ROOT}, 0
        while level:
            limits.check(depth, limits.MAX_OBJECT_DEPTH, "objects inside one another")
            self._checked(min(level))
            self._checked(max(level))
            level = {child.node_id for number in level for child in self.nodes[number].children} - reached
            reached |= level
            depth += 1

    def _check_functions(self) -> None:
        if None in self.kinds:
            raise damaged(f"object {self.kinds.index(None)} is of no known kind")  # type: ignore[arg-type]
        functions = [number for number, kind in enumerate(self.kinds) if kind in FUNCTION_KINDS]
        names = {name for number in functions for name in self.trace_names(number)}
        if unknown := names.difference(self.concrete_functions):
            raise damaged(f"it does not describe the function {min(unknown)!r}")
        for number in {x for function in self.concrete_functions.values() for x in function.bound_inputs[:]}:
            self._checked(number)

    def _check_dependencies(self) -> None:
        """An object cannot be made from itself."""
        needs = {
            number: [self._checked(reference.node_id) for reference in node.dependencies]
            for number, node in enumerate(self.nodes)
            if node.dependencies
        }
        for number, kind in enumerate(self.kinds):
            if kind == "resource":
                for child in self.children(number).values():
                    self._checked(child)
                if (creator := self.creator(number)) is not None:
                    needs.setdefault(number, []).extend(self.captures(creator))
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            raise damaged(
                f"object {error.args[1][0]} is in a cycle of objects that need one another"
            ) from None


def has_objects(meta_graph: Message) -> bool:
    return bool(meta_graph.object_graph_def.nodes)


def damaged(reason: str) -> DataLossError:
    return DataLossError(f"the model's object graph is damaged: {reason}")


def sanitized(name: str) -> str:
    """TensorFlow's spelling of a keyword. It takes two keywords that are spelt alike for the same."""
    plain = "".join(character if character.isalnum() else "_" for character in name)
    return plain if plain[:1].isalpha() else f"arg_{plain}"


def _names_in(path: str) -> list[str]:
    return [_unescaped(name) for name in path.split("/")] if path else []


def _unescaped(name: str) -> str:
    return re.sub(r"\.[.S]", lambda escape: _ESCAPES[escape[0]], name)

"""Runs a block that has no loops or branches as a list of kernel calls.

Making that list costs a small part of what generating and compiling Python does, so it suits a block that
will run only a few times, as a region does before the native engine takes it over.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from tfless.ir.graph import Block, Node, Value
from tfless.kernels.calling import failure, flatten
from tfless.kernels.context import Host
from tfless.kernels.registry import bind
from tfless.resources.runs import current_run

_Step = tuple[Node, Callable[..., Any], list[int], int | slice, list[int]]
"""A node, its kernel, the slots of its inputs and of its outputs, and the slots that die with it."""


class StraightLine:
    """The block as a function. None of its nodes may have blocks, or wait."""

    def __init__(self, block: Block, host: Host | None) -> None:
        self._first_slots = {param.node: slot for slot, param in enumerate(block.params)}
        self._first_contents: list[Any] = [None] * len(block.params)
        """Of each slot: a constant, or None."""
        self._steps = [self._step(node, host) for node in block.nodes]
        self._results = list(map(self._slot, block.results))
        self._note_last_uses()

    def __call__(self, *arguments: Any) -> Sequence[Any]:
        slots = [*arguments, *self._first_contents[len(arguments) :]]
        read, check = slots.__getitem__, current_run().check
        for node, kernel, inputs, outputs, dying in self._steps:
            check()
            try:
                slots[outputs] = kernel(*map(read, inputs))
            except Exception as error:
                raise failure(error, node, list(map(read, inputs)))  # noqa: B904 (it sets the cause)
            for slot in dying:
                slots[slot] = None
        return list(map(read, self._results))

    def _step(self, node: Node, host: Host | None) -> _Step:
        definition, dtypes = node.definition, node.output_dtypes
        assert definition is not None
        inputs = list(map(self._slot, node.inputs))
        first = self._add_slots(node, [None] * len(dtypes))
        has_lists = definition.has_list_input or definition.has_list_output
        if len(dtypes) == 1 and not has_lists and not dtypes[0].hasobject:
            return node, bind(node, host), inputs, first, []
        return node, _on_flat_lists(node, host), inputs, slice(first, first + len(dtypes)), []

    def _slot(self, value: Value) -> int:
        node, port = value
        if node not in self._first_slots:
            self._add_slots(node, [fact.value for fact in node.facts])
        return self._first_slots[node] + port

    def _add_slots(self, node: Node, contents: list[Any]) -> int:
        first = self._first_slots[node] = len(self._first_contents)
        self._first_contents += contents
        return first

    def _note_last_uses(self) -> None:
        used_later = set(self._results)
        for _, _, inputs, _, dying in reversed(self._steps):
            for slot in inputs:
                if slot not in used_later:
                    used_later.add(slot)
                    dying.append(slot)


def _on_flat_lists(node: Node, host: Host | None) -> Callable[..., Sequence[Any]]:
    assert node.definition is not None
    kernel, group_inputs, flatten_outputs = bind(node, host), node.definition.group_inputs, flatten(node)
    return lambda *inputs: flatten_outputs(kernel(*group_inputs(inputs, node.attrs)))

"""What each step of a program is and how much it does, for a profile."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tfless.backends.dense.cpu.schedule import Step
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.promotion import StepCost
from tfless.ir.sizes import hint_of

_MOST_NAMED_MAPS = 6


class Summary(NamedTuple):
    """Its sizes may be symbols. It holds no tensor, so it keeps no constant alive."""

    node_name: str
    kind: str
    shapes: list[tuple[int, ...]]
    maps: list[str]
    multiplications: int
    memory_bytes: int

    def cost(self, value_of: Callable[[int], int]) -> StepCost:
        shapes = " by ".join(str(list(map(value_of, shape))) for shape in self.shapes)
        maps = self.maps[:_MOST_NAMED_MAPS]
        if len(self.maps) > len(maps):
            maps.append(f"{len(self.maps) - len(maps)} more")
        title = f"{self.kind} of {shapes}" + (f": {', '.join(maps)}" if maps else "")
        return StepCost(self.node_name, title, value_of(self.multiplications), value_of(self.memory_bytes))


def summarize(step: Step, kind: str, stored: set[Tensor]) -> Summary:
    if step.stages:
        return summarize(step.stages[-1], "the upkeep of a chain, up to a step", stored)._replace(
            maps=[], multiplications=0, memory_bytes=0
        )
    if kind == "pack" and step.head is not None:
        weights = step.head.inputs[1]
        return Summary(step.head.origin or "", "packing", [weights.shape], [], 0, 2 * _bytes_of([weights]))
    made = [step.head, *step.members] if step.head else step.members
    targets = [store.target for store in step.stores]
    operands = step.head.inputs[:2] if step.head else []
    first = next(iter(made or targets))
    shapes = [x.shape for x in operands or [max(made or targets, key=lambda x: hint_of(x.count))]]
    maps = [x.attrs.get("function") or x.attrs["combiner"] for x in step.members]
    if step.stores:
        maps.append("copy")

    read = {x.base: x for tensor in made for x in tensor.inputs if not step.makes(x.base)}
    copied = [store.value for store in step.stores]
    if step.head is not None and step.head.op == "gather":
        read[step.head.inputs[0].base] = step.head  # only the rows that it picks
    if step.head is not None and step.head.op == "contraction":
        read[step.head.inputs[0].base] = step.head.inputs[0].base  # Its patches overlap.
    touched = [*read.values(), *(x for x in made if x in stored), *copied]
    touched += [x for x in copied if not step.makes(x.base)]
    return Summary(first.origin or "", kind, shapes, maps, _multiplications(step.head), _bytes_of(touched))


def _multiplications(head: Tensor | None) -> int:
    """As the op is defined, though Winograd's method needs fewer."""
    if head is None:
        return 0
    if head.op == "product":
        return head.count * head.inputs[0].shape[-1]
    if head.op == "contraction":
        return head.count * head.inputs[1].shape[0]
    if head.op in ("convolution", "depthwise"):
        return head.count * math.prod(head.inputs[1].shape[:-1])
    if head.op == "recurrent":
        cell = head.attrs["cell"]
        return math.prod(head.shape[:2]) * sum(
            matrix.size for matrix in (*cell.kernels, *cell.recurrent_kernels)
        )
    return 0


def _bytes_of(tensors: Iterable[Tensor]) -> int:
    return sum(math.prod(size for size, _ in x.layout.distinct_axes()) * x.dtype.itemsize for x in tensors)

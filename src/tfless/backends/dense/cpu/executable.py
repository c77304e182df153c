"""A region compiled for the native engine, with its sizes still open."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tfless.backends.dense.cpu.chains import form_chains
from tfless.backends.dense.cpu.costs import summarize
from tfless.backends.dense.cpu.schedule import schedule
from tfless.backends.dense.cpu.steps import write_steps
from tfless.backends.dense.cpu.weights import Weights
from tfless.backends.dense.cpu.writer import Buffer, Writer
from tfless.backends.dense.ir.layouts import Layout
from tfless.backends.dense.ir.moves import copy
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.driver import Boundary, Lowered
from tfless.backends.promotion import StepCost
from tfless.ir.dtypes import Array, DType
from tfless.ir.sizes import Size, hint_of
from tfless.native.dense.engine import WIDEST_LANES, Arenas, Program
from tfless.resources.runs import current_run

LANES = WIDEST_LANES
"""The width of the vectors that programs are made for. Tests narrow it."""


class Executable:
    """The words of a program and its constants. New sizes need only the symbols worked out."""

    def __init__(self, lowered: Lowered, threads: int) -> None:
        self.lanes = LANES
        self.threads = threads
        self._inputs = [(x.shape, x.dtype) for x in lowered.inputs]
        self._results = [(x.shape, x.dtype) for x in lowered.results]
        results = _own_tensors(lowered.results)
        roots = [x for x in results if x is not None] + lowered.kept
        plan = schedule(roots)

        writer = Writer(Weights(self.lanes, threads), plan.stored, plan.homes, self.lanes, threads)
        boundaries = [x.tensor for x in lowered.inputs] + results
        for number, tensor in enumerate(boundaries):
            if tensor is not None:
                writer.buffers[plan.homes.get(tensor, tensor)] = Buffer(number=number)
        write_steps(writer, form_chains(plan.steps, plan.stored, set(roots), threads))
        writer.weights.finish()

        self.step_count = writer.step_count
        self._summaries = [summarize(step, kind, plan.stored) for step, kind in writer.steps]
        self._constants = list(writer.constants)
        for number, buffer in enumerate(writer.constants.values(), len(boundaries)):
            buffer.number = number
        self._slots = _share_memory(writer.temporaries, len(boundaries) + len(self._constants))
        self._keep_words([writer.step_count, *writer.words])

    def _keep_words(self, words: Sequence[Any]) -> None:
        self._symbols: list[Any] = []
        numbers: dict[Any, int] = {}
        uses, fixed = [], []
        for position, word in enumerate(words):
            if isinstance(word, Size):
                if word.polynomial not in numbers:
                    numbers[word.polynomial] = len(numbers)
                    self._symbols.append(word)
                uses.append((position, numbers[word.polynomial]))
                word = 0
            fixed.append(word.number if isinstance(word, Buffer) else word)
        self.words = np.array(fixed, np.int64)
        self._symbol_positions, self._symbol_numbers = np.array(uses, np.intp).reshape(-1, 2).T

    def arguments(
        self, value_of: Callable[[int], int]
    ) -> tuple[Array, list[Any], list[Any], list[Array], list[int]]:
        """The words, inputs, results, constants and temporaries of the `Program` for these sizes."""
        words = self.words.copy()
        words[self._symbol_positions] = np.array(list(map(value_of, self._symbols)), np.int64)[
            self._symbol_numbers
        ]

        def sized(tensors: Sequence[tuple[Sequence[int], DType]]) -> list[Any]:
            return [(list(map(value_of, shape)), dtype) for shape, dtype in tensors]

        temporaries = [max(map(value_of, sizes)) for sizes in self._slots]
        return (
            words,
            sized(self._inputs),
            sized(self._results),
            [x.array for x in self._constants],
            temporaries,
        )

    def program(self, value_of: Callable[[int], int], arenas: Arenas) -> Program:
        return Program(*self.arguments(value_of), arenas, _check_run, self.threads, self.lanes)

    def timed_program(
        self, value_of: Callable[[int], int], arenas: Arenas, costs: list[StepCost]
    ) -> Callable[..., list[Any] | None]:
        """A program that adds its steps to `costs`, and keeps their times up to date."""
        program = self.program(value_of, arenas)
        own_costs = [summary.cost(value_of) for summary in self._summaries]
        costs += own_costs

        def run(*inputs: Any) -> list[Any] | None:
            results, seconds = program.time(*inputs)
            for cost, spent in zip(own_costs, seconds):
                cost.laps.append(spent)
            return results

        return run


def _check_run() -> None:
    current_run().check()


def _own_tensors(results: Sequence[Boundary]) -> list[Tensor | None]:
    """For each result, a computed tensor that can be written straight into it. An empty one needs none."""
    owners: list[Tensor | None] = []
    for result in results:
        x = result.tensor
        if x.count == 0:
            owners.append(None)
        elif x.base.op in ("input", "constant", "sizes"):
            owners.append(Tensor("assemble", [x], x.dtype, x.shape, regions=[Layout.contiguous(x.shape)]))
        elif x.base in owners or not x.layout.is_all_of(x.base.count):
            owners.append(copy(x))
        else:
            owners.append(x.base)
    return owners


def _share_memory(temporaries: Sequence[Buffer], first_number: int) -> list[list[int]]:
    """Numbers the temporaries so that those with one number are never alive together.

    Gives, for each number, the sizes that it must hold. The sharing is right for any sizes, and good for
    those like the hints.
    """
    slots: list[dict[Any, int]] = []
    capacities: list[int] = []
    busy_until: list[int] = []
    for buffer in sorted(temporaries, key=lambda buffer: buffer.first_step):
        needed = hint_of(buffer.size)
        free = [slot for slot, last_step in enumerate(busy_until) if last_step < buffer.first_step]
        if fitting := [slot for slot in free if capacities[slot] >= needed]:
            slot = min(fitting, key=lambda slot: (capacities[slot], -busy_until[slot]))
        elif free:
            slot = max(free, key=capacities.__getitem__)
        else:
            slot = len(slots)
            slots.append({})
            capacities.append(0)
            busy_until.append(0)
        slots[slot][buffer.size.polynomial if isinstance(buffer.size, Size) else buffer.size] = buffer.size
        capacities[slot] = max(capacities[slot], needed)
        busy_until[slot] = buffer.last_step
        buffer.number = first_number + slot
    return [list(sizes.values()) for sizes in slots]

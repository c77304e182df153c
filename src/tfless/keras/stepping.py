"""Runs a cell over the steps of a sequence, in a loop of the form that TensorFlow's own exports have."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from tfless.builder.arguments import build
from tfless.builder.loops import while_loop
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.keras.tensors import rank_of, shape_of, size_of

Step: TypeAlias = Callable[[Operand, list[Operand]], tuple[Operand, list[Operand]]]
"""From a step's input and the states, to its output and the next states."""


class Masking(NamedTuple):
    """A step that is masked keeps the states, and gives the output before it or else `blank`."""

    mask: Operand
    """With time as its first axis."""
    blank: Operand
    repeats_output: bool
    has_blank_states: bool
    """Whether the states start as zeros, so that an output which is also a state needs no copy of its own."""


def run_steps(
    scope: Scope,
    step: Step,
    x: Operand,
    initial: Sequence[Operand],
    masking: Masking | None = None,
    *,
    keeps_all: bool = True,
) -> tuple[Operand, list[Operand]]:
    """The outputs of all steps, or only of the last, and the last states. Time is the first axis."""
    length = size_of(scope, x, 0)
    read_input = _reader(scope, x)
    read_mask = _reader(scope, masking.mask) if masking else None
    written: list[Operand] = []

    def body(time: Operand, outputs: Operand, states: list[Operand], previous: list[Operand]) -> list[Any]:
        output, updated = step(read_input(time), states)
        if masking and read_mask:
            counts = read_mask(time)
            kept = [select_rows(scope, counts, new, old) for new, old in zip(updated, states)]
            if masking.repeats_output and masking.has_blank_states and output in updated:
                output = kept[updated.index(output)]
            else:
                output = select_rows(scope, counts, output, previous[0])
                previous = [output] if masking.repeats_output else previous
            updated = kept
        written.append(output)
        outputs = build(scope, "TensorListSetItem", outputs, time if keeps_all else 0, output)
        return [time + 1, outputs, updated, previous]

    dtype = initial[0].dtype if initial else x.dtype
    empty = build(scope, "TensorListReserve", -1, length if keeps_all else 1, element_dtype=dtype)
    variables = [0, empty, list(initial), [masking.blank] if masking else []]
    _, outputs, states, _ = while_loop(scope, lambda time, *_: time < length, body, variables)
    shape = shape_of(written[0])
    stacked = build(scope, "TensorListStack", outputs, _element_shape(shape), element_dtype=dtype)
    stacked = build(scope, "EnsureShape", stacked, shape=(shape_of(x)[0] if keeps_all else 1, *shape))
    return stacked if keeps_all else stacked[0], states


def select_rows(scope: Scope, mask: Operand, if_true: Operand, if_false: Any) -> Operand:
    """The mask's axes are the first ones."""
    spread = mask[(..., *[None] * (rank_of(if_true) - rank_of(mask)))]
    return build(scope, "SelectV2", spread, if_true, if_false)


def swap_batch_and_time(scope: Scope, x: Operand) -> Operand:
    return build(scope, "Transpose", x, [1, 0, *range(2, rank_of(x))])


def _reader(scope: Scope, x: Operand) -> Callable[[Operand], Operand]:
    shape = _element_shape(shape_of(x)[1:])
    items = build(scope, "TensorListFromTensor", x, shape)
    return lambda time: build(scope, "TensorListGetItem", items, time, shape, element_dtype=x.dtype)


def _element_shape(shape: Sequence[int | None]) -> list[int]:
    return [-1 if size is None else size for size in shape]

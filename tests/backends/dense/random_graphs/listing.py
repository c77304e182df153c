"""A program as text, for the report of a failure."""

import numpy as np
from backends.dense.random_graphs.program import Loop, flattened

_MOST_SHOWN = 12


def listing(program, outputs):
    """Only what the outputs need. A size in parentheses changes from call to call."""
    needed = set(outputs)
    steps = _needed_steps(program.steps, needed)
    names = _Names()
    lines = [
        f"{names.define([feed.tensor])} = feed, declared {feed.declared_shape}"
        for feed in program.feeds
        if feed.tensor in needed
    ]
    return "\n".join([*lines, *_lines(steps, names), f"fetch {names.show(list(outputs))}"])


def _needed_steps(steps, needed):
    kept = []
    for step in reversed(steps):
        if needed.isdisjoint(step.outputs):
            continue
        kept.append(step)
        if isinstance(step, Loop):
            needed.update([step.sequence, *step.initial, *step.next_states])
            _needed_steps(step.body, needed)
        else:
            needed.update(flattened(step.inputs))
    return kept[::-1]


def _lines(steps, names):
    for step in steps:
        if isinstance(step, Loop):
            yield f"for {names.define([step.row])} in {names.show(step.sequence)}, list={step.uses_list}:"
            yield f"    {names.define(step.states)}, at first {names.show(step.initial)}"
            yield from (f"    {line}" for line in _lines(step.body, names))
            yield f"    next {names.show(step.next_states)}"
            yield f"{names.define(step.outputs)} = the loop's results"
        else:
            arguments = [*map(names.show, step.inputs), *(f"{key}={x}" for key, x in step.attrs.items())]
            yield f"{names.define(step.outputs)} = {step.op}({', '.join(arguments)})"


class _Names:
    def __init__(self):
        self._numbers = {}

    def define(self, tensors):
        return ", ".join(f"{self.show(x)}: {x.dtype}{x.shape}" for x in tensors)

    def show(self, x):
        if isinstance(x, list):
            return f"[{', '.join(map(self.show, x))}]"
        if x.constant is None:
            return f"t{self._numbers.setdefault(x, len(self._numbers))}"
        if x.constant.size > _MOST_SHOWN:
            return f"constant{x.shape}"
        return " ".join(np.array2string(x.constant, precision=4).split())

"""Cutting terms into the ONNX models that run before, between and after the native calls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfless.backends.onnx.terms import Term, in_order


class Stage(NamedTuple):
    inputs: list[Term]
    outputs: list[Term]
    call: Term | None = None
    """The native call that makes the outputs, if no model does."""


def cut_into_stages(inputs: Sequence[Term], outputs: Sequence[Term]) -> Iterator[Stage]:
    """The last stage is a model, and gives `outputs`."""
    order = in_order(outputs)
    readers: dict[Term, list[Term]] = {term: [] for term in order}
    for term in order:
        for x in term.inputs:
            readers[x].append(term)
    ready, finals = set(inputs), set(outputs)

    def model(wanted: Sequence[Term], is_last: bool) -> Stage:
        made = in_order(wanted, lambda term: term not in ready)
        given = [
            x for x in dict.fromkeys([*wanted, *(x for term in made for x in term.inputs)]) if x in ready
        ]
        inside = set(made)
        tensors = (
            term for term in made if term.value is None and not term.varying and "outputs" not in term.attrs
        )
        shared = [term for term in tensors if term in finals or not inside.issuperset(readers[term])]
        return Stage(given, list(wanted if is_last else dict.fromkeys([*wanted, *shared])))

    for call in (term for term in order if term.op == "Call"):
        if missing := [x for x in dict.fromkeys(call.inputs) if x not in ready and x.value is None]:
            stage = model(missing, is_last=False)
            ready.update(stage.outputs)
            yield stage
        ready.update(readers[call])
        yield Stage(call.inputs, readers[call], call)
    yield model(outputs, is_last=True)

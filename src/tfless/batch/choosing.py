"""Which signature to run, and which of its outputs."""

from __future__ import annotations

import shlex
import warnings
from collections.abc import Mapping, Sequence
from typing import TypeVar

from tfless.batch.endpoints import likely_inputs, likely_outputs, named_tensors
from tfless.batch.rows import listed
from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.formats.object_graph import has_objects
from tfless.ir.signatures import DEFAULT_KEY
from tfless.runtime.model import Model
from tfless.runtime.signature import Signature

T = TypeVar("T")

_MOST_SUGGESTED = 8


def choose_signature(signatures: Mapping[str, T], key: str | None) -> T:
    """The signature that is named, or else the only one, or else the default."""
    if key is None:
        key = next(iter(signatures)) if len(signatures) == 1 else DEFAULT_KEY
    if key not in signatures:
        choices = f"choose one of {list(signatures)} with --signature" if signatures else "it has none"
        raise NotFoundError(f"the model has no signature {key!r}; {choices}")
    return signatures[key]


def with_outputs(signature: Signature, keys: Sequence[str]) -> Signature:
    """The signature with only these outputs, or with all if none are named."""
    if unknown := [key for key in keys if key not in signature.outputs]:
        raise NotFoundError(f"there is no output {unknown[0]!r}; the outputs are {listed(signature.outputs)}")
    outputs = {key: signature.outputs[key] for key in keys or signature.outputs}
    return Signature.from_definition(signature.session, signature.definition._replace(outputs=outputs))


def with_callable(model: Model, choice: str | None) -> Model:
    """The model with the chosen function for its default signature, or the obvious one if it has none."""
    stored = model.graph.stored
    if choice is None and (model.signatures or stored is None or not has_objects(stored.meta_graph)):
        return model
    from tfless.saved_model.callables import Callables

    assert stored is not None
    signature = Signature.from_definition(model.session, Callables(stored).signature(choice))
    return Model(model.session, model.signatures | {DEFAULT_KEY: signature})


def with_choice(
    model: Model, choice: str | None, key: str | None, inputs: Sequence[str], outputs: Sequence[str]
) -> Model:
    """`with_callable`, unless the other options name a signature or tensors."""
    if choice is not None and (key is not None or inputs):
        raise InvalidArgumentError("--callable cannot go with --signature or --input")
    names_tensors = inputs or any(":" in output for output in outputs)
    return model if choice is None and names_tensors else with_callable(model, choice)


def signature_to_run(
    model: Model,
    key: str | None = None,
    inputs: Sequence[str] = (),
    outputs: Sequence[str] = (),
    callable: str | None = None,
) -> Signature:
    """A signature or function of the model. If it has none, or `inputs` are given, one made of tensors."""
    model = with_choice(model, callable, key, inputs, outputs)
    if key is not None or (model.signatures and not inputs):
        if inputs:
            raise InvalidArgumentError("--input names tensors of the graph, so it cannot go with --signature")
        return with_outputs(choose_signature(model.signatures, key), outputs)
    graph = model.graph.ir
    fetched, fed = named_tensors(outputs or likely_outputs(graph)), named_tensors(inputs)
    fed |= named_tensors(likely_inputs(graph, fetched.values(), fed.values()))
    if not outputs:
        if len(fetched) != 1:
            choices = " ".join(f"--output {shlex.quote(name)}" for name in list(fetched)[:_MOST_SUGGESTED])
            raise InvalidArgumentError(
                f"the graph has no signature, so name its outputs, likely: {choices or '--output TENSOR'}"
                + (f"; its likely inputs are {listed(fed)}" if fed else "")
            )
        warnings.warn(
            f"the graph has no signature, so it is run from {listed(fed)} to {listed(fetched)};"
            " choose others with --input and --output",
            stacklevel=2,
        )
    return model.signature(fed, fetched)

"""A loaded Keras model."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Self

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.finding import Form, ModelFile, using_model_file
from tfless.ir.signatures import DEFAULT_KEY
from tfless.keras.building import build_model
from tfless.keras.description import LayerDescription
from tfless.keras.feeding import as_feeds, count_rows, join_batches, take_rows
from tfless.keras.progress import with_progress
from tfless.keras.tensors import flatten, map_nest
from tfless.keras.views import Layer, variable_of
from tfless.resources.forks import delays_fork
from tfless.runtime.loading import session_options, start_new
from tfless.runtime.session import CompileMode
from tfless.runtime.signature import Signature

DEFAULT_BATCH_SIZE = 32
"""Keras's. The answers of a model that mixes the rows of a batch depend on it."""


@delays_fork
def load_model(
    path: str | os.PathLike[str],
    custom_objects: Mapping[str, Any] | None = None,
    weights: str | os.PathLike[str] | None = None,
    *,
    compile: CompileMode | bool | None = None,
    threads: int | None = None,
) -> Model:
    """Load a `.keras` or HDF5 file of any version of Keras, or a JSON config with its weights.

    `custom_objects` maps a custom layer's class, or a Lambda layer's name, to a function that builds its ops.
    `weights` names a file of weights. `compile` and `threads` are those of `Session`; Keras's `compile=False`
    changes nothing.
    """
    options = session_options(None if isinstance(compile, bool) else compile, threads)

    def start(file: ModelFile) -> Model:
        if file.form is not Form.KERAS:
            raise InvalidArgumentError(
                f"{os.fsdecode(path)!r} is not a Keras file; if it is a {file.form}, load it with tfless.load"
            )
        built = build_model(file.for_keras(custom_objects, weights))
        signature = start_new(built.stored, options).signatures[DEFAULT_KEY]
        return Model(signature, built.inputs, built.outputs, built.description, built.states)

    return using_model_file(path, start)


class Model(Layer):
    """What `load_model` gives. Its `signature` runs the same graph, with inputs and outputs by name."""

    def __init__(
        self,
        signature: Signature,
        inputs: Any,
        outputs: Any,
        description: LayerDescription,
        states: list[str],
    ) -> None:
        super().__init__(signature.session, description)
        self.signature = signature
        self._inputs, self._outputs, self._states = inputs, outputs, states

    def __call__(self, inputs: Any, training: bool | None = False) -> Any:
        """The outputs for all the rows at once."""
        if training:
            raise UnimplementedError("a Keras model runs only with training=False")
        return self._structured(self.signature.run(self._feeds(inputs)))

    def predict_on_batch(self, x: Any) -> Any:
        return self(x)

    def predict(
        self, x: Any, batch_size: int | None = None, verbose: int | str = "auto", steps: int | None = None
    ) -> Any:
        """The outputs, computed in batches. Unless `verbose` is 0, long work shows progress at a terminal.

        `x` is an array, a DataFrame, nested lists of numbers or strings, a list or dict of those for several
        inputs, or an iterator of batches. `steps` bounds the number of batches.
        """
        if isinstance(x, Iterator):
            # An iterator that was written for training gives (inputs, targets).
            batches: Iterable[Any] = (self._feeds(y[0] if isinstance(y, tuple) else y) for y in x)
            total = steps
        else:
            feeds, size = self._feeds(x), self._batch_size(batch_size)
            count = count_rows(feeds)
            if count <= size:
                return self._structured(self.signature.run(feeds))
            starts = range(0, count, size)[:steps]
            batches = ({key: take_rows(tensor, at, size) for key, tensor in feeds.items()} for at in starts)
            total = len(starts)
        batches = islice(batches, steps)
        results = [
            self.signature.run(batch) for batch in (with_progress(batches, total) if verbose else batches)
        ]
        if not results:
            raise InvalidArgumentError("there is no batch to predict")
        return self._structured({key: join_batches([part[key] for part in results]) for key in results[0]})

    def with_outputs(self, layers: str | Layer | Sequence[str | Layer]) -> Model:
        """A model with the same inputs and weights that gives a layer's output, or a list of several."""
        chosen = map_nest(lambda x: self.get_layer(x) if isinstance(x, str) else x, layers)
        for layer in flatten(chosen):
            if layer._session is not self._session or None in flatten(layer._description.outputs):
                raise InvalidArgumentError(f"the model does not compute the layer {layer.name!r}")
        specs = map_nest(lambda layer: layer._description.outputs, chosen)
        outputs = {f"output_{number}": spec for number, spec in enumerate(flatten(specs))}
        keys = iter(outputs)
        return Model(
            Signature(self._session, self.signature.inputs, outputs),
            self._inputs,
            map_nest(lambda _: next(keys), specs),
            self._description._replace(outputs=specs),
            self._states,
        )

    def reset_states(self) -> None:
        """Clear the states that stateful recurrent layers carry from call to call."""
        for name in self._states:
            variable = variable_of(self._session, name)
            variable.assign(np.zeros_like(variable.read()))

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.signature, self._inputs, self._outputs, self._description, self._states)

    def _feeds(self, x: Any) -> dict[str, Any]:
        return as_feeds(x, self._inputs, self.signature.inputs)

    def _structured(self, results: Mapping[str, Any]) -> Any:
        return map_nest(results.__getitem__, self._outputs)

    def _batch_size(self, given: int | None) -> int:
        if given is None:
            shape = next(iter(self.signature.inputs.values())).shape
            return (shape and shape[0]) or DEFAULT_BATCH_SIZE
        if given < 1:
            raise InvalidArgumentError(f"batch_size must be at least 1, not {given}")
        return given

"""`tfless run` without --data: one call with whole tensors, as in saved_model_cli."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from tfless.batch.features import find_features
from tfless.batch.literals import array_files, read_array, read_examples, read_expressions
from tfless.batch.rows import listed
from tfless.batch.texts import widened
from tfless.batch.writers.targets import open_target
from tfless.cli.common import harmless
from tfless.cli.process import unwinding_on_signals
from tfless.errors import AlreadyExistsError, InvalidArgumentError
from tfless.ir.dtypes import Array, string_array
from tfless.runtime.signature import Signature


def whole_inputs(signature: Signature, files: str, expressions: str, examples: str) -> dict[str, Any]:
    """The feeds given by the values of --inputs, --input_exprs and --input_examples."""
    features = find_features(signature.session.graph.ir, signature.definition) if examples else {}
    arrays = {key: read_array(*place) for key, place in array_files(files).items()}
    feeds: dict[str, Any] = {}
    literals, records = read_expressions(expressions), read_examples(examples, features)
    for key, value in (*arrays.items(), *literals.items(), *records.items()):
        if key in feeds:
            raise InvalidArgumentError(f"the input {key!r} is given twice")
        if key not in signature.inputs:
            raise InvalidArgumentError(
                f"there is no input {key!r}; the inputs are {listed(signature.inputs)}"
            )
        feeds[key] = value
    return feeds


def call_once(
    signature: Signature,
    feeds: Mapping[str, Any],
    folder: Path | None,
    overwrite: bool,
    protect_reads: Callable[[list[Path]], None],
) -> None:
    """Print the outputs, and save them in `folder`. `protect_reads` raises for paths that were read."""
    try:
        results = dict(_tensors(signature.run(feeds)))
    except InvalidArgumentError as error:
        if feeds or error.node or not signature.inputs:
            raise
        raise InvalidArgumentError(
            f"{error}; name a file of rows with --data, or pass --input_exprs"
        ) from None
    if folder is not None:
        _save(results, folder, overwrite, protect_reads)
    for key, value in results.items():
        print(f"Result for output key {harmless(key)}:", value, sep="\n")


def _tensors(results: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in results.items():
        if isinstance(value, tuple):
            parts = getattr(value, "_fields", range(len(value)))
            yield from _tensors({f"{key}_{part}": item for part, item in zip(parts, value)})
        else:
            yield key, value


def _save(
    results: Mapping[str, Any], folder: Path, overwrite: bool, protect_reads: Callable[[list[Path]], None]
) -> None:
    # The keys are the model's, so they must not lead out of the folder.
    arrays = {
        folder / (harmless(key).replace("/", "_") + ".npy"): _storable(key, value)
        for key, value in results.items()
    }
    if len(arrays) < len(results):
        raise InvalidArgumentError("two outputs would be saved under one name; choose with --output")
    protect_reads(list(arrays))
    for path in arrays:
        if path.exists() and not overwrite:
            raise AlreadyExistsError(f"{str(path)!r} exists; pass --overwrite to replace it")
    folder.mkdir(parents=True, exist_ok=True)
    with unwinding_on_signals(), ExitStack() as stack:
        for path, array in arrays.items():
            np.save(stack.enter_context(open_target(path)), array, allow_pickle=False)


def _storable(key: str, value: Any) -> Array:
    array = string_array(value) if isinstance(value, bytes) else np.asarray(value)
    if array.dtype.kind != "O":
        return widened(array) if array.dtype.kind == "V" else array
    if any(item.endswith(b"\0") for item in array.flat):
        raise InvalidArgumentError(
            f"a string in the output {key!r} ends in a NUL, which NumPy's files drop; pass the inputs with"
            " --data and write JSON Lines, or leave the output out with --output"
        )
    return array.astype(bytes)

"""`tfless run` without --data: one call with whole tensors, as in saved_model_cli."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from tfless.batch.features import find_features
from tfless.batch.literals import array_files, read_array, read_examples, read_expressions
from tfless.batch.rows import listed
from tfless.batch.texts import widened
from tfless.cli.common import harmless
from tfless.errors import AlreadyExistsError, InvalidArgumentError
from tfless.formats.disk import replacing
from tfless.ir.dtypes import Array
from tfless.runtime.signature import Signature


def whole_inputs(signature: Signature, files: str, expressions: str, examples: str) -> dict[str, Any]:
    """From the values of --inputs, --input_exprs and --input_examples."""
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
    signature: Signature, feeds: Mapping[str, Any], folder: Path | None, overwrite: bool, files: str
) -> None:
    """Print the outputs, and save them in `folder`. `files` is the value of --inputs."""
    try:
        results = dict(_tensors(signature.run(feeds)))
    except InvalidArgumentError as error:
        if feeds or error.node or not signature.inputs:
            raise
        raise InvalidArgumentError(
            f"{error}; name a file of rows with --data, or pass --input_exprs"
        ) from None
    if folder is not None:
        _save(results, folder, overwrite, [path for path, _ in array_files(files).values()])
    for key, value in results.items():
        print(f"Result for output key {harmless(key)}:", value, sep="\n")


def _tensors(results: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in results.items():
        if isinstance(value, tuple):
            parts = getattr(value, "_fields", range(len(value)))
            yield from _tensors({f"{key}_{part}": item for part, item in zip(parts, value)})
        else:
            yield key, value


def _save(results: Mapping[str, Any], folder: Path, overwrite: bool, read: list[Path]) -> None:
    # The keys are the model's, so they must not lead out of the folder.
    paths = {folder / (harmless(key).replace("/", "_") + ".npy"): value for key, value in results.items()}
    if len(paths) < len(results):
        raise InvalidArgumentError("two outputs would be saved under one name; choose with --output")
    for path in filter(Path.exists, paths):
        if any(map(path.samefile, read)):
            raise InvalidArgumentError(f"{str(path)!r} is among what is read, so it is not overwritten")
        if not overwrite:
            raise AlreadyExistsError(f"{str(path)!r} exists; pass --overwrite to replace it")
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for path, value in paths.items():
            np.save(stack.enter_context(replacing(path)), _storable(value), allow_pickle=False)


def _storable(value: Any) -> Array:
    array = np.asarray(value)
    if array.dtype.kind == "O":
        return array.astype(bytes)
    return widened(array) if array.dtype.kind == "V" else array

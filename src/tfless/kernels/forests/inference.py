"""The ops that load a decision forest and run it. One is found by its handle, or in TF1 by its identifier."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tfless.errors import DataLossError, FailedPreconditionError, InvalidArgumentError
from tfless.formats.disk import read_file
from tfless.formats.forests import read_forest
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels import checks
from tfless.kernels.context import Context
from tfless.kernels.forests.forest import Forest
from tfless.kernels.registry import Effect, kernel, kernel_factory
from tfless.kernels.state.names import check_names
from tfless.kernels.state.variables import scalar_handle
from tfless.resources.files import FileAccess
from tfless.resources.manager import Handle, Resource

_CONTAINER = "simple_ml_model_serving"


class ForestResource(Resource):
    """It is empty until a forest is loaded into it."""

    def __init__(self) -> None:
        super().__init__()
        self.forest: Forest | None = None
        self._contents: dict[Path, bytes] = {}

    def load(self, prefix: bytes, files: FileAccess) -> None:
        """The path of each file is `prefix` and then its name."""
        contents: dict[Path, bytes] = {}

        def read(name: str) -> bytes:
            path = files.readable(prefix + name.encode())
            contents[path] = read_file(path)
            return contents[path]

        try:
            forest = Forest(read_forest(read))
        except (ValueError, DataLossError) as error:
            raise DataLossError(f"the forest at {os.fsdecode(prefix) + '*'!r} is damaged: {error}") from None
        # An empty file, from whose path the graph finds the others.
        contents[files.readable(prefix + b"done")] = b""
        self.forest, self._contents = forest, contents

    def source_files(self) -> Mapping[Path, bytes]:
        return self._contents


def _forest(handle: Any) -> Forest:
    forest = scalar_handle(handle).get(ForestResource).forest
    if forest is None:
        raise FailedPreconditionError("the forest has not been loaded")
    return forest


def _named(identifier: str, context: Context) -> Handle:
    return context.host.resources.handle(_CONTAINER, identifier, ForestResource)


def _prefix(folder: Array, file_prefix: str) -> bytes:
    checks.require(folder.size == 1, "the path must be one string")
    return os.path.join(folder.item(), attr_bytes(file_prefix))


@kernel_factory("SimpleMLCreateModelResource")
def create_resource(*, container: str, shared_name: str, context: Context) -> Callable[[], Handle]:
    check_names(container, shared_name)
    handle = context.host.resources.handle(container, shared_name or f"_{context.node.name}", ForestResource)

    def open_resource() -> Handle:
        handle.get_or_create(ForestResource, ForestResource)
        return handle

    return open_resource


@kernel("SimpleMLLoadModelFromPathWithHandle")
def load(handle: Any, folder: Array, *, output_types: list[str], file_prefix: str, context: Context) -> None:
    if unknown := set(output_types) - {"LEAVES"}:
        raise InvalidArgumentError(f"unknown output types: {sorted(unknown)}")
    scalar_handle(handle).get(ForestResource).load(_prefix(folder, file_prefix), context.host.files)


@kernel("SimpleMLLoadModelFromPath")
def load_named(folder: Array, *, model_identifier: str, context: Context) -> None:
    """A forest that has the identifier already stays."""

    def make() -> ForestResource:
        resource = ForestResource()
        resource.load(_prefix(folder, ""), context.host.files)
        return resource

    _named(model_identifier, context).get_or_create(ForestResource, make)


@kernel("SimpleMLInferenceOpWithHandle", effect=Effect.READS)
def predict(*inputs: Any, dense_output_dim: int, context: Context) -> tuple[Array, Array]:
    forest = _forest(inputs[-1])
    if len(forest.output_names) != dense_output_dim:
        raise InvalidArgumentError(
            f"the forest has {len(forest.output_names)} outputs, not {dense_output_dim}"
        )
    return forest.predict(inputs[:-1], context.host.threads), forest.output_names


@kernel("SimpleMLInferenceOp", effect=Effect.READS)
def predict_named(
    *features: Array, model_identifier: str, dense_output_dim: int, context: Context
) -> tuple[Array, Array]:
    return predict(
        *features, _named(model_identifier, context), dense_output_dim=dense_output_dim, context=context
    )


@kernel("SimpleMLInferenceLeafIndexOpWithHandle", effect=Effect.READS)
def leaves(*inputs: Any, context: Context) -> Array:
    return _forest(inputs[-1]).leaves(inputs[:-1], context.host.threads)

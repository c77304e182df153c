"""Saving and restoring checkpoints."""

from __future__ import annotations

import os
from contextlib import suppress

from tfless.errors import InvalidArgumentError, PermissionDeniedError
from tfless.formats.checkpoints import open_checkpoint
from tfless.formats.checkpoints.base import Checkpoint
from tfless.formats.checkpoints.writing import Item, merge_bundles, write_bundle
from tfless.ir.dtypes import Array, DType
from tfless.ir.op_defs import attr_text
from tfless.kernels.context import Context
from tfless.kernels.io.files import scalar_path
from tfless.kernels.registry import Effect, kernel


def _only_path(tensor: Array) -> str:
    """These ops take a tensor of any shape that has one element."""
    return os.fsdecode(tensor.item())


def _open(prefix: Array, context: Context) -> Checkpoint:
    return open_checkpoint(_only_path(prefix), context.host.files.checkpoint_file, context.host.threads)


def _names_and_slices(names: Array, slices: Array, count: int) -> list[tuple[bytes, str]]:
    if names.shape != (count,) or slices.shape != (count,):
        raise InvalidArgumentError(f"the names and the slices must be vectors of length {count}")
    return list(zip(names.tolist(), map(attr_text, slices.tolist())))


@kernel("Restore", effect=Effect.READS)
def restore(file_pattern: Array, tensor_name: Array, *, dt: DType, context: Context) -> Array:
    return _open(file_pattern, context).read(tensor_name.item(), dt)


@kernel("RestoreSlice", effect=Effect.READS)
def restore_slice(
    file_pattern: Array, tensor_name: Array, spec: Array, *, dt: DType, context: Context
) -> Array:
    return _open(file_pattern, context).read(tensor_name.item(), dt, attr_text(spec.item()))


@kernel("RestoreV2", effect=Effect.READS)
def restore_v2(
    prefix: Array, names: Array, slices: Array, *, dtypes: list[DType], context: Context
) -> list[Array]:
    wanted = _names_and_slices(names, slices, len(dtypes))
    checkpoint = _open(prefix, context)
    return [checkpoint.read(name, dtype, spec) for (name, spec), dtype in zip(wanted, dtypes)]


@kernel("SaveV2")
def save_v2(
    prefix: Array, names: Array, slices: Array, tensors: list[Array], *, dtypes: list[DType], context: Context
) -> None:
    given = zip(_names_and_slices(names, slices, len(dtypes)), dtypes, tensors)
    items = [Item(name, dtype, tensor, spec) for (name, spec), dtype, tensor in given]
    write_bundle(_only_path(prefix), items, context.host.files.writable)


@kernel("MergeV2Checkpoints")
def merge_v2_checkpoints(
    sources: Array, destination: Array, *, delete_old_dirs: bool, allow_missing_files: bool, context: Context
) -> None:
    if sources.ndim != 1:
        raise InvalidArgumentError("the prefixes must be a vector")
    writable, target = context.host.files.writable, os.fsdecode(scalar_path(destination))
    prefixes = [os.fsdecode(prefix) for prefix in sources.tolist()]
    present = [prefix for prefix in prefixes if os.path.exists(writable(f"{prefix}.index"))]
    if not present or (present != prefixes and not allow_missing_files):
        raise InvalidArgumentError("a checkpoint to be merged is missing")
    merge_bundles(present, target, writable)
    for prefix in prefixes if delete_old_dirs else ():
        with suppress(OSError, PermissionDeniedError):  # only a folder left empty goes
            writable(os.path.dirname(prefix)).rmdir()

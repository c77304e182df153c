"""Whole files and their names. Every path passes through the session's `FileAccess`."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.formats import disk
from tfless.ir.dtypes import Array, string_array
from tfless.kernels.checks import scalar_or_vector
from tfless.kernels.context import Context
from tfless.kernels.io.globbing import matching_paths
from tfless.kernels.registry import Effect, kernel


def scalar_path(tensor: Array) -> bytes:
    if tensor.ndim:
        raise InvalidArgumentError(f"a path must be a scalar, but has the shape {list(tensor.shape)}")
    return tensor.item()


@kernel("ReadFile", effect=Effect.READS)
def read_file(filename: Array, *, context: Context) -> bytes:
    return disk.read_file(context.host.files.readable(scalar_path(filename)))


@kernel("MatchingFiles", effect=Effect.READS)
def matching_files(patterns: Array, *, context: Context) -> Array:
    files = context.host.files
    found = [matching_paths(pattern, files) for pattern in scalar_or_vector(patterns, "pattern")]
    return string_array(sorted(path for paths in found for path in paths))


@kernel("WriteFile")
def write_file(filename: Array, contents: Array, *, context: Context) -> None:
    path = context.host.files.writable(scalar_path(filename))
    if contents.ndim:
        raise InvalidArgumentError("the contents must be a scalar")
    with disk.file_errors():
        path.parent.mkdir(parents=True, exist_ok=True)
    with disk.replacing(path) as file:
        file.write(contents.item())


@kernel("ShardedFilename")
def sharded_filename(basename: Array, shard: Array, num_shards: Array) -> bytes:
    if basename.ndim or shard.ndim or num_shards.ndim:
        raise InvalidArgumentError("every input must be a scalar")
    return b"%s-%05d-of-%05d" % (basename.item(), shard.item(), num_shards.item())


@kernel("ShardedFilespec")
def sharded_filespec(basename: Array, num_shards: Array) -> bytes:
    if basename.ndim or num_shards.ndim:
        raise InvalidArgumentError("every input must be a scalar")
    return b"%s-?????-of-%05d" % (basename.item(), num_shards.item())

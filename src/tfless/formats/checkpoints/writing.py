"""Writing and merging V2 checkpoints."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np

from tfless.errors import DataLossError, InvalidArgumentError, OpError, UnimplementedError
from tfless.formats.checkpoints.base import Locator
from tfless.formats.checkpoints.bundle import HEADER_KEY, VERSION, Bundle, shard_name, string_checksums
from tfless.formats.checkpoints.slices import fill_slice_proto, parse_slice, slice_key
from tfless.formats.checkpoints.table import write_table
from tfless.formats.checkpoints.variants import StoredVariant, encode_variants
from tfless.formats.checksums import masked_crc32c
from tfless.formats.disk import file_errors, replacing, sync, writing_in
from tfless.formats.protos import Message, message_class, parse_message
from tfless.formats.tensors import fill_shape_proto
from tfless.formats.varints import write_varints
from tfless.ir import dtypes
from tfless.ir.dtypes import STRING, DType
from tfless.ir.op_defs import attr_text


class Item(NamedTuple):
    name: bytes
    dtype: DType
    tensor: Any
    slice_spec: str = ""


def write_bundle(prefix: str, items: Sequence[Item], locate: Locator) -> None:
    """Whenever this is killed, the prefix holds the old checkpoint or the new one, whole.

    Only the index can be replaced in one step, and a shard's name holds the number of shards. So if the
    old checkpoint uses the name that the new shard needs, a copy that claims two shards stands in meanwhile.
    """
    with _sole_writer(prefix, locate):
        for shards in (2, 1) if _shard_count(prefix, locate) == 1 else (1,):
            outdated = _shard_count(prefix, locate)
            with replacing(locate(shard_name(prefix, 0, shards))) as file:
                entries = _write_items(file, items)
            _write_index(prefix, entries, shards, locate)
            for shard in range(outdated):
                if not (path := locate(shard_name(prefix, shard, outdated))).exists():
                    break
                path.unlink()


@contextmanager
def _sole_writer(prefix: str, locate: Locator) -> Iterator[None]:
    folder = locate(f"{prefix}.index").parent
    with file_errors():
        folder.mkdir(parents=True, exist_ok=True)
        with writing_in(folder):
            yield


def _shard_count(prefix: str, locate: Locator) -> int:
    """Zero unless there is a checkpoint that can be read."""
    try:
        return Bundle(prefix, locate).shards
    except OpError:
        return 0


def _write_items(file: IO[bytes], items: Sequence[Item]) -> dict[bytes, Message]:
    entries: dict[bytes, Message] = {}
    for item in items:
        entry = _write_tensor(file, item)
        part = parse_slice(item.slice_spec) if item.slice_spec else None
        if part is not None and part.shape != np.shape(item.tensor):
            raise InvalidArgumentError(f"{attr_text(item.name)!r} does not fit the slice {item.slice_spec!r}")
        if part is None or part.shape == part.full_shape:
            _add_entry(entries, item.name, entry)
        else:
            parent = _new_entry(item.dtype, part.full_shape)
            fill_slice_proto(parent.slices.add(), part.extents)
            _add_entry(entries, item.name, parent)
            _add_entry(entries, slice_key(item.name, part.extents), entry)
    return entries


def _new_entry(dtype: DType, shape: Sequence[int]) -> Message:
    entry = message_class("tensorflow.BundleEntryProto")(dtype=dtypes.number_of(dtype))
    fill_shape_proto(entry.shape, shape)
    return entry


def _add_entry(entries: dict[bytes, Message], key: bytes, entry: Message) -> None:
    """Add an entry. Only the entries of one partitioned tensor may share a key."""
    if key == HEADER_KEY:
        raise InvalidArgumentError("a tensor in a checkpoint needs a name")
    known: Message = entries.setdefault(key, entry)
    if known is not entry:
        if not (known.slices and entry.slices and (known.dtype, known.shape) == (entry.dtype, entry.shape)):
            raise InvalidArgumentError(f"two tensors of a checkpoint are named {attr_text(key)!r}")
        known.slices.extend(entry.slices)


def _write_tensor(file: IO[bytes], item: Item) -> Message:
    flat = np.ravel(item.tensor)
    if dtypes.is_opaque(item.dtype) and not all(isinstance(x, StoredVariant) for x in flat):
        raise UnimplementedError(f"{attr_text(item.name)!r} is a {dtypes.name_of(item.dtype)} tensor")
    entry = _new_entry(item.dtype, np.shape(item.tensor))
    entry.offset = file.tell()
    if dtypes.is_opaque(item.dtype):
        data, entry.crc32c = encode_variants(flat)
        file.write(data)
    elif item.dtype == STRING:
        strings = flat.tolist()
        lengths, joined = list(map(len, strings)), b"".join(strings)
        of_lengths, entry.crc32c = string_checksums(lengths, joined)
        file.writelines([write_varints(lengths), of_lengths, joined])
    else:
        raw = flat.view(np.uint8)
        entry.crc32c = masked_crc32c(raw)
        file.write(raw.data)
    entry.size = file.tell() - entry.offset
    return entry


def _write_index(prefix: str, entries: Mapping[bytes, Message], shards: int, locate: Locator) -> None:
    header = message_class("tensorflow.BundleHeaderProto")(num_shards=shards, version={"producer": VERSION})
    path = locate(f"{prefix}.index")
    # After a power cut the index must not be newer than its shards, nor older than the removal of others.
    sync(path.parent)
    with replacing(path) as file:
        write_table(file, {key: m.SerializeToString() for key, m in {HEADER_KEY: header, **entries}.items()})
    sync(path.parent)


def merge_bundles(prefixes: Sequence[str], target: str, locate: Locator) -> None:
    """Move the shards of several checkpoints under one prefix, with one index."""
    entries: dict[bytes, Message] = {}
    shard_ids: dict[str, int] = {}
    with file_errors():
        for bundle in [Bundle(prefix, locate) for prefix in prefixes]:
            for key, data in bundle.index.items():
                if key == HEADER_KEY:
                    continue
                entry = parse_message("tensorflow.BundleEntryProto", data, DataLossError)
                shard = shard_name(bundle.prefix, entry.shard_id, bundle.shards)
                entry.shard_id = shard_ids.setdefault(shard, len(shard_ids))
                _add_entry(entries, key, entry)
        index = locate(f"{target}.index")
        moves = [(locate(old), locate(shard_name(target, i, len(shard_ids)))) for old, i in shard_ids.items()]
        with _sole_writer(target, locate):
            for old, new in moves:
                old.replace(new)
            _write_index(target, entries, len(shard_ids), locate)
        for old_index in {locate(f"{prefix}.index") for prefix in prefixes} - {index}:
            old_index.unlink()

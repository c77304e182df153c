"""Targets for both kinds of checkpoint."""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from random import Random

import cramjam
import numpy as np

from tfless.errors import OpError
from tfless.formats.checkpoints import open_checkpoint, table
from tfless.formats.checkpoints.bundle import shard_name
from tfless.formats.checkpoints.slices import fill_slice_proto, parse_slice, slice_key
from tfless.formats.checkpoints.writing import Item, write_bundle
from tfless.formats.checksums import masked_crc32c
from tfless.formats.protos import Message, message_class
from tfless.formats.tensors import fill_shape_proto
from tfless.formats.varints import write_varints
from tfless.ir.dtypes import number_of, string_array
from tools.fuzz.mutation import mutate_bytes, mutate_message

Case = Callable[[Random], object]
"""Makes one input and uses it."""

_GRID = np.arange(12, dtype=np.float32).reshape(4, 3)
_WORDS = string_array([b"", b"one", b"three"])
_ITEMS = [
    Item(b"grid", _GRID.dtype, _GRID[:1], "4 3 0,1:-"),
    Item(b"grid", _GRID.dtype, _GRID[1:], "4 3 1,3:-"),
    Item(b"words", _WORDS.dtype, _WORDS),
    Item(b"flags", np.dtype(bool), np.array([True, False])),
    Item(b"step", np.dtype(np.int64), np.array(7, np.int64)),
]
_WHOLE = {item.name: item.tensor for item in _ITEMS} | {b"grid": _GRID}
_V1_FIELDS = {"f": "float_val", "O": "string_val", "b": "bool_val", "i": "int64_val"}


def _read(prefix: Path, *, intact: bool = False) -> None:
    """Read every tensor. With `intact`, no checksum was repaired, so whatever is given must be right."""
    checkpoint, failure = open_checkpoint(str(prefix), Path), None
    for name, wanted in _WHOLE.items():
        try:
            found = checkpoint.read(name)
        except OpError as error:
            failure = error
        else:
            assert not intact or np.array_equal(found, wanted), "a damaged checkpoint gave a wrong weight"
    with contextlib.suppress(OpError):
        checkpoint.read(b"grid", slice_spec="4 3 0,2:1,1")
    if failure:
        raise failure


def _table_bytes(entries: Mapping[bytes, bytes]) -> bytes:
    table.write_table(file := io.BytesIO(), entries)
    return file.getvalue()


def _with_block_changed(rng: Random, entries: Mapping[bytes, bytes]) -> bytes:
    """A table with its data or index block mutated, before or after Snappy, under a right checksum."""
    file, victim = io.BytesIO(), rng.choice(("data", "data", "index"))

    def write(role: str, items: list[tuple[bytes, bytes]]) -> bytes:
        table._write_block(plain := io.BytesIO(), items)
        block = plain.getvalue()[:-5]
        if role == victim and rng.random() < 0.3:
            block = mutate_bytes(rng, bytes(cramjam.snappy.compress_raw(block))) + b"\1"
        else:
            block = (mutate_bytes(rng, block) if role == victim else block) + b"\0"
        handle = write_varints([file.tell(), len(block) - 1])
        file.write(block + masked_crc32c(block).to_bytes(4, "little"))
        return handle

    index = [(max(entries), write("data", sorted(entries.items())))]
    handles = write("meta", []) + write("index", index)
    return file.getvalue() + handles.ljust(40, b"\0") + table._MAGIC


def _mutate_table(rng: Random, entries: dict[bytes, bytes], kind_of: Callable[[bytes], str]) -> bytes:
    """The checksums are right, so that the parsers behind them are reached."""
    if rng.random() < 0.4:
        return _with_block_changed(rng, entries)
    key = rng.choice(list(entries))
    message = message_class(f"tensorflow.{kind_of(key)}").FromString(entries[key])
    for _ in range(rng.randint(1, 3)):
        mutate_message(rng, message)
    return _table_bytes(entries | {key: message.SerializeToString()})


def _bundle(folder: Path) -> tuple[Path, Path, Path]:
    write_bundle(prefix := str(folder / "bundle"), _ITEMS, Path)
    return Path(prefix), Path(f"{prefix}.index"), Path(shard_name(prefix, 0, 1))


def v2_index(folder: Path) -> Case:
    prefix, index, _ = _bundle(folder)
    original, entries = index.read_bytes(), dict(table.Table(index).items())

    def case(rng: Random) -> None:
        if intact := rng.random() < 0.2:
            index.write_bytes(mutate_bytes(rng, original))
        else:
            index.write_bytes(
                _mutate_table(rng, entries, lambda key: f"Bundle{'Entry' if key else 'Header'}Proto")
            )
        _read(prefix, intact=intact)

    return case


def v2_data(folder: Path) -> Case:
    prefix, index, shard = _bundle(folder)
    original, entries = shard.read_bytes(), dict(table.Table(index).items())

    def repaired(data: bytes) -> Iterator[tuple[bytes, bytes]]:
        for key in filter(None, entries):
            entry = message_class("tensorflow.BundleEntryProto").FromString(entries[key])
            entry.crc32c = masked_crc32c(data[entry.offset : entry.offset + entry.size])
            # The lengths of strings are parsed before their checksum is looked at.
            yield key, entries[key] if key == b"words" else entry.SerializeToString()

    def case(rng: Random) -> None:
        intact = rng.random() < 0.5
        shard.write_bytes(data := mutate_bytes(rng, original))
        index.write_bytes(_table_bytes(entries if intact else entries | dict(repaired(data))))
        _read(prefix, intact=intact)

    return case


def _v1_entries() -> dict[bytes, bytes]:
    new = message_class("tensorflow.SavedTensorSlices")
    header: Message = new()
    entries, described = {}, {}
    for name, dtype, tensor, spec in _ITEMS:
        if name not in described:
            described[name] = header.meta.tensor.add(name=name, type=number_of(dtype))
            fill_shape_proto(described[name].shape, _WHOLE[name].shape)
        extents = parse_slice(spec).extents if spec else tuple((0, size) for size in tensor.shape)
        fill_slice_proto(described[name].slice.add(), extents)
        piece = new()
        getattr(piece.data.data, _V1_FIELDS[dtype.kind]).extend(tensor.ravel().tolist())
        entries[slice_key(name, extents)] = piece.SerializeToString()
    return entries | {b"": header.SerializeToString()}


def v1(folder: Path) -> Case:
    path, entries = folder / "single", _v1_entries()
    path.write_bytes(original := _table_bytes(entries))
    _read(path, intact=True)

    def case(rng: Random) -> None:
        intact = rng.random() < 0.2
        path.write_bytes(
            mutate_bytes(rng, original)
            if intact
            else _mutate_table(rng, entries, lambda _: "SavedTensorSlices")
        )
        _read(path, intact=intact)

    return case

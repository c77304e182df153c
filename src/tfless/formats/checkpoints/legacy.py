"""Reading V1 checkpoints: tables whose values are the tensors themselves."""

from __future__ import annotations

import math
import os
from fnmatch import fnmatchcase
from functools import partial

from tfless.errors import DataLossError, NotFoundError
from tfless.formats.checkpoints.base import Checkpoint, Locator, Piece, Stored
from tfless.formats.checkpoints.slices import Slice, extents_from_proto, slice_key
from tfless.formats.checkpoints.table import Table
from tfless.formats.disk import file_errors
from tfless.formats.protos import Message, parse_message
from tfless.formats.tensors import full_shape_from_proto, listed_values
from tfless.ir import dtypes
from tfless.ir.dtypes import Array, DType
from tfless.ir.op_defs import attr_text

_META_KEY = b""


class LegacyCheckpoint(Checkpoint):
    def __init__(self, pattern: str, locate: Locator) -> None:
        super().__init__(pattern)
        with file_errors():
            tables = [Table(locate(name)) for name in _matches(pattern, locate)]
            self._shards = [(table, _value(table, _META_KEY).meta) for table in tables]
        if not tables:
            raise NotFoundError(f"there is no checkpoint {pattern!r}")

    def find(self, name: bytes) -> Stored | None:
        text = attr_text(name)
        found = [
            (table, tensor) for table, meta in self._shards for tensor in meta.tensor if tensor.name == text
        ]
        if not found:
            return None
        first = found[0][1]
        if any((tensor.type, tensor.shape) != (first.type, first.shape) for _, tensor in found):
            raise DataLossError(f"the files of the checkpoint {self.prefix!r} disagree about {text!r}")
        dtype, shape = dtypes.from_number(first.type), full_shape_from_proto(first.shape)
        places = [
            (table, Slice(shape, extents_from_proto(s))) for table, tensor in found for s in tensor.slice
        ]
        return Stored(dtype, shape, [Piece(p, partial(_read, table, name, p, dtype)) for table, p in places])


def _matches(pattern: str, locate: Locator) -> list[str]:
    """The files that match a pattern with wildcards in its last part, as in "model-?????-of-00002"."""
    if locate(pattern).is_file():
        return [pattern]
    folder, wanted = os.path.split(pattern)
    if not os.path.isdir(folder or ".") or not set(wanted) & set("*?["):
        return []
    return [
        os.path.join(folder, name) for name in sorted(os.listdir(folder or ".")) if fnmatchcase(name, wanted)
    ]


def _value(table: Table, key: bytes) -> Message:
    if (data := table.get(key)) is None:
        raise DataLossError(f"the checkpoint file {str(table.path)!r} lacks an entry")
    return parse_message("tensorflow.SavedTensorSlices", data, DataLossError)


def _read(table: Table, name: bytes, place: Slice, dtype: DType) -> Array:
    values = listed_values(_value(table, slice_key(name, place.extents)).data.data, dtype)
    if len(values) != math.prod(place.shape):
        raise DataLossError(f"{attr_text(name)!r} in {str(table.path)!r} has the wrong number of values")
    return values.reshape(place.shape)

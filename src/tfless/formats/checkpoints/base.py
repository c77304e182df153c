"""What both kinds of checkpoint share: a tensor is stored in pieces, and any slice of it may be read."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError
from tfless.formats.checkpoints.slices import Slice, parse_slice, whole
from tfless.formats.disk import file_errors
from tfless.ir.dtypes import Array, DType, name_of
from tfless.ir.op_defs import attr_text

Locator: TypeAlias = Callable[[str], Path]
"""Gives the path at which to open a file of a checkpoint, or refuses it."""


class Piece(NamedTuple):
    place: Slice
    read: Callable[[], Array]


class Stored(NamedTuple):
    dtype: DType
    shape: tuple[int, ...]
    pieces: Sequence[Piece]


class Checkpoint(ABC):
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    @abstractmethod
    def find(self, name: bytes) -> Stored | None: ...

    def read(self, name: bytes, dtype: DType | None = None, slice_spec: str = "") -> Array:
        """A tensor, or a slice of it. If a dtype is given, the tensor must have it."""
        label = f"{attr_text(name)!r} in the checkpoint {self.prefix!r}"
        with file_errors():
            if (stored := self.find(name)) is None:
                raise NotFoundError(f"there is no {label}")
            if dtype is not None and dtype != stored.dtype:
                raise InvalidArgumentError(f"{label} is {name_of(stored.dtype)}, not {name_of(dtype)}")
            wanted = parse_slice(slice_spec) if slice_spec else whole(stored.shape)
            if wanted.full_shape != stored.shape:
                shapes = f"{list(stored.shape)}, not {list(wanted.full_shape)}"
                raise InvalidArgumentError(f"{label} has the shape {shapes}")
            if not all(piece.place.fits() for piece in stored.pieces):
                raise DataLossError(f"a slice of {label} lies outside its shape")
            if (tensor := _assemble(wanted, stored.pieces)) is None:
                raise InvalidArgumentError(f"the slices of {label} do not make up what is asked for")
            return tensor


def _assemble(wanted: Slice, pieces: Sequence[Piece]) -> Array | None:
    """The whole tensor, or None unless the pieces give each element exactly once."""
    overlaps = []
    for piece in pieces:
        if piece.place.ranges == wanted.ranges:
            return piece.read()
        pairs = zip(wanted.ranges, piece.place.ranges)
        if all(overlap := [range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs]):
            overlaps.append((piece, overlap))
    if not pieces or sum(math.prod(map(len, overlap)) for _, overlap in overlaps) != math.prod(wanted.shape):
        return None
    # Reading comes first, so that no memory is set aside for a size that the file merely claims.
    parts = [piece.read()[_within(piece.place, overlap)] for piece, overlap in overlaps]
    tensor = np.empty(wanted.shape, (parts[0] if parts else pieces[0].read()).dtype)
    filled = np.zeros(wanted.shape, bool)
    for part, (_, overlap) in zip(parts, overlaps):
        tensor[_within(wanted, overlap)] = part
        filled[_within(wanted, overlap)] = True
    return tensor if filled.all() else None


def _within(place: Slice, overlap: Sequence[range]) -> tuple[slice, ...]:
    return tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(overlap, place.ranges))

"""Ops on the diagonals of tensors and of batches of matrices."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.array.values import filled, zeros
from tfless.kernels.registry import kernel

Length = TypeVar("Length", bound=int | None)


class Band(NamedTuple):
    """A range of diagonals, ends included. 0 is the main one, and those above it are positive."""

    lowest: int
    highest: int

    @classmethod
    def of(cls, k: Array | None) -> Band:
        ends = [0] if k is None else checks.scalar_or_vector(k, "k")
        checks.require(len(ends) in (1, 2) and ends[0] <= ends[-1], "k must be a diagonal or a rising pair")
        return cls(ends[0], ends[-1])

    @property
    def rank(self) -> int:
        return 1 if self.lowest == self.highest else 2

    def packed_shape(self, length: Length) -> tuple[int | Length, ...]:
        """The shape that holds one matrix's diagonals, the highest first."""
        return (length,) if self.rank == 1 else (self.highest - self.lowest + 1, length)

    def within(self, rows: int, columns: int) -> Band:
        """The band itself, which must lie in a matrix of this size."""
        if any(end and not -rows < end < columns for end in self):
            raise InvalidArgumentError(f"the diagonals {list(self)} lie outside a {rows}x{columns} matrix")
        return self

    def longest(self, rows: int, columns: int) -> int:
        """The length of the longest diagonal in a matrix of this size."""
        return min(rows + min(self.highest, 0), columns - max(self.lowest, 0))

    def cells(self, rows: int, columns: int, align: str) -> tuple[Array, Array, Array]:
        """Which places of the packed diagonals are in the matrix, and their rows and columns there."""
        longest = self.longest(rows, columns)
        diagonal = np.arange(self.highest, self.lowest - 1, -1)[:, None]
        length = np.minimum(rows + np.minimum(diagonal, 0), columns - np.maximum(diagonal, 0))
        upper, lower = (side == "LEFT" for side in align.split("_"))
        at_left = ((diagonal >= 0) & upper) | ((diagonal <= 0) & lower)
        step = np.arange(longest) - np.where(at_left, 0, longest - length)
        used = (step >= 0) & (step < length)
        row, column = step - np.minimum(diagonal, 0), step + np.maximum(diagonal, 0)
        return used.reshape(self.packed_shape(longest)), row[used], column[used]


def diagonal_matrix_size(band: Band, length: int, rows: int, columns: int) -> tuple[int, int]:
    """The size of the matrix for diagonals of this length. `rows` and `columns` are -1 if not given."""
    least_rows, least_columns = length - min(band.highest, 0), length + max(band.lowest, 0)
    if rows == columns == -1:
        rows = columns = max(least_rows, least_columns)
    rows, columns = least_rows if rows == -1 else rows, least_columns if columns == -1 else columns
    if min(rows - least_rows, columns - least_columns) != 0:
        raise InvalidArgumentError(f"diagonals of length {length} do not suit a {rows}x{columns} matrix")
    return rows, columns


def _set_band(matrices: Array, diagonals: Array, band: Band, align: str) -> Array:
    used, row, column = band.cells(matrices.shape[-2], matrices.shape[-1], align)
    if diagonals.shape != (wanted := matrices.shape[:-2] + used.shape):
        raise InvalidArgumentError(f"diagonal must have shape {list(wanted)}, not {list(diagonals.shape)}")
    matrices[..., row, column] = diagonals[..., used]
    return matrices


@kernel("MatrixDiag")
def matrix_diag_v1(diagonal: Array) -> Array:
    checks.check_min_rank(diagonal, 1, "diagonal")
    matrices = zeros(diagonal.shape + diagonal.shape[-1:], diagonal.dtype)
    steps = np.arange(diagonal.shape[-1])
    matrices[..., steps, steps] = diagonal
    return matrices


@kernel("MatrixDiagV2", "MatrixDiagV3")
def matrix_diag(
    diagonal: Array, k: Array, num_rows: Array, num_cols: Array, padding: Array, *, align: str = "LEFT_LEFT"
) -> Array:
    band = Band.of(k)
    checks.check_min_rank(diagonal, band.rank, "diagonal")
    checks.check_rank(padding, 0, "padding_value")
    rows, columns = checks.scalar(num_rows, "num_rows"), checks.scalar(num_cols, "num_cols")
    size = diagonal_matrix_size(band, diagonal.shape[-1], rows, columns)
    return _set_band(filled(diagonal.shape[: -band.rank] + size, padding), diagonal, band, align)


@kernel("MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3")
def matrix_set_diag(x: Array, diagonal: Array, k: Array | None = None, *, align: str = "LEFT_LEFT") -> Array:
    checks.check_min_rank(x, 2, "input")
    return _set_band(x.copy(), diagonal, Band.of(k).within(*x.shape[-2:]), align)


@kernel("MatrixDiagPart")
def matrix_diag_part_v1(x: Array) -> Array:
    return np.diagonal(x, 0, -2, -1)


@kernel("MatrixDiagPartV2", "MatrixDiagPartV3")
def matrix_diag_part(x: Array, k: Array, padding: Array, *, align: str = "LEFT_LEFT") -> Array:
    checks.check_min_rank(x, 2, "input")
    checks.check_rank(padding, 0, "padding_value")
    used, row, column = Band.of(k).within(*x.shape[-2:]).cells(x.shape[-2], x.shape[-1], align)
    diagonals = filled(x.shape[:-2] + used.shape, padding)
    diagonals[..., used] = x[..., row, column]
    return diagonals


@kernel("MatrixBandPart")
def matrix_band_part(x: Array, num_lower: Array, num_upper: Array) -> Array:
    checks.check_min_rank(x, 2, "input")
    rows, columns = x.shape[-2:]
    lower, upper = checks.scalar(num_lower, "num_lower"), checks.scalar(num_upper, "num_upper")
    checks.require(lower <= rows and upper <= columns, "the band is wider than the matrix")
    diagonal = np.arange(columns) - np.arange(rows)[:, None]
    kept = (diagonal >= -(rows if lower < 0 else lower)) & (diagonal <= (columns if upper < 0 else upper))
    return np.where(kept, x, zeros((), x.dtype))


@kernel("Diag")
def diag(diagonal: Array) -> Array:
    checks.check_min_rank(diagonal, 1, "diagonal")
    return matrix_diag_v1(diagonal.reshape(-1)).reshape(diagonal.shape * 2)


@kernel("DiagPart")
def diag_part(x: Array) -> Array:
    half = x.shape[: x.ndim // 2]
    checks.require(x.shape == half * 2, "the input's shape must have two equal halves")
    side = int(np.prod(half))
    return x.reshape(side, side).diagonal().reshape(half)

"""Shape rules for linear algebra."""

from __future__ import annotations

from itertools import zip_longest

from tfless.errors import InvalidArgumentError
from tfless.ir.facts import Dim, Fact, Shape, refine
from tfless.passes.inference import shape_rule


def _matrices(tensor: Fact) -> Shape:
    if tensor.rank in (0, 1):
        raise InvalidArgumentError(f"the rank must be at least 2, not {tensor.rank}")
    return tensor.shape


@shape_rule("Cholesky", "MatrixInverse", "MatrixSquareRoot")
def squares(tensor: Fact) -> Shape:
    shape = _matrices(tensor)
    return shape and refine(shape, (*shape[:-2], shape[-1], shape[-2]))


@shape_rule("MatrixDeterminant")
def determinant(tensor: Fact) -> Shape:
    shape = squares(tensor)
    return shape and shape[:-2]


@shape_rule("LogMatrixDeterminant")
def log_determinant(tensor: Fact) -> tuple[Shape, Shape]:
    return determinant(tensor), determinant(tensor)


def _least(a: Dim, b: Dim) -> Dim:
    return None if a is None or b is None else min(a, b)


@shape_rule("Qr")
def qr(tensor: Fact, *, full_matrices: bool) -> tuple[Shape, Shape]:
    if (shape := _matrices(tensor)) is None:
        return None, None
    *batch, height, width = shape
    inner = height if full_matrices else _least(height, width)
    return (*batch, height, inner), (*batch, inner, width)


@shape_rule("Svd")
def svd(tensor: Fact, *, compute_uv: bool, full_matrices: bool) -> tuple[Shape, ...]:
    if (shape := _matrices(tensor)) is None:
        return None, None, None
    *batch, height, width = shape
    inner = _least(height, width)
    u, v = (
        (*batch, size, size if full_matrices else inner) if compute_uv else () for size in (height, width)
    )
    return (*batch, inner), u, v


@shape_rule("SelfAdjointEigV2", "Eig")
def eig(tensor: Fact, *, compute_v: bool) -> tuple[Shape, Shape]:
    shape = squares(tensor)
    return shape and shape[:-1], shape if compute_v else ()


@shape_rule("MatrixSolve")
def solve(tensor: Fact, rhs: Fact) -> Shape:
    shape = squares(tensor)
    return refine(_matrices(rhs), shape and (*shape[:-1], None))


def _broadcast(a: Dim, b: Dim) -> Dim:
    if a == 1 or b == 1:
        return b if a == 1 else a
    (size,) = refine((a,), (b,)) or ()
    return size


def _solutions(matrices: Shape, sides: Shape) -> Shape:
    if matrices is None or sides is None:
        return None
    batch = [_broadcast(a, b) for a, b in zip_longest(matrices[-3::-1], sides[-3::-1], fillvalue=1)]
    return (*batch[::-1], *(refine(sides[-2:], (matrices[-1], None)) or ()))


@shape_rule("MatrixTriangularSolve")
def triangular_solve(tensor: Fact, rhs: Fact) -> Shape:
    return _solutions(squares(tensor), _matrices(rhs))


@shape_rule("BandedTriangularSolve")
def banded_triangular_solve(bands: Fact, rhs: Fact) -> Shape:
    return _solutions(_matrices(bands), _matrices(rhs))


@shape_rule("MatrixSolveLs")
def least_squares(tensor: Fact, rhs: Fact, l2_regularizer: Fact) -> Shape:
    shape = _matrices(tensor)
    sides = refine(_matrices(rhs), shape and (*shape[:-1], None))
    return sides and (*sides[:-2], shape[-1] if shape else None, sides[-1])


@shape_rule("Lu")
def lu(tensor: Fact) -> tuple[Shape, Shape]:
    shape = squares(tensor)
    return shape, shape and shape[:-1]


@shape_rule("TridiagonalSolve", "TridiagonalMatMul")
def tridiagonal(*inputs: Fact) -> Shape:
    return _matrices(inputs[-1])

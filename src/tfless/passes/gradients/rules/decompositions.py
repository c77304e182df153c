"""Gradients of the decompositions of real matrices."""

from __future__ import annotations

from tfless.errors import UnimplementedError
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import Term, apply, apply_all, or_zeros


def _check(x: Term, full_matrices: bool = False) -> None:
    if x.dtype.kind == "c" or full_matrices:
        raise UnimplementedError("the rule takes neither complex numbers nor full_matrices")


def _times(a: Term, b: Term) -> Term:
    return a("BatchMatMulV2", b)


def _flipped(x: Term) -> Term:
    return apply("Einsum", [x], equation="...ij->...ji")


def _symmetric(x: Term) -> Term:
    return (x + _flipped(x)) * 0.5


def _lower(x: Term) -> Term:
    return x("MatrixBandPart", -1, 0)


def _inverse_gaps(values: Term) -> Term:
    """One over `values[j] - values[i]` at `[i, j]`, or zero where they are equal."""
    gaps = values[..., None, :] - values[..., None]
    return gaps("OnesLike")("DivNoNan", gaps)


@gradient("Cholesky")
def cholesky(dy: Term, x: Term, *, y: Term) -> Term:
    _check(x)
    middle = _lower(_times(_flipped(y), dy))
    middle = middle - middle("MatrixBandPart", 0, 0) * 0.5
    half = y("MatrixTriangularSolve", middle, adjoint=True)
    return _symmetric(y("MatrixTriangularSolve", _flipped(half), adjoint=True))


@gradient("SelfAdjointEigV2", all_outputs=True)
def eigen(gradients: list[Term | None], x: Term, *, compute_v: bool, outputs: list[Term]) -> Term:
    _check(x)
    values, vectors = outputs if compute_v else apply_all("SelfAdjointEigV2", x)
    d_values, d_vectors = or_zeros(gradients, [values, vectors])
    middle = d_values("MatrixDiag") + _inverse_gaps(values) * _times(_flipped(vectors), d_vectors)
    whole = _times(_times(vectors, middle), _flipped(vectors))
    # Only the lower triangle is read, so it has the gradient of both.
    return _lower(whole + _flipped(whole)) - whole("MatrixBandPart", 0, 0)


@gradient("Qr", all_outputs=True)
def qr(gradients: list[Term | None], x: Term, *, full_matrices: bool, outputs: list[Term]) -> Term:
    """For a matrix that is at least as tall as it is wide. For another, the solver refuses `r`."""
    _check(x, full_matrices)
    (q, r), (dq, dr) = outputs, or_zeros(gradients, outputs)
    mixed = _times(r, _flipped(dr)) - _times(_flipped(dq), q)
    mirrored = _lower(mixed) + _flipped(_lower(mixed)) - mixed("MatrixBandPart", 0, 0)
    return _flipped(r("MatrixTriangularSolve", _flipped(dq + _times(q, mirrored)), lower=False))


@gradient("Svd", all_outputs=True)
def svd(
    gradients: list[Term | None], x: Term, *, compute_uv: bool, full_matrices: bool, outputs: list[Term]
) -> Term:
    _check(x, compute_uv and full_matrices)
    s, u, v = outputs if compute_uv else apply_all("Svd", x)
    ds, du, dv = or_zeros(gradients, [s, u, v])
    within_u, within_v = _times(_flipped(u), du), _times(_flipped(v), dv)
    turns = (within_u - _flipped(within_u)) * s[..., None, :] + s[..., None] * (within_v - _flipped(within_v))
    middle = ds("MatrixDiag") + _inverse_gaps(s * s) * turns
    beyond_u, beyond_v = (
        (d - _times(basis, within))("DivNoNan", s[..., None, :])
        for d, basis, within in ((du, u, within_u), (dv, v, within_v))
    )
    return _times(_times(u, middle) + beyond_u, _flipped(v)) + _times(u, _flipped(beyond_v))

"""Gradients of matrix products, Einsum and linear algebra."""

from __future__ import annotations

import string
from collections.abc import Callable, Sequence

from tfless.errors import UnimplementedError
from tfless.passes.gradients.rules.broadcasting import broadcast_axes, summed
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import Term, apply, fill, rank_of, shape_of

_Product = Callable[[Term, bool, Term, bool], Term]
"""Multiplies two matrices, each flipped or not."""


def _factors(
    multiply: _Product, dy: Term, a: Term, flips_a: bool, b: Term, flips_b: bool
) -> tuple[Term, Term]:
    return (
        multiply(b, flips_b, dy, True) if flips_a else multiply(dy, False, b, not flips_b),
        multiply(dy, True, a, flips_a) if flips_b else multiply(a, not flips_a, dy, False),
    )


def _plain(a: Term, flips_a: bool, b: Term, flips_b: bool) -> Term:
    return a("MatMul", b, transpose_a=flips_a, transpose_b=flips_b)


def _batched(a: Term, flips_a: bool, b: Term, flips_b: bool) -> Term:
    return a("BatchMatMulV2", b, adj_x=flips_a, adj_y=flips_b)


@gradient("MatMul")
def matmul(dy: Term, a: Term, b: Term, *, transpose_a: bool, transpose_b: bool) -> tuple[Term, Term]:
    return _factors(_plain, dy, a.conj(), transpose_a, b.conj(), transpose_b)


@gradient("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def batch_matmul(dy: Term, a: Term, b: Term, *, adj_x: bool, adj_y: bool) -> tuple[Term, Term]:
    da, db = _factors(_batched, dy, a.cast(dy.dtype), adj_x, b.cast(dy.dtype), adj_y)
    if b.shape and b.rank == 2 and a.rank != 2 and all(b.shape) and not adj_x:
        # One product over all the rows, in place of one for each matrix and then their sum.
        rows, d_rows = (x.cast(dy.dtype).reshape([-1, shape_of(x)[-1]]) for x in (a, dy))
        db = _factors(_batched, d_rows, rows, False, b.cast(dy.dtype), adj_y)[1]
    else:
        db = _unbroadcast_batch(db, b, a)
    return _unbroadcast_batch(da, a, b).cast(a.dtype), db.cast(b.dtype)


def _unbroadcast_batch(gradient: Term, x: Term, other: Term) -> Term:
    axes = broadcast_axes(x.shape and x.shape[:-2], other.shape and other.shape[:-2])
    if axes is not None:
        return summed(gradient, axes, x)
    shape = shape_of(x)
    return gradient.sum(apply("BroadcastGradientArgs", shape[:-2], shape_of(other)[:-2])).reshape(shape)


_ELLIPSIS = "."
"""Stands for "..." while an equation is worked on, so that it is one label."""


def _einsum(inputs: Sequence[Term], subscripts: Sequence[str], output: str) -> Term:
    return apply("Einsum", inputs, equation=f"{','.join(subscripts)}->{output}".replace(_ELLIPSIS, "..."))


@gradient("Einsum")
def einsum(dy: Term, inputs: list[Term], *, equation: str) -> list[Term]:
    left, _, output = equation.replace("...", _ELLIPSIS).replace(" ", "").partition("->")
    subscripts = left.split(",")
    if _ELLIPSIS not in output:
        subscripts = [labels.replace(_ELLIPSIS, "") for labels in subscripts]
    elif len(open_ended := [pair for pair in zip(inputs, subscripts) if _ELLIPSIS in pair[1]]) == 1:
        # Nothing is broadcast, and an axis with a letter can be summed over within the product.
        x, labels = open_ended[0]
        if x.rank is not None:
            unused = [letter for letter in string.ascii_letters if letter not in equation]
            letters = "".join(unused[: x.rank - len(labels) + 1])
            *subscripts, output = (labels.replace(_ELLIPSIS, letters) for labels in (*subscripts, output))
    if len(inputs) == 1:
        return [_spread(dy, output, inputs[0], subscripts[0])]
    (a, b), (a_labels, b_labels) = inputs, subscripts
    return [_factor(dy, output, a, a_labels, b, b_labels), _factor(dy, output, b, b_labels, a, a_labels)]


def _factor(dy: Term, output: str, x: Term, labels: str, other: Term, other_labels: str) -> Term:
    """The gradient of one of two inputs."""
    is_broadcast = _ELLIPSIS in other_labels
    wide = _ELLIPSIS + labels if is_broadcast and _ELLIPSIS not in labels else labels
    kept = "".join(label for label in dict.fromkeys(wide) if label in output + other_labels)
    found = _spread(_einsum([dy, other.conj()], [output, other_labels], kept), kept, x, labels, wide)
    if not is_broadcast:
        return found
    axes = apply("BroadcastGradientArgs", _unnamed_sizes(x, labels), _unnamed_sizes(other, other_labels))
    return found.sum(axes + wide.index(_ELLIPSIS)).reshape(shape_of(x))


def _unnamed_sizes(x: Term, labels: str) -> Term:
    before, ellipsis, after = labels.partition(_ELLIPSIS)
    return shape_of(x)[len(before) : rank_of(x) - len(after) if ellipsis else len(before)]


def _spread(gradient: Term, present: str, x: Term, labels: str, wanted: str = "") -> Term:
    """Repeat a gradient along the axes of `x` that only a sum took away, and put it on any diagonals."""
    before = labels.partition(_ELLIPSIS)[0]
    for label in dict.fromkeys(labels):
        if label not in present:
            axis = labels.index(label) if label in before else labels.rindex(label) - len(labels)
            ones = fill([shape_of(x)[axis]], 1, gradient.dtype)
            gradient, present = _einsum([gradient, ones], [present, label], present + label), present + label
    wanted = wanted or labels
    return gradient if present == wanted else _einsum([gradient], [present], wanted)


@gradient("SparseTensorDenseMatMul")
def sparse_matmul(
    dy: Term, indices: Term, values: Term, shape: Term, b: Term, *, adjoint_a: bool, adjoint_b: bool
) -> tuple[None, Term, None, Term]:
    if dy.dtype.kind == "c":
        raise UnimplementedError("the rule takes no complex numbers")
    rows, columns = indices[:, int(adjoint_a)], indices[:, int(not adjoint_a)]
    right = b("Transpose", [1, 0]) if adjoint_b else b
    d_values = (dy("Gather", rows) * right("Gather", columns)).sum(1)
    db = indices("SparseTensorDenseMatMul", values, shape, dy, adjoint_a=not adjoint_a)
    return None, d_values, None, db("Transpose", [1, 0]) if adjoint_b else db


@gradient("Cross")
def cross(dy: Term, a: Term, b: Term) -> tuple[Term, Term]:
    return b("Cross", dy), dy("Cross", a)


@gradient("MatrixInverse")
def inverse(dy: Term, x: Term, *, adjoint: bool, y: Term) -> Term:
    return -_batched(y, not adjoint, _batched(dy, adjoint, y, not adjoint), False)


@gradient("MatrixDeterminant")
def determinant(dy: Term, x: Term, *, y: Term) -> Term:
    return (dy * y.conj())[..., None, None] * x("MatrixInverse", adjoint=True)


@gradient("LogMatrixDeterminant", all_outputs=True)
def log_determinant(gradients: list[Term | None], x: Term) -> Term | None:
    if x.dtype.kind == "c":
        raise UnimplementedError("the rule takes no complex numbers")
    d_log = gradients[1]
    return d_log and d_log[..., None, None] * x("MatrixInverse", adjoint=True)


def _matrix_of_solution(d_rhs: Term, solution: Term, adjoint: bool) -> Term:
    return -(_batched(solution, False, d_rhs, True) if adjoint else _batched(d_rhs, False, solution, True))


@gradient("MatrixSolve")
def solve(dy: Term, matrix: Term, rhs: Term, *, adjoint: bool, y: Term) -> tuple[Term, Term]:
    d_rhs = matrix("MatrixSolve", dy, adjoint=not adjoint)
    return _matrix_of_solution(d_rhs, y, adjoint), d_rhs


@gradient("MatrixTriangularSolve")
def triangular_solve(
    dy: Term, matrix: Term, rhs: Term, *, lower: bool, adjoint: bool, y: Term
) -> tuple[Term, Term]:
    d_rhs = matrix("MatrixTriangularSolve", dy, lower=lower, adjoint=not adjoint)
    d_matrix = _matrix_of_solution(d_rhs, y, adjoint)("MatrixBandPart", *((-1, 0) if lower else (0, -1)))
    return _unbroadcast_batch(d_matrix, matrix, rhs), _unbroadcast_batch(d_rhs, rhs, matrix)

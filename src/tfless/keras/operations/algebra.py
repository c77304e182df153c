"""Products, norms and linear algebra."""

from __future__ import annotations

import math
import string
from collections import Counter
from typing import Any

import numpy as np

from tfless.builder.operands import Output
from tfless.errors import UnimplementedError
from tfless.ir.dtypes import INT32, is_float
from tfless.keras.operations.arranging import expand_dims, eye, squeeze
from tfless.keras.operations.elementwise import conjugate as conjugated
from tfless.keras.operations.elementwise import real
from tfless.keras.operations.indexing import diagonal
from tfless.keras.operations.operands import (
    Axes,
    axes_of,
    cast,
    count_up,
    known_size,
    larger,
    move_axes,
    one_of,
    op,
    outputs_of,
    pad_axis,
    reshape,
    size_of,
    sizes_of,
    smaller,
    swap_axes,
    tensor,
    where,
)
from tfless.keras.operations.promotion import as_float, promote
from tfless.keras.operations.reductions import mean, reduce, total
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function
from tfless.keras.tensors import rank_of, shape_of


def _factors(*values: Any) -> list[Output]:
    """Products of int8 are summed in int32."""
    return [cast(x, INT32) if x.dtype == np.int8 else x for x in promote(*values)]


@keras_op("Matmul")
def matmul(x1: Any, x2: Any) -> Output:
    x1, x2 = _factors(x1, x2)
    return dot(x1, x2) if 1 in (rank_of(x1), rank_of(x2)) else x1 @ x2


@tf_function("linalg.matmul")
def tf_matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    output_type: Any = None,
    grad_a: bool = False,
    grad_b: bool = False,
) -> Output:
    dtype = (a if isinstance(a, Output) else b).dtype
    a, b = (cast(tensor(x, [a, b], dtype), output_type) for x in (a, b))
    a, b = conjugated(a) if transpose_a else a, conjugated(b) if transpose_b else b
    return op("BatchMatMulV2", a, b, adj_x=transpose_a or adjoint_a, adj_y=transpose_b or adjoint_b)


@tf_function("linalg.matvec")
def matvec(a: Any, b: Any, **options: bool) -> Output:
    column = tensor(b, a, a.dtype if isinstance(a, Output) else None)[..., None]
    return tf_matmul(a, column, **options)[..., 0]


def einsum(equation: str, *operands: Output) -> Output:
    """The op takes two operands at most, and needs the result's axes spelled out."""
    given, arrow, wanted = equation.replace(" ", "").partition("->")
    if not arrow:
        once = sorted(letter for letter, count in Counter(given).items() if count == 1 and letter.isalpha())
        wanted = ("..." if "..." in given else "") + "".join(once)
    terms, tensors = given.split(","), list(operands)
    while len(tensors) > 2:
        pair, later = "".join(terms[:2]), "".join(terms[2:]) + wanted
        kept = "".join(letter for letter in dict.fromkeys(pair) if letter.isalpha() and letter in later)
        kept = "..." + kept if "..." in pair else kept
        tensors[:2] = [op("Einsum", tensors[:2], equation=f"{terms[0]},{terms[1]}->{kept}")]
        terms[:2] = [kept]
    return op("Einsum", tensors, equation=f"{','.join(terms)}->{wanted}")


@keras_op("Einsum")
def keras_einsum(*operands: Any, subscripts: str, optimize: Any = None) -> Output:
    return einsum(subscripts, *_factors(*operands))


@keras_op("Tensordot")
def tensordot(x1: Any, x2: Any, axes: Any = 2) -> Output:
    x1, x2 = promote(x1, x2)
    own, other = (list(range(-axes, 0)), list(range(axes))) if isinstance(axes, int) else axes
    letters = iter(string.ascii_letters)
    first, second = ([next(letters) for _ in range(rank_of(x))] for x in (x1, x2))
    for a, b in zip(axes_of(x1, own), axes_of(x2, other), strict=True):
        second[b] = first[a]
    free = "".join(letter for letter in first + second if (letter in first) != (letter in second))
    return einsum(f"{''.join(first)},{''.join(second)}->{free}", x1, x2)


@tf_function("tensordot")
def tf_tensordot(a: Any, b: Any, axes: Any) -> Output:
    dtype = (a if isinstance(a, Output) else b).dtype
    return tensordot(tensor(a, b, dtype), tensor(b, a, dtype), axes)


@keras_op("Dot")
def dot(x1: Any, x2: Any) -> Output:
    x1, x2 = promote(x1, x2)
    if 0 in (rank_of(x1), rank_of(x2)):
        return x1 * x2
    return tensordot(x1, x2, [-1, max(rank_of(x2) - 2, 0)])


@keras_op("Inner")
def inner(x1: Any, x2: Any) -> Output:
    x1, x2 = promote(x1, x2)
    return x1 * x2 if 0 in (rank_of(x1), rank_of(x2)) else tensordot(x1, x2, [-1, -1])


def _flattened(x1: Any, x2: Any) -> tuple[Output, Output]:
    x1, x2 = promote(x1, x2)
    return reshape(x1, [-1]), reshape(x2, [-1])


@keras_op("Kron")
def kronecker(x1: Any, x2: Any) -> Output:
    x1, x2 = promote(x1, x2)
    rank = max(rank_of(x1), rank_of(x2))
    x1, x2 = (expand_dims(x, list(range(rank - rank_of(x)))) for x in (x1, x2))
    blocks = expand_dims(x1, list(range(1, 2 * rank, 2))) * expand_dims(x2, list(range(0, 2 * rank, 2)))
    return reshape(blocks, [a * b for a, b in zip(sizes_of(x1), sizes_of(x2))])


@keras_op("Cross")
def cross(x1: Any, x2: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: Any = None) -> Output:
    if axis is not None:
        axisa = axisb = axisc = axis
    vectors = [move_axes(x, n, -1) for x, n in zip(promote(x1, x2), (axisa, axisb))]
    a, b = (pad_axis(x, -1, 0, 3 - known_size(x, -1)) for x in vectors)
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    is_planar = all(known_size(x, -1) == 2 for x in vectors)
    return parts[2] if is_planar else op("Pack", parts, axis=axisc)


@keras_op("Vander")
def vandermonde(x: Output, N: int | None = None, increasing: bool = False) -> Output:
    powers = cast(count_up(size_of(x, 0) if N is None else N, x), x.dtype)
    return x[:, None] ** (powers if increasing else powers[::-1])


@keras_op("Correlate")
def correlate(x1: Any, x2: Any, mode: str = "valid") -> Output:
    x1, x2 = map(as_float, promote(x1, x2))
    n, m = size_of(x1, 0), size_of(x2, 0)
    padded = pad_axis(x1, 0, m - 1, m - 1)[None, None, :, None]
    full = op("Conv2D", padded, x2[None, :, None, None], strides=[1] * 4, padding="VALID")[0, 0, :, 0]
    lengths = {"full": n + m - 1, "same": larger(n, m), "valid": larger(n - m, m - n) + 1}
    length = lengths[one_of(mode, lengths, "the mode")]
    # An odd margin has its longer part at the start only if the first vector is the shorter.
    start = (n + m - 1 - length + smaller(larger(m - n, 0), 1)) // 2
    return full[start : start + length]


@keras_op("Cov")
def covariance(x: Output) -> Output:
    rows = reshape(as_float(x), [-1, size_of(x, -1)])
    centred = rows - mean(rows, -1, keepdims=True)
    degrees = cast(tensor(size_of(x, -1) - 1, x), rows.dtype)
    matrix = tf_matmul(centred, centred, adjoint_b=True) / degrees
    return reshape(matrix, []) if rank_of(x) == 1 or shape_of(x)[0] == 1 else matrix


@keras_op("Corrcoef")
def correlation(x: Output) -> Output:
    matrix = covariance(x)
    if rank_of(matrix) == 0:
        return matrix / matrix
    deviations = op("Sqrt", diagonal(matrix))
    return matrix / deviations / deviations[:, None]


@keras_op("CDist")
def distances(x: Any, y: Any) -> Output:
    x, y = map(as_float, promote(x, y))
    return op("Sqrt", total(op("SquaredDifference", x[..., None, :], y[..., None, :, :]), -1))


def _vector_norm(x: Output, order: Any, axis: Axes) -> Output:
    if order in (None, 2, "euclidean", "fro"):
        return op("Sqrt", total(real(x * conjugated(x)), axis, keepdims=True))
    if abs(order) == math.inf:
        return reduce("Max" if order > 0 else "Min", abs(x), axis, keepdims=True)
    if order == 0:
        return total(cast(op("NotEqual", x, 0), real(x).dtype), axis, keepdims=True)
    return total(abs(x) ** order, axis, keepdims=True) ** (1 / order)


def _matrix_norm(x: Output, order: Any, axes: list[int]) -> Output:
    if order in (2, -2, "nuc"):
        values = singular_values(move_axes(x, axes, [-2, -1]))
        return expand_dims(reduce({2: "Max", -2: "Min", "nuc": "Sum"}[order], values, -1), axes)
    one_of(order, [1, -1, math.inf, -math.inf], "the order of a matrix norm")
    summed, compared = axes if abs(order) == 1 else axes[::-1]
    return reduce(
        "Max" if order > 0 else "Min", total(abs(x), summed, keepdims=True), compared, keepdims=True
    )


@tf_function("norm", v1=True)
def norm(x: Output, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Output:
    x, axes = as_float(x), axes_of(x, axis)
    is_of_matrices = axis is not None and len(axes) == 2 and ord not in (None, "euclidean", "fro")
    result = _matrix_norm(x, ord, axes) if is_of_matrices else _vector_norm(x, ord, axes)
    return result if keepdims else squeeze(result, axes)


@keras_op("Norm")
def keras_norm(x: Output, ord: Any = None, axis: Axes = None, keepdims: bool = False) -> Output:
    """Without an axis, NumPy takes a matrix as a matrix and TensorFlow as one long vector."""
    return norm(x, ord, axes_of(x, axis), keepdims)


@tf_function("linalg.normalize")
def normalize_with_norm(x: Output, ord: Any = None, axis: Axes = None) -> list[Output]:
    lengths = norm(x, ord, axis, keepdims=True)
    return [x / lengths, lengths]


@tf_function("math.l2_normalize")
def l2_normalize(x: Output, axis: Axes = None, epsilon: float = 1e-12) -> Output:
    return x * op("Rsqrt", op("Maximum", total(op("Square", x), axis, keepdims=True), epsilon))


@keras_op("Normalize")
def normalize(x: Output, axis: Axes = -1, order: int = 2, epsilon: float | None = None) -> Output:
    x, epsilon = as_float(x), 1e-7 if epsilon is None else epsilon
    if order == 2:
        return l2_normalize(x, axis, epsilon**2)
    return x / op("Maximum", keras_norm(x, order, axis, keepdims=True), epsilon)


@tf_function("clip_by_norm")
def clip_by_norm(x: Output, clip_norm: Any, axes: Axes = None) -> Output:
    return x * clip_norm / op("Maximum", _vector_norm(x, 2, axes), clip_norm)


def _svd(x: Output, full_matrices: bool = False, compute_uv: bool = True) -> list[Output]:
    return outputs_of("Svd", x, full_matrices=full_matrices, compute_uv=compute_uv)


def singular_values(x: Output) -> Output:
    return real(_svd(x, compute_uv=False)[0])


def adjoint(x: Output) -> Output:
    return conjugated(swap_axes(x, -1, -2))


@keras_op("SVD")
def svd(x: Output, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    values, left, right = _svd(x, full_matrices, compute_uv)
    return [left, real(values), adjoint(right)] if compute_uv else real(values)


@tf_function("linalg.svd")
def tf_svd(x: Output, full_matrices: bool = False, compute_uv: bool = True) -> Any:
    return _svd(x, full_matrices) if compute_uv else singular_values(x)


def _rounding(x: Output) -> Output:
    """The share of the greatest singular value below which one counts as zero."""
    return cast(tensor(larger(size_of(x, -1), size_of(x, -2)), x), x.dtype) * np.finfo(x.dtype).eps


@keras_op("Pinv")
@tf_function("linalg.pinv")
def pseudo_inverse(x: Output, rcond: Any = None, validate_args: bool = False) -> Output:
    values, left, right = _svd(x)
    least = values[..., :1] * (_rounding(x) * 10 if rcond is None else rcond)
    return (right * where(values > least, 1 / values, 0)[..., None, :]) @ adjoint(left)


@keras_op("Lstsq")
def least_squares(a: Any, b: Any, rcond: Any = None) -> Output:
    a, b = promote(a, b)
    return matmul(pseudo_inverse(a, _rounding(a) if rcond is None else rcond), b)


@keras_op("MatrixRank")
@tf_function("linalg.matrix_rank")
def matrix_rank(x: Output, tol: Any = None, validate_args: bool = False) -> Output:
    values = singular_values(x)
    return total(values > (values[..., :1] * _rounding(x) if tol is None else tol), -1)


@keras_op("MatrixPower")
def matrix_power(x: Output, n: int) -> Output:
    if n < 0:
        return matrix_power(op("MatrixInverse", x), -n)
    if n == 0:
        return op("BroadcastTo", eye(tensor(size_of(x, -1), x), dtype=x.dtype), op("Shape", x))
    if n == 1:
        return x
    squared = matrix_power(x @ x, n // 2)
    return squared @ x if n % 2 else squared


def _solved(name: str, a: Any, b: Any, **attrs: bool) -> Output:
    a, b = promote(a, b)
    if rank_of(b) < rank_of(a):
        return op(name, a, b[..., None], **attrs)[..., 0]
    return op(name, a, b, **attrs)


@keras_op("Cholesky")
def cholesky(x: Output, upper: bool = False) -> Output:
    lower = op("Cholesky", x)
    return adjoint(lower) if upper else lower


@keras_op("CholeskyInverse")
def cholesky_inverse(x: Output, upper: bool = False) -> Output:
    inverse = op("MatrixTriangularSolve", adjoint(x) if upper else x, matrix_power(x, 0))
    return adjoint(inverse) @ inverse


@keras_op("Logdet")
@tf_function("linalg.logdet")
def log_determinant(x: Output) -> Output:
    return 2 * total(op("Log", real(diagonal(cholesky(x), 0, -2, -1))), -1)


@keras_op("LuFactor")
def lu_factor(x: Output) -> list[Output]:
    factors, order = outputs_of("Lu", x)
    return [reshape(factors, sizes_of(x)), op("InvertPermutation", order)]


@keras_op("Eig")
def eig(x: Output) -> list[Output]:
    if not is_float(x.dtype):
        raise UnimplementedError("eigenvalues are of real matrices only")
    values, vectors = outputs_of("Eig", x, Tout=np.result_type(x.dtype, np.complex64))
    return [reshape(values, sizes_of(x)[:-1]), reshape(vectors, sizes_of(x))]


KERAS_OPS.update(
    Vdot=lambda x1, x2: dot(*_flattened(x1, x2)),
    Outer=lambda x1, x2: tensordot(*_flattened(x1, x2), 0),
    Trace=lambda x, offset=0, axis1=0, axis2=1: total(diagonal(x, offset, axis1, axis2), -1),
    Det=lambda x: op("MatrixDeterminant", x),
    Slogdet=lambda x: outputs_of("LogMatrixDeterminant", x),
    Inv=lambda x: op("MatrixInverse", x),
    Eigh=lambda x: outputs_of("SelfAdjointEigV2", x),
    Qr=lambda x, mode="reduced": outputs_of("Qr", x, full_matrices=mode == "complete"),
    Solve=lambda a, b: _solved("MatrixSolve", a, b),
    SolveTriangular=lambda a, b, lower=False: _solved("MatrixTriangularSolve", a, b, lower=lower),
)
TF_FUNCTIONS.update(
    {
        "linalg.adjoint": adjoint,
        "linalg.trace": lambda x: total(diagonal(x, 0, -2, -1), -1),
        "linalg.eigvalsh": lambda x: op("SelfAdjointEigV2", x, compute_v=False),
    }
)


@tf_function("linalg.matrix_transpose")
def matrix_transpose(x: Output, conjugate: bool = False) -> Output:
    return adjoint(x) if conjugate else swap_axes(x, -1, -2)


@tf_function("linalg.diag")
def tf_diag(
    x: Output, k: Any = 0, num_rows: int = -1, num_cols: int = -1, padding_value: Any = 0, **attrs: str
) -> Output:
    return op("MatrixDiagV3", x, k, num_rows, num_cols, padding_value, **attrs)


@tf_function("linalg.diag_part")
def tf_diag_part(x: Output, k: Any = 0, padding_value: Any = 0, **attrs: str) -> Output:
    return op("MatrixDiagPartV3", x, k, padding_value, **attrs)


@tf_function("linalg.set_diag")
def tf_set_diag(x: Any, diagonal: Any, k: Any = 0, **attrs: str) -> Output:
    return op("MatrixSetDiagV3", x, diagonal, k, **attrs)

import itertools

import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_graph, check_op, sample

DTYPES = [np.float32, np.float64, np.complex64, np.complex128]
SQUARES = [(1, 1), (5, 5), (2, 3, 4, 4), (0, 0), (2, 0, 0), (0, 3, 3)]
FLAGS = list(itertools.product([False, True], repeat=2))


def well_conditioned(rng, shape, dtype):
    return sample(rng, shape, dtype) + 5 * np.eye(shape[-1], dtype=dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_square_matrices(dtype):
    rng = np.random.default_rng(0)
    for shape in SQUARES:
        matrix = well_conditioned(rng, shape, dtype)
        check_op("Cholesky", np.tril(matrix @ matrix.mT.conj()))
        check_op("MatrixDeterminant", matrix)
        check_op("LogMatrixDeterminant", matrix)
        adjoint = bool(rng.integers(2))
        check_op("MatrixInverse", matrix, adjoint=adjoint)
        check_op("MatrixSolve", matrix, sample(rng, (*shape[:-1], 2), dtype), adjoint=adjoint)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize(("lower", "adjoint"), FLAGS)
def test_triangular_systems(lower, adjoint, dtype):
    rng = np.random.default_rng(0)
    for batch, rhs_batch, size in [((), (), 1), ((), (2,), 7), ((2, 1), (3,), 4), ((), (), 0)]:
        rhs = sample(rng, (*rhs_batch, size, 2), dtype)
        matrix = well_conditioned(rng, (*batch, size, size), dtype)
        check_op("MatrixTriangularSolve", matrix, rhs, lower=lower, adjoint=adjoint)
        bands = sample(rng, (*batch, min(size, 3), size), dtype) + 5
        check_op("BandedTriangularSolve", bands, rhs, lower=lower, adjoint=adjoint)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(3, 3), (2, 5, 3), (2, 4), (0, 2, 2)])
def test_factorisations(shape, dtype):
    matrix = sample(np.random.default_rng(0), shape, dtype)

    def without_signs():
        """Singular vectors and eigenvectors are defined only up to a unit factor."""
        s, u, v = tf.raw_ops.Svd(input=matrix)
        _, full_u, full_v = tf.raw_ops.Svd(input=matrix, full_matrices=True)
        square = tf.constant(matrix[..., :2, :2])
        e, vectors = tf.raw_ops.SelfAdjointEigV2(input=square + tf.linalg.adjoint(square))
        return [
            [s, tf.matmul(u * s[..., None, :], v, adjoint_b=True), e, tf.abs(vectors)],
            [tf.matmul(basis, basis, adjoint_b=True) for basis in (full_u, full_v)],
            [tf.raw_ops.Svd(input=matrix, compute_uv=False).s],
        ]

    check_graph(without_signs)
    for full in (False, True):
        check_op("Qr", matrix, full_matrices=full)


def test_degenerate_matrices():
    singular = np.float32([[[1, 2], [2, 4]], [[2, 0], [0, 2]], [[-1, 0], [0, 1]]])
    for op in ("MatrixDeterminant", "LogMatrixDeterminant"):
        check_op(op, singular)
        check_op(op, np.float32([[[np.nan, 1], [1, 1]], [[np.inf, np.inf], [1, 1]], [[np.inf, 1], [1, 1]]]))
    # Where it fails, TensorFlow leaves the upper triangle uninitialised.
    check_graph(lambda: [[tf.linalg.band_part(tf.linalg.cholesky(singular), -1, 0)]])
    check_op("MatrixTriangularSolve", np.float32([[1, 0], [1, 0]]), np.float32([[1], [2]]))
    assert isinstance(check_op("MatrixInverse", singular), Failure)
    assert isinstance(check_op("MatrixSolve", singular, singular), Failure)


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        ("Cholesky", [(2, 3)]),
        ("MatrixInverse", [(3,)]),
        ("MatrixDeterminant", [(2, 3)]),
        ("Qr", [(3,)]),
        ("MatrixSolve", [(2, 2), (3, 1)]),
        ("MatrixSolve", [(2, 2), (3, 2, 1)]),
        ("MatrixTriangularSolve", [(2, 2), (1, 1)]),
        ("MatrixTriangularSolve", [(2, 2, 2), (3, 2, 1)]),
        ("BandedTriangularSolve", [(2, 3), (2, 1)]),
    ],
)
def test_wrong_shapes(op, shapes):
    rng = np.random.default_rng(0)
    assert isinstance(check_op(op, *(sample(rng, shape) for shape in shapes)), Failure)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("pivot", [0, 1e-40, np.nan])
def test_a_banded_matrix_with_no_usable_pivot_is_refused(lower, pivot):
    bands = np.ones((2, 3), np.float32)
    bands[0 if lower else 1, 1] = pivot
    bands = bands[:, 1:2] if np.isnan(pivot) else bands
    want = check_op("BandedTriangularSolve", bands, np.ones((bands.shape[1], 1), np.float32), lower=lower)
    assert want.code == "INVALID_ARGUMENT"

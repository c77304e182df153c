import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session

from oracle import COMPLEXES, assert_same, check_op, sample

ONCE = {"modes": ["never"]}
every_dtype = pytest.mark.parametrize(
    "dtype", [np.dtype(np.float32), np.dtype(np.float64), *COMPLEXES], ids=str
)


@every_dtype
def test_eigenvalues(dtype):
    """A complex vector may have any phase."""
    wide = np.result_type(dtype, np.complex64)

    def eig(matrices, **attrs):
        session, names = open_session(lambda: list(tf.raw_ops.Eig(input=matrices, Tout=wide, **attrs)))
        return session.run(names)

    for size in (1, 2, 3, 6, 12):
        matrices = sample(np.random.default_rng(0), (4, size, size), dtype)
        values, vectors = eig(matrices)
        want_values, want_vectors = (result.numpy() for result in tf.linalg.eig(matrices))
        assert_same(matrices @ vectors, vectors * values[:, None], atol=1e-4)
        assert_same(np.sort_complex(values), np.sort_complex(want_values), atol=1e-4)
        if size < 12:  # in a larger matrix, rounding can decide which value converges first
            assert_same(values, want_values, atol=1e-4)
            assert_same(abs(vectors), abs(want_vectors), atol=1e-3)
    for given in (np.triu(matrices), np.zeros_like(matrices), matrices[:, :0, :0]):
        assert_same(eig(given, compute_v=False)[0], tf.linalg.eigvals(given).numpy())
    roots_of_one, _ = eig(np.roll(np.eye(4, dtype=dtype), 1, axis=0))
    assert_same(np.sort_complex(roots_of_one.round(4)), np.array([-1, -1j, 1j, 1], wide))
    for given in (matrices[:, 1:], matrices * np.nan):
        assert check_op("Eig", given, Tout=wide, **ONCE).code


@every_dtype
def test_lu(dtype):
    matrices = sample(np.random.default_rng(0), (2, 11, 11), dtype)
    check_op("Lu", matrices, output_idx_type=tf.int64)
    for given in (
        matrices[0, :1, :1],
        matrices[:0],
        matrices[:, :0, :0],
        np.ones_like(matrices),
        matrices[:, 1:],
    ):
        check_op("Lu", given, **ONCE)


@every_dtype
def test_square_roots(dtype):
    matrices = sample(np.random.default_rng(0), (2, 4, 4), dtype) + 4 * np.eye(4, dtype=dtype)
    defective, negative = np.array([[4, 1], [0, 4]], dtype), np.array([[-4]], dtype)
    for given in (matrices, defective, negative, matrices[:, :0, :0], matrices[:, 1:]):
        check_op("MatrixSquareRoot", given, **ONCE)


@every_dtype
@pytest.mark.parametrize("size", [1, 2, 7])
def test_tridiagonal_matrices(dtype, size):
    rng = np.random.default_rng(0)
    diagonals, rhs = sample(rng, (4, 3, size), dtype), sample(rng, (4, size, 2), dtype)
    check_op("TridiagonalMatMul", *np.split(diagonals, 3, axis=1), rhs, **ONCE)
    check_op("TridiagonalSolve", diagonals, rhs, perturb_singular=True, rtol=1e-3, **ONCE)
    if dtype.kind == "f":  # for a complex system without a solution, TensorFlow gives zeros and not NaNs
        diagonals[1], diagonals[2, 1, 0] = 0, 0
    for pivoting in (False, True):
        check_op("TridiagonalSolve", diagonals, rhs, partial_pivoting=pivoting, rtol=1e-3, **ONCE)


def test_a_singular_tridiagonal_matrix_can_be_perturbed():
    diagonals, rhs = np.float64([[1, 0, 0], [1, 1, 2], [0, 1, 0]]), np.float64([[1], [2], [3]])
    check_op("TridiagonalSolve", diagonals, rhs, perturb_singular=True)
    check_op("TridiagonalSolve", diagonals, rhs[1:], **ONCE)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_zeta_and_polygamma(dtype):
    points = dtype([-2.5, -2, 0, 0.01, 0.5, 1, 7.25, 300, np.nan])
    check_op("Zeta", dtype([[0.5], [1], [1.5], [2], [3], [4]]), points)
    check_op("Polygamma", dtype([[-1], [0], [1], [1.5], [2], [5]]), points)

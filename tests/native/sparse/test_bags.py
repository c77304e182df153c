"""Threads share out the bags, and change neither a sum nor an error."""

import numpy as np
import pytest

from tfless.native.sparse.bags import sum_rows

TABLE = np.random.default_rng(0).standard_normal((50, 70), np.float32)


@pytest.mark.parametrize("shape", [(0, 5), (3, 0), (900, 17), (13, 2500)], ids=str)
def test_any_number_of_threads_gives_the_same_bits(shape):
    ids = np.random.default_rng(1).integers(-50, 50, shape)
    alone = sum_rows(TABLE, ids, wrap=True, mean=False)
    np.testing.assert_allclose(alone, TABLE.astype(np.float64)[ids].sum(-2), rtol=1e-5, atol=2e-4)
    for threads in (2, 5):
        np.testing.assert_array_equal(sum_rows(TABLE, ids, wrap=True, mean=False, threads=threads), alone)


@pytest.mark.parametrize(("bad", "wrap"), [(50, True), (-51, True), (-1, False)])
def test_the_first_bad_id_is_named(bad, wrap):
    ids = np.zeros((900, 17), np.int64)
    ids[500, 3], ids[899, 16] = bad, 1000
    with pytest.raises(ValueError, match=f"the id {bad} is outside"):
        sum_rows(TABLE, ids, wrap=wrap, mean=True, threads=3)

"""Random arrays. None holds a denormal, which an op may or may not flush."""

import ml_dtypes
import numpy as np

FLOAT16, BFLOAT16 = np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
INT32, INT64, BOOL = np.dtype(np.int32), np.dtype(np.int64), np.dtype(bool)
HALVES = (FLOAT16, BFLOAT16)
FLOATS = (FLOAT32, FLOAT64, *HALVES)
INTEGERS = (INT32, INT64)
NUMBERS = (*FLOATS, *INTEGERS)
ANY = (*NUMBERS, BOOL)


def ordinary(rng, shape):
    return rng.standard_normal(shape)


def saturating(rng, shape):
    """Reaches where sigmoid and its kin are tiny, or all but 1."""
    return rng.standard_normal(shape) * 15


def wide(rng, shape):
    return rng.standard_normal(shape) * 10 ** rng.uniform(-10, 4, shape)


def tied(rng, shape):
    return rng.integers(-4, 5, shape) / 2


def special(rng, shape):
    choices = rng.choice([np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 1e-30, 1e30, -1e30, 100, -100], 3)
    is_special = rng.random(shape) < rng.choice([0.02, 0.2, 0.9])
    return np.where(is_special, rng.choice(choices, shape), rng.standard_normal(shape))


DISTRIBUTIONS = (ordinary, ordinary, ordinary, saturating, wide, tied, special, special)


def random_array(rng, shape, dtype, distribution):
    if dtype == BOOL:
        return np.asarray(rng.random(shape) < 0.6)
    if dtype in INTEGERS:
        x = rng.integers(-9, 10, shape)
        if distribution is special:
            limits = np.iinfo(dtype)
            extremes = rng.choice([limits.max, limits.min + 1, 2**24 + 1], shape)
            x = np.where(rng.random(shape) < 0.2, extremes, x)
        return np.asarray(x, dtype)
    return as_floats(distribution(rng, shape), dtype)


def as_floats(x, dtype):
    with np.errstate(all="ignore"):
        return np.asarray(x).astype(dtype)


def column_major(x):
    return x.T.copy().T


def every_other(x):
    return np.repeat(x, 2, -1)[..., ::2]


def backwards(x):
    return x[::-1].copy()[::-1]


LAYOUTS = (column_major, every_other, backwards)
"""Each gives the same values, laid out otherwise in memory."""

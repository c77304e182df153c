"""Runs one program on TensorFlow's objects and on tfless's, and compares what it yields."""

from collections.abc import Mapping
from types import SimpleNamespace

import numpy as np
import tensorflow as tf

import tfless

THEIRS = SimpleNamespace(
    constant=tf.constant,
    ragged=tf.RaggedTensor.from_row_splits,
    sparse=tf.SparseTensor,
    dtype=tf.as_dtype,
)
OURS = SimpleNamespace(constant=np.asarray, ragged=tfless.Ragged, sparse=tfless.Sparse, dtype=np.dtype)


def plain(value):
    """Nested lists and dicts that name each container's kind. Every tensor must have `numpy()`."""
    if hasattr(value, "row_splits"):
        return {"ragged": [plain(value.values), plain(value.row_splits)]}
    if hasattr(value, "dense_shape"):
        return {"sparse": [plain(x) for x in (value.indices, value.values, value.dense_shape)]}
    if hasattr(value, "_asdict"):
        return {type(value).__name__: plain(value._asdict())}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return {"list" if isinstance(value, list) else "tuple": [plain(item) for item in value]}
    return {"tensor": value.numpy()} if hasattr(value, "numpy") else value


def outcome(program, model, make):
    return [plain(result) for result in program(model, make)]


def assert_same(ours, theirs, place="result"):
    assert type(ours) is type(theirs), f"{place}: {ours!r} against {theirs!r}"
    if isinstance(theirs, list):
        assert len(ours) == len(theirs), place
        ours, theirs = dict(enumerate(ours)), dict(enumerate(theirs))
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), place
        for key in theirs:
            assert_same(ours[key], theirs[key], f"{place}[{key!r}]")
    elif isinstance(theirs, np.ndarray | np.generic) and theirs.dtype == np.float32:
        np.testing.assert_allclose(ours, theirs, 1e-4, 1e-5, err_msg=place, strict=True)
    else:
        np.testing.assert_array_equal(ours, theirs, err_msg=place, strict=True)

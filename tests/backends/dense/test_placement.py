"""Ops are placed one by one, and narrow floats run in the engine."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats


def layer(x, seed):
    weights = tf.cast(floats(6, 6, seed=seed) / 3, x.dtype)
    return tf.tanh(x @ weights + tf.cast(floats(6, seed=seed), x.dtype))


@pytest.mark.parametrize(
    ("stranger", "op"),
    [
        (lambda x: tf.math.bessel_i0e(x), "BesselI0e"),
        (lambda x: tf.linalg.inv(x + 9 * tf.eye(6)), "MatrixInverse"),
        (lambda x: tf.cast(tf.sin(tf.cast(x, tf.float64)), tf.float32), "Sin"),
    ],
)
def test_an_op_that_the_engine_lacks_runs_between_two_regions(stranger, op):
    subject = Subject(lambda x: layer(stranger(layer(x, 0)), 1), (np.float32, [None, 6]))
    subject.check(floats(6, 6))
    subject.assert_compiled("MatMul", "Tanh")
    found = subject.explained()
    assert found.regions == 2
    assert found.compiled["MatMul"] == 2
    assert set(found.elsewhere) - {"Cast"} == {op}


@pytest.mark.parametrize(("dtype", "precision"), [(tf.float16, 2**-10), (tf.bfloat16, 2**-7)])
def test_a_model_of_halves_runs_compiled(dtype, precision):
    def model(pictures):
        x = tf.nn.conv2d(pictures, tf.cast(floats(3, 3, 3, 6) / 5, dtype), 1, "SAME")
        x = tf.nn.max_pool2d(tf.nn.relu(x + tf.cast(floats(6), dtype)), 2, 2, "VALID")
        hidden = layer(tf.reduce_max(x, [1, 2]), 0)
        return hidden, tf.nn.softmax(layer(hidden, 1))

    subject = Subject(model, (dtype, [None, 8, 8, 3]))
    for batch in (1, 2, 5):
        pictures = floats(batch, 8, 8, 3).astype(dtype.as_numpy_dtype)
        for got, want in zip(
            subject.run(pictures), subject.run(pictures, session=subject.oracle), strict=True
        ):
            assert got.dtype == want.dtype
            np.testing.assert_allclose(np.float32(got), np.float32(want), rtol=0, atol=4 * precision)
    subject.assert_compiled()

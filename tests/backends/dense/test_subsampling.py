"""Only the pixels that are read are computed."""

import math

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats

from tfless.backends.dense.cpu import products
from tfless.ir.sizes import hint_of


def convolve(x, size, stride=1, seed=0):
    return tf.nn.conv2d(x, floats(size, size, 4, 4, seed=seed) / (2 * size), stride, "SAME")


def residual_block(x):
    hidden = tf.nn.relu(convolve(x, 3) + floats(4))
    return tf.nn.relu(convolve(hidden, 1) * floats(4) + x)


@pytest.fixture
def pixels(monkeypatch):
    """How many each product or window computes, as it is written."""
    counts, write_finish = [], products.write_finish

    def spy(writer, step):
        counts.append(hint_of(math.prod(step.head.shape[:-1])))
        write_finish(writer, step)

    monkeypatch.setattr(products, "write_finish", spy)
    return counts


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (lambda y: convolve(y, 1, 2), 2 * 4 * 5),
        (lambda y: [convolve(y, 1, 2), tf.nn.max_pool2d(y, 1, 2, "VALID")], 2 * 4 * 5),
        (lambda y: convolve(y, 1, [1, 3]), 2 * 7 * 4),
        (lambda y: [convolve(y, 1, 2), convolve(y, 1, 3)], 2 * 7 * 10),
        (lambda y: [convolve(y, 1, 2), y], 2 * 7 * 10),
        (lambda y: convolve(y, 2, 2), 2 * 7 * 10),
        (lambda y: convolve(y[:, 1:], 1, 2), 2 * 7 * 10),
        (lambda y: convolve(tf.pad(y, [[0, 0], [1, 0], [0, 0], [0, 0]]), 1, 2), 2 * 7 * 10),
        (lambda y: convolve(y - tf.reduce_mean(y, [1, 2], keepdims=True), 1, 2), 2 * 7 * 10),
    ],
)
def test_windows_that_step_over_pixels(read, expected, pixels):
    subject = Subject(lambda x: read(residual_block(x)), (np.float32, [None, None, None, 4]))
    subject.check(floats(2, 7, 10, 4), atol=1e-4)
    assert pixels[:2] == [expected] * 2
    for shape in ((3, 8, 9), (1, 2, 13), (2, 5, 1)):
        subject.check(floats(*shape, 4), atol=1e-4)
    subject.assert_compiled()

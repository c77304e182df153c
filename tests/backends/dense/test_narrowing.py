"""Only the rows that are read are computed."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats

from tfless.backends.dense.cpu import products
from tfless.ir.sizes import hint_of

WIDTH = 12


def block(x):
    hidden = tf.nn.gelu(tf.einsum("bnw,wv->bnv", x, floats(WIDTH, 20)) + floats(20))
    x += tf.einsum("bnv,vw->bnw", hidden, floats(20, WIDTH) / 4)
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return (x - mean) * tf.math.rsqrt(variance + 1e-3)


@pytest.fixture
def product_rows(monkeypatch):
    """How many rows each product has, as it is written."""
    rows, matrices = [], products._product_weights

    def spy(writer, product):
        rows.append(hint_of(product.shape[-2]))
        return matrices(writer, product)

    monkeypatch.setattr(products, "_product_weights", spy)
    return rows


@pytest.mark.parametrize("batch", [1, 3])
@pytest.mark.parametrize(
    ("read", "is_narrowed"),
    [
        (lambda y: y[:, 0], True),
        (lambda y: y[:, -1:] * 2, True),
        (lambda y: [y[:, 2], tf.exp(y[:, 2])], True),
        (lambda y: [y[:, 2], y[:, 3]], False),
        (lambda y: [y[:, 0], y], False),
        (lambda y: y[:, 1:3], False),
        (lambda y: y[..., 0], False),
        (lambda y: y[:, 0, ::-1], False),
    ],
)
def test_one_position_of_a_sequence(read, is_narrowed, batch, product_rows):
    subject = Subject(lambda x: read(block(x)), (np.float32, [None, None, WIDTH]))
    subject.check(floats(batch, 7, WIDTH), atol=1e-4)
    assert product_rows == [batch if is_narrowed else batch * 7] * 2
    for length in (4, 8, 19):
        subject.check(floats(batch, length, WIDTH), atol=1e-4)
    subject.assert_compiled()

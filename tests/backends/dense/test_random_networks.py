"""Random networks with changing sizes, against TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats


def grow(rng, x, earlier):
    """One more layer on `x`. Only the batch and the first axis after it may have unknown sizes."""
    rank, depth = x.shape.rank, x.shape[-1]
    seed, size, stride = rng.integers(99), int(rng.choice([1, 1, 2, 3])), int(rng.integers(1, 3))
    axis = int(rng.integers(1, rank))
    alike = [y for y in earlier if y.shape.rank == rank and y.shape.is_compatible_with(x.shape)]
    other = alike[rng.integers(len(alike))]
    weights = floats(*[size] * (rank - 2), depth, int(rng.choice([4, 16])), seed=seed) / (size * depth**0.5)
    vector = floats(depth, seed=seed)
    layers = [
        lambda: x * vector,
        lambda: x - vector,
        lambda: vector - x,
        lambda: x + other,
        lambda: tf.nn.relu(x),
        lambda: tf.nn.relu6(x + 1),
        lambda: tf.nn.gelu(x),
        lambda: x * tf.sigmoid(other),
        lambda: tf.where(x > 0, x, x * vector),
        lambda: x - tf.reduce_mean(other, axis, keepdims=True),
        lambda: tf.nn.softmax(x),
        lambda: tf.nn.batch_normalization(x, *tf.nn.moments(x, [-1], keepdims=True), vector, vector, 0.1),
        lambda: tf.tensordot(x, floats(depth, 4, seed=seed) / depth**0.5, 1),
        lambda: tf.concat([x, other], axis),
        lambda: tf.pad(x, [[0, 0], *rng.integers(0, 2, (rank - 2, 2)), [0, 0]]),
        lambda: x[(slice(None),) * axis + (slice(None, None, rng.choice([2, -1])),)],
        lambda: x[(slice(None),) * axis + (slice(0, size),)],
    ]
    if rank > 2:
        layers += [lambda: tf.nn.convolution(x, weights, stride, "SAME")] * 7
        layers += [
            lambda: tf.nn.max_pool(x, 2, stride, "SAME"),
            lambda: tf.nn.avg_pool(x, 3, stride, "SAME"),
            lambda: tf.reduce_max(x, 1),
            lambda: x[:, 0],
        ]
    if rank == 4:
        layers += [lambda: tf.transpose(x, [0, 2, 1, 3])]
    else:
        layers += [lambda: tf.expand_dims(x, axis)]
    return layers[rng.integers(len(layers))]()


def network(seed, x):
    rng, tensors = np.random.default_rng(seed), [x]
    for _ in range(12):
        tensors.append(grow(rng, tensors[-rng.integers(1, min(len(tensors), 2) + 1)], tensors))
    return tensors[-rng.integers(1, 4) :]


@pytest.mark.parametrize("seed", range(16))
def test_random_network(seed):
    subject = Subject(lambda x: network(seed, x), (np.float32, [None, None, 6, 4]))
    subject.check(floats(1, 6, 6, 4))
    subject.assert_compiled()
    for batch, height in ((2, 6), (2, 1), (3, 5), (1, 7), (2, 4), (3, 9)):
        subject.check(floats(batch, height, 6, 4))

"""Which steps run depth first, and that it changes no answer."""

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject, floats

from tfless.backends.dense.cpu import steps


@pytest.fixture
def chains(monkeypatch):
    """The heads of each chain, as it is written."""
    written, write_chain = [], steps._write_chain

    def spy(writer, stages):
        written.append([stage.head.op if stage.head else "map" for stage in stages])
        write_chain(writer, stages)

    monkeypatch.setattr(steps, "_write_chain", spy)
    return written


def pointwise(x, width):
    return tf.nn.conv2d(x, floats(1, 1, x.shape[-1], width) / x.shape[-1] ** 0.5, 1, "SAME")


def blur(x, stride=1):
    return tf.nn.depthwise_conv2d(x, floats(3, 3, x.shape[-1], 1) / 3, [1, stride, stride, 1], "SAME")


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (lambda x, wide: pointwise(tf.nn.silu(blur(wide)), 8) + x, [["product", "depthwise", "product"]]),
        (lambda x, wide: tf.nn.max_pool2d(blur(wide), 3, 2, "SAME"), [["product", "depthwise", "pool"]]),
        (lambda x, wide: pointwise(tf.nn.softmax(wide), 8), [["product", "map", "product"]]),
        (lambda x, wide: [pointwise(blur(wide), 8), wide], [["depthwise", "product"]]),
        (lambda x, wide: blur(wide, 2) + wide[:, ::2, ::2], []),
        (lambda x, wide: blur(wide) + wide, []),
        (lambda x, wide: blur(wide[:, 1:]), []),
        (lambda x, wide: pointwise(wide, 4096)[..., :8], []),
    ],
)
def test_a_result_that_only_the_next_step_reads(rest, expected, chains):
    specification = (np.float32, [None, None, None, 8])
    subject = Subject(lambda x: rest(x, tf.nn.relu(pointwise(x, 40))), specification, threads=3)
    subject.check(floats(2, 43, 23, 8), atol=1e-4)
    assert chains == expected
    for shape in ((3, 2, 5), (2, 97, 9), (41, 6, 7)):
        subject.check(floats(*shape, 8), atol=1e-4)
    subject.assert_compiled()


def test_attention_is_a_chain_however_short_its_first_input(chains):
    def attention(x):
        return tf.nn.softmax(tf.matmul(x, x, transpose_b=True) / 5) @ tf.tanh(x)

    subject = Subject(attention, (np.float32, [None, None, 24]), threads=2)
    for shape in ((2, 5), (3, 410), (37, 19)):
        subject.check(floats(*shape, 24), atol=1e-4)
    assert chains == [["product", "map", "product"]]
    subject.assert_compiled()


def test_a_chain_in_a_loop_reads_the_state_that_it_replaces(chains):
    def refine(x):
        def step(trip, state):
            return trip + 1, tf.tanh(pointwise(blur(pointwise(state, 40)), 8))

        return tf.while_loop(lambda trip, _: trip < 3, step, [0, x])[1]

    subject = Subject(refine, (np.float32, [1, 91, 53, 8]), threads=2)
    subject.check(floats(1, 91, 53, 8), atol=1e-4)
    assert chains == [["product", "depthwise", "product"]]
    subject.assert_compiled()

"""When a tape takes a stage, and the native replay. The tests of lowerings and loops check its ops."""

import numpy as np
import pytest
import tensorflow as tf
from backends.onnx.harness import Subject, floats

from tfless.backends.onnx import tapes
from tfless.backends.onnx.lowering import lower
from tfless.backends.onnx.runner import Runner
from tfless.backends.onnx.session import OnnxSession
from tfless.backends.onnx.tapes.recorder import Recorder
from tfless.ir.blocks import parameter
from tfless.ir.facts import Fact
from tfless.ir.graph import Block
from tfless.native.tape import WIDEST_LANES, Tape

pytestmark = pytest.mark.usefixtures("without_convnets")


@pytest.fixture
def model_runs(monkeypatch):
    """One entry for each call that ONNX Runtime gets."""
    runs, run = [], OnnxSession.run
    monkeypatch.setattr(OnnxSession, "run", lambda self, *args: runs.append(args) or run(self, *args))
    return runs


def attention(x):
    scores = tf.nn.softmax(tf.einsum("bqd,bkd->bqk", x @ floats(6, 6), x))
    y = tf.nn.gelu(scores @ x + x)
    mean, variance = tf.nn.moments(y, [-1], keepdims=True)
    return tf.nn.batch_normalization(y, mean, variance, floats(6), floats(6, seed=1), 1e-3)


def decoder(x):
    grown = tf.nn.conv2d_transpose(x[None], floats(3, 2, 4, 6), [1, 4, 15, 4], [2, 3])
    return tf.image.resize(tf.image.resize(grown, [8, 15], "nearest")[:, 1:], [14, 30])


def recurrent(x):
    return tf.scan(lambda h, row: tf.nn.elu(h @ (floats(6, 6) / 3) + row * h), x, tf.ones_like(x[0]))


def arranged(x):
    y = tf.pad(tf.tile(x[::-1, 1:4, ::2], [1, 2, 1]), [[0, 1], [2, 0], [1, 1]], constant_values=7)
    return tf.pad(tf.reshape(tf.transpose(y), [10, -1]), [[2, 1], [0, 3]], "REFLECT"), tf.argmax(x, 1)


@pytest.mark.parametrize("function", [attention, decoder, recurrent, arranged])
def test_small_work_needs_no_model(function, model_runs):
    subject = Subject(function, (np.float32, [2, 5, 6]))
    for seed in range(3):
        subject.check(floats(2, 5, 6, seed=seed), atol=1e-5)
    assert "on a tape as" in subject.describe() and subject.lowered() and not model_runs


@pytest.mark.parametrize(
    ("function", "shape"),
    [
        (tf.tanh, (200, 200)),
        (lambda x: tf.tanh(tf.tanh(x)), (100, 100)),
        (lambda x: x @ floats(64, 128), (64, 64)),
        (lambda x: tf.cumsum(x), (3,)),
        (recurrent, (3000, 1, 6)),
    ],
)
def test_the_rest_goes_to_onnx_runtime(function, shape, model_runs):
    subject = Subject(function, (np.float32, shape))
    subject.check(floats(*shape) / 9, atol=1e-5)
    assert "on ONNX Runtime as" in subject.describe() and model_runs


def test_a_region_that_computes_nothing_claims_no_engine():
    lowered = lower(Block([param := parameter("x", Fact(np.dtype(np.float32), (3,)))], [], [param]))
    assert str(Runner(lowered, 1, None)) == "natively as a copy"


def test_only_the_first_shapes_get_tapes_and_each_keeps_its_bits(model_runs):
    subject = Subject(lambda x: tf.tanh(x @ floats(6, 6)), (np.float32, [None, 6]))
    inputs = [floats(rows, 6) for rows in range(1, 41)]
    for x in inputs:
        subject.check(x)
    model_runs.clear()
    first, second = ([subject.run(x)[0].tobytes() for x in order] for order in (inputs, inputs[::-1]))
    assert first == second[::-1]
    assert len(model_runs) == 2 * (len(inputs) - 4 - tapes._MOST_TAPES)


def test_every_kind_of_view_of_a_live_array_is_live():
    recorder = Recorder()
    x = recorder.apply(np.negative, recorder.variable((2, 1, 4), np.dtype(np.float32)).T)
    views = [
        x[0, 0, 0, ...], x.T[::-1][None].squeeze(), np.split(x, [1])[1], x.view("u4")[1:],
        np.moveaxis(x, 0, 2), np.broadcast_to(x[1:], (5, 3, 7, 2))[1],
        recorder.reshape(x, [-1]), recorder.reshape(x.T, [-1]),
    ]  # fmt: skip
    assert all(map(recorder.is_live, views)) and not recorder.is_live(x.copy())


@pytest.mark.parametrize("lanes", [lanes for lanes in (4, 8, 16) if lanes <= WIDEST_LANES])
@pytest.mark.parametrize("columns", [1, 2, 7, 8, 19, 61, 128, 183])
def test_products_of_every_height(lanes, columns):
    for rows in range(1, 19):
        a, b = floats(2, 11, rows).swapaxes(1, 2)[:, ::-1], floats(2, 11, columns + 1)[..., 1:]
        room, tape = np.full((2, rows, columns + 3), 9, np.float32), Tape(lanes)
        tape.apply(np.matmul, a, b, room[..., :columns])
        tape()
        np.testing.assert_allclose(room[..., :columns], a.astype(float) @ b, atol=1e-5)
        assert (room[..., columns:] == 9).all()


@pytest.mark.parametrize("index", [-4, 3, 2**62, -(2**63)])
def test_an_index_out_of_range_spoils_one_call(index):
    tape, indices, out = Tape(), np.zeros(2, np.int64), np.zeros(2, np.float32)
    tape.gather(np.float32([[1, 1], [2, 2], [3, 3]]), indices, out)
    tape.connect([indices], [out])
    with pytest.raises(IndexError):
        tape(np.int64([0, index]))
    assert tape(np.int64([-3, 2]))[0].tolist() == [1, 3]


def test_operands_that_do_not_suit_a_step_are_refused():
    x, flags, indices = floats(2, 3), np.ones((2, 3), bool), np.zeros((2, 3), np.int64)
    unaligned = np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3)
    tape = Tape()
    for record in (
        lambda: tape.apply(np.add, x, x[:1], x),
        lambda: tape.apply(np.add, x, x[0], x),
        lambda: tape.apply(np.add, x, x),
        lambda: tape.apply(np.add, x, x, x.astype(float)),
        lambda: tape.apply(np.add, x, unaligned, x),
        lambda: tape.apply(np.add, *[x.astype(object)] * 3),
        lambda: tape.apply(np.add, *[x[:0]] * 3),
        lambda: tape.apply(np.add, *[floats(*[1] * 8)] * 3),
        lambda: tape.apply(np.negative, x, np.broadcast_to(x, x.shape)),
        lambda: tape.apply(np.modf, x, x, x),
        lambda: tape.apply(np.vecdot, x, x, x),
        lambda: tape.apply(np.matmul, x[None], x[None], x[None]),
        lambda: tape.apply(np.matmul, x[None], x.T[None], x[None]),
        lambda: tape.select(x, x, x, x),
        lambda: tape.select(flags, x, indices, x),
        lambda: tape.gather(x[None], indices.astype(np.int32), x),
        lambda: tape.gather(x[None][:0], indices, x),
        lambda: tape.convert(x, flags),
        lambda: tape.connect([x.T], []),
        lambda: tape(x),
    ):
        with pytest.raises(ValueError):
            record()
    assert len(tape) == 0
    tape.connect([x], [x])
    with pytest.raises(ValueError):
        tape(floats(3, 2))

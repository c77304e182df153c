"""Attention, layer norm and GELU, compiled, against TensorFlow."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from backends.dense.compiled import assert_compiled
from backends.dense.harness import Subject, check_compiled, floats

import tfless
from oracle import assert_same
from tfless.inspection.reach import feed_names, fetch_names


def project(x, heads, depth, seed):
    weights = floats(x.shape[-1], heads, depth, seed=seed) / x.shape[-1] ** 0.5
    return tf.einsum("btc,chd->bthd", x, weights) + floats(heads, depth, seed=seed)


def attend(x, memory=None, heads=3, depth=5, channels=None, weigh=tf.nn.softmax):
    memory, channels = x if memory is None else memory, channels or depth
    queries, keys = project(x, heads, depth, 1) * depth**-0.5, project(memory, heads, depth, 2)
    weights = weigh(tf.einsum("bshd,bthd->bhts", keys, queries))
    mixed = tf.einsum("bhts,bshd->bthd", weights, project(memory, heads, channels, 3))
    return tf.einsum("bthd,hdc->btc", mixed, floats(heads, channels, x.shape[-1]) / (heads * channels) ** 0.5)


def norm(x):
    mean, variance = tf.nn.moments(x, [-1], keepdims=True)
    return tf.nn.batch_normalization(
        x, mean, variance, floats(x.shape[-1]), floats(x.shape[-1], seed=1), 1e-3
    )


def block(x, **options):
    x, width = norm(x + attend(x, **options)), x.shape[-1]
    return norm(x + tf.nn.gelu(x @ (floats(width, 40) / 4)) @ (floats(40, width) / 6))


@pytest.mark.parametrize(("depth", "channels"), [(1, 1), (7, 33), (64, 64), (20, 70)])
@pytest.mark.parametrize(("queries", "keys"), [(1, 1), (1, 17), (5, 64), (32, 3), (61, 131)])
@pytest.mark.parametrize(("batch", "heads"), [(1, 1), (2, 3)])
def test_every_size(batch, heads, queries, keys, depth, channels):
    def network(x, memory):
        return attend(x, memory, heads, depth, channels)

    check_compiled(network, floats(batch, queries, 6), floats(batch, keys, 9))


def penalty(mask):
    return (1 - tf.cast(mask, tf.float32)) * -1e9


@pytest.mark.parametrize("is_constant", [False, True])
@pytest.mark.parametrize(
    "shape", [(19,), (19, 19), (2, 1, 1, 19), (2, 1, 19, 19), (3, 1, 19), (2, 3, 19, 19)]
)
@pytest.mark.parametrize(
    "weigh",
    [
        lambda x, mask: tf.nn.softmax(x + penalty(mask)),
        lambda x, mask: tf.nn.softmax(penalty(mask) + x / 3) * tf.cast(mask, tf.float32),
        lambda x, mask: tf.nn.softmax(tf.where(mask & np.ones(x.shape, bool), x * 2, -2e38)),
        lambda x, mask: tf.where(mask, tf.nn.softmax(tf.where(mask, x, -3.0)), 0.0),
    ],
)
def test_masks(weigh, shape, is_constant):
    mask = floats(*shape) > 0
    if len(shape) > 1:
        mask.reshape(-1, 19)[1] = False

    def network(x, *given):
        return attend(x, weigh=lambda scores: weigh(scores, given[0] if given else tf.constant(mask)))

    check_compiled(network, floats(2, 19, 6), *[mask] * (not is_constant))


def test_heads_cut_from_one_projection_of_flattened_tokens():
    def network(x):
        joined = tf.reshape(x, [-1, 8]) @ (floats(8, 36) / 3) + floats(36)
        parts = (tf.reshape(joined[:, start : start + 12], [2, 7, 3, 4]) for start in (0, 12, 24))
        queries, keys, values = (tf.transpose(part, [0, 2, 1, 3]) for part in parts)
        mixed = tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) / 2) @ values
        return tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, 12])

    check_compiled(network, floats(2, 7, 8))


@pytest.mark.parametrize("pool", [lambda x: x[:, 0], lambda x: x[:, -1], lambda x: tf.reduce_mean(x, 1)])
def test_a_whole_encoder(pool):
    subject = Subject(lambda x: pool(block(block(x))) @ floats(20, 2), (np.float32, [3, 11, 20]))
    subject.check(floats(3, 11, 20))
    subject.assert_compiled()


@pytest.mark.parametrize("tokens", [9, None])
def test_sizes_that_change(tokens):
    subject = Subject(lambda x: block(block(x)), (np.float32, [None, tokens, 20]))
    for batch in range(1, 9):
        subject.check(floats(batch, tokens or batch + 2, 20))
    subject.assert_compiled()


def test_open_batches_that_turn_out_to_broadcast_or_to_clash():
    def network(x, memory):
        y = attend(x + memory, memory)
        return y, tf.shape(y), tf.shape(tf.reshape(y, [-1, 6])), tf.shape(y[1:])

    subject = Subject(network, *[(np.float32, [None, 4, 6])] * 2)
    for batch in range(2, 9):
        subject.check(floats(batch, 4, 6), floats(batch, 4, 6, seed=1))
    subject.assert_compiled()
    for first, second in [(1, 3), (3, 1), (2, 3)]:
        subject.check(floats(first, 4, 6), floats(second, 4, 6, seed=1))


def test_a_picture_cut_into_tokens():
    def network(x):
        patches = tf.nn.conv2d(x, floats(4, 4, 3, 20) / 7, 4, "VALID")
        return block(tf.reshape(patches, [-1, 6, 20]) + floats(6, 20))

    check_compiled(network, floats(2, 8, 12, 3))


@pytest.mark.parametrize("options", [{}, {"dropout": 0.1}], ids=str)
def test_keras_with_padding_and_a_causal_mask(options, tmp_path):
    keras.utils.set_random_seed(0)
    ids = keras.Input([12], dtype="int32")
    x = keras.layers.Embedding(9, 16, mask_zero=True, embeddings_initializer="he_normal")(ids)
    for _ in range(2):
        attended = keras.layers.MultiHeadAttention(2, 8, **options)(x, x, use_causal_mask=True)
        x = keras.layers.LayerNormalization()(keras.layers.Add()([x, attended]))
    keras.Model(ids, x).export(tmp_path, verbose=False)
    given = np.random.default_rng(0).integers(0, 9, (3, 12), np.int32)
    (want,) = tf.saved_model.load(tmp_path).signatures["serving_default"](tf.constant(given)).values()
    model = tfless.load(tmp_path, compile="always")
    serve = model.signatures["serving_default"]
    (got,) = serve(**dict.fromkeys(serve.inputs, given)).values()
    assert_same(got, want.numpy())
    assert_compiled(model.session, fetch_names(serve.definition), feed_names(serve.definition), "Softmax")


@pytest.mark.parametrize(
    "network",
    [
        lambda x: attend(tf.sin(attend(x))),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores, 2)),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores + floats(7, 1))),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores * 1e-20)),
        lambda x: attend(x, weigh=lambda scores: tf.nn.softmax(scores[:, :1]) + tf.nn.softmax(scores)),
    ],
)
def test_forms_that_only_look_like_attention(network):
    subject = Subject(network, (np.float32, [2, 7, 6]))
    subject.check(floats(2, 7, 6))
    subject.assert_compiled()


@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("hidden", [slice(2, 3), slice(None)], ids=str)
def test_scores_that_are_not_finite(odd, hidden):
    def network(x, mask):
        return attend(x, weigh=lambda scores: tf.nn.softmax(scores + mask))

    x, mask = floats(1, 7, 6), floats(7, 7)
    subject = Subject(network, (x.dtype, x.shape), (mask.dtype, mask.shape))
    subject.check(x, mask)
    subject.assert_compiled()
    mask[3, hidden] = odd
    subject.check_with_kernels(x, mask)
    if odd < 0 and hidden.start == 2:  # An everyday mask.
        subject.assert_compiled()


@pytest.mark.parametrize("channels", [2, 15, 16, 70])
def test_layer_norm(channels):
    def network(x):
        return tf.nn.relu(norm(y := x @ floats(3, channels) + 2) + y)

    x = floats(2, 5, 3)
    x[0, 1, 0], x[1, 2, 1] = np.nan, np.inf
    check_compiled(network, x)


@pytest.mark.parametrize("approximate", [False, True])
def test_gelu(approximate):
    x = np.float32([*np.linspace(-20, 20, 4001), 1e-20, 1e30, -1e30, np.inf, -np.inf, np.nan])[:, None]
    check_compiled(lambda x: tf.nn.gelu(x @ np.full((1, 2), 1, np.float32), approximate), x, atol=1e-6)


def test_the_number_of_threads_changes_no_bit():
    x = floats(1, 100, 64)
    subjects = [
        Subject(lambda x: block(x, heads=2, depth=32), (x.dtype, x.shape), threads=threads)
        for threads in (1, 2, 5)
    ]
    assert len({subject.run(x)[0].tobytes() for subject in subjects}) == 1
    for subject in subjects:
        subject.assert_compiled()

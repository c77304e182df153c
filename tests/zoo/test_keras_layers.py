"""The layer catalogue of Keras, many layers side by side in each export."""

import keras
import numpy as np
import pytest
from keras import layers
from zoo.exporting import BATCHES, FULL_BATCHES, check_keras, floats

from oracle import sample


def side_by_side(inputs, outputs):
    keras.utils.set_random_seed(0)
    return keras.Model(inputs, {f"{n}_{y._keras_history[0].name}": y for n, y in enumerate(outputs)})


def tokens(rng, batch, length=None):
    """Zeros, which are masked, fall anywhere."""
    return rng.integers(0, 4, (batch, length or rng.integers(1, 6))).astype(np.int32)


@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
def test_masked_recurrence():
    rng = np.random.default_rng(0)
    ids = keras.Input([None], dtype="int32", name="ids")
    x = layers.Embedding(4, 5, mask_zero=True, embeddings_initializer="glorot_normal")(ids)
    sequence, *state = layers.LSTM(3, return_sequences=True, return_state=True, go_backwards=True)(x)
    both = layers.Bidirectional(layers.GRU(3, return_sequences=True))(x, initial_state=state)
    model = side_by_side(ids, [sequence, *state, both, layers.GlobalAveragePooling1D()(both)])
    check_keras(model, [(tokens(rng, n),) for n in BATCHES])


def test_masked_attention():
    rng = np.random.default_rng(0)
    ids = keras.Input([None], dtype="int32", name="ids")
    x = layers.Embedding(4, 8, mask_zero=True, embeddings_initializer="glorot_normal")(ids)
    attended, scores = layers.MultiHeadAttention(2, 3)(x, x, return_attention_scores=True)
    causal = layers.MultiHeadAttention(2, 4)(x, x, use_causal_mask=True)
    block = layers.LayerNormalization()(layers.Add()([x, causal]))
    outputs = [
        attended,
        scores,
        layers.Dense(3)(layers.Dense(6, "gelu")(block))[:, 0],
        layers.Attention(use_scale=True)([x, block], use_causal_mask=True),
        layers.AdditiveAttention()([x, block]),
        layers.GroupQueryAttention(3, 4, 2)(x, x) if hasattr(layers, "GroupQueryAttention") else block,
    ]
    check_keras(side_by_side(ids, outputs), [(tokens(rng, n),) for n in BATCHES])


def test_convolutions_of_any_size():
    rng = np.random.default_rng(0)
    x = keras.Input([None, None, 4], name="x")
    outputs = [
        layers.Conv2D(3, (3, 2), (2, 1), "same", activation="swish")(x),
        layers.Conv2D(3, 2, dilation_rate=(2, 3), padding="same")(x),
        layers.Conv2DTranspose(2, 3, 2, "same")(x),
        layers.Conv2DTranspose(2, (2, 4), (3, 2))(x),
        layers.SeparableConv2D(3, 3, 2, "same", depth_multiplier=2)(x),
        layers.DepthwiseConv2D(3, dilation_rate=2, padding="same")(x),
        layers.MaxPooling2D(3, 2, "same")(layers.ZeroPadding2D(((0, 1), (2, 0)))(x)),
        layers.AveragePooling2D(3, 2, "same")(layers.Cropping2D(((1, 0), (0, 2)))(x)),
        layers.GlobalMaxPooling2D(keepdims=True)(x),
        *(layers.UpSampling2D((2, 3), interpolation=way)(x) for way in ("nearest", "bilinear", "bicubic")),
    ]
    check_keras(side_by_side(x, outputs), [(floats(rng, n, 5 + n, 12 - n, 4),) for n in FULL_BATCHES])


def test_grouped_convolution():
    rng = np.random.default_rng(0)
    x = keras.Input([6, 5, 4], name="x")
    outputs = [layers.Conv2D(6, 3, groups=2)(x), layers.Conv1D(4, 2, groups=4)(x[:, 0])]
    check_keras(side_by_side(x, outputs), [(floats(rng, n, 6, 5, 4),) for n in BATCHES])


def test_mixed_precision():
    rng = np.random.default_rng(0)
    keras.mixed_precision.set_global_policy("mixed_float16")
    try:
        x = keras.Input([6, 6, 2], dtype="float32", name="x")
        picture = layers.BatchNormalization()(layers.Conv2D(4, 3, padding="same", activation="relu")(x))
        picture = layers.MaxPooling2D()(layers.DepthwiseConv2D(2, activation="gelu")(picture))
        steps = layers.Reshape([4, 4])(picture)
        attended = layers.LayerNormalization()(layers.MultiHeadAttention(2, 2)(steps, steps) + steps)
        pooled = layers.GlobalAveragePooling2D()(layers.UpSampling2D(interpolation="bilinear")(picture))
        model = side_by_side(x, [pooled, layers.Dense(3, "softmax")(layers.LSTM(3)(attended))])
    finally:
        keras.mixed_precision.set_global_policy("float32")
    check_keras(model, [(floats(rng, n, 6, 6, 2),) for n in FULL_BATCHES])


def test_tabular_preprocessing():
    rng = np.random.default_rng(0)
    word = keras.Input([2], dtype="string", name="word")
    count = keras.Input([2], dtype="int64", name="count")
    amount = keras.Input([2], name="amount")
    buckets = layers.Discretization([-1.0, 0.0, 0.5])(amount)
    outputs = [
        *(
            layers.StringLookup(vocabulary=["a", "déf"], num_oov_indices=3, mask_token="", output_mode=mode)(
                word
            )
            for mode in ("int", "multi_hot", "count")
        ),
        layers.StringLookup(vocabulary=["x", "y"], invert=True)(count),
        layers.IntegerLookup(vocabulary=[3, -4, 5], num_oov_indices=2)(count),
        layers.IntegerLookup(vocabulary=[3, 5], output_mode="tf_idf", idf_weights=[0.5, 2.0])(count),
        layers.Hashing(7)(word),
        layers.Hashing(7, mask_value=0, salt=[1, 2], output_mode="multi_hot")(count),
        layers.HashedCrossing(11, output_mode="one_hot")((word[:, :1], count[:, :1])),
        layers.CategoryEncoding(4, "count")(buckets),
        layers.Discretization([0.0], output_mode="multi_hot")(amount),
    ]
    calls = [[sample(rng, (n, 2), dtype) for dtype in (object, np.int64, np.float32)] for n in BATCHES]
    check_keras(side_by_side([word, count, amount], outputs), calls)


def test_text_vectorization():
    rng = np.random.default_rng(0)
    sentences = np.array(
        [b"The cat, the HAT!", b"", "naïve  café\tcat".encode(), b"a b c d e f g", b"?!"], object
    )
    text = keras.Input([1], dtype="string", name="text")
    outputs = []
    for options in (
        {"output_sequence_length": 4},
        {"split": "character", "standardize": "lower"},
        {"ngrams": 2, "output_mode": "tf_idf"},
    ):
        layer = layers.TextVectorization(**options)
        layer.adapt(sentences[:3])
        outputs.append(layer(text))
    check_keras(side_by_side(text, outputs), [(rng.choice(sentences, (n, 1)),) for n in BATCHES])

"""Models of text, sound and other sequences."""

from __future__ import annotations

from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from benchmarks.recipes.recipe import Recipe, byte_strings, network, normal, random, weights_of

# The exact form needs Erfc, which would leave tf2onnx out of the race.
gelu = partial(keras.activations.gelu, approximate=True)


def encoder_block(stream: Any, heads: int) -> Any:
    """Attention and then a perceptron, each after a normalisation."""
    width = stream.shape[-1]
    normalized = layers.LayerNormalization()(stream)
    stream += layers.MultiHeadAttention(num_heads=heads, key_dim=width // heads)(normalized, normalized)
    widened = layers.Dense(4 * width, activation=gelu)(layers.LayerNormalization()(stream))
    return stream + layers.Dense(width)(widened)


def text() -> Recipe:
    """Sentences are lower-cased, stripped of punctuation, split, looked up, embedded and classified."""
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.unique(["".join(random.choice(letters, random.integers(3, 10))) for _ in range(16_000)])
    words = random.permutation(words)
    tokenizer = layers.TextVectorization(vocabulary=words[:15_000].tolist(), output_sequence_length=48)
    pooled = [layers.Embedding(15_002, 96), layers.GlobalAveragePooling1D()]
    classifier = keras.Sequential([*pooled, layers.Dense(48, "tanh"), layers.Dense(5)])
    classifier.build((None, 48))

    def review() -> str:
        return " ".join(" ".join(random.choice(words, 12)).capitalize() + end for end in ".!?")

    return Recipe(
        lambda reviews: classifier(tokenizer(reviews)),
        lambda n: byte_strings(review() for _ in range(n)),
        [1, 256],
        state=[weights_of(classifier), tokenizer._lookup_layer.lookup_table],
    )


def lstm() -> Recipe:
    frames = keras.Input((80, 40))
    model = keras.Model(frames, layers.Dense(12)(layers.LSTM(128)(frames)))
    return Recipe(model, lambda n: normal(n, 80, 40), [1, 32], state=weights_of(model))


def transformer() -> Recipe:
    """Four blocks of width 256 that normalise before each part, on 128 tokens."""
    ids = keras.Input((128,), dtype="int32")
    stream = layers.Embedding(10_000, 256)(ids) + normal(1, 128, 256) / 20
    for _ in range(4):
        stream = encoder_block(stream, heads=8)
    model = keras.Model(ids, layers.Dense(3)(layers.GlobalAveragePooling1D()(stream)))
    return Recipe(
        model, lambda n: random.integers(10_000, size=(n, 128), dtype=np.int32), [1], state=weights_of(model)
    )


def speech_encoder() -> Recipe:
    """Twelve seconds of sound, through a spectrogram, two convolutions and attention over 600 frames."""
    bands = keras.Input((1200, 80))
    stream = layers.Conv1D(256, 3, padding="same", activation=gelu)(bands)
    stream = layers.Conv1D(256, 3, 2, padding="same", activation=gelu)(stream)
    for _ in range(2):
        stream = encoder_block(stream, heads=4)
    model = keras.Model(bands, layers.Dense(40)(stream))

    def compute(wave: Any) -> Any:
        power = tf.square(tf.abs(tf.signal.stft(wave, 400, 160, 512)))
        return model(
            tf.math.log(power @ tf.signal.linear_to_mel_weight_matrix(80, 257, 16_000, 60, 7800) + 1)
        )

    return Recipe(compute, lambda n: normal(n, 192_240) / 10, [1], state=weights_of(model))


def decoder() -> Recipe:
    """Writes 24 tokens, with rotary positions, shared keys, a gated perceptron and a growing cache."""
    width, heads, key_heads, size, blocks = 384, 6, 2, 64, 4
    shapes = {
        "query": (width, heads * size), "key": (width, key_heads * size), "value": (width, key_heads * size),
        "out": (heads * size, width), "gate": (width, 1024), "up": (width, 1024), "down": (1024, width),
    }  # fmt: skip
    stack = [
        {name: tf.Variable(normal(*shape) / shape[0] ** 0.5) for name, shape in shapes.items()}
        for _ in range(blocks)
    ]
    embeddings, unembedding = tf.Variable(normal(8000, width)), tf.Variable(normal(width, 8000))
    frequencies = np.float32(1e4 ** -np.linspace(0, 1, size // 2, endpoint=False))

    def normalize(x: Any) -> Any:
        return x * tf.math.rsqrt(tf.reduce_mean(tf.square(x), -1, keepdims=True) + 1e-6)

    def rotate(x: Any, position: Any) -> Any:
        angles = tf.cast(position, tf.float32) * frequencies
        first, second = tf.split(x, 2, -1)
        cosines, sines = tf.cos(angles), tf.sin(angles)
        return tf.concat([first * cosines - second * sines, second * cosines + first * sines], -1)

    def write_token(position: Any, tokens: Any, caches: Any) -> Any:
        stream, grown = tf.gather(embeddings, tokens[:, -1]), []
        for weights, (keys, values) in zip(stack, caches):
            x = normalize(stream)
            query = tf.reshape(x @ weights["query"], [-1, key_heads, heads // key_heads, size])
            key, value = (
                tf.reshape(x @ weights[name], [-1, key_heads, 1, size]) for name in ("key", "value")
            )
            keys, values = tf.concat([keys, rotate(key, position)], 2), tf.concat([values, value], 2)
            grown.append([keys, values])
            shares = tf.nn.softmax(tf.matmul(rotate(query, position), keys, transpose_b=True) / size**0.5)
            stream += tf.reshape(shares @ values, [-1, heads * size]) @ weights["out"]
            x = normalize(stream)
            stream += (tf.nn.silu(x @ weights["gate"]) * (x @ weights["up"])) @ weights["down"]
        chosen = tf.argmax(normalize(stream) @ unembedding, -1, tf.int32)
        return position + 1, tf.concat([tokens, chosen[:, None]], 1), grown

    def compute(first_tokens: Any) -> Any:
        empty = tf.zeros([tf.shape(first_tokens)[0], key_heads, 0, size])
        cache_shape = tf.TensorShape([None, key_heads, None, size])
        start = [0, first_tokens, [[empty, empty]] * blocks]
        invariants = [tf.TensorShape([]), tf.TensorShape([None, None]), [[cache_shape] * 2] * blocks]
        return tf.while_loop(lambda position, *_: position < 24, write_token, start, invariants)[1]

    def draw(count: int) -> Any:
        return random.integers(8000, size=(count, 1), dtype=np.int32)

    return Recipe(compute, draw, [1], state=[stack, embeddings, unembedding])


def vocoder() -> Recipe:
    """Turns 64 frames of bands into 8,192 samples, by transposed and dilated convolutions."""
    x = bands = keras.Input((64, 80))
    for width, stride in ((128, 8), (64, 4), (32, 4)):
        x = layers.Conv1DTranspose(width, 2 * stride, stride, padding="same")(layers.LeakyReLU(0.1)(x))
        for rate in (1, 3, 9):
            x += layers.Conv1D(width, 5, padding="same", dilation_rate=rate)(layers.LeakyReLU(0.1)(x))
    return network(keras.Model(bands, layers.Conv1D(1, 7, padding="same", activation="tanh")(x)))

import numpy as np
import pytest

import tfless
from keras_files.harness import Bench, both_versions, keras2, keras3, save

QUERIES = np.array([[1, 2, 0, 3], [4, 1, 0, 0]], np.int32)
SOURCES = np.array([[0, 1, 2, 0, 3], [0, 0, 0, 0, 0]], np.int32)
"""The second row leaves nothing to attend to, which is where the versions differ."""


def embedded(bench, words):
    return bench.keras.layers.Embedding(5, 6, mask_zero=True)(bench.input(value=words, declared=(None,)))


@both_versions
def test_attention_by_products_and_by_sums(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    query, value, key = embedded(bench, QUERIES), embedded(bench, SOURCES), bench.input((5, 6))
    bench.add(layers.Attention()([query, value], return_attention_scores=True))
    bench.add(layers.Attention(use_scale=True, dropout=0.5)([key, key], use_causal_mask=True))
    bench.add(
        layers.Attention(use_scale=True, score_mode="concat")([query, value, key], use_causal_mask=True)
    )
    bench.add(layers.GlobalAveragePooling1D()(layers.AdditiveAttention()([query, key])))
    bench.add(layers.AdditiveAttention(use_scale=False)([key, value]))
    bench.check(tmp_path)


@both_versions
def test_multi_head_attention(keras, tmp_path):
    heads, bench = keras.layers.MultiHeadAttention, Bench(keras)
    x, source, grid = bench.input((4, 6)), bench.input((5, 3), declared=(None, 3)), bench.input((2, 3, 4))
    allowed = bench.input(value=np.random.default_rng(0).random((2, 4, 5)) > 0.4)
    bench.add(
        heads(2, 3)(x, x, use_causal_mask=True), heads(2, 3)(query=x, value=source, attention_mask=allowed)
    )
    shaped = heads(2, 3, value_dim=5, use_bias=False, output_shape=(2, 2))
    bench.add(shaped(x, source, source * 2, return_attention_scores=True))
    bench.add(
        heads(2, 2)(grid, grid, return_attention_scores=True), heads(1, 2, attention_axes=2)(grid, grid)
    )
    bench.check(tmp_path)


@both_versions
def test_masks_of_multi_head_attention(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    heads = layers.MultiHeadAttention
    for options in ({}, {"dropout": 0.1}):
        bench.add(heads(2, 3, **options)(embedded(bench, QUERIES), embedded(bench, SOURCES)))
    x = embedded(bench, QUERIES)
    for _ in range(2):
        x = layers.Add()([x, heads(2, 3, dropout=0.1)(x, x, use_causal_mask=True)])
    bench.add(x, layers.GlobalAveragePooling1D()(x))
    bench.check(tmp_path, formats=["keras"])


def test_groups_gates_and_windows(tmp_path):
    layers, bench = keras3.layers, Bench(keras3)
    x = bench.input((4, 6))
    bench.add(layers.GroupQueryAttention(3, 4, 2)(embedded(bench, QUERIES), embedded(bench, SOURCES)))
    grouped = layers.GroupQueryAttention(2, 2, 1, use_bias=False, use_gate=True, sliding_window=2)
    bench.add(grouped(x, x, return_attention_scores=True))
    bench.add(layers.MultiHeadAttention(2, 3, 4, use_gate=True, sliding_window=2)(x, x, use_causal_mask=True))
    bench.check(tmp_path)


def test_keras_2_lets_a_mask_of_numbers_lower_the_scores(tmp_path):
    bench = Bench(keras2)
    x, shares = bench.input((3, 4)), bench.input(value=np.tile(np.float32([1, 0.5, 0]), (2, 3, 1)))
    bench.add(keras2.layers.MultiHeadAttention(2, 2)(x, x, attention_mask=shares))
    bench.add(
        keras2.layers.MultiHeadAttention(2, 2, softmax_robust_masking=True)(x, x, attention_mask=shares)
    )
    bench.check(tmp_path, formats=["h5"])


def test_an_authors_class_of_the_same_name_is_not_taken_for_keras_own(tmp_path):
    class Attention(keras2.layers.Layer):
        def call(self, x):
            return x * 2

    x = keras2.Input((3, 4))
    with pytest.raises(tfless.errors.UnimplementedError, match="class of the author's"):
        tfless.keras.load_model(save(keras2.Model(x, Attention()(x)), tmp_path, "h5"))


@both_versions
def test_mixed_precision(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    half = {"dtype": "mixed_float16"}
    x = layers.Embedding(5, 6, mask_zero=True, **half)(bench.input(value=QUERIES))
    bench.add(layers.SimpleRNN(2, **half)(x), layers.Attention(**half)([x, x]))
    bench.add(layers.MultiHeadAttention(2, 2, **half)(x, x))
    bench.check(tmp_path, formats=["keras"], tolerance=5e-3)

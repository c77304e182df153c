"""Models that were wrapped, loaded and saved again, or saved by a call that is not the recommended one."""

import keras
import numpy as np
import tensorflow as tf
from zoo.exporting import check_function, check_saved, floats, spec

import tfless
from oracle import assert_same, strings


def dense_model():
    return keras.Sequential([keras.Input([3], name="x"), keras.layers.Dense(2)])


def test_keras_model_given_to_saved_model_save(tmp_path):
    """Its saver restores copies of the variables that its signature reads."""
    model, x = dense_model(), floats(np.random.default_rng(0), 2, 3)
    tf.saved_model.save(model, tmp_path / "first")
    check_saved(tmp_path / "first", [("serving_default", {"inputs": x})])
    with tfless.load(tmp_path / "first") as loaded:
        tfless.save(tmp_path / "second", loaded.session, loaded.signatures)
    with tfless.load(tmp_path / "second") as loaded:
        assert_same(loaded(inputs=x)["output_0"], model(x))


def test_variable_initialised_from_another_stays_apart():
    first = tf.Variable([1.0, 2.0])
    second, model = tf.Variable(first), dense_model()
    check_function(
        lambda x: {"first": first.assign_add([1.0, 1.0]) + model(x), "second": second + 0},
        {"x": spec(None, 3)},
        [(np.ones((1, 3), np.float32),)] * 2,
        [first, second, model, model.weights[0].value],
    )


def test_one_model_loaded_twice_into_another(tmp_path):
    inner = tf.Module()
    (vocabulary := tmp_path / "words.txt").write_text("a\nb\n")
    lines = tf.lookup.TextFileInitializer(str(vocabulary), tf.string, -2, tf.int64, -1)
    inner.ids, inner.calls = tf.lookup.StaticVocabularyTable(lines, 2), tf.Variable(np.int64(0))
    inner.encode = tf.function(
        lambda x: inner.ids[x] + inner.calls.assign_add(10), [spec(None, dtype=tf.string)], autograph=False
    )
    tf.saved_model.save(inner, tmp_path / "inner")
    a, b = (tf.saved_model.load(tmp_path / "inner") for _ in range(2))
    calls = [(strings(["b", "z"]),)] * 2
    check_function(
        lambda x: {"a": a.encode(x), "b": b.encode(x)}, {"x": spec(None, dtype=tf.string)}, calls, [a, b]
    )

"""What a loaded model takes and offers."""

import io
import pickle
import runpy
import sys

import numpy as np
import pandas as pd
import pytest

import tfless
from inspecting import EXAMPLES, SENTIMENT
from keras_files.files import BIAS, KERNEL, functional, layer, random, sequential, write, write_dense
from keras_files.harness import answer_of, assert_same, check_model, keras2, keras3, randomise, save
from tfless import ops
from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.keras import progress

ROWS = random(70, 3)
HIDDEN = ROWS @ KERNEL + BIAS


@pytest.fixture
def model(tmp_path):
    return tfless.keras.load_model(write_dense(tmp_path / "m.h5", layer("ReLU", "relu")))


@pytest.fixture
def pair(tmp_path):
    """Gives a - b, of two inputs with one column each."""
    layers = [(layer("InputLayer", name, batch_input_shape=[None, 1]), []) for name in "ba"]
    architecture = functional([*layers, (layer("Subtract", "y"), "ab")], "ab", "y")
    return tfless.keras.load_model(write(tmp_path / "pair.h5", architecture, {}))


def test_predict_takes_what_keras_takes(model):
    expected = np.maximum(HIDDEN, 0)
    batches = iter([ROWS[:5], (ROWS[5:], "targets")])
    frame = pd.DataFrame(ROWS).astype({0: object, 1: np.float64})
    for x in (ROWS, ROWS.tolist(), [ROWS], {"dense_input": ROWS}, ROWS[..., None], frame, batches):
        assert_same(model.predict(x), expected)
    assert_same(model.predict(ROWS, batch_size=4, steps=2), expected[:8])
    assert_same(model.predict([ROWS[0]]), expected[:1])
    assert_same(model.predict(ROWS[:0]), expected[:0])
    assert_same(model(np.eye(3, dtype=np.uint8)), np.maximum(KERNEL + BIAS, 0))


def test_several_inputs_go_by_position_or_by_name(pair):
    columns = {"b": [1, 2], "unused": ["x", "y"], "a": [10, 20]}
    for x in ([[10, 20], [1, 2]], columns, pd.DataFrame(columns)):
        assert pair.predict(x).tolist() == [[9], [18]]
    assert pair.input_shape == [(None, 1), (None, 1)]


@pytest.mark.parametrize(
    ("x", "problem"),
    [
        ({"a": [1]}, r"missing: \['b'\]"),
        (np.zeros((2, 1)), "a list or dict of 2 inputs"),
        ([[1, 2], [1]], "one number of rows"),
        ([["1"], [1]], "'a'.* not numbers"),
        ([[None], [1]], "'a'.* not numbers"),
        ([[[1, 2]], [1]], "'a' must be float32"),
    ],
)
def test_wrong_inputs_are_named(pair, x, problem):
    with pytest.raises(InvalidArgumentError, match=problem):
        pair.predict(x)


def test_a_ragged_input(tmp_path):
    layers = keras2.layers
    words = keras2.Input((None,), dtype="int32", ragged=True)
    source = keras2.Sequential([words, layers.Embedding(5, 3), layers.GlobalAveragePooling1D()])
    rows, (table,) = [[1], [2, 3, 4], [0, 1]], source.get_weights()
    loaded = tfless.keras.load_model(save(source, tmp_path, "h5"))
    assert_same(loaded.predict(rows, batch_size=2), np.stack([table[row].mean(0) for row in rows]))


def test_layers_shapes_and_weights(model, capsys):
    assert (model.input_shape, model.output_shape) == ((None, 3), (None, 2))
    assert [x.name for x in model.layers] == ["dense", "relu"]
    assert [x.name for x in model.trainable_weights] == ["dense/kernel", "dense/bias"]
    assert model.get_layer(index=0).get_config()["units"] == 2
    assert_same(model.get_layer("dense").get_weights(), [KERNEL, BIAS], 0)
    assert_same(model.with_outputs("dense").predict(ROWS), HIDDEN)
    assert_same(model.with_outputs(model.layers)(ROWS), [HIDDEN, np.maximum(HIDDEN, 0)])
    model.summary()
    assert capsys.readouterr().out.splitlines()[2].split() == ["dense", "(Dense)", "(None,", "2)", "8"]
    with pytest.raises(InvalidArgumentError, match=r"only \['dense', 'relu'\]"):
        model.get_layer("other")


def test_new_weights_count_at_once_and_in_a_pickle(model):
    model(ROWS)
    with pytest.raises(InvalidArgumentError, match="dense/bias"):
        model.set_weights([0 * KERNEL, [1, 2, 3]])
    assert_same(model.get_weights(), [KERNEL, BIAS], 0)
    model.set_weights([-KERNEL, -BIAS])
    copy = pickle.loads(pickle.dumps(model))
    for loaded in (model, copy):
        assert_same(loaded(ROWS), np.maximum(-HIDDEN, 0))
        assert_same(loaded.with_outputs("dense")(ROWS), -HIDDEN)
        assert_same(loaded.get_weights(), [-KERNEL, -BIAS], 0)


def test_states_last_until_they_are_reset(tmp_path):
    options = {"units": 1, "activation": "linear", "use_bias": False, "stateful": True}
    rnn = layer("SimpleRNN", "rnn", **options, batch_input_shape=[1, 1, 1])
    path = write(tmp_path / "m.h5", sequential(rnn), {"rnn": [np.ones((1, 1), np.float32)] * 2})
    model = tfless.keras.load_model(path)
    assert model.predict([[1], [2]]).tolist() == [[1], [3]]
    assert model.predict([[4]]).tolist() == [[7]]
    model.reset_states()
    assert model.predict([[4]]).tolist() == [[4]]


@pytest.mark.parametrize(
    ("is_terminal", "verbose", "is_shown"), [(1, "auto", True), (1, 0, False), (0, 1, False)]
)
def test_progress_shows_only_at_a_terminal(model, monkeypatch, is_terminal, verbose, is_shown):
    stream = io.StringIO()
    stream.isatty = lambda: bool(is_terminal)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    assert_same(model.predict(ROWS, verbose=verbose), np.maximum(HIDDEN, 0))
    assert ("Predicting" in stream.getvalue()) == is_shown


def test_what_is_not_for_a_keras_model_is_refused(model):
    with pytest.raises(UnimplementedError, match="training"):
        model(ROWS, training=True)
    with pytest.raises(InvalidArgumentError, match="is a SavedModel"):
        tfless.keras.load_model(SENTIMENT)
    with pytest.raises(InvalidArgumentError, match="only a Keras model"):
        tfless.load(SENTIMENT, weights="weights.h5")


def test_the_example_of_a_lambda_and_a_custom_layer(tmp_path):
    objects = runpy.run_path(str(EXAMPLES / "keras/custom_objects.py"))["custom_objects"]
    source = runpy.run_path(str(EXAMPLES / "keras/train.py"))["models"]()["custom"]
    randomise(source)
    check_model(source, ROWS[:, :2], tmp_path, custom_objects=objects)
    for name in ("circle", "custom"):
        trained = tfless.keras.load_model(EXAMPLES / f"keras/{name}.keras", objects)
        assert trained.predict([[0.1, 0.2], [1.2, -0.9]]).round().tolist() == [[1], [0]]


def test_a_custom_layer_made_of_built_in_ones(tmp_path):
    class Dense(keras3.layers.Layer):
        """It has the name of a built-in layer, and is not taken for it."""

        def __init__(self, **options):
            super().__init__(**options)
            self.inner, self.norm = keras3.layers.Dense(3, "tanh"), keras3.layers.LayerNormalization()

        def call(self, x):
            return self.norm(x + self.inner(x))

    def block(scope, config, weights, x):
        inner = config.make("Dense", units=3, activation="tanh")
        y = tfless.keras.apply_layer(scope, inner, weights.child("inner"), x)
        norm = config.make("LayerNormalization", epsilon=1e-3)
        return tfless.keras.apply_layer(scope, norm, weights.child("norm"), x + y)

    source = keras3.Sequential([keras3.Input((3,)), Dense()])
    randomise(source)
    for form in ("h5", "keras"):
        path = save(source, tmp_path, form)
        assert_same(tfless.keras.load_model(path, {"Dense": block})(ROWS), answer_of(source, ROWS))
    with pytest.raises(UnimplementedError, match="author's code"):
        tfless.load(path)
    with pytest.raises(InvalidArgumentError, match="must be a function"):
        tfless.load(path, custom_objects={"Dense": Dense})


def test_custom_activations_and_other_names_for_built_in_layers(tmp_path):
    path = write_dense(tmp_path / "m.h5", layer("FixedDropout", "drop", rate=0.5, other=1), activation="wave")
    objects = {"FixedDropout": "Dropout", "wave": ops.Sin, "a_loss": len}
    assert_same(tfless.keras.load_model(path, objects)(ROWS), np.sin(HIDDEN))

"""Saves a model with a live Keras, loads the file with tfless, and demands the same answers.

Keras is slow to build, call and save a model, so a test puts many layers side by side in one:

    @both_versions
    def test_dense(keras, tmp_path):
        bench = Bench(keras)
        x = bench.input((2, 3))
        bench.add(keras.layers.Dense(4)(x), keras.layers.Dense(4, use_bias=False)(x))
        bench.check(tmp_path)
"""

import warnings

import keras as keras3
import numpy as np
import pytest
import tensorflow as tf
import tf_keras as keras2

import tfless

both_versions = pytest.mark.parametrize("keras", [keras2, keras3], ids=["keras2", "keras3"])
FORMATS = ("keras", "h5")
MODES = ("never", "always")


def randomise(model, seed=0):
    """Give every float weight values that would show if it were swapped with another, or left out."""
    rng = np.random.default_rng(seed)
    for weight in model.weights:
        if not hasattr(weight, "assign") or "float" not in str(weight.dtype):
            continue
        shape = tuple(weight.shape)
        if "variance" in weight.name:
            value = rng.uniform(0.5, 1.5, shape)
        else:
            value = rng.standard_normal(shape) / np.sqrt(max(np.prod(shape[:-1]), 2))
        weight.assign(tf.cast(value, weight.dtype))


def save(model, folder, form):
    """The path of the model, saved as "keras", "h5", or "json" with its weights beside it."""
    path = folder / f"model.{form}"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if form == "json":
            path.write_text(model.to_json())
            model.save_weights(str(folder / "model.weights.h5"))
        else:
            model.save(str(path))
    return path


def answer_of(model, inputs):
    """Keras's answer, computed eagerly, which is far quicker than tracing `predict`."""
    outputs = model(tf.nest.map_structure(tf.constant, inputs), training=False)
    return tf.nest.map_structure(_as_numpy, outputs)


def _as_numpy(tensor):
    if isinstance(tensor, tf.RaggedTensor):
        return tfless.Ragged(_as_numpy(tensor.values), tensor.row_splits.numpy())
    if isinstance(tensor, tf.SparseTensor):
        return tfless.Sparse(tensor.indices.numpy(), tensor.values.numpy(), tensor.dense_shape.numpy())
    return np.asarray(tensor)


def assert_same(got, expected, tolerance=2e-5, where="the output", names=None):
    if isinstance(expected, dict | list | tuple):
        assert isinstance(got, dict) == isinstance(expected, dict), where
        assert len(got) == len(expected), where
        for key in expected if isinstance(expected, dict) else range(len(expected)):
            assert_same(got[key], expected[key], tolerance, f"{where}, {names[key] if names else key}")
        return
    got = np.asarray(got)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape), where
    if expected.dtype.kind in "fcV":
        wide = np.complex128 if expected.dtype.kind == "c" else np.float64
        np.testing.assert_allclose(
            got.astype(wide), expected.astype(wide), tolerance, tolerance, err_msg=where
        )
    else:
        np.testing.assert_array_equal(got, expected, err_msg=where)


def check_model(model, inputs, folder, *, formats=FORMATS, tolerance=2e-5, names=None, custom_objects=None):
    """The first format runs interpreted and compiled; the others differ only in how they are read."""
    expected = answer_of(model, inputs)
    for form in formats:
        path = save(model, folder, form)
        for mode in MODES if form == formats[0] else MODES[:1]:
            loaded = tfless.keras.load_model(path, custom_objects, compile=mode)
            assert_same(loaded(inputs), expected, tolerance, f"{form}, {mode}", names)
    return loaded


class Bench:
    """A functional model under construction, with a value for each input."""

    def __init__(self, keras, batch_size=2):
        self.keras, self.batch_size = keras, batch_size
        self.rng = np.random.default_rng(0)
        self.inputs, self.values, self.outputs = [], [], []

    def input(self, shape=None, *, value=None, dtype="float32", declared=None, fixed_batch=False):
        """An input of random floats, or of `value`. `declared` is the shape that the model is told."""
        if value is None:
            value = self.rng.standard_normal((self.batch_size, *shape)).astype(dtype)
        value = np.asarray(value)
        dtype = "string" if value.dtype.kind in "OSU" else value.dtype.name
        shape = value.shape[1:] if declared is None else declared
        self.inputs.append(self.keras.Input(shape, len(value) if fixed_batch else None, dtype=dtype))
        self.values.append(value)
        return self.inputs[-1]

    def add(self, *outputs):
        self.outputs += tf.nest.flatten(outputs)

    def check(self, folder, *, random_weights=True, **options):
        """Compare all the outputs, and give the loaded model. The options are those of `check_model`."""
        model = self.keras.Model(_lone_or_list(self.inputs), _lone_or_list(self.outputs))
        if random_weights:
            randomise(model)
        names = [output._keras_history[0].name for output in self.outputs]
        return check_model(model, _lone_or_list(self.values), folder, names=names, **options)


def _lone_or_list(items):
    return items[0] if len(items) == 1 else items

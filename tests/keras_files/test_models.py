"""Sequential, functional and nested models, in each container."""

import json
import shutil
import zipfile
from importlib import import_module

import h5py
import numpy as np
import pytest

import tfless
from keras_files.harness import (
    Bench,
    answer_of,
    assert_same,
    both_versions,
    check_model,
    keras2,
    keras3,
    randomise,
    save,
)
from tfless.errors import DataLossError, InvalidArgumentError, NotFoundError

ROWS = np.random.default_rng(0).standard_normal((3, 4), np.float32)


def small_network(keras, prefix=""):
    layers = keras.layers
    stack = [layers.Dense(3, name=f"{prefix}a"), layers.Dropout(0.1), layers.Dense(2, name=f"{prefix}b")]
    model = keras.Sequential([keras.Input((4,)), *stack])
    randomise(model)
    return model


def tower(keras):
    """Its frozen layer and its statistics come last in HDF5."""
    layers, x = keras.layers, keras.Input((4,))
    frozen = layers.Dense(4, trainable=False)
    inner = keras.Sequential([keras.Input((4,)), layers.BatchNormalization(), layers.Dense(4, "tanh")])
    y = layers.Dense(4)(inner(frozen(x)))
    return keras.Model(x, [y, layers.BatchNormalization()(y)])


@both_versions
def test_nested_models_shared_layers_and_dicts(keras, tmp_path):
    layers = keras.layers
    inputs = {"right": keras.Input((4,), name="r"), "left": keras.Input((4,), name="l")}
    twice, shared, deferred = tower(keras), layers.Dense(4), keras.Sequential([layers.Dense(2)])
    holder = keras.Sequential([keras.Input((4,)), shared, layers.Dense(4)])
    first, second = twice(inputs["left"]), twice(holder(inputs["right"]))
    joined = layers.Dense(4)(shared(shared(layers.Add()([first[0], second[1]]))))
    model = keras.Model(inputs, {"z": deferred(joined), "pair": second[0], "first": first[1]})
    randomise(model)
    values = {"right": ROWS, "left": ROWS[::-1]}
    for form in ("keras", "h5", "json"):
        loaded = check_model(model, values, tmp_path, formats=[form])
        assert [layer.name for layer in loaded.layers] == [layer.name for layer in model.layers]
        assert loaded.output_shape == {"z": (None, 2), "pair": (None, 4), "first": (None, 4)}
        assert list(loaded.signature.inputs) == ["left", "right"]
    assert_same(loaded.get_weights(), model.get_weights(), 0)
    assert [x.trainable for x in loaded.weights].count(True) == len(model.trainable_weights)
    assert loaded.count_params() == model.count_params()


def test_the_layers_of_a_nested_model_may_have_been_renamed(tmp_path):
    inner, x = tower(keras2), keras2.Input((4,))
    for number, layer in enumerate(inner.layers[1:]):
        layer._name = f"renamed_{number}"
    inner = keras2.Model(inner.inputs, inner.outputs)
    model = keras2.Model(x, inner(x))
    randomise(model)
    check_model(model, ROWS, tmp_path, formats=["h5"])


@both_versions
def test_a_sequential_that_was_built_by_its_first_batch_takes_any_batch(keras, tmp_path):
    model = keras.Sequential([keras.layers.Dense(2)])
    model(ROWS[:2])
    check_model(model, ROWS, tmp_path)


@both_versions
@pytest.mark.parametrize(("policy", "tolerance"), [("mixed_float16", 1e-2), ("mixed_bfloat16", 6e-2)])
def test_dtype_policies(keras, policy, tolerance, tmp_path):
    layers, x = keras.layers, keras.Input((1,))
    y = layers.Conv1D(4, 1, dtype=policy)(layers.Embedding(3000, 4, dtype=policy)(x))
    y = layers.LayerNormalization(dtype=policy)(layers.BatchNormalization(dtype=policy)(y))
    model = keras.Model(x, [y, layers.Dense(2, dtype="float64")(y)])
    randomise(model)
    loaded = check_model(model, np.float32([[2051], [7]]), tmp_path, formats=["keras"], tolerance=tolerance)
    assert [weight.dtype.name for weight in loaded.weights] == ["float32"] * 9 + ["float64"] * 2


@both_versions
def test_the_layers_that_the_applications_define(keras, tmp_path):
    convnext = import_module(f"{keras.__name__}.src.applications.convnext")
    inception = import_module(f"{keras.__name__}.src.applications.inception_resnet_v2")
    bench = Bench(keras)
    x = bench.input((2, 3))
    scaled = convnext.LayerScale(0.5, 3)(x)
    bench.add(convnext.StochasticDepth(0.3)(scaled), inception.CustomScaleLayer(0.2)([x, scaled]))
    bench.check(tmp_path)


def test_weights_in_bfloat16(tmp_path):
    model = keras3.Sequential([keras3.Input((4,)), keras3.layers.Dense(2, dtype="bfloat16")])
    check_model(model, ROWS, tmp_path, formats=["keras"], tolerance=3e-2)


def test_layers_that_only_a_loss_needs_are_ignored(tmp_path):
    x = keras2.Input((4,))
    model = keras2.Model(x, keras2.layers.Dense(4)(x))
    model.add_loss(keras2.layers.Lambda(lambda y: y * y)(model.output))
    model.compile("adam", lambda true, predicted: predicted, metrics=["mae"])
    check_model(model, ROWS, tmp_path, formats=["h5"])


def test_every_container_of_keras3(tmp_path):
    model = small_network(keras3)
    expected, archive = answer_of(model, ROWS), save(model, tmp_path, "keras")
    model.save(str(tmp_path / "folder"), zipped=False)
    (tmp_path / "sharded.json").write_text(model.to_json())
    model.save_weights(str(tmp_path / "sharded.weights.json"), max_shard_size=50 / 2**30)
    assert len(list(tmp_path.glob("sharded_*.h5"))) > 1
    (tmp_path / "quoted.json").write_text(json.dumps(model.to_json()), "utf-16")
    (tmp_path / "version").mkdir()
    shutil.copy(archive, tmp_path / "version")
    shutil.copy(archive, tmp_path / "zip.h5")
    shutil.copy(save(model, tmp_path, "h5"), tmp_path / "hdf5.keras")
    with zipfile.ZipFile(tmp_path / "pair.zip", "w") as pair:
        pair.write(save(model, tmp_path, "json"), "inside/net.json")
        pair.write(tmp_path / "model.weights.h5", "inside/net.weights.h5")
    for name in (
        "folder",
        "folder/config.json",
        "sharded.json",
        "version",
        "zip.h5",
        "hdf5.keras",
        "pair.zip",
    ):
        assert_same(tfless.keras.load_model(tmp_path / name, compile=False).predict(ROWS), expected)
    for weights in ("model.keras", "model.h5", "model.weights.h5", "folder"):
        loaded = tfless.keras.load_model(tmp_path / "quoted.json", weights=tmp_path / weights)
        assert_same(loaded(ROWS), expected)
    shutil.copy(tmp_path / "model.weights.h5", tmp_path / "model_weights.h5")
    with pytest.raises(InvalidArgumentError, match=r"both 'model_weights\.h5' and 'model\.weights\.h5'"):
        tfless.load(tmp_path / "model.json")
    with pytest.raises(NotFoundError, match="architecture alone"):
        tfless.load(tmp_path / "quoted.json")
    with pytest.raises(InvalidArgumentError, match="the architecture is missing"):
        tfless.load(tmp_path / "model.weights.h5")


def test_weights_that_were_saved_apart_go_by_order_and_must_fit(tmp_path):
    model, other = small_network(keras2), small_network(keras2, "other_")
    randomise(other, seed=1)
    path, weights = save(model, tmp_path, "h5"), tmp_path / "other.h5"
    other.save_weights(weights)
    assert_same(tfless.keras.load_model(path, weights=weights)(ROWS), answer_of(other, ROWS))
    for units, problem in ([3], "those of 1 layers"), ([3, 5], r"'b'.* \[3, ?5\] in the file"):
        keras2.Sequential([keras2.Input((4,)), *map(keras2.layers.Dense, units)]).save_weights(weights)
        with pytest.raises(DataLossError, match=problem):
            tfless.load(path, weights=weights)


def test_the_tree_of_keras_2_12_on_windows(tmp_path):
    model = small_network(keras2)
    path = save(model, tmp_path, "json")
    with h5py.File(tmp_path / "model.weights.h5", "r+") as file:
        file.move("layers/dense", "_layer_checkpoint_dependencies\\dense")
        file.move("layers/dense_1", "_layer_checkpoint_dependencies\\dense_2")
        del file["layers"]
    assert_same(tfless.keras.load_model(path)(ROWS), answer_of(model, ROWS))

"""Files of Keras 1 and of early Keras 2, against the formulas of those versions."""

import numpy as np
import pytest
import tensorflow as tf
from scipy.signal import convolve
from scipy.special import expit

import tfless
from keras_files.files import BIAS, KERNEL, functional, layer, random, sequential, write, write_dense
from keras_files.harness import assert_same

ROWS = random(4, 3)


def predict(path, x):
    return tfless.keras.load_model(path).predict(x)


@pytest.mark.parametrize(("version", "slope"), [("2.15.0", 0.2), ("3.0.0", 1 / 6)])
def test_the_version_decides_the_slope_of_hard_sigmoid(version, slope, tmp_path):
    path = write_dense(tmp_path / "m.h5", version=version, activation="hard_sigmoid")
    assert_same(predict(path, ROWS), np.clip((ROWS @ KERNEL + BIAS) * slope + 0.5, 0, 1))


def test_gelu_was_the_authors_own_before_keras_had_one(tmp_path):
    path = write_dense(tmp_path / "m.h5", version="2.2.4", activation="gelu")
    with pytest.raises(tfless.errors.UnimplementedError, match="the activation 'gelu'"):
        tfless.load(path)
    tfless.load(path, custom_objects={"gelu": "gelu"})


@pytest.mark.parametrize(("version", "is_centred"), [("2.2.4", False), ("2.2.4-tf", True)])
def test_the_version_decides_where_upsampling_takes_its_samples(version, is_centred, tmp_path):
    options = {"size": [2, 2], "interpolation": "bilinear", "batch_input_shape": [None, 3, 3, 1]}
    path = write(tmp_path / "m.h5", sequential(layer("UpSampling2D", "up", **options)), {}, version)
    x = random(1, 3, 3, 1)
    expected = tf.compat.v1.image.resize_bilinear(x, [6, 6], half_pixel_centers=is_centred)
    assert_same(predict(path, x), expected.numpy())


@pytest.mark.parametrize(("version", "power"), [("1.0.4", 1), ("1.2.2", 0.5)])
def test_keras1_normalises_by_a_deviation_and_then_by_a_variance(version, power, tmp_path):
    norm = layer("BatchNormalization", "n", mode=0, axis=-1, epsilon=0.1, batch_input_shape=[None, 3])
    gamma, beta, mean, spread = (abs(random(3, seed=seed)) for seed in range(4))
    path = write(tmp_path / "m.h5", sequential(norm), {"n": [gamma, beta, mean, spread]}, version)
    assert_same(predict(path, ROWS), (ROWS - mean) / (spread + 0.1) ** power * gamma + beta)


@pytest.mark.parametrize(
    ("mode", "window"), [("valid", slice(1, -1)), ("same", slice(-1)), ("full", slice(None))]
)
def test_theano_convolves_where_tensorflow_correlates(mode, window, tmp_path):
    options = {
        "nb_filter": 1,
        "nb_row": 2,
        "nb_col": 2,
        "bias": False,
        "dim_ordering": "th",
        "border_mode": mode,
    }
    conv = layer("Convolution2D", "c", **options, batch_input_shape=[None, 2, 4, 4], init="uniform")
    x, kernel = random(1, 2, 4, 4), random(1, 2, 2, 2)
    path = write(tmp_path / "m.h5", sequential(conv), {"c": [kernel]}, "1.2.2", suffix="")
    full = sum(convolve(x[0, channel], kernel[0, channel]) for channel in range(2))
    assert_same(predict(path, x), full[None, None, window, window])


@pytest.mark.parametrize(("kind", "expected"), [("Max", [1, 4, 8]), ("Average", [1, 3, 5.5])])
def test_theano_pads_a_pool_at_its_start(kind, expected, tmp_path):
    pool = layer(f"{kind}Pooling1D", "p", pool_size=2, padding="same", batch_input_shape=[None, 6, 1])
    path = write(tmp_path / "m.h5", sequential(pool), {}, "2.0.8", backend="theano")
    assert predict(path, [[1, 2, 4, 8, 3, 9]]).ravel().tolist() == expected


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (3, 2, 0, 1)], ids=["later", "early"])
def test_both_layouts_of_convolution1d(axes, tmp_path):
    conv = layer(
        "Convolution1D", "c", nb_filter=4, filter_length=2, bias=False, batch_input_shape=[None, 5, 3]
    )
    x, kernel = random(1, 5, 3), random(2, 1, 3, 4)
    path = write(tmp_path / "m.h5", sequential(conv), {"c": [kernel.transpose(axes)]}, "1.1.0")
    assert_same(predict(path, x), tf.nn.conv1d(x, kernel[:, 0], 1, "VALID").numpy())


def test_deconvolution2d(tmp_path):
    options = {"nb_filter": 3, "nb_row": 3, "nb_col": 3, "subsample": [2, 2], "output_shape": [None, 8, 8, 3]}
    conv = layer("Deconvolution2D", "c", **options, bias=False, batch_input_shape=[None, 3, 3, 2])
    x, kernel = random(1, 3, 3, 2), random(3, 3, 2, 3)
    path = write(tmp_path / "m.h5", sequential(conv), {"c": [kernel]}, "1.2.2")
    expected = tf.nn.conv2d_transpose(x, kernel.swapaxes(2, 3), [1, 8, 8, 3], 2, "VALID")
    assert_same(predict(path, x), expected.numpy())


def test_the_layers_that_keras2_dropped(tmp_path):
    a, b = ROWS, random(4, 3, seed=1)
    w, v, pieces = random(3, 3), random(3, 3, seed=1), random(2, 3, 3)
    p, q, r, s = (random(3, seed=seed) for seed in range(4))
    gate, dot, right = expit(a @ v + q), (a * b).sum(1, keepdims=True), p + abs(r)
    merges = {"sum": a + b, "mul": a * b, "ave": (a + b) / 2, "max": np.maximum(a, b), "dot": dot}
    merges["concat"] = np.hstack([a, b])
    merges["cos"] = (dot / np.sqrt((a * a).sum(1) * (b * b).sum(1))[:, None])[:, None]
    others = {
        "Highway": ({"activation": "tanh"}, [w, v, p, q], gate * np.tanh(a @ w + p) + (1 - gate) * a),
        "MaxoutDense": (
            {"output_dim": 3, "nb_feature": 2},
            [pieces, w[:2]],
            (a @ pieces + w[:2, None]).max(0),
        ),
        "ParametricSoftplus": ({}, [p, q], p * np.log1p(np.exp(q * a))),
        "SReLU": (
            {},
            [p, q, r, s],
            np.select([a < p, a > right], [p + q * (a - p), right + s * (a - right)], a),
        ),
    }
    layers = [(layer("InputLayer", name, batch_input_shape=[None, 3]), []) for name in "ab"]
    layers += [(layer("Merge", x, mode=x, concat_axis=-1, dot_axes=[1, 1]), "ab") for x in merges]
    layers += [(layer(name, name, **config), "a") for name, (config, _, _) in others.items()]
    weights = {name: arrays for name, (_, arrays, _) in others.items()}
    path = write(tmp_path / "m.h5", functional(layers, "ab", [*merges, *others]), weights, "1.2.2")
    assert_same(predict(path, [a, b]), [*merges.values(), *(y for _, _, y in others.values())])


def test_a_sequential_that_starts_by_merging_two_others(tmp_path):
    branches = [sequential(layer("Dense", x, output_dim=2, batch_input_shape=[None, 3])) for x in "ab"]
    model = sequential(layer("Merge", "merge", mode="mul", layers=branches))
    path = write(tmp_path / "m.h5", model, {"a": [KERNEL, BIAS], "b": [-KERNEL, BIAS]}, "1.2.2")
    assert_same(predict(path, [ROWS, 2 * ROWS]), (ROWS @ KERNEL + BIAS) * (BIAS - 2 * ROWS @ KERNEL))

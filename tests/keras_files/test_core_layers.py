"""The core, activation, reshaping, merging and normalisation layers, against Keras 2 and Keras 3."""

import numpy as np
import tensorflow as tf

import tfless
from keras_files.harness import Bench, both_versions, keras2, keras3, save
from tfless.keras.activations import ACTIVATIONS

WORDS = np.array([[1, 0, 4, 0], [2, 2, 0, 3]], np.int32)
OTHER_WORDS = np.array([[1, 3, 0, 0], [0, 2, 0, 3]], np.int32)


def activation_names(keras):
    """`threshold` has arguments without defaults, so no layer can name it."""
    others = ("get", "serialize", "deserialize", "threshold")
    return [name for name in vars(keras.activations) if name[0] != "_" and name not in others]


@both_versions
def test_dense_layers_and_activations(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    rows, steps = bench.input((3,)), bench.input((4, 3))
    wide = bench.input(value=np.linspace(-7, 7, 48, dtype=np.float32).reshape(2, 4, 6))
    words = bench.input(value=WORDS)
    assert set(activation_names(keras)) <= set(ACTIVATIONS)
    bench.add([layers.Activation(name)(wide) for name in activation_names(keras)])
    bench.add(
        layers.Dense(4, "relu")(rows),
        layers.Dense(2, use_bias=False)(steps),
        layers.Dense(2)(words),
        layers.EinsumDense("abc,cde->abde", (4, 2, 5), "tanh", bias_axes="d")(steps),
        layers.EinsumDense("...x,xy->...y", 2)(steps),
        layers.Embedding(5, 3)(words),
        layers.Masking(-7)(wide),
        layers.Identity()(rows),
        layers.ActivityRegularization(0.1)(rows),
        layers.ReLU()(wide),
        layers.ReLU(6)(wide),
        layers.ReLU(negative_slope=0.1)(wide),
        layers.ReLU(4, 0.2, 1.5)(wide),
        layers.ReLU(threshold=2)(wide),
        layers.LeakyReLU(0.4)(wide),
        layers.PReLU()(wide),
        layers.PReLU(shared_axes=[1])(wide),
        layers.ELU(0.7)(wide),
        [layers.Softmax(axis)(wide) for axis in (-1, 1, [1, 2])],
        [kind(0.5)(steps) for kind in (layers.Dropout, layers.SpatialDropout1D, layers.AlphaDropout)],
        [kind(0.5)(steps) for kind in (layers.GaussianDropout, layers.GaussianNoise)],
    )
    if keras is keras2:
        bench.add(layers.ThresholdedReLU(0.5)(wide), layers.Dense(2, layers.LeakyReLU(0.1))(rows))
        bench.add(layers.Dense(2, layers.PReLU())(rows))
    else:
        bench.add(layers.TernaryDense(4)(steps), layers.TernaryDense(4, 0.3, "relu")(steps))
        bench.add(layers.Embedding(5, 3)(bench.input(value=-WORDS)))
        for tied in (True, False):
            table = layers.ReversibleEmbedding(5, 3, tied, logit_soft_cap=None if tied else 2.0)
            bench.add(table(table(words), reverse=True))
    bench.check(tmp_path)


def test_keras3_takes_a_layer_as_an_activation_and_merges_lora_as_it_saves(tmp_path):
    layers, bench = keras3.layers, Bench(keras3)
    rows = bench.input((3,))
    bench.add(layers.Dense(2, layers.PReLU())(rows), layers.Dense(4, lora_rank=2)(rows))
    bench.check(tmp_path, formats=["keras"])


@both_versions
def test_reshaping(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    steps, volume = bench.input((4, 3), declared=(None, 3)), bench.input((3, 4, 3, 2))
    picture, any_picture = bench.input((4, 5, 3)), bench.input((4, 5, 3), declared=(None, None, 3))
    first = {"data_format": "channels_first"}
    methods = ["nearest", "bilinear", "bicubic", "lanczos3", "lanczos5"]
    methods += ["area", "gaussian", "mitchellcubic"] if keras is keras2 else []
    bench.add(
        [layers.Flatten()(x) for x in (steps, picture, bench.input(()))],
        layers.Flatten(**first)(picture),
        layers.Dense(2)(layers.Reshape((-1, 6))(picture)),
        layers.Reshape((2, -1))(steps),
        layers.Permute((3, 1, 2))(picture),
        layers.RepeatVector(3)(bench.input((2,))),
        [layers.ZeroPadding1D(amount)(steps) for amount in (1, (0, 2))],
        layers.ZeroPadding2D(((1, 2), (0, 1)), **first)(picture),
        layers.ZeroPadding3D((1, 0, 2))(volume),
        layers.Cropping1D((1, 0))(steps),
        layers.Cropping2D(((1, 2), (0, 1)))(any_picture),
        layers.Cropping3D(((1, 0), (0, 1), (0, 0)), **first)(volume),
        layers.UpSampling1D(3)(steps),
        [layers.UpSampling2D((2, 3), interpolation=method)(any_picture) for method in methods],
        layers.UpSampling2D(3, **first)(picture),
        layers.UpSampling3D((2, 1, 3))(volume),
        layers.UpSampling3D(2, **first)(volume),
        layers.SpatialDropout2D(0.5)(picture),
        layers.SpatialDropout3D(0.5)(volume),
    )
    bench.check(tmp_path, formats=["h5"])


@both_versions
def test_merging_and_the_masks_that_it_gives(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    a, b, row, volume = bench.input((4, 3)), bench.input((4, 3)), bench.input((3,)), bench.input((2, 3, 5))
    masked, other = (
        layers.Embedding(5, 3, mask_zero=True)(bench.input(value=x)) for x in (WORDS, OTHER_WORDS)
    )
    mean = layers.GlobalAveragePooling1D()
    for kind in (
        layers.Add,
        layers.Subtract,
        layers.Multiply,
        layers.Average,
        layers.Maximum,
        layers.Minimum,
    ):
        bench.add(kind()([a, row] if kind is layers.Subtract else [a, b, row]))
        for pair in ([masked, other], [a, masked]):
            merged = kind()(pair)
            bench.add(merged, mean(merged))
    for pair, axis in ([masked, other], -1), ([masked, other], 1), ([a, masked], -1):
        bench.add(mean(layers.Concatenate(axis)(pair)))
    bench.add(
        mean(layers.BatchNormalization()(layers.Dropout(0.1)(layers.Dense(2)(masked)))),
        mean(layers.Conv1D(2, 1)(masked)),
        layers.Softmax()(a, mask=bench.input(value=np.arange(24).reshape(2, 4, 3) % 4 > 0)),
        layers.Dot(1)([row, row]),
        layers.Dot(-1, normalize=True)([a, b]),
        layers.Dot((1, 2))([row, a]),
        layers.Dot((2, 1))([a, row]),
        layers.Dot((2, 2))([volume, a]),
    )
    bench.check(tmp_path, formats=["keras"])


@both_versions
def test_normalisations(keras, tmp_path, monkeypatch):
    # tf_keras's SpectralNormalization takes this class from tf.keras, which is Keras 3.
    monkeypatch.setattr(tf.keras.layers, "InputSpec", keras.layers.InputSpec)
    layers, bench = keras.layers, Bench(keras)
    rows, picture = bench.input((6,)), bench.input((4, 3, 6))
    bench.add(
        layers.BatchNormalization()(rows),
        layers.BatchNormalization(1, epsilon=0.1, center=False)(picture),
        layers.BatchNormalization(scale=False)(picture),
        layers.BatchNormalization(renorm=True)(rows),
        layers.LayerNormalization()(picture),
        layers.LayerNormalization([1, 3], scale=False)(picture),
        layers.LayerNormalization(1, center=False)(picture),
        layers.GroupNormalization(2)(picture),
        layers.GroupNormalization(-1, center=False)(picture),
        layers.GroupNormalization(2, axis=1)(picture),
        layers.UnitNormalization()(rows),
        layers.UnitNormalization([1, 2])(picture),
        layers.SpectralNormalization(layers.Dense(2))(rows),
        layers.SpectralNormalization(layers.Conv2D(2, 1, use_bias=False))(picture),
    )
    if keras is keras2:
        bench.add(layers.BatchNormalization([1, 3])(picture))
    else:
        bench.add(layers.RMSNormalization()(picture), layers.RMSNormalization([2, 3])(picture))
        bench.add(layers.LayerNormalization(rms_scaling=True)(picture))
    bench.check(tmp_path)


@both_versions
def test_batch_statistics_that_the_author_left_on(keras, tmp_path):
    bench = Bench(keras)
    picture = bench.input((4, 3, 6))
    bench.add([keras.layers.BatchNormalization(trainable=x)(picture, training=True) for x in (True, False)])
    bench.check(tmp_path, formats=["h5"])


def test_dropout_that_the_author_left_on_has_the_statistics_that_keras_gives(tmp_path):
    layers, x = keras2.layers, keras2.Input((50, 20))
    kinds = [layers.Dropout, layers.SpatialDropout1D, layers.AlphaDropout, layers.GaussianDropout]
    model = keras2.Model(x, [kind(0.3)(x, training=True) for kind in (*kinds, layers.GaussianNoise)])
    ones = np.ones((1000, 50, 20), np.float32)
    ours = tfless.keras.load_model(save(model, tmp_path, "h5"))(ones)
    for got, expected in zip(ours, model(ones), strict=True):
        np.testing.assert_allclose([got.mean(), got.std()], [np.mean(expected), np.std(expected)], atol=0.05)
    assert (ours[1] == ours[1][:, :1]).all()
    assert (ours[0] != ours[0][:, :1]).any()

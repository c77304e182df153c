"""Convolutions and pools, against Keras 2 and Keras 3."""

import numpy as np

import tfless
from keras_files.harness import Bench, assert_same, both_versions, keras2, keras3, randomise, save


@both_versions
def test_convolutions(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    steps = bench.input((9, 4), declared=(None, 4))
    picture, volume = bench.input((7, 8, 4), declared=(None, None, 4)), bench.input((5, 4, 5, 2))
    bench.add(
        layers.Conv1D(3, 3, 2, "same", activation="relu")(steps),
        layers.Conv1D(3, 2, padding="causal", dilation_rate=3)(steps),
        layers.Conv2D(3, (2, 3), (2, 1), use_bias=False)(picture),
        layers.Conv2D(3, 2, padding="same", dilation_rate=(3, 2))(picture),
        layers.Conv2D(6, 3, groups=2)(picture),
        layers.Conv3D(3, 2, (2, 1, 2), "same")(volume),
        layers.Conv3D(3, 2, padding="same", dilation_rate=(2, 1, 3))(volume),
        layers.Conv3D(4, 2, groups=2)(volume),
        layers.DepthwiseConv1D(3, 2, "same", 2)(steps),
        layers.DepthwiseConv1D(2, dilation_rate=2)(steps),
        layers.DepthwiseConv2D(3, 2, "same", activation="tanh")(picture),
        layers.DepthwiseConv2D(2, padding="same", depth_multiplier=2, dilation_rate=3)(picture),
        layers.SeparableConv1D(3, 3, 2, depth_multiplier=2)(steps),
        layers.SeparableConv2D(3, 3, padding="same", dilation_rate=2, use_bias=False)(picture),
        layers.Conv1DTranspose(3, 3, 2, "same")(steps),
        layers.Conv1DTranspose(3, 2, 3)(steps),
        layers.Conv2DTranspose(3, (3, 5), 2, "same", output_padding=(0, 1))(picture),
        layers.Conv2DTranspose(3, 3, (2, 3), output_padding=(1, 2))(picture),
        layers.Conv3DTranspose(3, 2, (2, 1, 3))(volume),
    )
    if keras is keras2:
        bench.add(layers.Conv2DTranspose(3, (2, 3), padding="same", dilation_rate=2)(bench.input((4, 6, 2))))
        bench.add(layers.SeparableConv1D(3, 3, padding="causal")(steps), layers.Conv1D(2, 3)(picture))
    bench.check(tmp_path, formats=["keras"])


@both_versions
def test_pools(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    for rank, x in enumerate([bench.input((7, 3)), bench.input((7, 5, 2)), bench.input((5, 4, 7, 2))], 1):
        for kind in ("Max", "Average"):
            pool, whole = (getattr(layers, f"{prefix}{kind}Pooling{rank}D") for prefix in ("", "Global"))
            bench.add(pool(2)(x), pool(3, 2, "same")(x), whole()(x))
            bench.add(whole(data_format="channels_first", keepdims=True)(x))
            if keras is keras3:
                adaptive = getattr(layers, f"Adaptive{kind}Pooling{rank}D")
                bench.add(adaptive(3)(x), adaptive(2, data_format="channels_first")(x))
    bench.check(tmp_path, formats=["h5"])


def test_locally_connected_layers(tmp_path):
    layers, bench = keras2.layers, Bench(keras2)
    steps, picture = bench.input((6, 4)), bench.input((4, 5, 4))
    for implementation, padding in (1, "valid"), (2, "same"), (3, "same"), (3, "valid"):
        for data_format in ("channels_last", "channels_first"):
            options = {"implementation": implementation, "data_format": data_format}
            bench.add(layers.LocallyConnected1D(3, 2, 2, padding, **options)(steps))
            bench.add(layers.LocallyConnected2D(2, (2, 3), (2, 1), padding, **options)(picture))
    bench.check(tmp_path, formats=["h5"])


def test_channels_first_gives_what_channels_last_gives_for_the_same_weights(tmp_path):
    """TensorFlow runs few of these layers with the channels first on a CPU."""

    def network(data_format, shape):
        layers, options = keras2.layers, {"data_format": data_format}
        stack = [
            layers.Conv2D(4, 2, activation="relu", **options),
            layers.DepthwiseConv2D(2, **options),
            layers.MaxPooling2D(2, 1, **options),
            layers.SeparableConv2D(3, 2, **options),
            layers.Conv2DTranspose(2, 2, 2, **options),
            layers.AveragePooling2D(2, **options),
            layers.Flatten(**options),
        ]
        return keras2.Sequential([keras2.Input(shape), *stack])

    last, first = network("channels_last", (7, 8, 3)), network("channels_first", (3, 7, 8))
    randomise(last)
    first.set_weights(last.get_weights())
    x = np.random.default_rng(0).standard_normal((2, 7, 8, 3), np.float32)
    loaded = tfless.keras.load_model(save(first, tmp_path, "h5"), compile="always")
    assert_same(loaded(x.transpose(0, 3, 1, 2)), last(x).numpy())

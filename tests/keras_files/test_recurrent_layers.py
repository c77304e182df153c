import json

import h5py
import numpy as np
import pytest
import tensorflow as tf
from backends.dense.compiled import assert_compiled
from tf_keras.src.layers.rnn import cell_wrappers
from tf_keras.src.saving.legacy.hdf5_format import preprocess_weights_for_loading

import tfless
from keras_files.harness import Bench, answer_of, assert_same, both_versions, keras2, keras3, randomise, save

WORDS = np.array([[0, 1, 0, 2, 3], [4, 2, 1, 0, 0], [0, 0, 0, 0, 0]], np.int32)
"""Masked at the start, in the middle, at the end and throughout."""


def masked_steps(bench):
    return bench.keras.layers.Embedding(5, 3, mask_zero=True)(bench.input(value=WORDS, declared=(None,)))


def edit_hdf5(path, edit):
    """`edit` changes the configs of the layers, and the file itself."""
    with h5py.File(path, "r+") as file:
        config = json.loads(file.attrs["model_config"])
        edit(config["config"]["layers"], file)
        file.attrs["model_config"] = json.dumps(config)


def store_weights(file, layer_name, arrays):
    del file["model_weights"][layer_name]
    group = file["model_weights"].create_group(layer_name)
    group.attrs["weight_names"] = names = [f"param_{number}:0" for number in range(len(arrays))]
    for name, array in zip(names, arrays):
        group[name] = array


@both_versions
def test_cells_and_their_options(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    x, h = bench.input((4, 3), declared=(None, 3)), bench.input((2,))
    bench.add(layers.SimpleRNN(2, "relu", return_sequences=True, go_backwards=True)(x, initial_state=h))
    bench.add(layers.LSTM(2, "softsign", "hard_sigmoid", return_state=True)(x, initial_state=[h, h * 2]))
    bench.add(layers.GRU(2, reset_after=False, dropout=0.5)(x), layers.GRU(2, use_bias=False)(x))
    stack = [layers.GRUCell(3), layers.LSTMCell(2, use_bias=False), layers.SimpleRNNCell(4)]
    bench.add(layers.RNN(stack, return_sequences=True, return_state=True)(x))
    bench.add(layers.LSTMCell(2)(x[:, 0], [h, h]))
    bench.check(tmp_path)


@both_versions
def test_masks(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras, batch_size=3)
    x, h = masked_steps(bench), bench.input((2,))
    sequence = layers.RNN(layers.LSTMCell(2), return_sequences=True)(x)
    bench.add(sequence, layers.SimpleRNN(2, go_backwards=True)(sequence))
    bench.add(layers.SimpleRNN(2, return_sequences=True, return_state=True)(x, initial_state=h))
    bench.add(layers.RNN(layers.GRUCell(2), zero_output_for_mask=True)(x))
    explicit = bench.input(value=WORDS > 1)
    bench.add(layers.SimpleRNN(2, return_sequences=True)(x, initial_state=h, mask=explicit))
    bench.check(tmp_path, formats=["keras"])


@both_versions
def test_both_directions(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras, batch_size=3)
    x, h = masked_steps(bench), bench.input((2,))
    fixed = layers.Embedding(5, 3, mask_zero=True)(bench.input(value=WORDS))

    def both(merge_mode, backward=None, **options):
        return layers.Bidirectional(layers.SimpleRNN(2, **options), merge_mode, backward_layer=backward)

    bench.add(both("concat", return_sequences=True)(x), both("sum")(x, initial_state=[h, -h]))
    bench.add(both(None, return_state=True)(x), both("mul", return_sequences=True, unroll=True)(fixed))
    bench.add(both("ave", layers.GRU(2, "elu", go_backwards=True))(x))
    bench.check(tmp_path)


@both_versions
def test_convolutional_lstms(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras)
    films = bench.input((3, 5, 4, 2))
    y, *states = layers.ConvLSTM2D(2, (3, 2), 2, "same", return_sequences=True, return_state=True)(films)
    bench.add(y, layers.ConvLSTM2D(2, 1, go_backwards=True)(y, initial_state=states))
    lines = bench.input((3, 6, 2))
    bench.add(
        layers.ConvLSTM1D(3, 2, dilation_rate=2, use_bias=False)(
            lines, mask=bench.input(value=WORDS[:2, :3] > 0)
        )
    )
    bench.add(layers.ConvLSTM3D(1, 2, data_format="channels_first")(bench.input((2, 2, 3, 3, 3))))
    bench.check(tmp_path, formats=["keras"])


@both_versions
def test_stateful_layers_carry_on_until_they_are_reset(keras, tmp_path):
    layers = keras.layers
    x, h = keras.Input((3, 2), 2), keras.Input((2,), 2)
    stateful = [
        layers.RNN(layers.LSTMCell(2), stateful=True),
        layers.Bidirectional(layers.SimpleRNN(2, stateful=True)),
        layers.SimpleRNN(2, stateful=True),
    ]
    model = keras.Model([x, h], [stateful[0](x), stateful[1](x), stateful[2](x, initial_state=h)])
    randomise(model)
    rng = np.random.default_rng(0)
    calls = [[rng.standard_normal(shape, np.float32) for shape in ((2, 3, 2), (2, 2))] for _ in range(3)]
    path = save(model, tmp_path, "h5")
    expected = [answer_of(model, inputs) for inputs in calls]
    for mode in ("never", "always"):
        loaded = tfless.keras.load_model(path, compile=mode)
        for _ in range(2):
            assert_same([loaded(inputs) for inputs in calls], expected)
            loaded.reset_states()


@both_versions
def test_time_distributed(keras, tmp_path):
    layers, bench = keras.layers, Bench(keras, batch_size=3)
    each = layers.TimeDistributed
    inner = keras.Sequential([layers.Conv1D(2, 2), layers.BatchNormalization(), layers.Flatten()])
    bench.add(
        each(inner)(bench.input((2, 4, 3))), each(layers.Dense(2))(bench.input((4, 3), declared=(None, 3)))
    )
    words = layers.Embedding(5, 3, mask_zero=True)(bench.input(value=WORDS))
    bench.add(layers.GlobalAveragePooling1D()(each(layers.Dense(2))(words)))
    sentences = bench.input(value=np.stack([WORDS, WORDS[::-1]], 1))
    embedded = each(layers.Embedding(5, 3, mask_zero=True))(sentences)
    bench.add(layers.SimpleRNN(2)(each(layers.SimpleRNN(2))(embedded)))
    bench.check(tmp_path)


def test_what_only_keras_2_has(tmp_path):
    layers, bench = keras2.layers, Bench(keras2)
    x = bench.input((4, 3))
    bench.add(layers.Bidirectional(layers.SimpleRNN(2, time_major=True, return_sequences=True))(x))
    bench.add(layers.RNN(cell_wrappers.ResidualWrapper(layers.SimpleRNNCell(3)))(x))
    pairs = keras2.Model(inputs := [keras2.Input((3,)), keras2.Input((3,))], layers.Multiply()(inputs))
    bench.add(layers.TimeDistributed(pairs)([x, x * 2]))
    bench.add(
        layers.TimeDistributed(layers.SimpleRNN(2, stateful=True))(bench.input((3, 2, 2), fixed_batch=True))
    )
    rows = tf.RaggedTensor.from_tensor(x, lengths=bench.input(value=np.array([1, 3], np.int32)))
    bench.add(layers.SimpleRNN(2, go_backwards=True, return_sequences=True)(rows))
    bench.add(layers.Bidirectional(layers.SimpleRNN(2))(layers.TimeDistributed(layers.Dense(2))(rows)))
    bench.check(tmp_path, formats=["h5"])


@pytest.mark.parametrize(("kind", "gates"), [("LSTM", 4), ("GRU", 3)])
def test_cudnn_layers_are_the_plain_ones_with_converted_weights(kind, gates, tmp_path):
    plain = getattr(keras2.layers, kind)(2, return_sequences=True, unroll=True, name="rnn")
    model = keras2.Sequential([keras2.Input((4, 3)), plain])
    rng = np.random.default_rng(0)
    stored = [rng.standard_normal(shape, np.float32) for shape in ((3, 2 * gates), (2, 2 * gates), 4 * gates)]
    plain.set_weights(preprocess_weights_for_loading(plain, stored))
    cudnn = getattr(tf.compat.v1.keras.layers, f"CuDNN{kind}", None) or getattr(
        keras2.src.layers, f"CuDNN{kind}"
    )

    def edit(layers, file):
        layers[1] = {
            "class_name": f"CuDNN{kind}",
            "config": cudnn(2, return_sequences=True, name="rnn").get_config(),
        }
        store_weights(file, "rnn", stored)

    edit_hdf5(path := save(model, tmp_path, "h5"), edit)
    x = rng.standard_normal((2, 4, 3), np.float32)
    assert_same(tfless.keras.load_model(path)(x), answer_of(model, x))


@pytest.mark.parametrize(
    ("kind", "gates", "options"),
    [("LSTM", 4, {}), ("GRU", 3, {"reset_after": False}), ("ConvLSTM2D", 4, {"kernel_size": 2})],
)
def test_keras_1_stores_each_gate_apart(kind, gates, options, tmp_path):
    layer = getattr(keras2.layers, kind)(2, recurrent_activation="hard_sigmoid", name="rnn", **options)
    window = (2, 2) if "Conv" in kind else ()
    shape = (3, *[4] * len(window), 5)
    model = keras2.Sequential([keras2.Input(shape), layer])
    rng = np.random.default_rng(0)
    stored = [rng.standard_normal(x, np.float32) for x in [(*window, 5, 2), (*window, 2, 2), 2] * gates]
    layer.set_weights(preprocess_weights_for_loading(layer, list(stored), original_keras_version="1"))
    sizes = {"nb_filter": 2, "nb_row": 2, "nb_col": 2, "dim_ordering": "tf"} if window else {"output_dim": 2}

    def edit(layers, file):
        activations = {"activation": "tanh", "inner_activation": "hard_sigmoid", "inner_init": "orthogonal"}
        layers[1]["config"] = {"name": "rnn", "dropout_W": 0.1, **activations, **sizes}
        store_weights(file, "rnn", stored)
        file.attrs["keras_version"] = "1.2.2"

    edit_hdf5(path := save(model, tmp_path, "h5"), edit)
    x = rng.standard_normal((2, *shape), np.float32)
    assert_same(tfless.keras.load_model(path)(x), answer_of(model, x))


def test_a_custom_cell(tmp_path):
    class Leaky(keras3.layers.Layer):
        state_size = 3

        def build(self, shape):
            self.rate = self.add_weight((3,))

        def call(self, x, states):
            return x + states[0], [x + states[0] * self.rate]

    def leaky(scope, config, weights, x, states):
        return x + states[0], [x + states[0] * weights[0]]

    bench = Bench(keras3, batch_size=3)
    bench.add(keras3.layers.RNN(Leaky(), return_sequences=True)(masked_steps(bench)))
    with pytest.raises(tfless.errors.InvalidArgumentError, match="state_sizes"):
        bench.check(tmp_path, formats=["keras"], custom_objects={"Leaky": leaky})
    leaky.state_sizes = lambda config: [3]
    bench.check(tmp_path, formats=["keras"], custom_objects={"Leaky": leaky})


def test_loops_and_attention_run_in_the_native_engine(tmp_path):
    layers = keras3.layers
    words = keras3.Input((None,), dtype="int32")
    x = layers.Embedding(5, 4, mask_zero=True)(words)
    x = layers.Bidirectional(layers.LSTM(2, return_sequences=True))(x)
    x = layers.MultiHeadAttention(2, 2)(x, x, use_causal_mask=True)
    x = layers.GRU(2, reset_after=False, return_sequences=True)(layers.TimeDistributed(layers.Dense(3))(x))
    path = save(keras3.Model(words, layers.SimpleRNN(2)(x)), tmp_path, "keras")
    signature = tfless.load(path, compile="always").signatures["serving_default"]
    signature.run(dict.fromkeys(signature.inputs, WORDS))
    fetches, feeds = (
        [spec.name for spec in specs.values()] for specs in (signature.outputs, signature.inputs)
    )
    assert_compiled(signature.session, fetches, feeds)


def test_before_keras_3_16_masks_pass_recurrent_layers_and_stored_training_flags_do_not_count(tmp_path):
    layers, words = keras3.layers, keras3.Input((5,), dtype="int32")
    steps = layers.SimpleRNN(2, return_sequences=True)(layers.Embedding(5, 3, mask_zero=True)(words))
    pooled = layers.GlobalAveragePooling1D()(layers.Dropout(0.5)(steps, training=True))
    model = keras3.Model(words, [steps, pooled])
    edit_hdf5(path := save(model, tmp_path, "h5"), lambda _, file: file.attrs.update(keras_version="3.6.0"))
    steps, pooled = tfless.keras.load_model(path)(WORDS[:2])
    np.testing.assert_allclose(pooled, steps.mean(1, where=WORDS[:2, :, None] > 0), atol=1e-6)

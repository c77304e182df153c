"""TensorFlow cannot run these ops on a CPU, so the oracle is Keras's plain layers with the same weights."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session

from oracle import BFLOAT16, MODES, assert_same, outcome, sample

raw = tf.raw_ops
UNITS, DEPTH, STEPS, BATCH = 3, 4, 5, 2
GATES = {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}


def run(build, **options):
    session, names = open_session(build, **options)
    return session.run(names)


def plain_cell(mode, matrices, biases):
    """A Keras cell from cuDNN's matrices and biases, of which there are two for each gate."""
    gates = GATES[mode]
    order = [1, 0, 2] if mode == "gru" else range(gates)
    kernel, recurrent, bias, state_bias = (
        np.concatenate([group[start + gate].T for gate in order], -1)
        for group in (matrices, biases)
        for start in (0, gates)
    )
    if mode == "gru":
        cell, bias = keras.layers.GRUCell(UNITS, reset_after=True), np.stack([bias, state_bias])
    else:
        bias = bias + state_bias
        cell = keras.layers.LSTMCell(UNITS) if mode == "lstm" else keras.layers.SimpleRNNCell(UNITS, mode[4:])
    cell.build((None, len(kernel)))
    cell.set_weights([kernel, recurrent, bias])
    return cell


def plain_network(mode, directions, matrices, biases, x, h, c, lengths):
    """Each sequence by itself, to its own length. Gives the outputs and the final states."""
    count, finals = 2 * GATES[mode], np.stack([h, c])
    for layer in range(len(h) // directions):
        outputs = np.zeros((STEPS, BATCH, directions, UNITS), np.float32)
        for way in range(directions):
            place = layer * directions + way
            cell = plain_cell(mode, matrices[place * count :][:count], biases[place * count :][:count])
            for row, length in enumerate(lengths):
                states = list(finals[: 2 if mode == "lstm" else 1, place, row, None])
                for step in range(length)[:: -1 if way else 1]:
                    outputs[step, row, way], states = cell.call(x[step, row, None], states)
                finals[: len(states), place, row] = np.concatenate(states)
        x = outputs.reshape(STEPS, BATCH, -1)
    return x, *finals


def random_network(mode, layers, directions, depth=DEPTH):
    rng, gates = np.random.default_rng(0), GATES[mode]
    widths = [depth] * directions + [directions * UNITS] * directions * (layers - 1)
    matrices = [sample(rng, (UNITS, n)) / 2 for width in widths for n in [width] * gates + [UNITS] * gates]
    biases = [sample(rng, UNITS) for _ in matrices]
    h, c = sample(rng, (2, layers * directions, BATCH, UNITS))
    return matrices, biases, sample(rng, (STEPS, BATCH, depth)), h, c


def flat(*groups):
    return np.concatenate([tensor.ravel() for group in groups for tensor in group])


@pytest.mark.parametrize(
    ("mode", "layers", "directions"), [("lstm", 2, 2), ("gru", 2, 1), ("rnn_tanh", 1, 2), ("rnn_relu", 1, 1)]
)
def test_networks(mode, layers, directions):
    matrices, biases, x, h, c = random_network(mode, layers, directions)
    attrs = {"rnn_mode": mode, "direction": "bidirectional" if directions == 2 else "unidirectional"}
    sizes = {"num_layers": layers, "num_units": UNITS, "input_size": DEPTH, **attrs}
    compared = 3 if mode == "lstm" else 2

    def build():
        params = raw.CudnnRNNCanonicalToParams(weights=matrices, biases=biases, **sizes)
        given = {"input": x, "input_h": h, "input_c": c, "params": params, **attrs}
        return {
            "size": raw.CudnnRNNParamsSize(T=tf.float32, S=tf.int64, **sizes),
            "canonical": list(raw.CudnnRNNParamsToCanonical(params=params, num_params=len(biases), **sizes)),
            "whole": [list(op(**given)[:compared]) for op in (raw.CudnnRNN, raw.CudnnRNNV2)],
            "padded": list(raw.CudnnRNNV3(**given, sequence_lengths=[2, 4])[:compared]),
        }

    whole, padded = (
        plain_network(mode, directions, matrices, biases, x, h, c, lengths)[:compared]
        for lengths in ([STEPS] * BATCH, [2, 4])
    )
    size = np.int64([flat(matrices, biases).size])
    for compile in MODES:
        want = {"size": size, "canonical": [matrices, biases], "whole": [whole] * 2, "padded": padded}
        assert_same(run(build, compile=compile), want)


@pytest.mark.parametrize("layer", ["lstm", "gru"])
def test_the_parameters_that_keras_packs_for_a_gpu(layer, monkeypatch):
    from keras.src.backend.tensorflow import rnn

    monkeypatch.setattr(
        tf.sysconfig, "get_build_info", lambda: {"is_cuda_build": True, "is_rocm_build": False}
    )
    x = sample(np.random.default_rng(0), (BATCH, STEPS, DEPTH))
    plain = getattr(keras.layers, layer.upper())(UNITS, return_sequences=True, bias_initializer="normal")
    want, weights = plain(x).numpy(), plain.get_weights()
    mask, zeros = np.ones((BATCH, STEPS), bool), np.zeros((BATCH, UNITS), np.float32)

    def build():
        states = [tf.constant(zeros)] * (2 if layer == "lstm" else 1)
        inputs = [tf.constant(x), *states, *map(tf.constant, weights)]
        options = {"time_major": False, "go_backwards": False, "return_sequences": True}
        return [
            getattr(rnn, f"_cudnn_{layer}")(*inputs, mask=m, **options)[1] for m in (None, tf.constant(mask))
        ]

    assert_same(run(build), [want, want])


@pytest.mark.parametrize("dtype", [np.float16, BFLOAT16, np.float64], ids=["float16", "bfloat16", "float64"])
def test_skipped_input_is_input_through_identities(dtype):
    matrices, biases, x, h, c = random_network("gru", 1, 1, depth=UNITS)
    states = {
        "input": x.astype(dtype),
        "input_h": h.astype(dtype),
        "input_c": c.astype(dtype),
        "rnn_mode": "gru",
    }

    def build():
        linear = flat([np.eye(UNITS)] * 3, matrices[3:], biases).astype(dtype)
        skipping = flat(matrices[3:], biases).astype(dtype)
        modes = {"linear_input": linear, "skip_input": skipping, "auto_select": skipping}
        return [
            raw.CudnnRNN(**states, params=params, input_mode=mode).output for mode, params in modes.items()
        ]

    linear, *others = run(build)
    assert linear.dtype == dtype
    assert_same(others, [linear, linear])


def test_a_projection_is_a_factor_of_the_matrices_on_the_state():
    matrices, biases, x, h, c = random_network("lstm", 1, 1)
    projection, on_state = matrices[7][:2], [matrix[:, :2] for matrix in matrices[4:]]
    params = flat(matrices[:4], on_state, [projection], biases)
    given = {
        "input": x,
        "input_h": h @ projection.T,
        "input_c": c,
        "params": params,
        "sequence_lengths": [5, 3],
    }
    factored = matrices[:4] + [matrix @ projection for matrix in on_state]
    output, final_h, final_c = plain_network("lstm", 1, factored, biases, x, h, c, [5, 3])
    got = run(lambda: list(raw.CudnnRNNV3(**given, num_proj=2)[:3]))
    assert_same(got, [output @ projection.T, final_h @ projection.T, final_c])


def test_dropout_and_refusals():
    matrices, biases, x, h, c = random_network("lstm", 2, 1)
    given = {"input": x, "input_h": h, "input_c": c, "params": flat(matrices, biases)}

    def final_h(**changes):
        return outcome(run, lambda: raw.CudnnRNN(**{**given, **changes}).output_h)

    plain, dropped = final_h(), final_h(dropout=0.5, seed=1)
    assert_same(final_h(dropout=0.5, is_training=False), plain)
    assert_same(dropped[0], plain[0])
    assert not np.allclose(dropped[1], plain[1])
    for changes in ({"params": given["params"][1:]}, {"input_c": c[:, :1]}, {"input_mode": "skip_input"}):
        assert final_h(**changes).code == "INVALID_ARGUMENT"

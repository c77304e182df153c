"""Sounds, columns of paths, and graphs that decode files themselves."""

import base64
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf

import tfless
from scoring_models import export, identity, run, score, wav, written
from tfless.batch.interface import describe

SAMPLES = [-32768, 0, 16384, 32767]
STEREO = [[0, 16384], [8192, -8192], [4096, 0]]


def png(level):
    return tf.io.encode_png(np.full((1, 1, 3), level, np.uint8)).numpy()


def decoded(samples):
    return tf.audio.decode_wav(wav(samples)).audio.numpy()


def check_waveform(result, expected):
    np.testing.assert_array_equal(np.float32(result.column("y")), [expected], strict=True)


@pytest.mark.parametrize("shape", [(None, 4), (None, None), (None, 4, 1), (None, 1, 4), None])
def test_a_waveform_is_what_tensorflow_decodes(tmp_path, shape):
    result = score(identity(shape), written(tmp_path, "a.wav", wav(SAMPLES)))
    check_waveform(result, decoded(SAMPLES).reshape(shape[1:] if shape and shape[1] else -1))


def test_an_integer_input_gets_the_stored_samples(tmp_path):
    assert score(identity((None, 4), "int16"), written(tmp_path, "a.wav", wav(SAMPLES))).column("y") == [
        SAMPLES
    ]


def test_channels_are_mixed_only_on_request(tmp_path):
    path, audio = written(tmp_path, "a.wav", wav(STEREO)), decoded(STEREO)
    check_waveform(score(identity((None, None, 2)), path), audio)
    check_waveform(score(identity((None, 2, None)), path), audio.T)
    score(identity((None, None)), path).check_error("--mono")
    check_waveform(score(identity((None, None)), path, "--mono"), audio.mean(1))


def test_a_sound_is_cut_or_padded_only_on_request(tmp_path):
    written(tmp_path, "long.wav", wav([8192] * 5))
    written(tmp_path, "short.wav", wav([8192]))
    score(identity((None, 4)), tmp_path).check_error("long.wav", "5 samples", "--resize")
    assert score(identity((None, 4)), tmp_path, "--resize").column("y") == [[0.25] * 4, [0.25, 0, 0, 0]]


def test_sounds_share_one_rate(tmp_path):
    written(tmp_path, "a.wav", wav(SAMPLES, 8000))
    written(tmp_path, "b.wav", wav(SAMPLES, 44100))
    score(identity((None, 4)), tmp_path).check_error("b.wav", "44100", "not 8000")
    score(identity((None, 4)), tmp_path, "--sample-rate", 44100).check_error("a.wav", "not 44100")


def test_a_damaged_sound_is_a_bad_row(tmp_path):
    score(identity((None, 4)), written(tmp_path, "a.wav", wav(SAMPLES)[:-3])).check_error(
        "a.wav", "cut short"
    )


def test_a_model_of_one_whole_sound(tmp_path):
    path = written(tmp_path, "a.wav", wav(SAMPLES))
    score(identity((None,)), path).check_error("--row-by-row")
    check_waveform(score(identity((None,)), path, "--row-by-row"), decoded(SAMPLES)[:, 0])


def test_a_column_of_paths_in_each_format(tmp_path):
    written(tmp_path, "pictures/a.png", png(10))
    absolute = str(written(tmp_path, "B.PNG", png(20)))
    paths = ["pictures/a.png", absolute]
    pq.write_table(pa.table({"x": paths}), tmp_path / "in.parquet")
    written(tmp_path, "in.csv", "\n".join(["x", *paths]))
    written(tmp_path, "in.json", json.dumps(paths))
    for name in ("in.parquet", "in.csv", "in.json"):
        result = score(identity((None, 1, 1, 3), "uint8"), tmp_path / name)
        assert np.ravel(result.column("y")).tolist() == [10] * 3 + [20] * 3


def test_where_paths_start_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, data = identity((None, 1), "int16"), written(Path(), "lists/in.csv", "id,x\n1,a.wav\n")
    score(model, data).check_error("line 2", "'lists/a.wav' or 'a.wav'", "--files-in")
    written(Path(), "a.wav", wav([1]))
    assert score(model, data).column("y") == [[1]]
    written(Path(), "lists/a.wav", wav([2]))
    score(model, data).check_error("both", "--files-in")
    assert score(model, data, "--files-in", "lists").column("y") == [[2]]
    score(model, written(Path(), "other.csv", "id,label,clip\n1,a,a.wav\n")).check_error("--column x=clip")


def test_paths_as_other_systems_write_them(tmp_path):
    model = identity((None, 1), "int16")
    written(tmp_path, "clips/Zo\xeb b.wav", wav([1]))
    assert score(model, written(tmp_path, "a.csv", "x\nclips\\Zoe\u0308 b.wav \n")).column("y") == [[1]]
    score(model, written(tmp_path, "b.csv", "x\nmy song.mp3\n")).check_error("'my song.mp3'", ".wav")


def test_a_file_that_a_cell_names_is_not_overwritten(tmp_path):
    sound, data = written(tmp_path, "a.wav", wav([1])), written(tmp_path, "in.csv", "x\na.wav\n")
    arguments = [identity((None, 1)).path, "--data", data, "--out-format", "csv"]
    run(*arguments, "--out", sound).check_error("not overwritten")
    assert sound.read_bytes() == wav([1])


def level_of(content):
    return tf.reduce_max(tf.io.decode_png(content))


def test_only_a_string_that_the_graph_decodes_gets_the_files_bytes(tmp_path):
    written(tmp_path, "a.png", png(10))
    written(tmp_path, "b.png", png(20))
    data = written(tmp_path, "in.csv", "x\na.png\nb.png\n")

    def serve(x):
        return {"y": tf.map_fn(level_of, x, fn_output_signature=tf.uint8)}

    texts = tf.TensorSpec([None], tf.string)
    mapped = export("mapped-decoder", serve, x=texts)
    assert score(mapped, data).column("y") == [10, 20]
    with tfless.load(mapped.path) as model:
        assert describe(model.graph.ir, model.signatures["serving_default"].definition).batch_size() > 1
    encoded = export("base64-decoder", lambda x: serve(tf.io.decode_base64(x)), x=texts)
    inline = written(tmp_path, "inline.csv", f"x\na.png\n{base64.urlsafe_b64encode(png(30)).decode()}\n")
    assert score(encoded, inline).column("y") == [10, 30]
    assert score(identity((None,), "string"), data).column("y") == ["a.png", "b.png"]


ONE_FILE = {
    "scalar": (None, lambda x: x),
    "reshaped": (None, lambda x: tf.reshape(x, [])),
    "squeezed": ([None], tf.squeeze),
    "first": ([None], lambda x: x[0]),
    "nested": ([None, 1], lambda x: x[0, 0]),
}


@pytest.mark.parametrize("name", ONE_FILE)
def test_a_graph_that_decodes_one_file_is_run_row_by_row(tmp_path, name):
    shape, pick = ONE_FILE[name]
    decode = tf.function(lambda x: tf.audio.decode_wav(x).audio[:, 0])
    model = export(f"one-{name}", lambda x: {"y": decode(pick(x))}, x=tf.TensorSpec(shape, tf.string))
    written(tmp_path, "a.wav", wav([8192, 0]))
    written(tmp_path, "b.wav", wav([16384, 0]))
    assert score(model, tmp_path).column("y") == [[0.25, 0], [0.5, 0]]

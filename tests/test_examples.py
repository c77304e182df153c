import csv
import io
import runpy

import numpy as np
import pytest
import tensorflow as tf

import tfless
from inspecting import EXAMPLES, SENTIMENT, SENTIMENT_ROWS, output_of
from oracle import MODES, assert_same, strings

with SENTIMENT_ROWS.open(newline="") as file:
    TEXTS = [row["text"] for row in csv.DictReader(file)]


def tensorflow_answers(folder, texts):
    loaded = tf.saved_model.load(str(folder))
    return {key: x.numpy() for key, x in loaded.signatures["serving_default"](tf.constant(texts)).items()}


def test_the_demo_tells_praise_from_blame():
    rows = csv.DictReader(io.StringIO(output_of("run", SENTIMENT, "--data", SENTIMENT_ROWS)))
    assert [row["label"] for row in rows] == ["positive", "negative"] * 4


@pytest.mark.parametrize("mode", MODES)
def test_the_sentiment_model_gives_tensorflows_answers(mode):
    texts = [*TEXTS, "", "Déjà vu?!", "not " * 40 + "good"]
    with tfless.load(SENTIMENT, compile=mode) as model:
        assert_same(model(text=strings(texts)), tensorflow_answers(SENTIMENT, texts))


def test_the_training_script_exports_a_model_like_the_committed_one(tmp_path):
    script = runpy.run_path(str(EXAMPLES / "sentiment" / "train.py"))
    try:
        script["main"](tmp_path, steps=1)
    finally:
        tf.random.set_seed(None)
    with tfless.load(tmp_path) as model, tfless.load(SENTIMENT) as committed:
        assert_same(model(text=TEXTS), tensorflow_answers(tmp_path, TEXTS))
        assert model.signatures["serving_default"].outputs == committed.signatures["serving_default"].outputs
    assert (tmp_path / "assets/words.txt").read_text() == (SENTIMENT / "assets/words.txt").read_text()


def test_the_custom_op_example(capsys):
    runpy.run_path(str(EXAMPLES / "custom_op.py"), run_name="__main__")
    printed = np.array(capsys.readouterr().out.strip("[]\n").split(), np.float32)
    assert_same(printed, 2 * tf.tanh(tf.constant([-10.0, -1, 0, 1, 10]) / 2).numpy())

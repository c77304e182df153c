"""Every command takes an archive and a training folder."""

import shutil
import signal
import subprocess
import sys
import tempfile

import numpy as np
import pytest
import tensorflow as tf

from inspecting import SENTIMENT, SENTIMENT_ROWS, output_of, v1
from scoring_models import tfless_command

pytestmark = pytest.mark.usefixtures("brief_timing")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return shutil.make_archive(tmp_path_factory.mktemp("archive") / "model", "gztar", SENTIMENT)


@pytest.fixture(scope="module")
def training_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with tf.Graph().as_default(), v1.Session() as session:
        x, training = v1.placeholder(tf.float32, [None], "x"), v1.placeholder(tf.bool, [], "is_training")
        y = tf.multiply(tf.cond(training, lambda: tf.nn.dropout(x, 0.5), lambda: x), v1.Variable(3.0), "y")
        loss = tf.reduce_mean(tf.square(y - v1.placeholder(tf.float32, [None], "labels")))
        v1.summary.scalar("loss", loss)
        v1.train.AdamOptimizer(v1.placeholder(tf.float32, []) * 0.5).minimize(loss)
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(folder / "model"), 7)
    return folder


@pytest.mark.parametrize(
    "command",
    [["show", "--json"], ["run", "--data", SENTIMENT_ROWS], ["explain"], ["draw"]],
    ids=lambda x: x[0],
)
def test_an_archive_is_as_its_folder(archive, command, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert output_of(*command, archive).replace(archive, str(SENTIMENT)) == output_of(*command, SENTIMENT)
    assert not list(tmp_path.iterdir())


def test_verify(archive, training_folder):
    assert "tfless agrees" in output_of("verify", archive, "--calls", 1)
    assert "tfless agrees" in output_of("verify", training_folder, "--calls", 6)


def test_a_training_folder_runs_without_labels(training_folder, tmp_path):
    assert "with the checkpoint model-7" in output_of("show", training_folder)
    output_of("run", training_folder, "--input_exprs", "x=[2.0];is_training=False", "--outdir", tmp_path)
    assert [(path.name, np.load(path).tolist()) for path in tmp_path.iterdir()] == [("y.npy", [6])]


@pytest.mark.parametrize("name", ["checkpoint", "model-7.meta", "model-7.index"])
def test_a_training_folder_is_not_overwritten(training_folder, tmp_path, name):
    (tmp_path / "rows.csv").write_text("x\n1\n")
    out = ["--out", training_folder / name, "--out-format", "csv", "--input_exprs", "is_training=False"]
    assert (
        "not overwritten" in tfless_command("run", training_folder, "--data", tmp_path / "rows.csv", *out).err
    )


def test_sigterm_leaves_nothing_unpacked(archive, tmp_path):
    script = """if True:
        import signal, sys, tempfile, tfless.cli, tfless.loading
        tempfile.tempdir = sys.argv[2]
        tfless.loading.start_new = lambda *_: signal.raise_signal(signal.SIGTERM)
        tfless.cli.main(["run", sys.argv[1]])"""
    assert (
        subprocess.run([sys.executable, "-c", script, archive, tmp_path]).returncode == 128 + signal.SIGTERM
    )
    assert not list(tmp_path.iterdir())

"""No file, byte or option is lost, however the command's files and streams are set up."""

import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from scoring_models import classifier, export, identity, run, scaled, score, tfless_command, written


@pytest.fixture
def shell(tmp_path):
    """Runs `tfless run` on two rows, with the rest of a shell's command line."""
    written(tmp_path, "in.csv", "x\n1\n2\n")
    start = shlex.join([sys.executable, "-m", "tfless", "run", str(identity((None,)).path)])

    def call(rest):
        return subprocess.run(f"{start} {rest}", shell=True, cwd=tmp_path, capture_output=True, text=True)

    return call


def check_spared(path, *arguments):
    before = path.read_bytes()
    run(*arguments, "--out", path, "--out-format", "csv").check_error("not overwritten")
    assert path.read_bytes() == before


@pytest.mark.parametrize("target", ["/dev/stdout >>log", "/dev/fd/3 3>>log", "link 2>>log"])
def test_a_descriptor_is_appended_to(tmp_path, shell, target):
    log = written(tmp_path, "log", "earlier\n")
    (tmp_path / "link").symlink_to("/dev/stderr")
    assert shell(f"--data in.csv --out-format csv --out {target}").returncode == 0
    assert log.read_text() == "earlier\ny\n1.0\n2.0\n"


def test_standard_output_may_not_be_the_data(tmp_path, shell):
    assert "not overwritten" in shell("--data in.csv >>in.csv").stderr
    assert "a file each" in shell("--data in.csv --bad-rows bad.csv >bad.csv").stderr
    assert (tmp_path / "in.csv").read_text() == "x\n1\n2\n"


@pytest.mark.parametrize(
    "rest", ["--data in.csv >&-", "--input_exprs 'x=[1]' >&-", "--data in.csv 1<in.csv.empty", "--data - <&-"]
)
def test_a_stream_that_does_not_work_is_one_error(tmp_path, shell, rest):
    written(tmp_path, "in.csv.empty", "")
    result = shell(rest)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, line[:14]) == (1, "tfless: error:")


def test_a_closed_stream_that_is_not_needed_does_no_harm(tmp_path, shell):
    assert shell("--data in.csv --out out.csv >&- <&- 2>&-").returncode == 0
    assert (tmp_path / "out.csv").read_text() == "y\n1.0\n2.0\n"
    written(tmp_path, "titled.csv", "A title\n\nx\n1\n")
    assert shell("--data titled.csv 2>&-").stdout == "y\n1.0\n"


def test_a_reader_that_stops_early_gets_no_message(tmp_path, shell):
    written(tmp_path, "long.csv", "x\n" + "1\n" * 100_000)
    result = shell("--data long.csv | head -1")
    assert (result.stdout, result.stderr) == ("y\n", "")


def test_labels_and_whole_inputs_are_spared(tmp_path):
    data, labels = written(tmp_path, "in.csv", "word,x\na,1\n"), written(tmp_path, "labels.csv", "a\nb\nc\n")
    check_spared(labels, classifier().path, "--data", data, "--labels", labels)
    score(classifier(), data, "--labels", labels, "--bad-rows", labels).check_error("not overwritten")
    np.savez(factor := tmp_path / "factor.npz", np.float32(2))
    check_spared(factor, scaled().path, "--data", data, "--inputs", f"factor={factor}")


def test_the_models_files_are_spared(tmp_path):
    model = shutil.copytree(classifier().path, tmp_path / "model")
    data = written(tmp_path, "in.csv", "word,x\na,1\n")
    for path in [model / "saved_model.pb", *(model / "variables").iterdir()]:
        check_spared(path, model, "--data", data)
    (link := tmp_path / "graph.dot").symlink_to(model / "saved_model.pb")
    tfless_command("draw", model, "--out", link).check_error("not overwritten")
    assert run(model, "--data", data, "--out", written(model, "scores.csv", "old")).status == 0


def test_a_file_that_a_folder_links_to_is_spared(tmp_path):
    kept = written(tmp_path, "kept.csv", "x\n1\n")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.csv").symlink_to(kept)
    check_spared(kept, identity((None,)).path, "--data", tmp_path / "parts")


def test_a_file_that_the_model_opens_is_spared(tmp_path):
    model = export("reading", lambda x: {"y": tf.io.read_file(x)}, x=tf.TensorSpec([], tf.string))
    notes = written(tmp_path, "notes.csv", "precious")
    arguments = [model.path, "--data", written(tmp_path, "in.csv", f"x\n{notes}\n"), "--allow-read", tmp_path]
    check_spared(notes, *arguments)
    check_spared(notes, *arguments, "--spark", "local")
    assert run(*arguments, "--out", (other := written(tmp_path, "other.csv", "old"))).status == 0
    assert other.read_text() == "y\nprecious\n"


def test_a_vocabulary_that_is_read_on_loading_is_spared(tmp_path):
    vocabulary = written(tmp_path, "words.csv", "a\nb\n")
    with tf.Graph().as_default() as graph:
        words = tf.lookup.TextFileInitializer(str(vocabulary), tf.string, -2, tf.int64, -1)
        table = tf.compat.v1.lookup.StaticHashTable(words, -1)
        tf.identity(table.lookup(tf.compat.v1.placeholder(tf.string, [None], "x")), "y")
        tf.compat.v1.tables_initializer()
    model = written(tmp_path, "graph.pb", graph.as_graph_def().SerializeToString())
    arguments = [model, "--data", written(tmp_path, "in.csv", "x\nb\n"), "--allow-read", tmp_path]
    assert run(*arguments).cells == [["y"], ["1"]]
    check_spared(vocabulary, *arguments)
    check_spared(model, *arguments)


@pytest.mark.parametrize("command", ["run", "explain", "verify"])
def test_an_option_given_twice_is_refused(tmp_path, command):
    data = written(tmp_path, "in.csv", "x\n1\n")
    result = tfless_command(
        command, identity((None,)).path, "--data", data, "--batch-size", 1, "--batch-size=2"
    )
    result.check_error("--batch-size", "more than once")


def test_whole_inputs_given_twice_are_refused():
    run(scaled().path, "--input_exprs", "x=[1]", "--input_exprs", "factor=2").check_error("--input_exprs")


def test_a_final_nul_is_never_dropped(tmp_path):
    model, folder = identity(None, "string").path, tmp_path / "out"
    for value in (r"[b'ab\x00', b'cdef']", r"b'ab\x00'"):
        run(model, "--input_exprs", f"x={value}", "--outdir", folder).check_error("'y'", "NUL")
    assert not folder.exists()
    assert run(model, "--input_exprs", r"x=[b'a\x00b']", "--outdir", folder).status == 0
    assert np.load(folder / "y.npy").tolist() == [b"a\0b"]
    data = written(tmp_path, "in.jsonl", r'{"x": "ab\u0000"}')
    run(model, "--data", data, "--out", tmp_path / "out.npz").check_error("'y'", "NUL")

"""The command: its outputs, bad rows, frozen graphs, saved_model_cli's flags and the terminal."""

import io
import json
import os
import pty
import signal
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
import tensorflow as tf

import tfless
from scoring_models import classifier, counter_by_row, echo, examples, identity, run, scaled, score, written

COMMAND = [sys.executable, "-m", "tfless"]


@pytest.fixture
def words(tmp_path):
    """Several batches of rows, and TensorFlow's scores for them."""
    random = np.random.default_rng(0)
    word, x = random.choice(["a", "b", "c"], 2500), random.uniform(0.1, 2, 2500).astype(np.float32)
    lines = [f"{i:05},{w},{value}\n" for i, (w, value) in enumerate(zip(word, x))]
    scores = classifier().function(word=tf.constant(word), x=tf.constant(x))["scores"].numpy()
    return written(tmp_path, "in.csv", "id,word,x\n" + "".join(lines)), scores


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "parquet", "npz"])
def test_every_format_holds_tensorflows_answers_in_order(tmp_path, words, kind):
    data, expected = words
    out = tmp_path / f"out.{kind}"
    assert run(classifier().path, "--data", data, "--keep", "id", "--out", out) == (0, "", "")
    if kind in ("csv", "tsv"):
        header, *rows = [line.split("," if kind == "csv" else "\t") for line in out.read_text().splitlines()]
        found = dict(zip(header, zip(*rows)))
        found["scores"] = np.array([found[f"scores_{i}"] for i in range(3)], float).T
    elif kind == "jsonl":
        rows = list(map(json.loads, out.read_text().splitlines()))
        found = {key: [row[key] for row in rows] for key in rows[0]}
    else:
        found = pq.read_table(out).to_pydict() if kind == "parquet" else np.load(out)
    assert list(found["id"]) == [f"{i:05}" for i in range(2500)]
    assert list(found["top_class"]) == [["none", "first", "second"][i] for i in expected.argmax(1)]
    np.testing.assert_allclose(found["scores"], expected, rtol=1e-5)


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "npz"])
def test_floats_come_back_bit_for_bit(tmp_path, kind):
    values = np.random.default_rng(1).integers(0, 2**32, (200, 4), np.uint32).view(np.float32)
    values[0] = np.nan, np.inf, -np.inf, -0.0
    np.save(tmp_path / "in.npy", values)
    out, model = tmp_path / f"out.{kind}", identity((None, 4))
    assert run(model.path, "--data", tmp_path / "in.npy", "--out", out).status == 0
    np.testing.assert_array_equal(np.float32(score(model, out, "--column", "x=y*").column("y")), values)


def test_no_rows_still_give_the_columns(tmp_path):
    data = written(tmp_path, "in.csv", "id,x\n")
    assert run(identity((None, 2, 2)).path, "--data", data, "--keep", "id").cells == [
        ["id", "y_0_0", "y_0_1", "y_1_0", "y_1_1"]
    ]
    for kind in ("parquet", "npz"):
        assert (
            run(
                identity((None, 4)).path, "--data", data, "--keep", "id", "--out", tmp_path / f"o.{kind}"
            ).status
            == 0
        )
    assert pq.read_table(tmp_path / "o.parquet").to_pydict() == {"id": [], "y": []}
    assert np.load(tmp_path / "o.npz")["y"].shape == (0, 4)


def test_a_spreadsheet_runs_no_cell(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\r=1", " =1"]
    harmless = ["-3.5", "a=b", 'a,"b"\n', "a;=b", ""]
    rows = [{"=key": text, "x": text} for text in formulas + harmless]
    data = written(tmp_path, "in.json", json.dumps(rows))
    model = identity((None,), "string")
    expected = [["'" + text] * 2 for text in formulas] + [[text] * 2 for text in harmless]
    assert run(model.path, "--data", data, "--keep", "*", "--keep", "=key").cells[0] == ["'=key", "x", "y"]
    assert run(model.path, "--data", data, "--keep", "=key").cells[1:] == expected
    assert score(model, data).column("y") == formulas + harmless


def test_an_output_does_not_hide_a_kept_column(tmp_path):
    result = score(echo(), written(tmp_path, "in.csv", "name,x,n\na,1.0,2\n"), "--keep", "x", "--output", "x")
    assert result.rows == [{"x": "1.0", "output_x": 1}]


def test_best_classes(tmp_path):
    data = written(tmp_path, "in.csv", "word,x\nb,1\n")
    (row,) = score(classifier(), data, "--top", 2).rows
    assert list(row) == ["top_class", "top_score"]
    assert row["top_class"] == ["second", "none"]
    assert score(classifier(), data, "--top", 1, "--output", "scores").column("top_class") == [2]
    files = {"a.txt": "N\r\nF\r\nS\r\n", "b.json": '{"second": "S"}', "c.json": '{"S": "second"}'}
    for name, content in files.items():
        assert score(classifier(), data, "--labels", written(tmp_path, name, content)).column(
            "top_class"
        ) == ["S"]
    score(classifier(), data, "--labels", written(tmp_path, "d.txt", "N\nF\n")).check_error("2 labels for 3")
    score(classifier(), data, "--labels", written(tmp_path, "e.json", "{}")).check_error("'second'")


BAD = "word,x\na,1\nb,oops\nb,2\nb,-1\nshort\nc,3\n"


def test_bad_rows_go_to_a_side_file(tmp_path):
    side = tmp_path / "bad.jsonl"
    result = score(classifier(), written(tmp_path, "in.csv", BAD), "--bad-rows", side)
    assert result.column("line") == [2, 4, 7]
    assert result.column("top_class") == ["first", "second", "none"]
    assert "3 bad" in result.err
    bad = list(map(json.loads, side.read_text().splitlines()))
    assert [(row["line"], row["column"]) for row in bad] == [(3, "x"), (5, ""), (6, "")]
    assert json.loads(bad[0]["values"]) == {"word": "b", "x": "oops"}
    assert "the model refuses it" in bad[1]["problem"]


def test_the_first_bad_row_is_the_one_reported(tmp_path):
    score(classifier(), written(tmp_path, "in.csv", BAD)).check_error("line 3, column 'x'", "'oops'")


def test_it_fails_if_no_row_is_good(tmp_path):
    data = written(tmp_path, "in.csv", "word,x\na,?\n")
    score(classifier(), data, "--bad-rows", tmp_path / "bad.csv").check_error("every row is bad")


def test_a_model_with_state_is_not_run_twice(tmp_path):
    data = written(tmp_path, "in.csv", "x\n1\n-1\n")
    score(counter_by_row(), data, "--bad-rows", tmp_path / "bad.csv").check_error("line 2 to line 3", "state")


def test_a_failure_leaves_the_old_output(tmp_path, words):
    data, out = words[0], written(tmp_path, "out.csv", "old")
    data.write_text(data.read_text() + "x,a,oops\n")
    run(classifier().path, "--data", data, "--out", out).check_error("line 2502")
    assert out.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["in.csv", "out.csv"]


def test_what_is_at_the_output_path_keeps_its_nature(tmp_path):
    data, model = written(tmp_path, "in.csv", "x\n1\n"), identity((None,)).path
    private, link = written(tmp_path, "private.csv", "old"), tmp_path / "link.csv"
    private.chmod(0o600)
    link.symlink_to(private)
    assert run(model, "--data", data, "--out", link).status == 0
    assert (private.read_text(), private.stat().st_mode & 0o777, link.is_symlink()) == (
        "y\n1.0\n",
        0o600,
        True,
    )
    os.mkfifo(pipe := tmp_path / "pipe.npz")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert run(model, "--data", data, "--out", pipe).status == 0
        assert np.load(io.BytesIO(reader.read()))["y"].tolist() == [1]
    assert pipe.is_fifo()


def test_the_input_is_never_overwritten(tmp_path):
    data, model = written(tmp_path, "in.csv", "x\na\n"), identity((None,), "string").path
    (tmp_path / "link.csv").symlink_to(data)
    for source, option, target in [
        (data, "--out", data),
        (data, "--out", tmp_path / "link.csv"),
        (data, "--bad-rows", data),
        (tmp_path, "--out", data),
    ]:
        run(model, "--data", source, option, target).check_error("not overwritten")
    with data.open() as file:
        piped = subprocess.run(
            [*COMMAND, "run", model, "--data", "-", "--out", data], stdin=file, capture_output=True
        )
    assert b"not overwritten" in piped.stderr
    assert data.read_text() == "x\na\n"


def test_frozen_graph(tmp_path):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [None, 2], "in")
        rate = tf.compat.v1.placeholder_with_default(2.0, [], "rate")
        tf.multiply(x, rate, "out")
        one = written(tmp_path, "one.pb", graph.as_graph_def().SerializeToString())
        tf.negative(x, "other")
        two = written(tmp_path, "two.pb", graph.as_graph_def().SerializeToString())
    data = written(tmp_path, "in.csv", "in_0,in_1\n1,2\n")
    result = run(one, "--data", data)
    assert result.cells == [["out_0", "out_1"], ["2.0", "4.0"]]
    assert "from 'in' to 'out'" in result.err
    run(two, "--data", data).check_error("--output out --output other", "'in'")
    options = ["--output", "y=out:0", "--input", "rate", "--input_exprs", "rate=3"]
    assert run(two, "--data", data, *options).cells == [["y_0", "y_1"], ["3.0", "6.0"]]


def test_saved_model_cli_flags(tmp_path):
    np.savez(tmp_path / "in.npz", a=[1.0, 2.0], b=[0.0])
    flags = ["--dir", scaled().path, "--tag_set", "serve", "--signature_def", "serving_default"]
    flags += [
        "--inputs",
        f"x={tmp_path}/in.npz[a]",
        "--input_exprs",
        "factor=2;",
        "--outdir",
        tmp_path / "out",
    ]
    assert run(*flags) == (0, "Result for output key y:\n[2. 4.]\n", "")
    assert np.load(tmp_path / "out/y.npy").tolist() == [2, 4]
    run(*flags).check_error("--overwrite")
    assert run(*flags, "--overwrite").status == 0
    given = 'records=[{"age": [22], "city": ["a;b"]}, {"age": [0.5]}]'
    out = run(examples().path, "--input_examples", given).out
    assert "[22.   0.5]" in out
    assert "[b'a;b|' b'']" in out


def test_no_code_and_no_pickles(tmp_path):
    model, mark = identity((None,)).path, tmp_path / "ran"
    for flag in ("--input_exprs", "--input_examples"):
        run(model, flag, f"x=open({str(mark)!r}, 'w')").check_error("not a literal")
    assert not mark.exists()
    np.save(tmp_path / "a.npy", np.array([{}]), allow_pickle=True)
    run(model, "--inputs", f"x={tmp_path}/a.npy").check_error("pickled")
    run(model, "--inputs", f"x={written(tmp_path, 'a.pkl', b'(lp0.')}").check_error("not an array")


def test_mistakes_get_one_line(tmp_path):
    data, model = written(tmp_path, "in.csv", "x\n1\n"), identity((None,)).path
    cut = written(tmp_path, "cut/saved_model.pb", (model / "saved_model.pb").read_bytes()[:100]).parent
    run(tmp_path / "no\x1b[2J", "--data", data).check_error("no model", "no\\x1b[2J")
    run(cut, "--data", data).check_error("cut short")
    run("--data", data).check_error("name one model")
    run(model).check_error("--data")
    run(model, "--data", tmp_path / "no.csv").check_error("no data")
    for options, part in [
        (["--signature", "no"], "serving_default"),
        (["--output", "no"], "'y'"),
        (["--keep", "no"], "no column 'no'"),
        (["--out", tmp_path / "o.xlsx"], ".parquet"),
        (["--out", tmp_path / "no/o.csv"], "no folder"),
        (["--encoding", "no"], "encoding"),
        (["--delimiter", "no"], "one character"),
        (["--pixels", "1"], "0..1"),
        (["--column", "x"], "INPUT=COLUMNS"),
    ]:
        run(model, "--data", data, *options).check_error(part)


@pytest.mark.parametrize("content", [b"x\n1\n", b'{"x": 1}\n'])
def test_standard_input_with_nothing_heavy_imported(content):
    arguments = [
        sys.executable,
        "-X",
        "importtime",
        *COMMAND[1:],
        "run",
        identity((None,)).path,
        "--data",
        "-",
    ]
    result = subprocess.run(arguments, input=content, capture_output=True, check=True)
    assert result.stdout == b"y\n1.0\n"
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "numpy" in imported
    assert not imported & {"tensorflow", "pyarrow", "pandas", "rich"}


def test_version():
    assert subprocess.check_output([*COMMAND, "--version"], text=True) == f"tfless {tfless.__version__}\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_termination_leaves_no_file(tmp_path, number):
    arguments = [*COMMAND, "run", identity((None,)).path, "--data", "-", "--out", tmp_path / "out.csv"]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        process.stdin.write(b"x\n" + b"1.00000\n" * 50_000)  # more than a pipe holds, so scoring has begun
        process.stdin.flush()
        assert len(os.listdir(tmp_path)) == 1
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert not os.listdir(tmp_path)


def test_a_terminal_gets_a_harmless_table_and_progress(tmp_path):
    data = written(tmp_path, "in.csv", "id,word,x\n\x1b]0;title\x07[red]:smile:,b,1\n")
    ours, theirs = pty.openpty()
    arguments = [*COMMAND, "run", classifier().path, "--data", data, "--keep", "id"]
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    subprocess.run(arguments, stdout=theirs, stderr=theirs, env=environment, check=True)
    os.write(theirs, b"the end")
    shown = ""
    while not shown.endswith("the end"):
        shown += os.read(ours, 1 << 16).decode(errors="replace")
    os.close(ours)
    os.close(theirs)
    assert all(
        part in shown
        for part in ("1 rows", "top_class", "second", "0.84379", "\\x1b]0;title\\x07[red]:smile:")
    )
    assert "\x1b]" not in shown

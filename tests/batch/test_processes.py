"""`--jobs`: several processes give what one does."""

import multiprocessing
import os
import signal
import subprocess
import sys
import warnings

import numpy as np
import pytest
import tensorflow as tf

from scoring_models import classifier, counter, export, identity, run, score, written
from tfless.batch.processes import forked_workers
from tfless.batch.rows import BadRow, Rows
from tfless.errors import AbortedError, DataLossError


def chunks(count, size):
    return [Rows({}, range(start, start + size)) for start in range(0, count * size, size)]


@pytest.fixture
def untidy_table(tmp_path):
    cells = {7: "oops", 500: "1,2", 900: "-1"}  # unreadable as a number, as a row, and for the model
    lines = [f"{i},{'abc'[i % 3]},{cells.get(i % 1000, i / 100)}\n" for i in range(5000)]
    return written(tmp_path, "in.csv", "id,word,x\n" + "".join(lines))


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "npz"])
def test_the_files_are_those_of_one_process(tmp_path, untidy_table, kind):
    for jobs in (1, 3):
        files = ["--out", tmp_path / f"{jobs}.{kind}", "--bad-rows", tmp_path / f"bad{jobs}.csv"]
        options = ["--batch-size", 100, "--compile", "python", "--jobs", jobs]
        assert "4,985 scored; 15 bad" in run(classifier().path, "--data", untidy_table, *files, *options).err
    assert (tmp_path / "bad3.csv").read_text() == (tmp_path / "bad1.csv").read_text()
    if kind == "npz":
        with np.load(tmp_path / "3.npz") as several, np.load(tmp_path / "1.npz") as one:
            np.testing.assert_equal(dict(several), dict(one))
    else:
        assert (tmp_path / f"3.{kind}").read_bytes() == (tmp_path / f"1.{kind}").read_bytes()
    assert not multiprocessing.active_children()


def test_the_first_bad_row_ends_the_run(tmp_path, untidy_table):
    run(classifier().path, "--data", untidy_table, "--jobs", 2, "--out", tmp_path / "out.csv").check_error(
        "line 9,"
    )
    assert os.listdir(tmp_path) == ["in.csv"]


def test_what_cannot_be_shared_out_is_refused(tmp_path):
    data = written(tmp_path, "in.csv", "x\n1\n")
    score(counter(), data, "--jobs", 2).check_error("state", "AssignAddVariableOp", "--jobs")
    score(identity((None,)), data, "--jobs", 2, "--spark", "local").check_error("--jobs", "--spark")


def test_no_rows(tmp_path):
    assert run(identity((None,)).path, "--data", written(tmp_path, "in.csv", "x\n"), "--jobs", 2).out == "y\n"


def test_a_file_that_a_worker_opens_is_spared(tmp_path):
    model = export("worker-reads", lambda x: {"y": tf.io.read_file(x)}, x=tf.TensorSpec([], tf.string))
    notes = written(tmp_path, "notes.csv", "precious")
    data = written(tmp_path, "in.csv", f"x\n{notes}\n")
    score(model, data, "--allow-read", tmp_path, "--jobs", 2, "--out", notes).check_error("not overwritten")
    assert notes.read_text() == "precious"


def test_workers_draw_different_random_numbers(tmp_path):
    def drawing(x):
        """The raw op has no seed, even if another test has set TensorFlow's global one."""
        return {"y": tf.raw_ops.RandomUniform(shape=tf.shape(x), dtype=tf.float64)}

    model = export("drawing", drawing, x=tf.TensorSpec([None]))
    data = written(tmp_path, "in.csv", "x\n" + "1\n" * 4096)
    assert len(set(score(model, data, "--jobs", 2).column("y"))) == 4096


def test_results_keep_their_order_though_the_first_task_ends_last():
    second_is_done = multiprocessing.get_context("fork").Event()

    def work(rows):
        if rows.positions[0] == 0:
            assert second_is_done.wait(30)
        yield from rows.positions
        second_is_done.set()

    with forked_workers(work, 2, 5) as workers:
        assert list(workers.map(chunks(40, 10))) == list(range(400))


def test_a_chunk_is_cut_between_batches_with_its_unreadable_rows():
    rows = Rows({}, [1, 3, 5, 6], unreadable=[BadRow(number, "", "") for number in (0, 2, 4, 7)])

    def work(rows):
        yield list(rows.positions), [row.position for row in rows.unreadable]

    with forked_workers(work, 2, 2) as workers:
        assert list(workers.map([rows])) == [([1, 3], [0, 2]), ([5, 6], [4, 7])]


def test_a_readers_error_comes_after_the_earlier_rows():
    def read():
        yield from chunks(3, 1)
        raise DataLossError("cut short")

    results = []
    with forked_workers(lambda rows: rows.positions, 2, 1) as workers, pytest.raises(DataLossError):
        results.extend(workers.map(read()))
    assert results == [0, 1, 2]


def test_a_warning_is_given_once():
    def work(rows):
        warnings.warn("untidy", stacklevel=1)
        return []

    with pytest.warns(UserWarning, match="untidy") as caught, forked_workers(work, 2, 1) as workers:
        list(workers.map(chunks(4, 1)))
    assert [str(warning.message) for warning in caught].count("untidy") == 1


def test_a_worker_that_dies_is_an_error():
    def work(rows):
        os.kill(os.getpid(), signal.SIGKILL)

    with forked_workers(work, 2, 1) as workers, pytest.raises(AbortedError, match="signal 9"):
        list(workers.map(chunks(4, 1)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_the_command(tmp_path, number):
    command = [sys.executable, "-m", "tfless", "run", identity((None,)).path, "--data", "-", "--jobs", "2"]
    with subprocess.Popen(
        [*command, "--out", tmp_path / "out.csv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"x\n" + b"1.00000\n" * 50_000)  # more than a pipe holds, so scoring has begun
        process.stdin.flush()
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()  # it ends once no worker holds the pipe
    assert process.returncode != 0
    assert number == signal.SIGKILL or not os.listdir(tmp_path)

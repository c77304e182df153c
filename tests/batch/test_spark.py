"""On a real cluster of two executors, which this module starts once."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyspark
import pytest
import tensorflow as tf
from pyspark.errors import PythonException
from pyspark.sql import SparkSession
from test_docs import ROOT, python_blocks

import tfless
from scoring_models import classifier, counter, examples, export, identity, score, written
from spark_checks import check_members_fills_and_sounds
from tfless.spark import predict

pytestmark = pytest.mark.skipif(
    not shutil.which("java") and "JAVA_HOME" not in os.environ, reason="Spark needs Java, and there is none"
)
ROWS = 4000


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    # An executor's folder is made below Spark's home, which should not be the installed package.
    for name in ("bin", "jars", "python"):
        (folder / name).symlink_to(Path(pyspark.__file__).with_name(name))
    (folder / "RELEASE").touch()
    quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto"
    settings = {
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick_start,
        "spark.executor.extraJavaOptions": quick_start,
        "spark.executor.memory": "512m",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder),
        "spark.sql.execution.arrow.maxRecordsPerBatch": "200",
        "spark.task.maxFailures": "2",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": "2",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_HOME", str(folder))
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with (
            SparkSession.builder.master("local-cluster[2,1,512]")
            .config(map=settings)
            .getOrCreate() as session
        ):
            yield session


@pytest.fixture(scope="module")
def model():
    with tfless.load(classifier().path) as loaded:
        yield loaded


@pytest.fixture(scope="module")
def frame(spark):
    return spark.range(ROWS, numPartitions=4).selectExpr(
        "id", "char(97 + id % 3) as Word", "id / 1000 as `x.1`"
    )


def check_scores(table, model):
    ids = np.arange(ROWS)
    expected = model(word=[chr(97 + i % 3) for i in ids], x=ids / 1000)["scores"]
    assert table["id"].to_pylist() == ids.tolist()
    np.testing.assert_allclose(table["scores"].to_pylist(), expected, rtol=1e-5)
    assert table["top_class"].to_pylist()[1:4] == ["second", "none", "first"]


def test_it_gives_the_local_result_and_loads_once_in_a_worker(frame, model):
    scored = predict(frame, model, columns={"x": "x.1"})
    assert scored.columns == ["id", "Word", "x.1", "top_class", "top_score", "classes", "scores"]
    check_scores(scored.toArrow(), model)

    def loads(batches):
        """Marks each model that the worker process holds."""
        from tfless.batch.cluster import _loaded

        list(batches)
        marks = [vars(x).setdefault("mark", os.urandom(8).hex()) for x in _loaded.values()]
        yield pa.record_batch({"mark": pa.array(marks, pa.string())})

    def marks():
        return set(frame.select("id").mapInArrow(loads, "mark string").toArrow()["mark"].to_pylist())

    before = marks()
    assert 1 <= len(before) <= 2  # for four partitions
    assert len(scored.toArrow()) == ROWS
    assert before <= marks()


def test_the_manuals_example(spark, monkeypatch):
    monkeypatch.chdir(ROOT)
    (block,) = python_blocks(ROOT / "docs/scoring.md")
    exec(block, namespace := {"spark": spark})
    assert namespace["scored"].toArrow()["label"].to_pylist() == ["positive"]


def test_examples_and_bad_rows(spark):
    table = pa.table({"key": [1, 2, 3], "age": [1.5, None, 3.0], "city": [["a", "b"], ["c"], None]})
    frame = spark.createDataFrame(table).coalesce(1)
    options = {"columns": {"pair": "", "ids": ""}, "keep": ["key"], "outputs": ["age", "city"]}
    rows = predict(frame, examples().path, error_column="error", **options).toArrow().to_pylist()
    assert "column 'age'" in rows[1].pop("error")
    assert rows == [
        {"key": 1, "age": 1.5, "city": "a|b|", "error": None},
        {"key": 2, "age": None, "city": None},
        {"key": 3, "age": 3.0, "city": "", "error": None},
    ]
    with pytest.raises(PythonException, match=r"column 'age'.*needs a value"):
        predict(frame, examples().path, **options).collect()


def test_an_undeclared_rank_and_an_unsigned_type(spark):
    frame = spark.range(2, numPartitions=1).selectExpr("array(id, 200) as x")
    assert [row.y for row in predict(frame, identity(None, "uint8").path).collect()] == [[0, 200], [1, 200]]


def test_a_row_gets_its_own_total(spark):
    model = export("spark-total", lambda x: {"total": tf.reduce_sum(x)}, x=tf.TensorSpec([None], "int64"))
    frame = spark.range(1, 4, numPartitions=1).toDF("x")
    assert [row.total for row in predict(frame, model.path).collect()] == [1, 2, 3]


def test_pictures_for_a_float_input_need_their_range(spark):
    white = tf.io.encode_png(np.full((1, 1, 3), 255, np.uint8)).numpy()
    frame, model = spark.createDataFrame(pa.table({"x": [white]})), identity((None, 1, 1, 3)).path
    with pytest.raises(tfless.errors.InvalidArgumentError, match="pixels"):
        predict(frame, model, error_column="error")
    assert predict(frame, model, pixels=(0, 1)).collect()[0].y == [[[1, 1, 1]]]


def test_members_fills_and_sounds(spark, tmp_path):
    check_members_fills_and_sounds(spark, tmp_path)


def test_a_change_of_state_is_refused(frame, tmp_path):
    with pytest.raises(tfless.errors.FailedPreconditionError, match=r"AssignAddVariableOp.*retried"):
        predict(frame, counter().path, columns={"x": "id"})
    score(counter(), written(tmp_path, "in.csv", "x\n1\n"), "--spark", "local").check_error("state")


def test_the_command_gives_the_local_files(spark, tmp_path):
    lines = [f"{i:04};{'abc'[i % 3]};{'?' if i % 999 == 7 else i % 5},5\n" for i in range(ROWS)]
    data = written(tmp_path, "in.csv", "id;word;x\n" + "".join(lines))
    local = score(classifier(), data, "--keep", "id", "--bad-rows", tmp_path / "local.csv")
    options = ["--keep", "id", "--bad-rows", tmp_path / "remote.csv", "--spark", spark.sparkContext.master]
    remote = score(classifier(), data, *options)
    assert remote.column("id") == local.column("id")
    np.testing.assert_allclose(remote.column("scores"), local.column("scores"), rtol=1e-5)
    assert len(local.rows) == ROWS - 4
    assert (tmp_path / "remote.csv").read_text() == (tmp_path / "local.csv").read_text()


def ancestors(pid):
    """The process ids above one, nearest first, each with its command line."""
    while pid > 1:
        text = subprocess.check_output(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], text=True)
        parent, _, command = text.strip().partition(" ")
        yield pid, command
        pid = int(parent)


def test_an_executor_is_killed_mid_job(frame, model, tmp_path):
    def stall_once(batches):
        """In the third partition, once some of its rows are scored."""
        for batch in batches:
            yield batch
            if batch["id"][0].as_py() == 2400 and not (tmp_path / "pid").is_symlink():
                (tmp_path / "pid").symlink_to(str(os.getpid()))
                time.sleep(120)

    scored = predict(frame, model, columns={"x": "x.1"}, keep=["id"])
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(scored.mapInArrow(stall_once, scored.schema).toArrow)
        while not (tmp_path / "pid").is_symlink():
            assert not job.done(), job.result()
            time.sleep(0.05)
        worker = int(os.readlink(tmp_path / "pid"))
        above = dict(ancestors(worker))
        assert os.getpid() in above  # so only what this test started is killed
        executor = next(pid for pid, command in above.items() if "CoarseGrainedExecutorBackend" in command)
        os.kill(executor, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
        check_scores(job.result(), model)


def test_a_keras_model_or_its_path(spark):
    path = ROOT / "examples/keras/circle.keras"
    points = spark.createDataFrame([(0.1, 0.2), (1.2, -0.9)], ["x", "y"])
    for model in (path, tfless.keras.load_model(path)):
        scored = predict(points, model, columns={"point": ["x", "y"]}).orderBy("x").collect()
        assert np.round([row.inside for row in scored]).ravel().tolist() == [1, 0]

"""Against a Spark Connect server on 127.0.0.1. Another process runs it, so there is no SparkContext here."""

import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest

import tfless
from scoring_models import classifier, counter, identity, score, written
from spark_checks import check_members_fills_and_sounds
from tfless.spark import predict

pytestmark = pytest.mark.skipif(
    not shutil.which("java") and "JAVA_HOME" not in os.environ, reason="Spark needs Java, and there is none"
)

SERVER = """
import sys
from pyspark.sql import SparkSession

settings = {
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": sys.argv[1],
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.ui.enabled": "false",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}
with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate():
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, "-c", SERVER, str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=tmp_path_factory.mktemp("connect"),
        env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable},
    ) as server:
        assert b"ready\n" in iter(server.stdout.readline, b"")
        yield f"sc://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def spark(address):
    from pyspark.sql.connect.session import SparkSession

    with SparkSession.builder.remote(address).create() as session:
        yield session


def test_it_gives_the_local_result(spark):
    frame = spark.range(300, numPartitions=2).selectExpr(
        "id", "char(97 + id % 3) as Word", "id / 100 as `x.1`"
    )
    ids = np.arange(300)
    with tfless.load(classifier().path) as model:
        expected = model(word=[chr(97 + i % 3) for i in ids], x=ids / 100)["scores"]
        for _ in range(2):  # the second time, the server has the model already
            table = predict(frame, model, columns={"x": "x.1"}).toArrow()
            assert table["id"].to_pylist() == ids.tolist()
            np.testing.assert_allclose(table["scores"].to_pylist(), expected, rtol=1e-5)


def test_an_undeclared_rank_and_a_bad_row(spark):
    frame = spark.range(2, numPartitions=1).selectExpr("array(id * 300, 200) as x")
    good, bad = predict(frame, identity(None, "uint8").path, error_column="error").collect()
    assert (good.y, bad.y) == ([0, 200], None)
    assert "300 does not fit" in bad.error


def test_members_fills_and_sounds(spark, tmp_path):
    check_members_fills_and_sounds(spark, tmp_path)


def test_a_change_of_state_is_refused(spark):
    with pytest.raises(tfless.errors.FailedPreconditionError, match="state"):
        predict(spark.range(1).toDF("x"), counter().path)


def test_the_command_gives_the_local_result(address, tmp_path):
    data = written(tmp_path, "in.csv", "x\n" + "".join(f"{number}\n" for number in range(3000)))
    assert score(identity((None,)), data, "--spark", address).column("y") == list(range(3000))

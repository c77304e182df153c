"""`tfless run --spark`: this process reads and writes the files, and Spark's workers score the chunks."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from tfless.batch.arrow import pa
from tfless.batch.cluster import ShippedSignature, SparkSession
from tfless.batch.rows import BadRow, Rows
from tfless.batch.scoring import Scored, Scorer
from tfless.errors import OpError, UnavailableError, UnimplementedError
from tfless.runtime.signature import Signature

_MOST_CHUNKS, _MOST_BYTES = 256, 1 << 25
"""Chunks go out in rounds of this size, to keep memory flat."""


@contextmanager
def spark_session(address: str) -> Iterator[Any]:
    """A session with a master, or with the Connect server at "sc://HOST". Spark's errors become OpErrors.

    For a master, a session that the process already has is used as it is.
    """
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        if address.startswith("sc://"):
            with _connect(address) as session:
                yield session
        elif active := SparkSession.getActiveSession():
            yield active
        else:
            with _start(address) as session:
                yield session
    except (Py4JError, PySparkException) as error:
        lines = [line for line in str(error).splitlines() if line and not line[0].isspace()]
        needs = "" if address.startswith("sc://") else " (it needs Java 17 or later)"
        raise UnavailableError(f"Spark failed{needs}: {' '.join(lines)[:1000]}") from None


def _connect(address: str) -> Any:
    try:
        from pyspark.sql.connect.session import SparkSession as ConnectSession
    except ImportError:
        raise UnimplementedError("Spark Connect needs more: pip install 'pyspark[connect]'") from None
    return ConnectSession.builder.remote(address).create()


def _start(master: str) -> Any:
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master(master).appName("tfless").config("spark.log.level", "ERROR")
    builder = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
    return builder.getOrCreate()


def score_on_spark(
    session: Any, signature: Signature, scorer: Scorer, chunks: Iterable[Rows]
) -> Iterator[Scored | BadRow]:
    """What `Scorer.score` gives for each chunk."""
    task = partial(_score_chunks, ShippedSignature(session, signature), scorer)
    for pickles in _rounds(chunks):
        table = pa.table({"place": range(len(pickles)), "pickled": pickles})
        scored = session.createDataFrame(table).mapInArrow(task, "place long, pickled binary").toArrow()
        for pickled in scored.sort_by("place")["pickled"]:
            for result in pickle.loads(pickled.as_py()):
                if isinstance(result, OpError):
                    raise result
                yield result


def _rounds(chunks: Iterable[Rows]) -> Iterator[list[bytes]]:
    pickles: list[bytes] = []
    for rows in chunks:
        pickles.append(pickle.dumps(rows))
        if len(pickles) == _MOST_CHUNKS or sum(map(len, pickles)) > _MOST_BYTES:
            yield pickles
            pickles = []
    if pickles:
        yield pickles


def _score_chunks(shipped: ShippedSignature, scorer: Scorer, batches: Iterable[Any]) -> Iterator[Any]:
    for batch in batches:
        for place, pickled in zip(batch["place"].to_pylist(), batch["pickled"]):
            results: list[Scored | BadRow | OpError] = []
            try:
                results.extend(scorer.score(shipped.signature(), pickle.loads(pickled.as_py())))
            except OpError as error:
                results.append(error)  # raised here, it would be retried in vain and come as a Java trace
            yield pa.record_batch({"place": [place], "pickled": [pickle.dumps(results)]})

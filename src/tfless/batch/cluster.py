"""Scoring on Spark's workers. The model is broadcast once, and loaded once in each worker process."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from tfless.batch.interface import Interface
from tfless.batch.rows import BadRow, Rows
from tfless.batch.scoring import Scored, Scorer
from tfless.errors import FailedPreconditionError, OpError, UnavailableError, UnimplementedError
from tfless.runtime.pickling import pack, unpack_signature
from tfless.runtime.signature import Signature

try:
    from py4j.protocol import Py4JError
    from pyspark import TaskContext
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession
except ImportError:
    raise UnimplementedError("Spark needs pyspark: pip install 'tfless[spark]'") from None

_MOST_LOADED = 4
_CHUNKS_A_TASK = 16

_loaded: OrderedDict[str, Signature] = OrderedDict()
"""A worker's loaded signatures by their digests, with the most recently used last."""


def refuse_state_change(interface: Interface) -> None:
    if interface.state_change:
        raise FailedPreconditionError(
            f"the signature changes the model's state, at {interface.state_change}; on Spark each worker"
            " would change a copy of its own, and a retried task would do so twice, so score it locally"
        )


class BroadcastSignature:
    """A signature as the workers get it, with the model's present state."""

    def __init__(self, context: Any, signature: Signature) -> None:
        packed = pickle.dumps(pack(signature.session, signature))
        self._digest = hashlib.sha256(packed).hexdigest()
        self._broadcast = context.broadcast(packed)

    def signature(self) -> Signature:
        """The signature, loaded at most once in each worker. Call this in a task."""
        if self._digest not in _loaded:
            files, options = pickle.loads(self._broadcast.value)
            task = TaskContext.get()
            # Other tasks have the machine's other cores.
            threads = options["threads"] or (max(int(task.cpus()), 1) if task else None)
            _loaded[self._digest] = unpack_signature(files, {**options, "threads": threads})
            if len(_loaded) > _MOST_LOADED:
                _loaded.popitem(last=False)
        _loaded.move_to_end(self._digest)
        return _loaded[self._digest]

    def destroy(self) -> None:
        self._broadcast.destroy()


@contextmanager
def spark_context(master: str) -> Iterator[Any]:
    """The process's Spark context, or a new one if it has none. Spark's errors become OpErrors."""
    try:
        if active := SparkSession.getActiveSession():
            yield active.sparkContext
            return
        builder = SparkSession.builder.master(master).appName("tfless")
        builder = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false")
        if master.startswith("local"):
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        with builder.config("spark.log.level", "ERROR").getOrCreate() as session:
            yield session.sparkContext
    except (Py4JError, PySparkException) as error:
        lines = [line for line in str(error).splitlines() if line and not line[0].isspace()]
        raise UnavailableError(
            f"Spark failed (it needs Java 17 or later): {' '.join(lines)[:1000]}"
        ) from None


def score_on_spark(
    context: Any, signature: Signature, scorer: Scorer, chunks: Iterable[Rows]
) -> Iterator[Scored | BadRow]:
    """What `Scorer.score` gives for each chunk. They go out in rounds, to keep memory flat."""
    broadcast, pending = BroadcastSignature(context, signature), iter(chunks)
    task = partial(_score_chunk, broadcast, scorer)
    while this_round := list(islice(pending, context.defaultParallelism * _CHUNKS_A_TASK)):
        tasks = min(context.defaultParallelism, len(this_round))
        for result in context.parallelize(this_round, tasks).flatMap(task).collect():
            if isinstance(result, OpError):
                raise result
            yield result
    broadcast.destroy()


def _score_chunk(
    broadcast: BroadcastSignature, scorer: Scorer, rows: Rows
) -> Iterator[Scored | BadRow | OpError]:
    try:
        yield from scorer.score(broadcast.signature(), rows)
    except OpError as error:
        yield error  # raised here, it would be retried in vain and reach the driver as a Java trace

"""The ops that use a reader."""

from __future__ import annotations

from functools import partial

import numpy as np

from tfless.ir.dtypes import STRING, Array, string_array
from tfless.kernels.checks import non_negative, require
from tfless.kernels.registry import Effect, kernel
from tfless.resources.manager import Handle
from tfless.resources.queues import Queue
from tfless.resources.readers import Record, RecordReader
from tfless.resources.runs import Waiting


def _next_unit(queue: Queue) -> Waiting[bytes]:
    (element,) = yield from queue.get(1)
    is_one_string = queue.layout.dtypes == (STRING,) and element[0].size == 1
    require(is_one_string, "each element of a reader's queue must be one string")
    return element[0].item()


@kernel("ReaderReadV2")
def read(reader: Handle, queue: Handle) -> Waiting[Record]:
    (record,) = yield from reader.get(RecordReader).read(1, partial(_next_unit, queue.get(Queue)))
    return record


@kernel("ReaderReadUpToV2")
def read_up_to(reader: Handle, queue: Handle, count: Array) -> Waiting[tuple[Array, Array]]:
    limit = non_negative(count, "num_records")
    records = yield from reader.get(RecordReader).read(limit, partial(_next_unit, queue.get(Queue)))
    return string_array([key for key, _ in records]), string_array([value for _, value in records])


@kernel("ReaderResetV2")
def reset(reader: Handle) -> None:
    reader.get(RecordReader).reset()


@kernel("ReaderNumRecordsProducedV2", effect=Effect.READS)
def records_produced(reader: Handle) -> np.int64:
    return np.int64(reader.get(RecordReader).records_produced)


@kernel("ReaderNumWorkUnitsCompletedV2", effect=Effect.READS)
def units_completed(reader: Handle) -> np.int64:
    return np.int64(reader.get(RecordReader).units_completed)

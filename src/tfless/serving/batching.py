"""Joins the rows of concurrent requests into one run.

Only signatures that change no state come here, so a request may be run twice. That is how requests are
kept apart: when a batch fails, or takes far longer than usual, each member runs again by itself.
"""

from __future__ import annotations

import statistics
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np

from tfless.errors import UnavailableError
from tfless.ir.dtypes import Array
from tfless.serving.reporting import as_op_error, log
from tfless.serving.settings import Batching

Tensors: TypeAlias = Mapping[str, Array]

_LEAST_PATIENCE = 0.1
_PATIENCE_FACTOR = 4
"""A batch is stuck once it has taken both that many seconds and this many times what batches usually do."""
_BATCHES_REMEMBERED = 7


class _Batch:
    def __init__(self) -> None:
        self.members: list[Tensors] = []
        self.sizes: list[int] = []
        self.rows = 0
        self.deadline = 0.0
        self.start: float | None = None
        """When it stopped taking members and began to run."""
        self.has_slot = False
        self.full, self.finished = threading.Event(), threading.Event()
        self.results: Sequence[Tensors] | None = None


class Batcher:
    def __init__(self, run_alone: Callable[[Tensors, float], Tensors], parameters: Batching) -> None:
        self._run_alone, self._parameters = run_alone, parameters
        self._window = parameters.batch_timeout_micros / 1e6
        self._lock = threading.Lock()
        self._open: dict[Hashable, _Batch] = {}
        """By the shapes of a row. Rows of other shapes are never padded, which could change their answers."""
        self._enqueued = 0
        self._slots = threading.Semaphore(parameters.num_batch_threads)
        self._durations = deque([0.0] * _BATCHES_REMEMBERED, _BATCHES_REMEMBERED)
        self._patience = _LEAST_PATIENCE
        self._gives_rows = True

    def run(self, inputs: Tensors, deadline: float) -> Tensors:
        rows = _row_count(inputs)
        now = time.monotonic()
        # Half of a request's time is kept back, in case it has to run alone.
        leave_at = (now + deadline) / 2
        if self._gives_rows and 0 < rows < self._parameters.max_batch_size and now + self._window < leave_at:
            batch, place = self._join(inputs, rows, deadline)
            self._wait_for(batch, leave_at, deadline)
            if batch.results is not None:
                return batch.results[place]
        return self._run_alone(inputs, deadline)

    def _wait_for(self, batch: _Batch, leave_at: float, deadline: float) -> None:
        while not batch.finished.wait(min(self._patience, leave_at - time.monotonic())):
            now = time.monotonic()
            is_stuck = batch.start is not None and now > batch.start + self._patience
            if is_stuck:
                self._free_slot(batch)
            if batch.start is not None and len(batch.members) == 1:
                leave_at, is_stuck = deadline, False  # it is running alone already
            if is_stuck or now >= leave_at:
                return

    def _join(self, inputs: Tensors, rows: int, deadline: float) -> tuple[_Batch, int]:
        key, parameters = tuple(x.shape[1:] for x in inputs.values()), self._parameters
        with self._lock:
            batch = self._open.get(key)
            if batch is None or batch.rows + rows > parameters.max_batch_size:
                if batch is not None:
                    batch.full.set()
                batch = self._start(key)
            batch.members.append(inputs)
            batch.sizes.append(rows)
            batch.rows += rows
            batch.deadline = max(batch.deadline, deadline)
            if batch.rows == parameters.max_batch_size:
                batch.full.set()
            return batch, len(batch.members) - 1

    def _start(self, key: Hashable) -> _Batch:
        if self._enqueued >= (most := self._parameters.max_enqueued_batches):
            raise UnavailableError(f"the batching queue is full: max_enqueued_batches is {most}")
        batch = _Batch()
        threading.Thread(target=self._process, args=(key, batch), name="tfless-batch", daemon=True).start()
        self._open[key] = batch
        self._enqueued += 1
        return batch

    def _process(self, key: Hashable, batch: _Batch) -> None:
        batch.full.wait(self._window)
        self._slots.acquire()  # the batch goes on growing meanwhile
        with self._lock:
            self._enqueued -= 1
            if self._open.get(key) is batch:
                del self._open[key]
            batch.start, batch.has_slot = time.monotonic(), True
        try:
            batch.results = self._run_together(batch)
            with self._lock:
                self._durations.append(time.monotonic() - batch.start)
                self._patience = max(_LEAST_PATIENCE, _PATIENCE_FACTOR * statistics.median(self._durations))
        except Exception as error:
            log.debug("a batch failed, so its requests run one by one: %s", as_op_error(error))
        finally:
            batch.finished.set()
            self._free_slot(batch)

    def _free_slot(self, batch: _Batch) -> None:
        """Let another batch run, since this one is over or stuck."""
        with self._lock:
            if batch.has_slot:
                batch.has_slot = False
                self._slots.release()

    def _run_together(self, batch: _Batch) -> Sequence[Tensors] | None:
        size = next((n for n in self._parameters.allowed_batch_sizes if n >= batch.rows), batch.rows)
        if size == batch.sizes[0]:
            return [self._run_alone(batch.members[0], batch.deadline)]
        joined = {
            key: np.concatenate([*(x[key] for x in batch.members), first[:1].repeat(size - batch.rows, 0)])
            for key, first in batch.members[0].items()
        }
        outputs = self._run_alone(joined, batch.deadline)
        if _row_count(outputs) != size:
            self._gives_rows = False
            log.warning("a signature does not give one row for each row, so it is no longer batched")
            return None
        bounds = pairwise(accumulate(batch.sizes, initial=0))
        return [{key: x[start:stop] for key, x in outputs.items()} for start, stop in bounds]


def _row_count(tensors: Tensors) -> int:
    """Zero unless they all have the same number."""
    counts = {len(x) if x.ndim else 0 for x in tensors.values()}
    return counts.pop() if len(counts) == 1 else 0

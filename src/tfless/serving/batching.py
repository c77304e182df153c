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
from tfless.serving.cancelling import Caller, call_for, current_caller
from tfless.serving.reporting import as_op_error, log
from tfless.serving.settings import Batching

Tensors: TypeAlias = Mapping[str, Array]

_LEAST_STUCK_SECONDS = 0.1
_STUCK_FACTOR = 4
"""A batch is stuck once it has taken both that many seconds and this many times what batches usually do."""
_BATCHES_REMEMBERED = 7
_SHAPES_REMEMBERED = 64


class _Batch:
    def __init__(self, row_shapes: Hashable) -> None:
        self.row_shapes = row_shapes
        self.members: list[Tensors] = []
        self.sizes: list[int] = []
        self.rows = 0
        self.deadline = 0.0
        self.start: float | None = None
        """When it stopped taking members and began to run."""
        self.full, self.finished = threading.Event(), threading.Event()
        self.results: Sequence[Tensors] | None = None
        self.callers: dict[int, Caller] = {}
        """The callers that still wait for the batch, by their places among its members."""

    @property
    def cancelled(self) -> bool:
        return all(caller.cancelled for caller in list(self.callers.values()))


class Batcher:
    def __init__(self, run_alone: Callable[[Tensors, float], Tensors], parameters: Batching) -> None:
        self._run_alone, self._parameters = run_alone, parameters
        self._window = parameters.batch_timeout_micros / 1e6
        self._lock = threading.Lock()
        self._open: dict[Hashable, _Batch] = {}
        """The batch that takes members, for each shape of row. Padding rows could change their answers."""
        self._enqueued_rows = 0
        self._slots = threading.Semaphore(parameters.num_batch_threads)
        self._slot_holders: set[_Batch] = set()
        self._durations = deque([0.0] * _BATCHES_REMEMBERED, _BATCHES_REMEMBERED)
        self._stuck_after = _LEAST_STUCK_SECONDS
        self._unbatchable: deque[Hashable] = deque(maxlen=_SHAPES_REMEMBERED)
        """The shapes of rows for which the signature did not give one row each."""
        self._checked_ranks: set[Hashable] = set()
        """The ranks of inputs for which the outputs have been seen to follow the number of rows."""

    def run(self, inputs: Tensors, deadline: float) -> Tensors:
        rows, row_shapes = _row_count(inputs), tuple(x.shape[1:] for x in inputs.values())
        fits = 0 < rows < self._parameters.max_batch_size and row_shapes not in self._unbatchable
        # Half of a request's time is kept back, in case it has to run alone.
        now = time.monotonic()
        leave_at = (now + deadline) / 2
        if fits and now + self._window < leave_at:
            batch, place = self._join(inputs, rows, row_shapes, deadline)
            self._wait_for(batch, leave_at, deadline)
            del batch.callers[place]
            if batch.results is not None:
                return batch.results[place]
        return self._run_alone(inputs, deadline)

    def _wait_for(self, batch: _Batch, leave_at: float, deadline: float) -> None:
        while not batch.finished.wait(min(self._stuck_after, leave_at - time.monotonic())):
            if batch.start is not None and len(batch.members) == 1:
                batch.finished.wait(deadline - time.monotonic())  # it is running alone already
                return
            if self._is_stuck(batch) or time.monotonic() >= leave_at:
                return

    def _is_stuck(self, batch: _Batch) -> bool:
        return batch.start is not None and time.monotonic() > batch.start + self._stuck_after

    def _join(self, inputs: Tensors, rows: int, row_shapes: Hashable, deadline: float) -> tuple[_Batch, int]:
        most_rows, most_batches = self._parameters.max_batch_size, self._parameters.max_enqueued_batches
        with self._lock:
            if self._enqueued_rows + rows > most_rows * most_batches:
                raise UnavailableError(f"the batching queue is full: max_enqueued_batches is {most_batches}")
            batch = self._open.get(row_shapes)
            if batch is None or batch.rows + rows > most_rows:
                if batch is not None:
                    batch.full.set()
                batch = _Batch(row_shapes)
                threading.Thread(target=self._process, args=[batch], name="tfless-batch", daemon=True).start()
                self._open[row_shapes] = batch
            batch.callers[len(batch.members)] = current_caller()
            batch.members.append(inputs)
            batch.sizes.append(rows)
            batch.rows += rows
            self._enqueued_rows += rows
            batch.deadline = max(batch.deadline, deadline)
            if batch.rows == most_rows:
                batch.full.set()
            return batch, len(batch.members) - 1

    def _process(self, batch: _Batch) -> None:
        batch.full.wait(self._window)
        while not self._slots.acquire(timeout=_LEAST_STUCK_SECONDS):  # the batch goes on growing meanwhile
            self._free_slots(self._is_stuck)
        with self._lock:
            self._enqueued_rows -= batch.rows
            if self._open.get(batch.row_shapes) is batch:
                del self._open[batch.row_shapes]
            self._slot_holders.add(batch)
            batch.start = time.monotonic()
        try:
            batch.results = call_for(batch, self._run_together, batch)
            with self._lock:
                self._durations.append(time.monotonic() - batch.start)
                self._stuck_after = max(
                    _LEAST_STUCK_SECONDS, _STUCK_FACTOR * statistics.median(self._durations)
                )
        except Exception as error:
            log.debug("a batch failed, so its requests run one by one: %s", as_op_error(error))
        finally:
            batch.finished.set()
            self._free_slots(lambda holder: holder is batch)

    def _free_slots(self, must_give_way: Callable[[_Batch], bool]) -> None:
        with self._lock:
            for holder in list(filter(must_give_way, self._slot_holders)):
                self._slot_holders.remove(holder)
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
        if _row_count(outputs) != size or not self._has_row_axis(joined, batch.deadline):
            self._unbatchable.append(batch.row_shapes)
            return None
        bounds = pairwise(accumulate(batch.sizes, initial=0))
        return [{key: x[start:stop] for key, x in outputs.items()} for start, stop in bounds]

    def _has_row_axis(self, inputs: Tensors, deadline: float) -> bool:
        """An output may be as long as a batch by chance, so try a batch of another size, once."""
        ranks = tuple(x.ndim for x in inputs.values())
        if ranks not in self._checked_ranks:
            other_size = 3 if _row_count(inputs) == 2 else 2  # not 1, which some graphs squeeze away
            copies = {key: x[:1].repeat(other_size, 0) for key, x in inputs.items()}
            if _row_count(self._run_alone(copies, deadline)) != other_size:
                return False
            self._checked_ranks.add(ranks)
        return True


def _row_count(tensors: Tensors) -> int:
    """The number of rows that all the tensors have, or zero if they differ."""
    counts = {len(x) if x.ndim else 0 for x in tensors.values()}
    return counts.pop() if len(counts) == 1 else 0

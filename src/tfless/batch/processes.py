"""Shares chunks of rows out among forked processes, and gives their results in order."""

from __future__ import annotations

import multiprocessing
import pickle
import signal
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, NamedTuple, TypeVar

from tfless.batch.rows import Rows
from tfless.errors import AbortedError, OpError
from tfless.formats.disk import file_errors

T = TypeVar("T")

_TASK_SECONDS = 0.05
"""Long enough to hide the cost of sending a task, and short enough that the workers end together."""
_MOST_CHUNKS_A_TASK = 4
"""Bounds a task's memory, however quick its rows are."""
_TASKS_AHEAD = 4
"""How many tasks for each worker may be started past one that is slow. Their results wait in memory."""


class _Reply(NamedTuple):
    results: list[Any]
    error: OpError | None
    """What ended the task after those results."""
    warnings: list[Warning | str]
    seconds_per_row: float


class Workers(Generic[T]):
    """A worker has one task at a time, so neither side can block on sending while the other does."""

    def __init__(self, processes: dict[Connection, BaseProcess], batch_size: int) -> None:
        self._processes, self._batch_size = processes, batch_size
        self._rows_a_task = batch_size
        self._warned: set[str] = set()

    def map(self, chunks: Iterable[Rows]) -> Iterator[T]:
        """What the work gives for each chunk. Errors come in the order in which one process meets them."""
        tasks = self._tasks(chunks)
        idle = list(self._processes)
        running: dict[Connection, int] = {}
        replies: dict[int, _Reply] = {}
        sent = given = 0
        task = next(tasks, None)
        while isinstance(task, bytes) or given < sent:
            if isinstance(task, bytes) and idle and sent - given < _TASKS_AHEAD * len(self._processes):
                worker = idle.pop()
                with self._noticing_death(worker):
                    worker.send_bytes(task)
                running[worker] = sent
                sent += 1
                task = next(tasks, None)  # read while the workers are busy
            elif given in replies:
                yield from self._results(replies.pop(given))
                given += 1
            else:
                ready = wait(running)
                for worker in [worker for worker in running if worker in ready]:
                    replies[running.pop(worker)] = self._receive(worker)
                    idle.append(worker)
        if task is not None:
            raise task

    def _tasks(self, chunks: Iterable[Rows]) -> Iterator[bytes | OpError]:
        """Pickled lists of chunks, and then the reader's error, if there is one."""
        task: list[Rows] = []
        error = None
        try:
            for rows in self._pieces(chunks):
                task.append(rows)
                if sum(map(len, task)) >= self._rows_a_task or len(task) == _MOST_CHUNKS_A_TASK:
                    yield pickle.dumps(task)
                    task = []
        except OpError as raised:
            error = raised
        if task:
            yield pickle.dumps(task)
        if error:
            yield error

    def _pieces(self, chunks: Iterable[Rows]) -> Iterator[Rows]:
        """Chunks of slow rows are cut between batches, so that the calls are those of one process."""
        for rows in chunks:
            if len(rows) <= self._rows_a_task:
                yield rows
                continue
            start, unreadable = 0, rows.unreadable
            while start < len(rows):
                stop = min(start + self._rows_a_task, len(rows))
                piece = rows.take(range(start, stop))  # a slice of Arrow's would pickle all its buffers
                is_last = stop == len(rows)
                piece.unreadable = [x for x in unreadable if is_last or x.position < piece.positions[-1]]
                start, unreadable = stop, unreadable[len(piece.unreadable) :]
                yield piece

    def _receive(self, worker: Connection) -> _Reply:
        with self._noticing_death(worker):
            reply: _Reply = worker.recv()
        batches = int(_TASK_SECONDS / reply.seconds_per_row) // self._batch_size
        self._rows_a_task = max(batches, 1) * self._batch_size
        return reply

    def _results(self, reply: _Reply) -> Iterator[T]:
        for warning in reply.warnings:
            if str(warning) not in self._warned:
                self._warned.add(str(warning))
                warnings.warn(warning, stacklevel=2)
        yield from reply.results
        if reply.error:
            raise reply.error

    @contextmanager
    def _noticing_death(self, worker: Connection) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError):
            process = self._processes[worker]
            process.join()
            status = process.exitcode or 0
            cause = f"by signal {-status}" if status < 0 else f"with the status {status}"
            raise AbortedError(
                f"a worker process ended {cause}; if memory ran out, lower --jobs or --batch-size"
            ) from None


@contextmanager
def forked_workers(work: Callable[[Rows], Iterable[T]], count: int, batch_size: int) -> Iterator[Workers[T]]:
    """Processes that call `work`. Being forked, they share the loaded model's memory."""
    context = multiprocessing.get_context("fork")
    processes: dict[Connection, BaseProcess] = {}
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            with theirs:
                process = context.Process(target=_serve, args=(work, theirs, [*processes, ours]))
                process.start()
                processes[ours] = process
        yield Workers(processes, batch_size)
    finally:
        for connection, worker in processes.items():
            worker.kill()
            worker.join()
            connection.close()


def _serve(work: Callable[[Rows], Iterable[Any]], parent: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends its workers
    for connection in inherited:
        connection.close()  # or the parent's death would go unnoticed
    with suppress(EOFError, ConnectionError):
        while True:
            parent.send(_do_task(work, pickle.loads(parent.recv_bytes())))


def _do_task(work: Callable[[Rows], Iterable[Any]], chunks: list[Rows]) -> _Reply:
    results: list[Any] = []
    error = None
    start = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        try:
            with file_errors():
                for rows in chunks:
                    results.extend(work(rows))
        except OpError as raised:
            error = raised
    seconds_per_row = (time.perf_counter() - start) / max(sum(map(len, chunks)), 1)
    return _Reply(results, error, [warning.message for warning in caught], seconds_per_row)

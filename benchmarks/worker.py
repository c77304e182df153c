"""A process that holds one engine and times it on request, so that a crash or a hang costs one figure."""

from __future__ import annotations

import gc
import os
import signal
import statistics
import subprocess
import sys
from functools import partial
from importlib import metadata
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.catalogue import Workload
from benchmarks.engines import ENGINES, Engine
from benchmarks.measuring import ROOT, durations

Timings = dict[str, tuple[float, list[Any]]]
"""For each of a workload's cases, the median seconds of a warm call and the answer to each input."""
_PATIENCE_SECONDS = 180


class Failure(Exception):
    """The engine is not installed, or cannot run the workload."""


class Worker:
    def __init__(self, engine: str, python: str, log: Path) -> None:
        self._engine, self._python, self._log = engine, python, log
        log.write_text("")
        self._start()

    def versions(self) -> dict[str, str]:
        return self._ask(("versions",), _PATIENCE_SECONDS)

    def time(self, workload: Workload, seconds: float) -> Timings:
        return self._ask(("time", workload, seconds), _PATIENCE_SECONDS + 10 * seconds)

    def close(self) -> None:
        """End the process, and any converter that it is waiting for."""
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._pipe.close()

    def _start(self) -> None:
        self._pipe, theirs = Pipe()
        command = [self._python, "-m", "benchmarks.worker", self._engine, str(theirs.fileno())]
        with theirs, self._log.open("ab") as log:
            self._process = subprocess.Popen(
                command, cwd=ROOT, pass_fds=[theirs.fileno()], stdout=log, stderr=log, process_group=0
            )

    def _ask(self, request: tuple[Any, ...], patience: float) -> Any:
        try:
            self._pipe.send(request)
            if not self._pipe.poll(patience):
                raise TimeoutError
            reply = self._pipe.recv()
        except (EOFError, OSError) as error:
            self.close()
            self._start()
            what = f"took over {patience:.0f} s" if isinstance(error, TimeoutError) else "crashed"
            raise Failure(f"it {what}: see {self._log}") from None
        if isinstance(reply, str):
            raise Failure(reply)
        return reply


def _versions(engine: Engine) -> dict[str, str]:
    distributions = metadata.packages_distributions()
    return {name: metadata.version(distributions.get(name, [name])[0]) for name in engine.packages}


def _time(engine: Engine, workload: Workload, seconds: float) -> Timings:
    predict, found = engine.load(workload.model), {}
    for label, inputs in workload.read_cases().items():
        inputs = [engine.convert(x) for x in inputs]
        call = partial(predict, inputs[0])
        call()
        durations(call, seconds, at_least=2)
        median = statistics.median(durations(call, seconds))
        found[label] = median, [np.array(predict(x)) for x in inputs]
    return found


def _serve(engine: Engine, pipe: Connection) -> None:
    actions: dict[str, Any] = {"versions": _versions, "time": _time}
    while True:
        action, *arguments = pipe.recv()
        try:
            reply = actions[action](engine, *arguments)
        except Exception as error:
            reply = f"{type(error).__name__}: {error}"
        gc.collect()
        pipe.send(reply)


if __name__ == "__main__":
    _serve(ENGINES[sys.argv[1]], Connection(int(sys.argv[2])))

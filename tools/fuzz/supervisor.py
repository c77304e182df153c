"""Runs a target's inputs in a child process, and starts another after each crash or hang."""

import contextlib
import faulthandler
import json
import mmap
import os
import resource
import signal
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import IO

from tfless.errors import InternalError, OpError
from tools.fuzz.checkpoints import Case
from tools.fuzz.mutation import ESCAPE

MEMORY_MB = 1024
CPU_SECONDS = 10
_IDLE_SECONDS = 180
_RESULT, _REFUSAL = 1, 2


@dataclass
class Report:
    results: int = 0
    refusals: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    first_inputs: dict[str, int] = field(default_factory=dict)


def generator(seed: int, number: int) -> Random:
    return Random(seed << 40 | number)


def fault_in(error: Exception) -> str | None:
    """What is wrong with an error, if anything."""
    if isinstance(error, InternalError) and not isinstance(error.__cause__, OpError | None):
        kind, cause = "wrapped", error.__cause__
    elif not isinstance(error, OpError):
        kind, cause = "foreign", error
    else:
        return f"unescaped text in {str(error)[:100]!r}" if ESCAPE in str(error) else None
    frames = traceback.extract_tb(cause.__traceback__)
    frame = [frames[-1], *(frame for frame in frames if "tfless" in Path(frame.filename).parts)][-1]
    return f"{kind} {type(cause).__name__} at {frame.filename.rpartition('tfless/')[2]}:{frame.lineno}"


def run(case: Case, seed: int, count: int, cap_memory: bool) -> Report:
    report, outcomes, done = Report(), mmap.mmap(-1, count), 0
    with tempfile.TemporaryFile("w+", buffering=1) as log:
        while done < count:
            if not (child := os.fork()):
                try:
                    if cap_memory:
                        _cap_memory()
                    _work(case, seed, range(done, count), outcomes, log)
                    os._exit(0)
                finally:
                    os._exit(1)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if not status:
                break
            failed = outcomes.find(b"\0", done)
            kind = "hang" if -status in (signal.SIGPROF, signal.SIGALRM) else f"crash with status {status}"
            print(json.dumps([f"{kind} on input {failed}", failed]), file=log)
            done = failed + 1
        log.seek(0)
        for fault, number in map(json.loads, log):
            report.faults[fault] += 1
            report.first_inputs.setdefault(fault, number)
    report.results, report.refusals = (outcomes[:].count(kind) for kind in (_RESULT, _REFUSAL))
    return report


def _cap_memory() -> None:
    """A limit on data, not on address space, which threads reserve much of and never use."""
    held = int(Path("/proc/self/statm").read_text().split()[5]) * mmap.PAGESIZE
    resource.setrlimit(resource.RLIMIT_DATA, (held + (MEMORY_MB << 20),) * 2)


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """A graph may print."""
    with (
        open(os.devnull, "w") as nowhere,
        contextlib.redirect_stdout(nowhere),
        contextlib.redirect_stderr(nowhere),
    ):
        yield


def _work(case: Case, seed: int, numbers: range, outcomes: mmap.mmap, log: IO[str]) -> None:
    faulthandler.enable()
    for alarm in (signal.SIGPROF, signal.SIGALRM):
        faulthandler.register(alarm, chain=True)
    with _silenced():
        for number in numbers:
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
            signal.alarm(_IDLE_SECONDS)
            try:
                case(generator(seed, number))
                outcomes[number] = _RESULT
            except Exception as error:
                if fault := fault_in(error):
                    print(json.dumps([fault, number]), file=log)
                outcomes[number] = 255 if fault else _REFUSAL

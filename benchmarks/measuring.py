"""Clocks, memory gauges and tables that the benchmarks share."""

from __future__ import annotations

import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def durations(call: Callable[[], object], seconds: float, at_least: int = 3) -> list[float]:
    """The wall time of each call, over about `seconds`."""
    found: list[float] = []
    deadline = time.perf_counter() + seconds
    while (before := time.perf_counter()) < deadline or len(found) < at_least:
        call()
        found.append(time.perf_counter() - before)
    return found


def cpu_seconds(call: Callable[[], object]) -> float:
    before = time.process_time()
    call()
    return time.process_time() - before


def resident_megabytes(*, peak: bool = False) -> float:
    """This process's memory, as Linux counts it."""
    field = "VmHWM" if peak else "VmRSS"
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def run_module(module: str, *arguments: object) -> str:
    """The output of a module that is run in a new process."""
    return subprocess.check_output([sys.executable, "-m", module, *map(str, arguments)], cwd=ROOT, text=True)


def duration_text(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{rounded(seconds / size)} {unit}"
    return f"{rounded(seconds * 1e6)} µs"


def rounded(number: float) -> str:
    """About three significant digits, and never an exponent."""
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"


def print_row(label: str, cells: Sequence[str]) -> None:
    print(f"{label:<44}" + "".join(f"{cell:>13}" for cell in cells), flush=True)
